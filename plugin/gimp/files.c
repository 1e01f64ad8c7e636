#include "files.h"

#include "batch.h"
#include "dialogs/dialogs.h"
#include "gimp-host.h"
#include "job.h"
#include "procedures.h"

#include <glib/gi18n-lib.h>

static char *fold_case(const char *file_name)
{
    g_autofree char *text = g_filename_display_name(file_name);
    return g_utf8_casefold(text, -1);
}

static int compare_paths(gconstpointer first, gconstpointer second)
{
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

GStrv files_matching(const char *pattern, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(pattern);
    g_autofree char *last_part = g_path_get_basename(pattern);
    g_autofree char *wanted = fold_case(last_part);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
    if (!listing)
        return NULL;

    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(listing));) {
        g_autofree char *folded = fold_case(name);
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if ((*name != '.' || *wanted == '.') && g_pattern_match_simple(wanted, folded) &&
            !g_file_test(path, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    if (paths->len == 0) {
        g_autofree char *shown = g_filename_display_name(pattern);
        g_set_error(error, SD_ERROR, SD_ERROR_INVALID, _("No file matches “%s”."), shown);
        return NULL;
    }
    g_ptr_array_sort(paths, compare_paths);
    g_ptr_array_add(paths, NULL);
    return (GStrv)g_ptr_array_free(g_steal_pointer(&paths), FALSE);
}

typedef struct {
    const Recipe *recipe;
    const Format *format; /* NULL for each input's own */
    const SdJob *job;
    void (*report)(const char *message, gpointer data);
    int index, count;
    char *title; /* of the file in hand */
} Series;

static void show_progress(G_GNUC_UNUSED const char *stage, double fraction, gpointer data)
{
    const Series *series = data;
    series->job->progress(series->title, (series->index + fraction) / series->count,
                          series->job->data);
}

static void pass_report(const char *message, gpointer data)
{
    const Series *series = data;
    series->report(message, series->job->data);
}

static GBytes *convert(const char *input, G_GNUC_UNUSED const char *output, int index,
                       char **remark, gpointer data, GError **error)
{
    Series *series = data;
    g_autofree char *name = g_filename_display_basename(input);
    g_autofree char *title = g_strdup_printf(_("%s (%d of %d)"), name, index + 1, series->count);
    series->index = index;
    series->title = title;
    show_progress(NULL, 0, series);

    if (g_cancellable_set_error_if_cancelled(series->job->cancellable, error))
        return NULL;
    g_autoptr(Picture) picture = picture_read(input, &gimp_host, FALSE, error);
    const SdJob job = {series->job->threads, series->job->cancellable, show_progress, series};
    return picture ? picture_denoise(picture, series->recipe->preset, &job,
                                     series->format ? series->format : picture->format, 0, remark,
                                     error)
                   : NULL;
}

gboolean files_denoise(const char *pattern, const char *folder, const char *suffix,
                       const Recipe *recipe, void (*report)(const char *message, gpointer data),
                       const SdJob *job, GError **error)
{
    if (!*folder) {
        g_set_error_literal(error, SD_ERROR, SD_ERROR_INVALID,
                            _("No folder is named for the results."));
        return FALSE;
    }
    const Format *format = *suffix ? format_of_suffix(suffix, &gimp_host, error) : NULL;
    if (*suffix && !format)
        return FALSE;
    g_auto(GStrv) inputs = files_matching(pattern, error);
    if (!inputs)
        return FALSE;
    Series series = {recipe, format, job, report, .count = (int)g_strv_length(inputs)};
    const SdBatch batch = {.convert = convert,
                           .report = pass_report,
                           .data = &series,
                           .suffix = format ? suffix : NULL};
    return sd_batch_folder(&batch, (const char *const *)inputs, folder, error);
}

enum {
    PATTERN,
    FOLDER,
    PRESET,
    FORMAT,
};

static void report_in_gimp(const char *message, G_GNUC_UNUSED gpointer data)
{
    gimp_message(message);
}

static gboolean run(Call *call, GError **error)
{
    g_auto(Recipe) recipe = {0};
    if (!call->text[FORMAT])
        call_set_text(call, FORMAT, "");
    if (call->interactive) {
        if (!recipe_recall(&recipe, call->text[PRESET], "", SD_DEFAULT_PRESET, error))
            return FALSE;
        if (!files_dialog_run(&call->text[PATTERN], &call->text[FOLDER], &call->text[FORMAT],
                              &recipe))
            return call_cancelled(error);
        call_set_text(call, PRESET, recipe.name);
        return TRUE;
    }
    if (!recipe_load(&recipe, call->text[PRESET], "", error))
        return FALSE;
    const SdJob job = job_in_gimp(_("Sparse Denoise Files"));
    return files_denoise(call->text[PATTERN], call->text[FOLDER], call->text[FORMAT], &recipe,
                         report_in_gimp, &job, error);
}

#define BLURB N_("Denoise a folder of photos into another folder")
#define HELP                                                                                       \
    "An existing result is skipped. A file that fails is reported, and the procedure fails once "  \
    "the others are done."
#define ARGUMENTS                                                                                  \
    [PATTERN] = {"pattern", ARGUMENT_TEXT, "The files to denoise, such as shoot/*.jpg",            \
                 .text = ""},                                                                      \
    [FOLDER] = {"folder", ARGUMENT_TEXT, "Where the results go; made if missing", .text = ""},     \
    [PRESET] = {"preset", ARGUMENT_TEXT, "A preset's name, or the path of a preset file",          \
                .text = SD_DEFAULT_PRESET}

/* There are two, because a script for GIMP 2.10 must give every argument. */
const Procedure files_procedure = {
    .name = "plug-in-sparse-denoise-files",
    .blurb = BLURB,
    .help = "Results keep their inputs' names and formats. " HELP,
    .arguments = {ARGUMENTS},
    .run = run,
};

const Procedure files_as_procedure = {
    .name = "plug-in-sparse-denoise-files-as",
    .label = N_("Sparse Denoise _Files…"),
    .blurb = BLURB,
    .help = "Results keep their inputs' names, with the extension of the given format. " HELP,
    .arguments = {ARGUMENTS, [FORMAT] = {"format", ARGUMENT_TEXT,
                                         "An extension such as tif, or empty for each input's own",
                                         .text = ""}},
    .run = run,
};
