/* The one pipeline that every preset is a setting of. */
#include "dictionary/dictionary.h"
#include "pipeline/analysis.h"
#include "pipeline/stages.h"
#include "transform/transform.h"

/* The gain of stated noise follows the mean luma after this many halvings. */
enum {
    STATED_GAIN_LEVEL = 2
};

typedef struct {
    SdChain *chain;
    const SdAnalysis *analysis;
    const SdSettings *settings;
    SdPolicy policy;
    SdStage *readings; /* the meter's; NULL where the noise is stated */
} Recipe;

static gboolean uses_cbpdn(const Recipe *recipe)
{
    return recipe->analysis->dictionary || recipe->settings->solver == SD_SOLVER_CBPDN;
}

/* Halves the first `planes` of a stage, or with 0 all of them. */
static SdStage *add_halved(const Recipe *recipe, SdStage *fine, int planes)
{
    return sd_chain_add(recipe->chain, (SdStage){fine->level + 1,
                                                 planes ? planes : fine->planes,
                                                 {{fine, 0, planes}},
                                                 .run = sd_scale_kernels()->halve});
}

/* Gives `fine` the low frequencies that its halved self lacks against `coarse`. */
static SdStage *add_merged(const Recipe *recipe, SdStage *fine, SdStage *halved, SdStage *coarse)
{
    const SdScaleKernels *kernels = sd_scale_kernels();
    const SdStage subtract = {
        coarse->level, fine->planes, {{coarse, 0}, {halved, 0}}, .run = kernels->subtract};
    const SdStageInput missing = {sd_chain_add(recipe->chain, subtract), SD_MERGE_MARGIN};
    const SdStage merge = {fine->level, fine->planes, {{fine, 0}, missing}, .run = kernels->merge};
    return sd_chain_add(recipe->chain, merge);
}

/* The gain for the scale of `image`, whose own is still that of the scale before, or NULL. */
static SdStage *add_gain(const Recipe *recipe, const SdNoisyImage *image)
{
    const SdAnalysis *analysis = recipe->analysis;
    const int level = image->noisy->level;
    if (recipe->readings && level < SD_METER_LEVELS)
        return sd_chain_add(recipe->chain,
                            sd_measured_gain_stage(recipe->readings, analysis->frame.measurement,
                                                   &recipe->policy, level));
    if (image->gain)
        return image->gain->level < level ? add_halved(recipe, image->gain, 0) : image->gain;
    SdStage *luma = image->noisy;
    while (luma->level < STATED_GAIN_LEVEL)
        luma = add_halved(recipe, luma, 1);
    return sd_chain_add(recipe->chain, sd_stated_gain_stage(luma, &recipe->policy));
}

/* `leftover` asks for the noise that the finer scale's passes have left, not the image's own. */
static void set_noise(const Recipe *recipe, SdNoisyImage *image, gboolean leftover)
{
    image->gain = add_gain(recipe, image);
    for (int plane = 0; plane < image->noisy->planes; plane++)
        image->spectra[plane] =
            sd_policy_spectrum(&recipe->policy, image->noisy->level, plane, leftover);
}

static SdStage *add_pass(const Recipe *recipe, const SdPass *pass, gboolean grouped)
{
    const SdSettings *settings = recipe->settings;
    if (!grouped)
        return sd_chain_add(recipe->chain, sd_sliding_stage(pass, settings->spacing));
    SdStage *sums = sd_chain_add(recipe->chain, sd_group_stage(pass, settings));
    return sd_chain_add(recipe->chain, sd_average_stage(pass, sums));
}

/* Single patches, then groups of them, then refinement with each result as the next one's pilot. */
static SdStage *add_transform_passes(const Recipe *recipe, const SdNoisyImage *image,
                                     gboolean leftover)
{
    const SdSettings *settings = recipe->settings;
    const int level = image->noisy->level;
    const gboolean grouped = settings->group_step > 0 && !leftover;
    /* CBPDN refines the finest scale alone, so the others then get a refinement of their own. */
    const gboolean refined = settings->refinements > 0 || uses_cbpdn(recipe);
    const int refinements = level == 0 ? settings->refinements : refined;
    SdPass pass = {.image = image,
                   .bounds = sd_chain_bounds(recipe->chain, level),
                   .transform = level == 0 ? recipe->analysis->transform : NULL};

    /* Refining single patches takes no pilot for chroma. */
    pass.luma_only = !grouped && refinements > 0;
    pass.estimate = add_pass(recipe, &pass, FALSE);
    if (grouped) {
        /* As a pilot, chroma from single patches is the better one. */
        pass.luma_only = refinements > 0;
        pass.estimate = add_pass(recipe, &pass, TRUE);
    }
    pass.luma_only = FALSE;
    for (pass.refinement = 1; pass.refinement <= refinements; pass.refinement++)
        pass.estimate = add_pass(recipe, &pass, grouped);
    return pass.estimate;
}

static SdStage *add_cbpdn(const Recipe *recipe, const SdNoisyImage *image, SdStage *pilot,
                          GError **error)
{
    const SdAnalysis *analysis = recipe->analysis;
    g_autoptr(SdModel) dictionary = analysis->dictionary
                                        ? sd_model_ref(analysis->dictionary)
                                        : sd_transform_as_dictionary(analysis->model);
    SdStage stage = {0};
    return sd_dictionary_stage(&stage, image, pilot, dictionary, recipe->settings, error)
               ? sd_chain_add(recipe->chain, stage)
               : NULL;
}

/* The meter's firmness is meant for thresholds, so pooling goes by the noise itself. */
static SdStage *add_repeats(const Recipe *recipe, const SdNoisyImage *image, SdStage *pilot)
{
    const float strength = recipe->policy.strength[0];
    /* On a page that is all letters the meter errs low, and there pooling has most to give. It can
     * afford a higher figure, since it checks each change against the noisy pixels. */
    const float factor = recipe->readings ? 2 : 1;
    const float variance =
        sd_spectrum_band(&recipe->analysis->noise->spectra[0][0], 1, SD_SPECTRUM_SIDE - 1);
    return sd_chain_add(recipe->chain,
                        sd_repeats_stage(recipe->analysis->repeats, image, pilot,
                                         factor * strength * strength * variance + 1e-13f,
                                         recipe->settings->repeat_step));
}

/* Denoises each coarser scale, and merges them into `finest` from the coarsest up. */
static SdStage *add_coarser_scales(const Recipe *recipe, SdNoisyImage image, SdStage *finest)
{
    const SdNoise *noise = recipe->analysis->noise;
    SdStage *results[SD_MAX_LEVELS] = {finest}, *halved[SD_MAX_LEVELS];
    gboolean leftover = FALSE;
    int level = 0;
    for (; level + 1 < noise->levels; level++) {
        leftover |= !sd_policy_starts_afresh(&recipe->policy, level);
        halved[level] = add_halved(recipe, results[level], 0);
        image.noisy = leftover ? halved[level] : add_halved(recipe, image.noisy, 0);
        set_noise(recipe, &image, leftover);
        results[level + 1] = add_transform_passes(recipe, &image, leftover);
    }
    for (; level > 0; level--)
        results[level - 1] =
            add_merged(recipe, results[level - 1], halved[level - 1], results[level]);
    return results[0];
}

static void add_finish(const Recipe *recipe, SdStage *result, SdStage *noisy, SdStage *finest,
                       float step)
{
    SdStage *source = sd_chain_source(recipe->chain);
    const SdFinish finish = {&recipe->analysis->frame.encoding, recipe->policy,
                             (float)recipe->settings->grain, step};
    const gboolean grain = finish.grain > 0;
    sd_chain_add(
        recipe->chain,
        (SdStage){.planes = source->planes,
                  .inputs = {[SD_FINISH_SOURCE] = {source, SD_FINISH_MARGIN},
                             [SD_FINISH_RESULT] = {result, SD_FINISH_MARGIN},
                             [SD_FINISH_NOISY] = {grain || sd_policy_keeps_a_share(&recipe->policy)
                                                      ? noisy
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

static SdStage *add_readings(const Recipe *recipe, SdStage *prepared)
{
    const SdFrame *frame = &recipe->analysis->frame;
    SdStage *descriptions =
        sd_chain_add(recipe->chain, sd_meter_describe_stage(prepared, &frame->encoding,
                                                            recipe->analysis->noise->tilt));
    const SdRect cells = sd_chain_bounds(recipe->chain, SD_CELL_LEVEL);
    return sd_chain_add(recipe->chain,
                        sd_meter_read_stage(descriptions, cells, frame->measurement));
}

/* Sets a recipe up, and adds the stages that give the noisy image at full scale. */
static SdNoisyImage begin(Recipe *recipe)
{
    const SdFrame *frame = &recipe->analysis->frame;
    const SdNoise *noise = recipe->analysis->noise;
    recipe->policy = sd_policy_new(noise, frame->measurement ? frame->measurement->emphasis : NULL,
                                   recipe->settings);
    const SdPreparation preparation = {&frame->encoding, &frame->stripes,
                                       recipe->settings->hot_pixels ? &frame->specks : NULL,
                                       noise->tilt};
    SdNoisyImage image = {sd_chain_add(
        recipe->chain, sd_prepare_stage(sd_chain_source(recipe->chain), &preparation))};
    if (frame->measurement)
        recipe->readings = add_readings(recipe, image.noisy);
    set_noise(recipe, &image, FALSE);
    return image;
}

SdChain *sd_noise_map_chain(const SdImage *image, const SdAnalysis *analysis)
{
    const SdSettings settings = sd_settings_default();
    Recipe recipe = {sd_chain_new(image), analysis, &settings};
    sd_chain_add(recipe.chain, sd_noise_map_stage(begin(&recipe).gain, analysis->noise));
    return recipe.chain;
}

SdChain *sd_recipe_chain(const SdImage *image, const SdAnalysis *analysis,
                         const SdSettings *settings, gboolean pilot_only, GError **error)
{
    g_autoptr(SdChain) chain = sd_chain_new(image);
    SdStage *source = sd_chain_source(chain);
    if (!pilot_only &&
        (analysis->noise->levels == 0 || sd_settings_change_nothing(settings, image->channels))) {
        sd_chain_add(chain, (SdStage){0, source->planes, {{source}}, .run = copy_planes});
        return g_steal_pointer(&chain);
    }

    Recipe recipe = {chain, analysis, settings};
    const SdNoisyImage noisy = begin(&recipe);
    SdStage *finest = add_transform_passes(&recipe, &noisy, FALSE);
    if (pilot_only) {
        sd_chain_add(chain, (SdStage){0,
                                      SD_EXAMPLE_PLANES,
                                      {{finest, 0, 1}, {noisy.noisy, 0, 1}},
                                      .run = copy_planes});
        return g_steal_pointer(&chain);
    }
    if (uses_cbpdn(&recipe))
        finest = add_cbpdn(&recipe, &noisy, finest, error);
    if (!finest)
        return NULL;
    if (analysis->repeats)
        finest = add_repeats(&recipe, &noisy, finest);
    SdStage *result = add_coarser_scales(&recipe, noisy, finest);
    if (settings->detail > 0)
        result = sd_chain_add(
            chain, sd_detail_stage(&noisy, result, analysis->noise, (float)settings->detail));
    add_finish(&recipe, result, noisy.noisy, finest, image->step);
    return g_steal_pointer(&chain);
}
