/* Builds the graph of stages that denoises. Every preset is a setting of this one graph. */
#include "dictionary/dictionary.h"
#include "patches/patches.h"
#include "pipeline/analysis.h"
#include "pipeline/stages.h"
#include "transform/transform.h"

/* The gain of stated noise follows the mean luma after this many halvings. */
enum {
    STATED_GAIN_LEVEL = 2
};

typedef struct {
    SdChain *chain;
    const SdSurvey *survey;
    const SdSettings *settings;
    gboolean uses_cbpdn;
    SdPolicy policy;
    SdStage *readings; /* the meter's; NULL where the noise is stated */
} Graph;

/* Halves the first `planes` of a stage, or with 0 all of them. */
static SdStage *add_halved(const Graph *graph, SdStage *fine, int planes)
{
    return sd_chain_add(graph->chain, (SdStage){fine->level + 1,
                                                planes ? planes : fine->planes,
                                                {{fine, 0, planes}},
                                                .run = sd_scale_kernels()->halve});
}

/* Gives `fine` the low frequencies that its halved self lacks against `coarse`. */
static SdStage *add_merged(const Graph *graph, SdStage *fine, SdStage *halved, SdStage *coarse)
{
    const SdScaleKernels *kernels = sd_scale_kernels();
    const SdStage subtract = {
        coarse->level, fine->planes, {{coarse, 0}, {halved, 0}}, .run = kernels->subtract};
    const SdStageInput missing = {sd_chain_add(graph->chain, subtract), SD_MERGE_MARGIN};
    const SdStage merge = {fine->level, fine->planes, {{fine, 0}, missing}, .run = kernels->merge};
    return sd_chain_add(graph->chain, merge);
}

/* The gain for the scale of `image`, whose own is still that of the scale before, or NULL. */
static SdStage *add_gain(const Graph *graph, const SdNoisyImage *image)
{
    const int level = image->noisy->level;
    if (graph->readings && level < SD_METER_LEVELS)
        return sd_chain_add(graph->chain, sd_measured_gain_stage(graph->readings,
                                                                 graph->survey->frame.measurement,
                                                                 &graph->policy, level));
    if (image->gain)
        return image->gain->level < level ? add_halved(graph, image->gain, 0) : image->gain;
    SdStage *luma = image->noisy;
    while (luma->level < STATED_GAIN_LEVEL)
        luma = add_halved(graph, luma, 1);
    return sd_chain_add(graph->chain, sd_stated_gain_stage(luma, &graph->policy));
}

/* `leftover` asks for the noise that the finer scale's passes have left, not the image's own. */
static void set_noise(const Graph *graph, SdNoisyImage *image, gboolean leftover)
{
    image->gain = add_gain(graph, image);
    for (int plane = 0; plane < image->noisy->planes; plane++)
        image->spectra[plane] =
            sd_policy_spectrum(&graph->policy, image->noisy->level, plane, leftover);
}

static SdStage *add_pass(const Graph *graph, const SdPass *pass, gboolean grouped)
{
    const SdSettings *settings = graph->settings;
    if (!grouped)
        return sd_chain_add(graph->chain, sd_sliding_stage(pass, settings->spacing));
    SdStage *sums = sd_chain_add(graph->chain, sd_group_stage(pass, settings));
    return sd_chain_add(graph->chain, sd_average_stage(pass, sums));
}

/* Single patches, then groups of them, then refinement with each result as the next one's pilot.
 * Under faint noise the single patches are refined themselves, and groups follow where they gain.
 */
static SdStage *add_transform_passes(const Graph *graph, const SdNoisyImage *image,
                                     gboolean leftover)
{
    const SdSettings *settings = graph->settings;
    const int level = image->noisy->level;
    const gboolean grouped = settings->group_step > 0 && !leftover;
    /* CBPDN refines the finest scale alone, so the others then get a refinement of their own. */
    const gboolean refined = settings->refinements > 0 || graph->uses_cbpdn;
    const int refinements = level == 0 ? settings->refinements : refined;
    SdPass pass = {.image = image,
                   .bounds = sd_chain_bounds(graph->chain, level),
                   .transform = level == 0 ? graph->survey->transform : NULL};

    const gboolean selective =
        grouped && settings->refinements == 1 && sd_policy_is_faint(&graph->policy);
    const gboolean all_grouped = grouped && !selective;

    /* Refining single patches takes no pilot for chroma. */
    pass.luma_only = !all_grouped && refinements > 0;
    pass.estimate = add_pass(graph, &pass, FALSE);
    if (all_grouped) {
        /* As a pilot, chroma from single patches is the better one. */
        pass.luma_only = refinements > 0;
        pass.estimate = add_pass(graph, &pass, TRUE);
    }
    pass.luma_only = FALSE;
    for (int refinement = 1; refinement <= refinements; refinement++) {
        pass.refinement = refinement;
        pass.estimate = add_pass(graph, &pass, all_grouped);
    }
    pass.selective = selective;
    if (selective)
        pass.estimate = add_pass(graph, &pass, TRUE);
    return pass.estimate;
}

static SdStage *add_cbpdn(const Graph *graph, const SdNoisyImage *image, SdStage *pilot,
                          const SdAnalysis *analysis, GError **error)
{
    g_autoptr(SdModel) dictionary = analysis->dictionary
                                        ? sd_model_ref(analysis->dictionary)
                                        : sd_transform_as_dictionary(analysis->model);
    SdStage stage = {0};
    return sd_dictionary_stage(&stage, image, pilot, dictionary, graph->settings, error)
               ? sd_chain_add(graph->chain, stage)
               : NULL;
}

/* Pooling goes by the noise itself, without the factors that the meter gives for thresholds. */
static SdStage *add_repeats(const Graph *graph, const SdNoisyImage *image, SdStage *pilot,
                            const SdRepeats *repeats)
{
    const float strength = graph->policy.strength[0];
    /* On a page that is all letters the meter errs low, and there pooling has most to give. It can
     * afford a higher figure, since it checks each change against the noisy pixels. */
    const float factor = graph->readings ? 2 : 1;
    const float variance =
        sd_spectrum_band(&graph->survey->noise->spectra[0][0], 1, SD_SPECTRUM_SIDE - 1);
    return sd_chain_add(graph->chain,
                        sd_repeats_stage(repeats, image, pilot,
                                         factor * strength * strength * variance + 1e-13f,
                                         graph->settings->repeat_step));
}

/* Denoises each coarser scale, and merges them into `finest` from the coarsest up. */
static SdStage *add_coarser_scales(const Graph *graph, SdNoisyImage image, SdStage *finest)
{
    const SdNoise *noise = graph->survey->noise;
    SdStage *results[SD_MAX_LEVELS] = {finest}, *halved[SD_MAX_LEVELS];
    gboolean leftover = FALSE;
    int level = 0;
    for (; level + 1 < noise->levels; level++) {
        leftover |= !sd_policy_starts_afresh(&graph->policy, level);
        halved[level] = add_halved(graph, results[level], 0);
        image.noisy = leftover ? halved[level] : add_halved(graph, image.noisy, 0);
        set_noise(graph, &image, leftover);
        results[level + 1] = add_transform_passes(graph, &image, leftover);
    }
    for (; level > 0; level--)
        results[level - 1] =
            add_merged(graph, results[level - 1], halved[level - 1], results[level]);
    return results[0];
}

static void add_finish(const Graph *graph, SdStage *result, SdStage *noisy, SdStage *finest,
                       float step)
{
    SdStage *source = sd_chain_source(graph->chain);
    const SdFinish finish = {&graph->survey->frame.encoding, graph->policy,
                             (float)graph->settings->grain, step};
    const gboolean grain = finish.grain > 0;
    sd_chain_add(
        graph->chain,
        (SdStage){
            .planes = source->planes,
            .inputs = {[SD_FINISH_SOURCE] = {source, SD_FINISH_MARGIN},
                       [SD_FINISH_RESULT] = {result, SD_FINISH_MARGIN},
                       [SD_FINISH_NOISY] = {grain || sd_policy_keeps_a_share(&graph->policy) ? noisy
                                                                                             : NULL,
                                            SD_FINISH_MARGIN},
                       [SD_FINISH_FINEST] = {grain ? finest : NULL, SD_FINISH_MARGIN}},
            .run = sd_finish_kernels()->run,
            .data = g_memdup2(&finish, sizeof finish),
            .free_data = g_free});
}

static gboolean copy_planes(G_GNUC_UNUSED const void *data, SdPlanes *const *in, SdPlanes *out,
                            G_GNUC_UNUSED GError **error)
{
    for (int plane = 0; plane < out->count; plane++)
        if (plane < in[0]->count)
            sd_planes_copy(out, plane, in[0], plane);
        else
            sd_planes_copy(out, plane, in[1], plane - in[0]->count);
    return TRUE;
}

static SdStage *add_readings(const Graph *graph, SdStage *prepared)
{
    const SdFrame *frame = &graph->survey->frame;
    SdStage *descriptions =
        sd_chain_add(graph->chain, sd_meter_describe_stage(prepared, &frame->encoding,
                                                           graph->survey->noise->tilt));
    const SdRect cells = sd_chain_bounds(graph->chain, SD_CELL_LEVEL);
    return sd_chain_add(graph->chain, sd_meter_read_stage(descriptions, cells, frame->measurement));
}

/* Finds the policy, and adds the stages that give the noisy image at full scale. */
static SdNoisyImage begin(Graph *graph)
{
    const SdFrame *frame = &graph->survey->frame;
    const SdNoise *noise = graph->survey->noise;
    graph->policy = sd_policy_new(noise, frame->measurement ? frame->measurement->emphasis : NULL,
                                  graph->settings);
    const SdPreparation preparation = {&frame->encoding, &frame->stripes,
                                       graph->settings->hot_pixels ? &frame->specks : NULL,
                                       noise->tilt};
    SdNoisyImage image = {
        sd_chain_add(graph->chain, sd_prepare_stage(sd_chain_source(graph->chain), &preparation))};
    if (frame->measurement)
        graph->readings = add_readings(graph, image.noisy);
    set_noise(graph, &image, FALSE);
    return image;
}

SdChain *sd_noise_map_chain(const SdImage *image, const SdSurvey *survey)
{
    const SdSettings settings = sd_settings_default();
    Graph graph = {sd_chain_new(image), survey, &settings};
    sd_chain_add(graph.chain, sd_noise_map_stage(begin(&graph).gain, survey->noise));
    return graph.chain;
}

/* It is the same whatever the preset, so that strengths and effort never call for a new analysis.
 */
SdChain *sd_pilot_chain(const SdImage *image, const SdSurvey *survey)
{
    SdSettings settings = sd_settings_default();
    settings.refinements = 0;
    settings.search_radius = 16;
    Graph graph = {sd_chain_new(image), survey, &settings};
    const SdNoisyImage noisy = begin(&graph);
    SdStage *pilot = add_transform_passes(&graph, &noisy, FALSE);
    sd_chain_add(
        graph.chain,
        (SdStage){0, SD_EXAMPLE_PLANES, {{pilot, 0, 1}, {noisy.noisy, 0, 1}}, .run = copy_planes});
    return graph.chain;
}

SdChain *sd_denoising_chain(const SdImage *image, const SdAnalysis *analysis,
                            const SdSettings *settings, GError **error)
{
    const SdSurvey *survey = &analysis->survey;
    g_autoptr(SdChain) chain = sd_chain_new(image);
    SdStage *source = sd_chain_source(chain);
    if (survey->noise->levels == 0 || sd_settings_change_nothing(settings, image->channels)) {
        sd_chain_add(chain, (SdStage){0, source->planes, {{source}}, .run = copy_planes});
        return g_steal_pointer(&chain);
    }

    Graph graph = {chain, survey, settings,
                   analysis->dictionary || settings->solver == SD_SOLVER_CBPDN};
    const SdNoisyImage noisy = begin(&graph);
    SdStage *finest = add_transform_passes(&graph, &noisy, FALSE);
    if (graph.uses_cbpdn)
        finest = add_cbpdn(&graph, &noisy, finest, analysis, error);
    if (!finest)
        return NULL;
    if (analysis->repeats)
        finest = add_repeats(&graph, &noisy, finest, analysis->repeats);
    SdStage *result = add_coarser_scales(&graph, noisy, finest);
    if (settings->detail > 0)
        result = sd_chain_add(
            chain, sd_detail_stage(&noisy, result, survey->noise, (float)settings->detail));
    add_finish(&graph, result, noisy.noisy, finest, image->step);
    return g_steal_pointer(&chain);
}
