/* The one pipeline that every preset is a setting of. */
#include "dictionary/dictionary.h"
#include "pipeline/analysis.h"
#include "pipeline/stages.h"
#include "transform/transform.h"

#include <math.h>

/* Luma's noise is coarse where its spectrum is this peaked, and twice as much for each halving. */
static const float COARSE_PEAKEDNESS = 1.2f;
/* Lower thresholds would leave specks, and chroma needs a clean luma to follow. So a lower strength
 * keeps a share of the change that this one makes, which leaves an even grain. */
static const float LEAST_STRENGTH = 0.7f;
/* Keeps a plane with no noise from dividing by 0. */
static const float LEAST_VARIANCE = 1e-13f;
/* A pass leaves only the lowest frequencies of the noise. To the next scale that is this share of
 * luma's and of chroma's variance, falling off as a Gaussian of this width in DCT bins, to
 * a floor. */
static const float LEFT_LUMA = 0.4f;
static const float LEFT_CHROMA = 0.5f;
static const float LEFT_WIDTH = 2.5f;
static const float LEFT_FLOOR = 0.01f;
/* The coarser scales, whose measurement holds more detail, are treated this much more gently. */
static const float SCALE_EASING = 0.9f;

typedef struct {
    SdChain *chain;
    const SdAnalysis *analysis;
    const SdSettings *settings;
    SdTreatment *treatment;
} Recipe;

static gboolean uses_cbpdn(const Recipe *recipe)
{
    return recipe->analysis->dictionary || recipe->settings->solver == SD_SOLVER_CBPDN;
}

static SdStage *add_halved(const Recipe *recipe, SdStage *fine)
{
    return sd_chain_add(
        recipe->chain,
        (SdStage){fine->level + 1, fine->planes, {{fine, 0}}, .run = sd_scale_kernels()->halve});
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

/* `leftover` asks for the noise that the finer scale's passes have left, not the image's own. */
static void set_spectra(const SdTreatment *treatment, SdNoisyImage *image, gboolean leftover)
{
    const SdNoise *noise = treatment->noise;
    const int level = image->noisy->level;
    for (int plane = 0; plane < image->noisy->planes; plane++) {
        const float factor = treatment->strength[plane > 0] * noise->firmness[plane > 0] *
                             (level ? SCALE_EASING : 1);
        for (int bin = 0; bin < SD_SPECTRUM_BINS; bin++) {
            const int u = bin % SD_SPECTRUM_SIDE, v = bin / SD_SPECTRUM_SIDE;
            const float left =
                (plane ? LEFT_CHROMA : LEFT_LUMA) *
                (LEFT_FLOOR + expf((float)-(u * u + v * v) / (LEFT_WIDTH * LEFT_WIDTH)));
            image->spectra[plane].variance[bin] = (leftover ? left : 1) * factor * factor *
                                                      noise->spectra[level][plane].variance[bin] +
                                                  LEAST_VARIANCE;
        }
    }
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

/* Denoises each coarser scale, and merges them into `finest` from the coarsest up. While the noise
 * is coarse, a scale starts afresh from the noisy image, and so sees that noise at its own size.
 * After that, a scale takes the result of the one before, and only clears what that left. */
static SdStage *add_coarser_scales(const Recipe *recipe, SdNoisyImage image, SdStage *finest)
{
    const SdNoise *noise = recipe->analysis->noise;
    SdStage *results[SD_MAX_LEVELS] = {finest}, *halved[SD_MAX_LEVELS];
    gboolean leftover = FALSE;
    int level = 0;
    for (; level + 1 < noise->levels; level++) {
        leftover |= sd_spectrum_peakedness(&noise->spectra[level][0]) <
                    COARSE_PEAKEDNESS * (float)(1 << level);
        halved[level] = add_halved(recipe, results[level]);
        image.noisy = leftover ? halved[level] : add_halved(recipe, image.noisy);
        image.gain = add_halved(recipe, image.gain);
        set_spectra(recipe->treatment, &image, leftover);
        results[level + 1] = add_transform_passes(recipe, &image, leftover);
    }
    for (; level > 0; level--)
        results[level - 1] =
            add_merged(recipe, results[level - 1], halved[level - 1], results[level]);
    return results[0];
}

static void add_finish(const Recipe *recipe, SdStage *result, SdStage *noisy, SdStage *finest)
{
    SdStage *source = sd_chain_source(recipe->chain);
    const gboolean grain = recipe->treatment->grain > 0;
    sd_chain_add(
        recipe->chain,
        (SdStage){.planes = source->planes,
                  .inputs = {[SD_FINISH_SOURCE] = {source, SD_FINISH_MARGIN},
                             [SD_FINISH_RESULT] = {result, SD_FINISH_MARGIN},
                             [SD_FINISH_NOISY] = {grain ? noisy : NULL, SD_FINISH_MARGIN},
                             [SD_FINISH_FINEST] = {grain ? finest : NULL, SD_FINISH_MARGIN}},
                  .run = sd_finish_kernels()->run,
                  .data = recipe->treatment});
}

static gboolean copy_planes(G_GNUC_UNUSED const void *data, SdPlanes *const *in, SdPlanes *out,
                            G_GNUC_UNUSED GError **error)
{
    for (int plane = 0; plane < out->count; plane++)
        sd_planes_copy(out, plane, in[0], plane);
    return TRUE;
}

static void add_copy(SdChain *chain, SdStage *from, int planes)
{
    sd_chain_add(chain, (SdStage){.planes = planes, .inputs = {{from, 0}}, .run = copy_planes});
}

static SdTreatment *new_treatment(const SdNoise *noise, const SdSettings *settings)
{
    SdTreatment *treatment = g_new(SdTreatment, 1);
    *treatment =
        (SdTreatment){noise, .grain = (float)settings->grain, .hot_pixels = settings->hot_pixels};
    for (int chroma = 0; chroma < 2; chroma++) {
        const float wanted =
            (float)(settings->strength * (chroma ? settings->colour : settings->luminance));
        treatment->strength[chroma] = MAX(wanted, LEAST_STRENGTH);
        treatment->share[chroma] = wanted / treatment->strength[chroma];
    }
    return treatment;
}

SdChain *sd_recipe_chain(const SdImage *image, const SdAnalysis *analysis,
                         const SdSettings *settings, gboolean pilot_only, GError **error)
{
    g_autoptr(SdChain) chain = sd_chain_new(image);
    SdStage *source = sd_chain_source(chain);
    if (!pilot_only &&
        (analysis->noise->levels == 0 || sd_settings_change_nothing(settings, image->channels))) {
        add_copy(chain, source, source->planes);
        return g_steal_pointer(&chain);
    }

    SdTreatment *treatment = new_treatment(analysis->noise, settings);
    const Recipe recipe = {chain, analysis, settings, treatment};
    SdNoisyImage noisy = {0};
    noisy.noisy = sd_chain_add(chain, (SdStage){
                                          .planes = image->channels,
                                          .inputs = {{source, SD_PREPARE_MARGIN}},
                                          .run = sd_prepare_kernels()->run,
                                          .data = treatment,
                                          .free_data = g_free,
                                      });
    noisy.gain = sd_chain_add(chain, (SdStage){
                                         .planes = 1,
                                         .inputs = {{noisy.noisy, SD_GAIN_MARGIN, .planes = 1}},
                                         .run = sd_scale_kernels()->gain,
                                         .data = treatment,
                                     });
    set_spectra(treatment, &noisy, FALSE);

    SdStage *finest = add_transform_passes(&recipe, &noisy, FALSE);
    if (pilot_only) {
        add_copy(chain, finest, 1);
        return g_steal_pointer(&chain);
    }
    if (uses_cbpdn(&recipe))
        finest = add_cbpdn(&recipe, &noisy, finest, error);
    if (!finest)
        return NULL;
    add_finish(&recipe, add_coarser_scales(&recipe, noisy, finest), noisy.noisy, finest);
    return g_steal_pointer(&chain);
}
