/* The first part of an analysis: the noise to remove, and the transform to remove it with. */
#include "base/pool.h"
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
static gboolean find_noise(SdSurvey *survey, const SdPreset *preset, const SdImage *image,
                           const GPtrArray *windows, const SdJob *job, GError **error)
{
    const double sigma = preset->settings.sigma;
    const SdRect box = preset->settings.noise_from;
    const SdNoise *brought = sigma == 0 && !box.width ? preset->noise : NULL;
    SdFrame *frame = &survey->frame;
    if ((brought && !check_profile(image, brought, error)) ||
        !sd_frame_find(frame, image, windows, sigma == 0, job, error))
        return FALSE;
    survey->noise = sigma > 0   ? sd_noise_stated(&frame->encoding, windows, sigma)
                    : box.width ? sd_frame_measure_box(frame, image, box, job, error)
                    : brought   ? sd_noise_for_frame(brought, &frame->encoding)
                                : sd_noise_ref(frame->measurement->noise);
    return survey->noise != NULL;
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

static gboolean find_transform(SdSurvey *survey, const SdPreset *preset, const GPtrArray *windows,
                               const SdJob *job, GError **error)
{
    SdModel *brought = preset->model;
    SdSettings settings = preset->settings;
    if (brought) {
        SdModel *transform = brought->kind == SD_MODEL_TRANSFORM ? brought : brought->pilot;
        survey->transform = transform ? sd_model_ref(transform) : NULL;
        return !transform || sd_transform_check(transform, error);
    }
    if (settings.model == SD_MODEL_DICTIONARY)
        settings = sd_pilot_settings();
    if (settings.learn_iterations == 0 && settings.patch_size == SD_SPECTRUM_SIDE)
        return TRUE;
    for (guint i = 0; i < windows->len; i++)
        sd_encoding_kernels()->to_opponent(&survey->frame.encoding, survey->noise->tilt,
                                           windows->pdata[i]);
    const SdJob quiet = sd_job_quiet(job);
    survey->transform =
        sd_transform_fit(windows, &survey->noise->spectra[0][0], NULL, &settings, NULL,
                         preset->settings.model == SD_MODEL_TRANSFORM ? job : &quiet, error);
    return survey->transform != NULL;
}

gboolean sd_survey_take(SdSurvey *survey, const SdImage *image, const SdPreset *preset,
                        const SdJob *job, GError **error)
{
    if (!sd_image_check(image, error) || !sd_settings_check(&preset->settings, error))
        return FALSE;
    g_autoptr(GPtrArray) windows = read_sample(image, job, error);
    return windows && find_noise(survey, preset, image, windows, job, error) &&
           find_transform(survey, preset, windows, job, error);
}

void sd_survey_clear(SdSurvey *survey)
{
    sd_frame_clear(&survey->frame);
    g_clear_pointer(&survey->noise, sd_noise_unref);
    g_clear_pointer(&survey->transform, sd_model_unref);
}
