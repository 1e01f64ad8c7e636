#include "files.h"

#include "batch.h"
#include "gimp-host.h"
#include "listing.h"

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
