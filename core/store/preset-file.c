/* A preset as the text of a key file. */
#include "formats.h"
#include "store.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#define HEAD_GROUP "Preset"
#define SETTINGS_GROUP "Settings"
#define NOISE_GROUP "Noise"

static char *read_text(GKeyFile *file, const char *key, const char *fallback)
{
    char *text = g_key_file_get_value(file, HEAD_GROUP, key, NULL);
    if (text && *text)
        return text;
    g_free(text);
    return g_strdup(fallback);
}

/* Missing keys take their defaults, so without this list a file that was cut short before its model
 * would pass for a whole one. */
static gboolean check_includes(GKeyFile *file, GError **error)
{
    g_autofree char *list = read_text(file, "includes", "");
    g_auto(GStrv) groups = g_strsplit_set(list, ",; ", -1);
    for (char **word = groups; *word; word++) {
        g_autofree char *group = sd_key_tidy(*word);
        *group = g_ascii_toupper(*group);
        if (*group && !g_key_file_has_group(file, group)) {
            g_autofree char *shown = sd_excerpt(group);
            return SD_FAIL(error, SD_ERROR_INVALID,
                           _("The preset is cut short: “includes” names [%s], which is missing"),
                           shown);
        }
    }
    return TRUE;
}

/* In the order of the list, so that a stated setting overrules the effort wherever it stands. */
static gboolean read_settings(GKeyFile *file, SdSettings *settings, GError **error)
{
    g_auto(GStrv) keys = g_key_file_get_keys(file, SETTINGS_GROUP, NULL, NULL);
    g_autoptr(GHashTable) stated = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (char **key = keys; key && *key; key++) {
        const SdSetting *setting = sd_setting_require(*key, error);
        if (!setting)
            return FALSE;
        if (!g_hash_table_insert(stated, (gpointer)setting,
                                 g_key_file_get_value(file, SETTINGS_GROUP, *key, NULL)))
            return SD_FAIL(error, SD_ERROR_INVALID, _("“%s” is given twice"), setting->key);
    }
    for (const SdSetting *setting = sd_settings_list(); setting->key; setting++) {
        const char *text = g_hash_table_lookup(stated, setting);
        if (text && !sd_setting_read(setting, settings, text, error))
            return FALSE;
    }
    return sd_settings_check(settings, error);
}

static gboolean read_preset(GKeyFile *file, SdPreset *preset, GError **error)
{
    static const char *const groups[] = {HEAD_GROUP, SETTINGS_GROUP, NOISE_GROUP, SD_MODEL_GROUP,
                                         NULL};
    static const char *const keys[] = {"version", "label", "description", "includes", NULL};
    if (!sd_document_check_groups(file, groups, error) ||
        !sd_document_check_keys(file, HEAD_GROUP, keys, error) || !check_includes(file, error))
        return FALSE;
    preset->label = read_text(file, "label", preset->name);
    preset->description = read_text(file, "description", "");

    if (g_key_file_has_group(file, NOISE_GROUP)) {
        preset->noise = sd_noise_read(file, NOISE_GROUP, error);
        if (!preset->noise)
            return FALSE;
    }
    if (g_key_file_has_group(file, SD_MODEL_GROUP)) {
        preset->model = sd_model_read(file, error);
        if (!preset->model)
            return FALSE;
        preset->settings.model = preset->model->kind;
    }
    if (!read_settings(file, &preset->settings, error))
        return FALSE;
    return !preset->model || preset->settings.model == (int)preset->model->kind ||
           SD_FAIL(error, SD_ERROR_INVALID,
                   _("“model” in [Settings] differs from “kind” in [Model]"));
}

SdPreset *sd_preset_from_text(const char *text, gsize length, const char *origin, GError **error)
{
    g_autoptr(SdPreset) preset = g_new0(SdPreset, 1);
    g_autofree char *shown = g_filename_display_basename(origin);
    preset->name = sd_name_of_file(shown, "");
    if (sd_has_suffix(preset->name, SD_PRESET_SUFFIX))
        *strrchr(preset->name, '.') = '\0';
    preset->settings = sd_settings_default();

    g_autoptr(GKeyFile) file = sd_document_parse(text, length, error);
    if (file && read_preset(file, preset, error))
        return g_steal_pointer(&preset);
    sd_blame(error, origin);
    return NULL;
}

static void write_text(GKeyFile *file, const char *key, const char *text)
{
    g_autofree char *line = g_strdelimit(g_utf8_make_valid(text, -1), "\r\n", ' ');
    /* The reader takes one pair of quotes off. */
    const char *quote = sd_is_quoted(g_strstrip(line)) ? "\"" : "";
    g_autofree char *value = g_strconcat(quote, line, quote, NULL);
    g_key_file_set_value(file, HEAD_GROUP, key, value);
}

/* A file leaves out what its effort says, since those lines would overrule an edit of the effort.
 */
static char *to_text(const SdPreset *preset, gboolean for_file)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_key_file_set_integer(file, HEAD_GROUP, "version", SD_FORMAT_VERSION);
    if (preset->noise || preset->model)
        write_text(file, "includes",
                   !preset->model   ? NOISE_GROUP
                   : !preset->noise ? SD_MODEL_GROUP
                                    : NOISE_GROUP " " SD_MODEL_GROUP);
    write_text(file, "label", preset->label);
    write_text(file, "description", preset->description);

    const gboolean brief = for_file && sd_effort_of(&preset->settings) != SD_OWN_EFFORT;
    for (const SdSetting *setting = sd_settings_list(); setting->key; setting++) {
        g_autofree char *text = sd_setting_text(setting, &preset->settings);
        if (text && !(brief && sd_setting_follows_effort(setting)))
            g_key_file_set_value(file, SETTINGS_GROUP, setting->key, text);
    }
    if (preset->noise)
        sd_noise_write(preset->noise, file, NOISE_GROUP);
    if (preset->model)
        sd_model_write(preset->model, file);
    return g_key_file_to_data(file, NULL, NULL);
}

char *sd_preset_to_text(const SdPreset *preset)
{
    return to_text(preset, FALSE);
}

gboolean sd_preset_export(const SdPreset *preset, const char *path, GError **error)
{
    if (!sd_settings_check(&preset->settings, error))
        return FALSE;
    g_autofree char *text = to_text(preset, TRUE);
    return sd_file_write(path, text, strlen(text), TRUE, error);
}
