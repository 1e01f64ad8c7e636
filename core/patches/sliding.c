/* Shrinks overlapping patches one by one, and averages them. */
#include "patches/kernels.h"
#include "patches/lattice.h"

/* In standard deviations, for luma and for chroma. */
static const float HARD_THRESHOLDS[] = {2.7f, 2.55f};
/* Chroma needs no pilot: what stands this far out of the noise is its own, and this share of luma's
 * energy tells of the rest. */
static const float CHROMA_THRESHOLD = 2.6f;
static const float LUMA_IN_CHROMA = 0.03f;
static const float MIRRORED_GAIN = 1.6f;

/* A patch that reaches past the image's edge holds some of its noise twice, mirrored, which adds up
 * in its even coefficients. Left at 1, that noise would come through as a stripe. */
INLINE float mirror_gain(int corner, int corners)
{
    return corner < 0 || corner >= corners ? MIRRORED_GAIN : 1;
}

/* The gain at the centre of each patch. */
static void pick_gains(const SdPassPlan *plan, const Lattice *lattice, const SdPlanes *gain,
                       int plane, float *gains)
{
    const SdRect area = lattice->area, corners = plan->corners;
    const int spacing = lattice->spacing, half = lattice->side / 2;
    for (int i = 0; i < lattice->patches; i++)
        gains[i] = 1;
    for (int y = 0; y + lattice->side <= area.height; y++) {
        const int row_start = lattice->start + y * lattice->pitch;
        const float down = mirror_gain(area.y + y, corners.height);
        int patch = (row_start + spacing - 1) / spacing;
        for (int x = patch * spacing - row_start; x + lattice->side <= area.width; x += spacing)
            gains[patch++] =
                sd_gain_at(gain, plan->gain_shift, plane, area.x + x + half, area.y + y + half) *
                down * mirror_gain(area.x + x, corners.width);
    }
}

/* A patch counts for less the more noise it lets through. The gain has no part in that, or the
 * patches that noise happened to darken would pull the tone their way. Going backwards through its
 * pixels adds the patches to any one pixel in raster order, wherever the tile begins. */
INLINE void add_block(const Lattice *lattice, const SdBasis *basis, const float *block,
                      const float *passed, float *sums, float *weights)
{
    for (int lane = 0; lane < WIDTH; lane += LANES) {
        const Vec weight = 1 / vec_load(passed + lane);
        vec_store(weights + lane, weight);
#pragma GCC unroll 4
        for (int pixel = basis->area - 1; pixel >= 0; pixel--) {
            float *at = sums + lattice->offset[pixel] + lane;
            vec_store(at, vec_load(at) + weight * basis->window[pixel] *
                                             vec_load(block + pixel * WIDTH + lane));
        }
    }
}

/* In dense texture, a coefficient that the pilot has dropped still holds signal. Over the noise's
 * variance, its energy is about s + s², where s is the share of the pilot's coefficients that stand
 * out of the noise. */
INLINE Vec hidden_energy(const SdBasis *basis, const float *pilot, Vec gain)
{
    Vec sum = {0};
#pragma GCC unroll 4
    for (int bin = 1; bin < SD_SPECTRUM_BINS; bin++) {
        const Vec value = vec_load(pilot + bin * WIDTH);
        sum += vec_min(value * value * basis->precision[bin], gain);
    }
    const Vec share = sum / (gain * (SD_SPECTRUM_BINS - 1));
    return share + share * share;
}

/* Scales each DCT coefficient by e / (e + v), for the signal's energy e and the noise's v. The
 * `guide` is the pilot for luma, and luma's result for chroma. */
INLINE void wiener(const SdBasis *basis, float *block, const float *guide, gboolean chroma,
                   const float *gains, float *passed)
{
    for (int lane = 0; lane < WIDTH; lane += LANES) {
        const Vec gain = vec_load(gains + lane);
        Vec product = {0}, square = SLOPE_PRIOR * gain;
        if (chroma)
            add_slope_terms(basis, block + lane, guide + lane, WIDTH, (IntVec){0}, &product,
                            &square);
        const Vec slope = product / square;
        const Vec hidden = chroma ? (Vec){0} : hidden_energy(basis, guide + lane, gain);

        Vec through = vec_fill(basis->variance[0]);
        for (int bin = 1; bin < SD_SPECTRUM_BINS; bin++) {
            const int at = bin * WIDTH + lane;
            const Vec noise = gain * basis->variance[bin], hint = vec_load(guide + at);
            Vec value = vec_load(block + at), energy = hint * hint;
            if (chroma) {
                value -= slope * hint;
                energy =
                    LUMA_IN_CHROMA * energy +
                    vec_max(value * value - CHROMA_THRESHOLD * CHROMA_THRESHOLD * noise, (Vec){0});
            } else {
                energy += hidden * noise;
            }
            const Vec share = energy / (energy + noise);
            vec_store(block + at, chroma ? share * value + slope * hint : share * value);
            through += share * share * basis->variance[bin];
        }
        vec_store(passed + lane, through);
    }
}

static void shrink_patches(const SdPassPlan *plan, const Lattice *lattice, const Phases *phases,
                           const float *pilot, float *const plane_gains[2])
{
    float block[SD_MAX_PATCH_AREA * WIDTH] ALIGNED, spare[SD_MAX_PATCH_AREA * WIDTH] ALIGNED;
    float passed[WIDTH] ALIGNED, limit[WIDTH] ALIGNED;
    for (int at = 0; at < lattice->patches; at += WIDTH)
        for (int plane = 0; plane < plan->planes; plane++) {
            const SdBasis *basis = &plan->bases[plane];
            const float *gains = plane_gains[plane > 0];
            if (!plan->refinement) {
                const float threshold = HARD_THRESHOLDS[plane > 0];
                for (int lane = 0; lane < WIDTH; lane++)
                    limit[lane] = threshold * threshold * gains[at + lane];
                load_block(lattice, phases[plane].noisy + at, block);
                block_threshold(basis, block, spare, WIDTH, limit, WIDTH, passed);
            } else if (plane == 0) {
                load_dct(lattice, pilot + at, block);
                load_dct(lattice, phases[plane].noisy + at, spare);
                wiener(basis, spare, block, FALSE, gains + at, passed);
                block_dct(spare, block, WIDTH, TRUE);
            } else {
                load_dct(lattice, phases[plane].noisy + at, block);
                wiener(basis, block, spare, TRUE, gains + at, passed);
                block_dct(block, block, WIDTH, TRUE);
            }
            add_block(lattice, basis, block, passed, phases[plane].sums + at,
                      phases[plane].weights + at);
        }
}

static gboolean run(const void *data, SdPlanes *const *in, SdPlanes *out, GError **error)
{
    const SdPassPlan *plan = data;
    const Lattice lattice = lay_lattice(in[SD_IN_NOISY]->rect, plan->bases[0].side, plan->spacing);
    const gsize phase = lattice.phase_length, all = lattice.spacing * phase + 2 * (gsize)WIDTH;
    const gsize zeroed = all + 2 * phase;
    g_autoptr(SdFloats) memory =
        sd_floats_new(2 * all + 2 * phase + plan->planes * (all + zeroed), error);
    if (!memory)
        return FALSE;

    float *flat = memset(memory, 0, sizeof(float) * all), *pilot = flat + all;
    float *const gains[] = {pilot + all, pilot + all + phase};
    for (int chroma = 0; chroma < MIN(plan->planes, 2); chroma++)
        pick_gains(plan, &lattice, in[SD_IN_GAIN], chroma, gains[chroma]);
    if (plan->refinement)
        deal_out(&lattice, in[SD_IN_ESTIMATE], 0, flat, pilot);
    Phases phases[SD_MAX_PLANES];
    for (int plane = 0; plane < plan->planes; plane++) {
        float *noisy = gains[1] + phase + plane * (all + zeroed);
        float *sums = memset(noisy + all, 0, sizeof(float) * zeroed);
        phases[plane] = (Phases){noisy, sums, sums + all + phase};
        deal_out(&lattice, in[SD_IN_NOISY], plane, flat, noisy);
    }
    shrink_patches(plan, &lattice, phases, pilot, gains);
    for (int plane = 0; plane < plan->planes; plane++)
        gather_in(&lattice, &plan->bases[plane], &phases[plane], flat, out, plane);
    return TRUE;
}

SD_DEFINE_KERNELS(SdSlidingKernels, sd_sliding_kernels) = {run};
