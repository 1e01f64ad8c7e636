/* IN OUT, and --output-dir. */
#include "batch.h"
#include "command.h"
#include "terminal.h"
#include "vips-host.h"

#include <glib/gi18n-lib.h>

static GBytes *make_result(const Request *request, const char *input, const char *output,
                           char **remark, GError **error)
{
    const gboolean as_input = request->output_dir && !request->format;
    const Format *format = as_input ? NULL : format_of_name(output, &vips_host, error);
    if (!as_input && !format)
        return NULL;
    terminal_progress(_("Reading"), 0, NULL);
    g_autoptr(Picture) picture = request_open(request, input, FALSE, error);
    const SdJob job = {.threads = request->threads, .progress = terminal_progress};
    return picture ? picture_denoise(picture, request->preset, &job,
                                     as_input ? picture->format : format, request->quality, remark,
                                     error)
                   : NULL;
}

static GBytes *convert(const char *input, const char *output, int index, char **remark,
                       gpointer data, GError **error)
{
    const Request *request = data;
    terminal_set_writing(FALSE);
    terminal_subject(input, index, request->output_dir ? (int)g_strv_length(request->words) : 1);
    GBytes *result = make_result(request, input, output, remark, error);
    terminal_set_writing(TRUE);
    return result;
}

static void report(const char *message, G_GNUC_UNUSED gpointer data)
{
    terminal_say(message);
}

gboolean run_denoise(const Request *request, GError **error)
{
    const SdBatch batch = {convert, report, (gpointer)request, request->force, request->format};
    const char *const *words = (const char *const *)request->words;
    if (request->output_dir)
        return sd_batch_folder(&batch, words, request->output_dir, error);
    if (g_strv_length(request->words) != 2)
        return MISUSE(error, _("Give one input and one result, or --output-dir and the inputs"));
    return sd_batch_file(&batch, words[0], words[1], error);
}
