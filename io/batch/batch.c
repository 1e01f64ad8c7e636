#include "batch.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <string.h>

void sd_batch_blame(GError **error, const char *path)
{
    g_autofree char *shown = g_filename_display_name(path);
    g_prefix_error(error, "%s: ", shown);
}

static gboolean refuse(GError **error, GIOErrorEnum code, const char *path, const char *message)
{
    g_set_error_literal(error, G_IO_ERROR, code, message);
    sd_batch_blame(error, path);
    return FALSE;
}

static gboolean refuse_for_errno(GError **error, const char *path)
{
    return refuse(error, G_IO_ERROR_FAILED, path, g_strerror(errno));
}

/* The same for every path and link to one file. NULL if there is no such file. */
static char *identify(const char *path)
{
#ifdef G_OS_WIN32
    /* Here stat() gives every file the same number. */
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GFileInfo) info =
        g_file_query_info(file, G_FILE_ATTRIBUTE_ID_FILE, G_FILE_QUERY_INFO_NONE, NULL, NULL);
    errno = ENOENT;
    return info ? g_file_info_get_attribute_as_string(info, G_FILE_ATTRIBUTE_ID_FILE) : NULL;
#else
    GStatBuf status;
    if (g_stat(path, &status) != 0)
        return NULL;
    return g_strdup_printf("%" G_GUINT64_FORMAT ":%" G_GUINT64_FORMAT, (guint64)status.st_dev,
                           (guint64)status.st_ino);
#endif
}

gboolean sd_batch_is_same(const char *first, const char *second)
{
    g_autofree char *one = identify(first), *other = identify(second);
    return one && g_strcmp0(one, other) == 0;
}

static GHashTable *identify_all(const char *const *paths)
{
    GHashTable *identities = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (; *paths; paths++) {
        char *identity = identify(*paths);
        if (identity)
            g_hash_table_add(identities, identity);
    }
    return identities;
}

static gboolean check_output(const char *output, GHashTable *inputs, gboolean force, GError **error)
{
    g_autofree char *identity = identify(output);
    if (identity && g_hash_table_contains(inputs, identity))
        return refuse(error, G_IO_ERROR_FAILED, output,
                      _("This is an input, and an input is never overwritten"));
    if (identity && !g_file_test(output, G_FILE_TEST_IS_REGULAR))
        return refuse(error, G_IO_ERROR_FAILED, output, _("This is not an ordinary file"));
    if (identity && !force)
        return refuse(error, G_IO_ERROR_EXISTS, output, _("The file exists already"));

    /* Found now, a missing or read-only folder costs no denoising. */
    g_autofree char *folder = g_path_get_dirname(output);
    return g_access(folder, W_OK) == 0 || refuse_for_errno(error, folder);
}

gboolean sd_batch_check_output(const char *output, const char *const *inputs, gboolean force,
                               GError **error)
{
    g_autoptr(GHashTable) identities = identify_all(inputs);
    return check_output(output, identities, force, error);
}

static gboolean convert(const SdBatch *batch, const char *input, const char *output, int index,
                        GError **error)
{
    g_autofree char *remark = NULL;
    g_autoptr(GBytes) bytes = batch->convert(input, output, index, &remark, batch->data, error);
    if (!bytes) {
        sd_batch_blame(error, input);
        return FALSE;
    }
    if (!sd_file_write(output, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), batch->force,
                       error))
        return FALSE;
    if (remark) {
        g_autofree char *shown = g_filename_display_name(input);
        g_autofree char *line = g_strconcat(shown, ": ", remark, NULL);
        batch->report(line, batch->data);
    }
    return TRUE;
}

gboolean sd_batch_file(const SdBatch *batch, const char *input, const char *output, GError **error)
{
    const char *const inputs[] = {input, NULL};
    return sd_batch_check_output(output, inputs, batch->force, error) &&
           convert(batch, input, output, 0, error);
}

static guint hash_without_case(gconstpointer path)
{
    g_autofree char *text = g_filename_display_name(path);
    g_autofree char *folded = g_utf8_casefold(text, -1);
    return g_str_hash(folded);
}

/* In a folder that is blind to case, A.png is the a.png that was just written. */
static gboolean is_same_result(gconstpointer first, gconstpointer second)
{
    return g_str_equal(first, second) || sd_batch_is_same(first, second);
}

/* A result's name belongs to the first input that has it. The second must not pass for done. */
static gboolean claim_name(GHashTable *owners, const char *output, const char *input,
                           GError **error)
{
    g_autofree char *identity = identify(input);
    if (!identity)
        return refuse_for_errno(error, input);
    const char *owner = g_hash_table_lookup(owners, output);
    if (!owner)
        return g_hash_table_insert(owners, g_strdup(output), g_steal_pointer(&identity));
    return g_str_equal(owner, identity) ||
           refuse(error, G_IO_ERROR_FAILED, input,
                  _("An earlier input has the same name, so this one has no result"));
}

static char *name_result(const SdBatch *batch, const char *input)
{
    g_autofree char *name = g_path_get_basename(input);
    char *dot = strrchr(name, '.');
    if (batch->suffix && dot && dot > name)
        *dot = '\0';
    g_autofree char *file = g_strjoin(".", name, batch->suffix, NULL);
    g_autofree char *folder = g_path_get_dirname(input);
    g_autoptr(GFile) here = g_file_new_for_path(folder);
    g_autoptr(GFile) root = g_file_new_for_path(batch->root ? batch->root : folder);
    g_autofree char *below = g_file_get_relative_path(root, here);
    return g_build_filename(below ? below : "", file, NULL);
}

static gboolean make_folder(const char *folder, GError **error)
{
    return g_mkdir_with_parents(folder, 0777) == 0 || refuse_for_errno(error, folder);
}

gboolean sd_batch_folder(const SdBatch *batch, const char *const *inputs, const char *folder,
                         GError **error)
{
    if (!make_folder(folder, error))
        return FALSE;
    g_autoptr(GHashTable) identities = identify_all(inputs);
    g_autoptr(GHashTable) owners =
        g_hash_table_new_full(hash_without_case, is_same_result, g_free, g_free);

    int count = 0;
    int failures = 0;
    for (; inputs[count]; count++) {
        const char *input = inputs[count];
        g_autofree char *name = name_result(batch, input);
        g_autofree char *output = g_build_filename(folder, name, NULL);
        g_autofree char *place = g_path_get_dirname(output);
        g_autoptr(GError) cause = NULL;
        if (claim_name(owners, output, input, &cause) && make_folder(place, &cause) &&
            check_output(output, identities, batch->force, &cause) &&
            convert(batch, input, output, count, &cause))
            continue;

        if (g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_CANCELLED)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return FALSE;
        }
        if (g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_EXISTS))
            g_prefix_error(&cause, "%s", _("Skipped: "));
        else
            failures++;
        batch->report(cause->message, batch->data);
    }
    if (failures > 0)
        g_set_error(
            error, G_IO_ERROR, G_IO_ERROR_FAILED,
            g_dngettext(GETTEXT_PACKAGE, "%d of %d file failed", "%d of %d files failed", count),
            failures, count);
    return failures == 0;
}
