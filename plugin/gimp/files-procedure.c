/* plug-in-sparse-denoise-files and its -as form. */
#include "dialogs/dialogs.h"
#include "files.h"
#include "job.h"
#include "memory.h"
#include "procedures.h"

#include <glib/gi18n-lib.h>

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
