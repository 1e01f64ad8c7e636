/* Presets and models by name: the shipped ones, and the user's in the configuration folder. */
#include "formats.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <string.h>

#define MAX_NAME_LETTERS 60 /* at four bytes each, still a legal file name */

typedef struct {
    const char *folder, *suffix;
    /* The built-in name that this one would hide, or NULL. */
    const char *(*built_in)(const char *name);
    void (*refuse_unknown)(const char *name, GError **error);
} Shelf;

static const char *model_kind_name(const char *name)
{
    double kind = 0;
    return sd_setting_parse(sd_setting_find("model"), name, &kind, NULL) ? name : NULL;
}

static void refuse_unknown_preset(const char *name, GError **error)
{
    g_auto(GStrv) names = sd_preset_names();
    g_autofree char *list = g_strjoinv(", ", names);
    g_autofree char *shown = sd_excerpt(name);
    g_set_error(error, SD_ERROR, SD_ERROR_UNKNOWN, _("There is no preset “%s”. Known presets: %s"),
                shown, list);
}

static void refuse_unknown_model(const char *name, GError **error)
{
    g_auto(GStrv) names = sd_model_names();
    g_autofree char *list = g_strjoinv(", ", names);
    g_autofree char *kinds = sd_setting_allowed(sd_setting_find("model"));
    g_autofree char *shown = sd_excerpt(name);
    g_set_error(error, SD_ERROR, SD_ERROR_UNKNOWN,
                _("There is no saved model “%s”. Saved models: %s. Kinds to learn: %s"), shown,
                *list ? list : _("none"), kinds);
}

static const Shelf presets = {"presets", SD_PRESET_SUFFIX, sd_reserved_preset_name,
                              refuse_unknown_preset};
static const Shelf models = {"models", SD_MODEL_SUFFIX, model_kind_name, refuse_unknown_model};

static gboolean looks_like_path(const char *text)
{
    return strpbrk(text, "/\\") || sd_has_suffix(text, SD_PRESET_SUFFIX) ||
           sd_has_suffix(text, SD_MODEL_SUFFIX) || sd_has_suffix(text, SD_NPY_SUFFIX);
}

static gboolean is_plain_name(const char *name)
{
    if (!g_utf8_validate(name, -1, NULL) || *name == '\0' || looks_like_path(name) ||
        g_utf8_strlen(name, -1) > MAX_NAME_LETTERS)
        return FALSE;
    for (const char *at = name; *at; at = g_utf8_next_char(at))
        if (g_unichar_iscntrl(g_utf8_get_char(at)))
            return FALSE;
    return *name != '.' && *name != ' ' && !g_str_has_suffix(name, " ");
}

static gboolean refuse_built_in(const char *name, GError **error)
{
    return SD_FAIL(error, SD_ERROR_INVALID,
                   _("“%s” is built in, so it cannot be replaced, renamed or deleted"), name);
}

static gboolean check_name(const Shelf *shelf, const char *name, GError **error)
{
    g_autofree char *shown = sd_excerpt(name);
    if (!is_plain_name(name))
        return SD_FAIL(error, SD_ERROR_INVALID,
                       _("“%s” cannot be a name. Use 1 to %d characters without / or \\, with no "
                         "dot first, no space at either end and no file extension"),
                       shown, MAX_NAME_LETTERS);
    return !shelf->built_in(name) || refuse_built_in(shown, error);
}

static char *folder_of(const Shelf *shelf)
{
    return g_build_filename(g_get_user_config_dir(), "sparse-denoise", shelf->folder, NULL);
}

static int compare_names(gconstpointer a, gconstpointer b)
{
    return g_utf8_collate(*(const char *const *)a, *(const char *const *)b);
}

static GStrv list_names(const Shelf *shelf)
{
    GPtrArray *names = g_ptr_array_new();
    g_autofree char *folder = folder_of(shelf);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    const char *file = NULL;
    while (files && (file = g_dir_read_name(files))) {
        if (!g_str_has_suffix(file, shelf->suffix))
            continue;
        g_autofree char *name = sd_name_of_file(file, shelf->suffix);
        if (check_name(shelf, name, NULL))
            g_ptr_array_add(names, g_steal_pointer(&name));
    }
    g_ptr_array_sort(names, compare_names);
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, FALSE);
}

/* A folder may be blind to case, and then has a file for “Sky” when it is “sky” that was saved. */
static gboolean is_saved(const Shelf *shelf, const char *name)
{
    g_auto(GStrv) names = list_names(shelf);
    return g_strv_contains((const char *const *)names, name);
}

static gboolean refuse_taken(const char *name, GError **error)
{
    return SD_FAIL(error, SD_ERROR_INVALID, _("The name “%s” is taken"), name);
}

/* The only way from a name to a path, so no name leaves the folder. */
static char *path_of(const Shelf *shelf, const char *name, GError **error)
{
    if (!check_name(shelf, name, error))
        return NULL;
    g_autofree char *folder = folder_of(shelf);
    g_autofree char *file = sd_file_name(name, shelf->suffix);
    return g_build_filename(folder, file, NULL);
}

static char *path_to_save(const Shelf *shelf, const char *name, GError **error)
{
    g_autofree char *path = path_of(shelf, name, error);
    g_autofree char *folder = folder_of(shelf);
    if (!path || (g_mkdir_with_parents(folder, 0777) != 0 && !sd_blame_errno(error, folder)))
        return NULL;
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !is_saved(shelf, name)) {
        refuse_taken(name, error);
        return NULL;
    }
    return g_steal_pointer(&path);
}

static char *path_of_saved(const Shelf *shelf, const char *name, GError **error)
{
    g_autofree char *path = path_of(shelf, name, error);
    if (path && !is_saved(shelf, name)) {
        if (shelf == &presets && g_strv_contains(sd_preset_shipped_names(), name))
            refuse_built_in(name, error);
        else
            shelf->refuse_unknown(name, error);
        return NULL;
    }
    return g_steal_pointer(&path);
}

static char *path_to_load(const Shelf *shelf, const char *name_or_path, GError **error)
{
    char *path = path_of_saved(shelf, name_or_path, NULL);
    if (path)
        return path;
    if (looks_like_path(name_or_path) || g_file_test(name_or_path, G_FILE_TEST_IS_REGULAR))
        return g_strdup(name_or_path);
    shelf->refuse_unknown(name_or_path, error);
    return NULL;
}

static gboolean rename_saved(const Shelf *shelf, const char *name, const char *new_name,
                             GError **error)
{
    g_autofree char *from = path_of_saved(shelf, name, error);
    g_autofree char *to = from ? path_of(shelf, new_name, error) : NULL;
    if (!to)
        return FALSE;
    g_autofree char *folded = g_utf8_casefold(name, -1);
    g_autofree char *new_folded = g_utf8_casefold(new_name, -1);
    if (g_str_equal(folded, new_folded) ? !g_str_equal(name, new_name) && is_saved(shelf, new_name)
                                        : g_file_test(to, G_FILE_TEST_EXISTS))
        return refuse_taken(new_name, error);
    if (g_str_equal(from, to) || !g_file_test(to, G_FILE_TEST_EXISTS))
        return g_rename(from, to) == 0 || sd_blame_errno(error, from);

    /* A folder that is blind to case may see nothing to do, unless the file goes by a third name.
     */
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *spare = path_of(shelf, unique, NULL);
    return (g_rename(from, spare) == 0 && g_rename(spare, to) == 0) || sd_blame_errno(error, from);
}

static gboolean delete_saved(const Shelf *shelf, const char *name, GError **error)
{
    g_autofree char *path = path_of_saved(shelf, name, error);
    return path && (g_unlink(path) == 0 || sd_blame_errno(error, path));
}

/* A user's preset is shown under its name, so that a copy never passes for its original. */
static void label_as(SdPreset *preset, const char *name)
{
    g_free(preset->label);
    preset->label = g_strdup(name);
}

SdPreset *sd_preset_load(const char *name_or_path, GError **error)
{
    const char *reserved = sd_reserved_preset_name(name_or_path);
    if (reserved)
        return sd_preset_load_shipped(reserved, error);
    g_autoptr(GError) unknown = NULL;
    g_autofree char *path = path_to_load(&presets, name_or_path, &unknown);
    if (!path) {
        SdPreset *shipped = sd_shipped_preset_called(name_or_path);
        if (!shipped)
            g_propagate_error(error, g_steal_pointer(&unknown));
        return shipped;
    }
    g_autoptr(GBytes) bytes = sd_file_read(path, error);
    if (!bytes)
        return NULL;
    SdPreset *preset =
        sd_preset_from_text(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), path, error);
    if (preset && !g_str_equal(path, name_or_path))
        label_as(preset, name_or_path);
    return preset;
}

gboolean sd_preset_check_name(const char *name, GError **error)
{
    return check_name(&presets, name, error);
}

gboolean sd_preset_save(const SdPreset *preset, const char *name, GError **error)
{
    g_autofree char *path = path_to_save(&presets, name, error);
    g_autoptr(SdPreset) copy = sd_preset_copy(preset);
    label_as(copy, name);
    return path && sd_preset_export(copy, path, error);
}

GStrv sd_preset_saved_names(void)
{
    return list_names(&presets);
}

GStrv sd_preset_names(void)
{
    g_auto(GStrv) saved = sd_preset_saved_names();
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (const char *const *shipped = sd_preset_shipped_names(); *shipped; shipped++)
        if (!g_strv_contains((const char *const *)saved, *shipped))
            g_strv_builder_add(names, *shipped);
    g_strv_builder_addv(names, (const char **)saved);
    return g_strv_builder_end(names);
}

gboolean sd_preset_rename(const char *name, const char *new_name, GError **error)
{
    return rename_saved(&presets, name, new_name, error);
}

gboolean sd_preset_delete(const char *name, GError **error)
{
    return delete_saved(&presets, name, error);
}

SdModel *sd_model_load(const char *name_or_path, GError **error)
{
    g_autofree char *path = path_to_load(&models, name_or_path, error);
    g_autoptr(GBytes) bytes = path ? sd_file_read(path, error) : NULL;
    if (!bytes)
        return NULL;
    SdModel *model = sd_model_from_bytes(bytes, error);
    if (!model)
        sd_blame(error, path);
    return model;
}

gboolean sd_model_check_name(const char *name, GError **error)
{
    return check_name(&models, name, error);
}

gboolean sd_model_save(const SdModel *model, const char *name, GError **error)
{
    g_autofree char *path = path_to_save(&models, name, error);
    return path && sd_model_export(model, path, error);
}

GStrv sd_model_names(void)
{
    return list_names(&models);
}

gboolean sd_model_rename(const char *name, const char *new_name, GError **error)
{
    return rename_saved(&models, name, new_name, error);
}

gboolean sd_model_delete(const char *name, GError **error)
{
    return delete_saved(&models, name, error);
}
