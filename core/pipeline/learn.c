/* Learning a model for the user to keep, from the first denoising of one image or many. */
#include "base/pool.h"
#include "dictionary/dictionary.h"
#include "pipeline/analysis.h"
#include "transform/transform.h"

#include <glib/gi18n-lib.h>

static const SdWindowPlan TRANSFORM_PLAN = {128, 32};

/* The plan's windows are shared out evenly among the images. If there are more images than windows,
 * evenly spaced images give one each. */
static GPtrArray *sample_all(const SdImage *images, int count, const SdPreset *preset,
                             SdWindowPlan plan, const SdJob *job, GError **error)
{
    if (!sd_settings_check(&preset->settings, error))
        return NULL;
    if (count < 1) {
        g_set_error_literal(error, SD_ERROR, SD_ERROR_INVALID,
                            _("There is no image to learn from"));
        return NULL;
    }
    g_autoptr(SdPreset) pilot = sd_preset_copy(preset);
    g_clear_pointer(&pilot->model, sd_model_unref);
    pilot->settings = sd_settings_default();
    pilot->settings.sigma = preset->settings.sigma;
    pilot->settings.learn_iterations = 0;

    const SdJob quiet = sd_job_quiet(job);
    g_autoptr(GPtrArray) windows = g_ptr_array_new_with_free_func((GDestroyNotify)sd_planes_free);
    for (gint64 i = 0; i < count; i++) {
        const int share = (int)(plan.count * (i + 1) / count - plan.count * i / count);
        if (share == 0)
            continue;
        if (!sd_job_step(job, _("Measuring the noise"), 0, error))
            return NULL;
        g_auto(SdSurvey) survey = {0};
        if (!sd_survey_take(&survey, &images[i], pilot, &quiet, error) ||
            !sd_sample_pilot(&images[i], &survey, plan.side, share, windows, job, error))
            return NULL;
    }
    return g_steal_pointer(&windows);
}

/* A dictionary to keep brings all that denoising would otherwise learn from each picture. */
static SdModel *learn_dictionary(const GPtrArray *windows, const SdPreset *preset,
                                 SdWatchFunc watch, const SdJob *job, GError **error)
{
    g_autoptr(SdModel) filters = sd_learn_filters(windows, preset, watch, job, error);
    if (!filters)
        return NULL;
    /* The filters are copied, since a watcher may still hold the learner's model. */
    g_autoptr(SdModel) model = sd_model_new(filters->kind, filters->size, filters->count);
    memcpy(model->atoms, filters->atoms, sizeof(float) * model->count * model->size * model->size);
    model->cost = filters->cost;
    model->l0_infinity = filters->l0_infinity;
    const SdSettings settings = sd_pilot_settings();
    const SdJob quiet = sd_job_quiet(job);
    model->pilot = sd_transform_fit(windows, NULL, NULL, &settings, NULL, &quiet, error);
    return model->pilot && sd_dictionary_keep_motifs(model, windows, error)
               ? g_steal_pointer(&model)
               : NULL;
}

SdModel *sd_learn(const SdImage *images, int count, const SdPreset *preset, SdWatchFunc watch,
                  const SdJob *job, GError **error)
{
    const SdSettings *settings = &preset->settings;
    const gboolean dictionary = settings->model == SD_MODEL_DICTIONARY;
    if (!dictionary && preset->model && !sd_transform_check(preset->model, error))
        return NULL;
    g_autoptr(GPtrArray) windows =
        sample_all(images, count, preset,
                   dictionary ? sd_dictionary_plan(settings, TRUE) : TRANSFORM_PLAN, job, error);
    if (!windows)
        return NULL;
    return dictionary ? learn_dictionary(windows, preset, watch, job, error)
                      : sd_transform_fit(windows, NULL, preset->model, settings, watch, job, error);
}

int sd_suggest_filter_count(const SdImage *images, int count, const SdPreset *preset,
                            const SdJob *job, GError **error)
{
    g_autoptr(GPtrArray) windows =
        sample_all(images, count, preset, sd_dictionary_plan(&preset->settings, TRUE), job, error);
    return windows ? sd_suggest_from_windows(windows, preset->settings, job, error) : 0;
}
