/* The first phase: measure the noise and learn the model. */
#include "base/pool.h"
#include "dictionary/dictionary.h"
#include "pipeline/analysis.h"
#include "transform/transform.h"

#include <glib/gi18n-lib.h>

SdSettings sd_pilot_settings(void)
{
    SdSettings settings = sd_settings_default();
    settings.learn_iterations = 20;
    return settings;
}

gboolean sd_image_check(const SdImage *image, GError **error)
{
    if (image->width > SD_MAX_SIDE || image->height > SD_MAX_SIDE) {
        g_set_error(error, SD_ERROR, SD_ERROR_LIMIT,
                    _("The image is %d × %d pixels; the limit is %d each way"), image->width,
                    image->height, SD_MAX_SIDE);
        return FALSE;
    }
    if (image->width < 1 || image->height < 1 || (image->channels != 1 && image->channels != 3)) {
        g_set_error_literal(error, SD_ERROR, SD_ERROR_INVALID,
                            _("The image must be grey or RGB, and not empty"));
        return FALSE;
    }
    return TRUE;
}

static GPtrArray *read_sample(const SdImage *image, const SdJob *job, GError **error)
{
    return sd_job_step(job, _("Measuring the noise"), 0, error) ? sd_sample_read(image, job, error)
                                                                : NULL;
}

static gboolean check_profile(const SdImage *image, const SdNoise *noise, GError **error)
{
    if (noise->encoding.channels == image->channels && !noise->encoding.linear == !image->linear)
        return TRUE;
    g_set_error_literal(
        error, SD_ERROR, SD_ERROR_INVALID,
        noise->encoding.channels != image->channels
            ? _("The preset's noise profile and the image are not both grey or both in colour")
            : _("The preset's noise profile and the image are not both linear or both perceptual"));
    return FALSE;
}

/* A stated sigma overrules a box, and a box the preset's profile. Leaves the windows perceptual. */
static gboolean find_noise(SdAnalysis *analysis, const SdImage *image, const GPtrArray *windows,
                           const SdJob *job, GError **error)
{
    const double sigma = analysis->preset->settings.sigma;
    const SdRect box = analysis->preset->settings.noise_from;
    const SdNoise *brought = sigma == 0 && !box.width ? analysis->preset->noise : NULL;
    SdFrame *frame = &analysis->frame;
    if ((brought && !check_profile(image, brought, error)) ||
        !sd_frame_find(frame, image, windows, sigma == 0, job, error))
        return FALSE;
    analysis->noise = sigma > 0   ? sd_noise_stated(&frame->encoding, windows, sigma)
                      : box.width ? sd_frame_measure_box(frame, image, box, job, error)
                      : brought   ? sd_noise_for_frame(brought, &frame->encoding)
                                  : sd_noise_ref(frame->measurement->noise);
    return analysis->noise != NULL;
}

SdNoise *sd_measure(const SdImage *image, const SdJob *job, GError **error)
{
    g_autoptr(GPtrArray) windows =
        sd_image_check(image, error) ? read_sample(image, job, error) : NULL;
    g_auto(SdFrame) frame = {0};
    return windows && sd_frame_find(&frame, image, windows, TRUE, job, error)
               ? sd_noise_ref(frame.measurement->noise)
               : NULL;
}

static gboolean find_transform(SdAnalysis *analysis, const GPtrArray *windows, const SdJob *job,
                               GError **error)
{
    SdModel *brought = analysis->preset->model;
    SdSettings settings = analysis->preset->settings;
    if (brought) {
        SdModel *transform = brought->kind == SD_MODEL_TRANSFORM ? brought : brought->pilot;
        analysis->transform = transform ? sd_model_ref(transform) : NULL;
        return !transform || sd_transform_check(transform, error);
    }
    if (settings.model == SD_MODEL_DICTIONARY)
        settings = sd_pilot_settings();
    if (settings.learn_iterations == 0 && settings.patch_size == SD_SPECTRUM_SIDE)
        return TRUE;
    for (guint i = 0; i < windows->len; i++)
        sd_encoding_kernels()->to_opponent(&analysis->frame.encoding, analysis->noise->tilt,
                                           windows->pdata[i]);
    const SdJob quiet = sd_job_quiet(job);
    analysis->transform = sd_transform_fit(
        windows, &analysis->noise->spectra[0][0], NULL, &settings, NULL,
        analysis->preset->settings.model == SD_MODEL_TRANSFORM ? job : &quiet, error);
    return analysis->transform != NULL;
}

static gboolean find_dictionary(SdAnalysis *analysis, const SdImage *image, const SdJob *job,
                                GError **error)
{
    const SdPreset *preset = analysis->preset;
    if (preset->model) {
        analysis->dictionary = sd_model_ref(preset->model);
        return TRUE;
    }
    const SdWindowPlan plan = sd_dictionary_plan(&preset->settings, FALSE);
    g_autoptr(GPtrArray) windows = g_ptr_array_new_with_free_func((GDestroyNotify)sd_planes_free);
    if (sd_sample_pilot(image, analysis, plan.side, plan.count, windows, job, error))
        analysis->dictionary =
            sd_dictionary_fit(windows, NULL, &preset->settings, NULL, job, error);
    if (analysis->dictionary)
        analysis->dictionary->pilot = sd_model_ref(analysis->transform);
    return analysis->dictionary != NULL;
}

static gboolean find_repeats(SdAnalysis *analysis, const SdImage *image, const SdJob *job,
                             GError **error)
{
    g_autoptr(GPtrArray) windows = g_ptr_array_new_with_free_func((GDestroyNotify)sd_planes_free);
    if (sd_sample_examples(image, analysis, windows, job, error))
        analysis->repeats = sd_repeats_new(g_steal_pointer(&windows), analysis->dictionary,
                                           sd_noise_variance(analysis->noise, 0, 0), job, error);
    return analysis->repeats != NULL;
}

SdAnalysis *sd_analyse(const SdImage *image, const SdPreset *preset, const SdJob *job,
                       GError **error)
{
    if (!sd_image_check(image, error) || !sd_settings_check(&preset->settings, error))
        return NULL;
    g_autoptr(GPtrArray) windows = read_sample(image, job, error);
    if (!windows)
        return NULL;

    g_autoptr(SdAnalysis) analysis = g_atomic_rc_box_new0(SdAnalysis);
    analysis->preset = sd_preset_copy(preset);
    if (!find_noise(analysis, image, windows, job, error) ||
        !find_transform(analysis, windows, job, error))
        return NULL;
    g_clear_pointer(&windows, g_ptr_array_unref);
    if (preset->settings.model == SD_MODEL_DICTIONARY &&
        !find_dictionary(analysis, image, job, error))
        return NULL;
    if ((preset->settings.repeat_step > 0 || (preset->model && preset->model->motif_count > 0)) &&
        !find_repeats(analysis, image, job, error))
        return NULL;

    SdModel *model = analysis->dictionary ? analysis->dictionary : analysis->transform;
    analysis->model = model ? sd_model_ref(model) : sd_transform_dct(SD_SPECTRUM_SIDE);
    return g_steal_pointer(&analysis);
}

SdAnalysis *sd_analysis_ref(SdAnalysis *analysis)
{
    return g_atomic_rc_box_acquire(analysis);
}

static void clear_analysis(gpointer data)
{
    SdAnalysis *analysis = data;
    sd_frame_clear(&analysis->frame);
    g_clear_pointer(&analysis->noise, sd_noise_unref);
    g_clear_pointer(&analysis->transform, sd_model_unref);
    g_clear_pointer(&analysis->dictionary, sd_model_unref);
    g_clear_pointer(&analysis->model, sd_model_unref);
    g_clear_pointer(&analysis->repeats, sd_repeats_free);
    sd_preset_free(analysis->preset);
}

void sd_analysis_unref(SdAnalysis *analysis)
{
    g_atomic_rc_box_release_full(analysis, clear_analysis);
}

// NOLINTNEXTLINE(misc-no-recursion): a pilot has no pilot
static gboolean same_model(const SdModel *a, const SdModel *b)
{
    return a == b ||
           (a && b && a->kind == b->kind && a->size == b->size && a->count == b->count &&
            !memcmp(a->atoms, b->atoms, sizeof(float) * a->count * a->size * a->size) &&
            same_model(a->pilot, b->pilot) && a->motif_count == b->motif_count &&
            (!a->motif_count ||
             !memcmp(a->motifs, b->motifs, (gsize)a->motif_count * SD_MOTIF_SIDE * SD_MOTIF_SIDE)));
}

gboolean sd_analysis_serves(const SdAnalysis *analysis, const SdPreset *preset)
{
    const SdPreset *own = analysis->preset;
    for (const SdSetting *setting = sd_settings_list(); setting->key; setting++)
        if ((setting->flags & SD_SETTING_ANALYSED) &&
            !sd_setting_equal(setting, &own->settings, &preset->settings))
            return FALSE;
    return own->noise == preset->noise && same_model(own->model, preset->model);
}

SdNoise *sd_analysis_noise(const SdAnalysis *analysis)
{
    return analysis->noise;
}

SdModel *sd_analysis_model(const SdAnalysis *analysis)
{
    return analysis->model;
}
