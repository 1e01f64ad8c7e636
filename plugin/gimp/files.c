#include "files.h"

#include "batch.h"
#include "dialogs/dialogs.h"
#include "gimp-host.h"
#include "job.h"
#include "listing.h"
#include "memory.h"
#include "procedures.h"

#include <glib/gi18n-lib.h>

typedef struct {
    const Recipe *recipe;
    int quality;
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
                                     series->format ? series->format : picture->format,
                                     series->quality, remark, error)
                   : NULL;
}

gboolean files_denoise(const FolderRun *run, const Recipe *recipe,
                       void (*report)(const char *message, gpointer data), const SdJob *job,
                       GError **error)
{
    if (!*run->folder) {
        g_set_error_literal(error, SD_ERROR, SD_ERROR_INVALID,
                            _("No folder is named for the results."));
        return FALSE;
    }
    const Format *format = *run->suffix ? format_of_suffix(run->suffix, &gimp_host, error) : NULL;
    g_auto(Listing) inputs = {0};
    if ((*run->suffix && !format) ||
        !listing_find(&inputs, run->pattern, run->subfolders, run->folder, 0, error))
        return FALSE;
    Series series = {recipe, run->quality, format, job, report, .count = (int)inputs.paths->len};
    g_autofree char *root = g_path_get_dirname(run->pattern);
    const SdBatch batch = {convert, pass_report, &series, run->replace, format ? run->suffix : NULL,
                           root};
    g_ptr_array_add(inputs.paths, NULL);
    return sd_batch_folder(&batch, (const char *const *)inputs.paths->pdata, run->folder, error);
}

enum {
    PATTERN,
    FOLDER,
    PRESET,
    FORMAT,
    QUALITY,
    OVERRIDES,
    SUBFOLDERS,
    REPLACE,
};

static void report_in_gimp(const char *message, G_GNUC_UNUSED gpointer data)
{
    gimp_message(message);
}

/* It starts from the settings last used here or in the main dialog. Replacing is asked for anew. */
static gboolean ask(Call *call, GError **error)
{
    g_auto(Recipe) recipe = {0};
    if (!memory_recall_recipe(&recipe, error))
        return FALSE;
    FolderRun run = {call->text[PATTERN], call->text[FOLDER], call->text[FORMAT],
                     (int)call->number[QUALITY], call->number[SUBFOLDERS] != 0};
    const gboolean used = files_dialog_run(&run, &recipe);
    call->text[PATTERN] = run.pattern;
    call->text[FOLDER] = run.folder;
    call->text[FORMAT] = run.suffix;
    if (!used)
        return call_cancelled(error);
    g_autofree char *overrides = recipe_overrides(&recipe);
    memory_keep_recipe(&recipe);
    call_set_text(call, PRESET, recipe.name);
    call_set_text(call, OVERRIDES, overrides);
    call->number[QUALITY] = run.quality;
    call->number[SUBFOLDERS] = run.subfolders;
    call->number[REPLACE] = FALSE;
    return TRUE;
}

static gboolean run_files(Call *call, GError **error)
{
    for (int i = FORMAT; i <= OVERRIDES; i++)
        if (!call->text[i])
            call_set_text(call, i, ""); /* the short form has none of these */
    if (call->interactive)
        return ask(call, error);

    const double quality = call->number[QUALITY];
    if (!(quality >= 0 && quality <= 100)) {
        g_set_error_literal(error, SD_ERROR, SD_ERROR_INVALID,
                            _("“quality” must be from 1 to 100, or 0 to leave it to the format."));
        return FALSE;
    }
    g_auto(Recipe) recipe = {0};
    if (!recipe_load(&recipe, call->text[PRESET], call->text[OVERRIDES], error))
        return FALSE;
    const FolderRun run = {call->text[PATTERN],
                           call->text[FOLDER],
                           call->text[FORMAT],
                           (int)ceil(quality),
                           call->number[SUBFOLDERS] != 0,
                           call->number[REPLACE] != 0};
    const SdJob job = job_in_gimp(_("Sparse Denoise Files"));
    return files_denoise(&run, &recipe, report_in_gimp, &job, error);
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
    .run = run_files,
};

const Procedure files_as_procedure = {
    .name = "plug-in-sparse-denoise-files-as",
    .label = N_("Sparse Denoising of _Files…"),
    .blurb = BLURB,
    .help = "Results keep their inputs' names, with the extension of the given format. " HELP,
    .arguments =
        {
            ARGUMENTS,
            [FORMAT] = {"format", ARGUMENT_TEXT,
                        "An extension such as tif, or empty for each input's own", .text = ""},
            [QUALITY] = {"quality", ARGUMENT_NUMBER,
                         "From 1 to 100 for JPEG, WebP, AVIF and HEIC; 0 leaves it to the format"},
            [OVERRIDES] = {"overrides", ARGUMENT_TEXT,
                           "Other settings, such as \"effort=best detail=0.3\"", .text = ""},
            [SUBFOLDERS] = {"subfolders", ARGUMENT_SWITCH, "Also take the files in subfolders"},
            [REPLACE] = {"replace", ARGUMENT_SWITCH,
                         "Replace existing results, but never an input"},
        },
    .run = run_files,
};
