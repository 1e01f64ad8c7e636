/* IN OUT, and --output-dir. */
#include "batch.h"
#include "command.h"
#include "format.h"
#include "terminal.h"

#include <glib/gi18n-lib.h>

static gboolean denoise(const Request *request, Picture *picture, GError **error)
{
    const SdJob job = {.threads = request->threads, .progress = terminal_progress};
    g_autoptr(SdAnalysis) analysis = sd_analyse(&picture->image, request->preset, &job, error);
    return analysis && picture_denoise(picture, analysis, &request->preset->settings, &job, error);
}

static GBytes *make_result(const Request *request, const char *input, const char *output,
                           GError **error)
{
    terminal_progress(_("Reading"), 0, NULL);
    g_autoptr(Picture) picture = request_open(request, input, error);
    if (!picture)
        return NULL;
    const Format *format = request->output_dir ? picture->format : format_of_name(output, error);
    if (!format || !format_holds(format, picture, error) || !picture_decode(picture, error))
        return NULL;

    if (!sd_settings_change_nothing(&request->preset->settings, picture->image.channels)) {
        if (!denoise(request, picture, error))
            return NULL;
    } else if (format == picture->format && request->quality == 0) {
        return g_bytes_ref(picture->file); /* encoding a JPEG again would change it */
    }
    terminal_progress(_("Writing"), 1, NULL);
    return format->encode(picture, request->quality, error);
}

static GBytes *convert(const char *input, const char *output, int index, gpointer data,
                       GError **error)
{
    const Request *request = data;
    terminal_set_writing(FALSE);
    terminal_subject(input, index, request->output_dir ? (int)g_strv_length(request->words) : 1);
    GBytes *result = make_result(request, input, output, error);
    terminal_set_writing(TRUE);
    return result;
}

static void report(const char *message, G_GNUC_UNUSED gpointer data)
{
    terminal_say(message);
}

gboolean run_denoise(const Request *request, GError **error)
{
    const SdBatch batch = {convert, report, (gpointer)request, request->force};
    const char *const *words = (const char *const *)request->words;
    if (request->output_dir)
        return sd_batch_folder(&batch, words, request->output_dir, error);
    if (g_strv_length(request->words) != 2)
        return MISUSE(error, _("Give one input and one result, or --output-dir and the inputs"));
    return sd_batch_file(&batch, words[0], words[1], error);
}
