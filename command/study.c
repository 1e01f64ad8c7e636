/* The actions that read pictures and change none: learn, suggest and measure. */
#include "batch.h"
#include "command.h"
#include "refuse.h"
#include "terminal.h"

#include <glib/gi18n-lib.h>

/* The inputs as SdImages, of which one at a time is in memory. */
typedef struct Series Series;

typedef struct {
    Series *series;
    const char *path;
    const SdImage *image;
} Frame;

struct Series {
    const Request *request;
    SdJob job;
    int count;
    SdImage *images;
    Frame *frames;
    const Frame *current;
    Picture *picture; /* the current frame's */
};

static gboolean load_frame(const Frame *frame, GError **error)
{
    Series *series = frame->series;
    series->current = NULL;
    g_clear_pointer(&series->picture, picture_free);
    series->picture = request_open(series->request, frame->path, FALSE, error);
    if (!series->picture)
        return FALSE;
    const Raster *now = &series->picture->raster;
    const SdImage *before = frame->image;
    if (now->width != before->width || now->height != before->height ||
        now->colours != before->channels || (now->alpha > 0) != before->has_alpha)
        return refuse(error, _("The file changed while it was being read"));
    series->current = frame;
    return TRUE;
}

static gboolean read_frame(const SdRect *rect, float *pixels, gpointer data, GError **error)
{
    const Frame *frame = data;
    if (frame->series->current != frame && !load_frame(frame, error)) {
        sd_batch_blame(error, frame->path);
        return FALSE;
    }
    const SdImage image = raster_image(&frame->series->picture->raster, frame->image->linear);
    return image.read(rect, pixels, image.data, error);
}

static void series_clear(Series *series)
{
    g_clear_pointer(&series->picture, picture_free);
    g_free(series->images);
    g_free(series->frames);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Series, series_clear)

static gboolean series_open(Series *series, const Request *request, GError **error)
{
    series->request = request;
    series->job = (SdJob){.threads = request->threads, .progress = terminal_progress};
    series->count = (int)g_strv_length(request->words);
    series->images = g_new(SdImage, series->count);
    series->frames = g_new(Frame, series->count);
    for (int i = 0; i < series->count; i++) {
        g_autoptr(Picture) picture = request_open(request, request->words[i], TRUE, error);
        if (!picture) {
            sd_batch_blame(error, request->words[i]);
            return FALSE;
        }
        series->frames[i] = (Frame){series, request->words[i], &series->images[i]};
        series->images[i] = raster_image(&picture->raster, picture->linear);
        series->images[i].read = read_frame;
        series->images[i].data = &series->frames[i];
    }
    return TRUE;
}

static gboolean may_write_output(const Request *request, GError **error)
{
    return !request->output ||
           sd_batch_check_output(request->output, (const char *const *)request->words,
                                 request->force, error);
}

gboolean run_learn(const Request *request, GError **error)
{
    if (!request->output && !request->save)
        return MISUSE(error, _("Say where the model goes, with -o FILE or --save NAME"));
    g_auto(Series) series = {0};
    if (!may_write_output(request, error) ||
        (request->save && !may_save_model(request, request->save, error)) ||
        !series_open(&series, request, error))
        return FALSE;
    g_autoptr(SdModel) model =
        sd_learn(series.images, series.count, request->preset, NULL, &series.job, error);
    terminal_clear();
    terminal_set_writing(TRUE);
    if (!model || (request->output && !sd_model_export(model, request->output, error)) ||
        (request->save && !sd_model_save(model, request->save, error)))
        return FALSE;
    g_autofree char *description = describe_model(model);
    g_print("%s\n", description);
    return TRUE;
}

gboolean run_suggest(const Request *request, GError **error)
{
    g_auto(Series) series = {0};
    if (!series_open(&series, request, error))
        return FALSE;
    const int count =
        sd_suggest_filter_count(series.images, series.count, request->preset, &series.job, error);
    terminal_clear();
    if (count > 0)
        g_print("%d\n", count);
    return count > 0;
}

/* Keeps the noise and the learned model in a preset, for the other frames of a series. */
static SdNoise *analyse_and_keep(const Request *request, const Series *series, GError **error)
{
    g_autoptr(SdPreset) preset = sd_preset_copy(request->preset);
    g_clear_pointer(&preset->noise, sd_noise_unref);
    g_autoptr(SdAnalysis) analysis = sd_analyse(series->images, preset, &series->job, error);
    if (!analysis)
        return NULL;
    g_clear_pointer(&preset->model, sd_model_unref);
    preset->model = sd_model_ref(sd_analysis_model(analysis));
    sd_preset_keep_noise(preset, sd_analysis_noise(analysis));

    g_autofree char *name = g_filename_display_basename(request->words[0]);
    g_free(preset->label);
    preset->label = g_strdup(name);
    g_free(preset->description);
    preset->description = g_strdup_printf(_("With the noise and the model of %s"), name);
    terminal_set_writing(TRUE);
    if ((request->output && !sd_preset_export(preset, request->output, error)) ||
        (request->save && !sd_preset_save(preset, request->save, error)))
        return NULL;
    return sd_noise_ref(preset->noise);
}

/* Only an analysis takes a box, so it is asked for one that learns nothing. */
static SdNoise *measure(const Request *request, const Series *series, GError **error)
{
    SdPreset bare = {.settings = sd_settings_default()};
    bare.settings.noise_from = request->preset->settings.noise_from;
    bare.settings.learn_iterations = 0;
    if (!bare.settings.noise_from.width)
        return sd_measure(series->images, &series->job, error);
    g_autoptr(SdAnalysis) analysis = sd_analyse(series->images, &bare, &series->job, error);
    return analysis ? sd_noise_ref(sd_analysis_noise(analysis)) : NULL;
}

gboolean run_measure(const Request *request, GError **error)
{
    g_auto(Series) series = {0};
    if (!may_write_output(request, error) ||
        (request->save && !may_save_preset(request, request->save, error)) ||
        !series_open(&series, request, error))
        return FALSE;
    g_autoptr(SdNoise) noise = request->output || request->save
                                   ? analyse_and_keep(request, &series, error)
                                   : measure(request, &series, error);
    terminal_clear();
    if (!noise)
        return FALSE;
    g_autofree char *text = request->json ? sd_noise_json(noise) : sd_noise_report(noise);
    g_print("%s\n", g_strchomp(text));
    return TRUE;
}
