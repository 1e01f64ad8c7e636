/* The first phase: measure the noise and learn the model. */
#include "base/pool.h"
#include "dictionary/dictionary.h"
#include "pipeline/analysis.h"
#include "transform/transform.h"

enum {
    /* The store of repeats holds this many windows of this side, or as many pixels in one. */
    EXAMPLE_WINDOWS = 8,
    EXAMPLE_SIDE = 256,
};

gboolean sd_sample_pilot(const SdImage *image, const SdSurvey *survey, int side, int count,
                         GPtrArray *windows, const SdJob *job, GError **error)
{
    g_autoptr(GArray) rects =
        sd_sample_detailed(image, &survey->frame.encoding, side, count, error);
    g_autoptr(SdChain) chain = sd_pilot_chain(image, survey);
    const SdJob quiet = sd_job_quiet(job);
    for (guint i = 0; rects && i < rects->len; i++) {
        SdPlanes *window = sd_planes_new(g_array_index(rects, SdRect, i), SD_EXAMPLE_PLANES, error);
        if (!window)
            return FALSE;
        g_ptr_array_add(windows, window);
        if (!sd_chain_fill(chain, window, &quiet, error))
            return FALSE;
    }
    return rects != NULL;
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
    if (sd_sample_pilot(image, &analysis->survey, plan.side, plan.count, windows, job, error))
        analysis->dictionary = sd_learn_filters(windows, preset, NULL, job, error);
    if (analysis->dictionary)
        analysis->dictionary->pilot = sd_model_ref(analysis->survey.transform);
    return analysis->dictionary != NULL;
}

static gboolean find_repeats(SdAnalysis *analysis, const SdImage *image, const SdJob *job,
                             GError **error)
{
    g_autoptr(GPtrArray) windows = g_ptr_array_new_with_free_func((GDestroyNotify)sd_planes_free);
    /* A small image is taken whole. */
    const int longest = MAX(image->width, image->height);
    const gboolean whole =
        longest <= G_MAXUINT16 && (gint64)image->width * image->height <=
                                      (gint64)EXAMPLE_WINDOWS * EXAMPLE_SIDE * EXAMPLE_SIDE;
    if (sd_sample_pilot(image, &analysis->survey, whole ? longest : EXAMPLE_SIDE, EXAMPLE_WINDOWS,
                        windows, job, error))
        analysis->repeats =
            sd_repeats_new(g_steal_pointer(&windows), analysis->dictionary,
                           sd_noise_variance(analysis->survey.noise, 0, 0), job, error);
    return analysis->repeats != NULL;
}

SdAnalysis *sd_analyse(const SdImage *image, const SdPreset *preset, const SdJob *job,
                       GError **error)
{
    g_autoptr(SdAnalysis) analysis = g_atomic_rc_box_new0(SdAnalysis);
    analysis->preset = sd_preset_copy(preset);
    if (!sd_survey_take(&analysis->survey, image, preset, job, error))
        return NULL;
    if (preset->settings.model == SD_MODEL_DICTIONARY &&
        !find_dictionary(analysis, image, job, error))
        return NULL;
    if ((preset->settings.repeat_step > 0 || (preset->model && preset->model->motif_count > 0)) &&
        !find_repeats(analysis, image, job, error))
        return NULL;

    SdModel *model = analysis->dictionary ? analysis->dictionary : analysis->survey.transform;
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
    sd_survey_clear(&analysis->survey);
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
    return analysis->survey.noise;
}

SdModel *sd_analysis_model(const SdAnalysis *analysis)
{
    return analysis->model;
}
