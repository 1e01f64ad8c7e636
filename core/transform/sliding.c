/* Shrinks overlapping patches one by one, and averages them.
 *
 * The patches lie on a lattice that holds one position in `spacing`. With the tile's rows laid end
 * to end at a suitable pitch, that lattice is simply every spacing-th index. Dealing the indices
 * out into `spacing` phases then puts one pixel of many patches side by side, ready for vectors. */
#include "transform/block.h"
#include "transform/kernels.h"

enum {
    WIDTH = SD_MAX_LANES,
    MOST_SPACING = 16
};

/* In standard deviations. */
static const float SLIDING_THRESHOLD = 2.7f;
/* Chroma needs no pilot: what stands this far out of the noise is its own, and this share of luma's
 * energy tells of the rest. */
static const float CHROMA_THRESHOLD = 2.6f;
static const float LUMA_IN_CHROMA = 0.03f;
static const float MIRRORED_GAIN = 1.6f;

typedef struct {
    int spacing, side;
    SdRect area;
    int pitch, start; /* pixel (x, y) of the area has index start + y·pitch + x */
    int patches;      /* a multiple of WIDTH */
    int phase_length;
    int offset[SD_MAX_PATCH_AREA]; /* of each pixel of a patch, in the dealt-out array */
    int by_phase[SD_MAX_PATCH_AREA], first_in_phase[MOST_SPACING + 1]; /* the pixels, sorted */
} Lattice;

/* One plane's arrays. The weights are one for each patch, with zeros before and after. */
typedef struct {
    float *noisy, *sums, *weights;
} Phases;

/* How far each row of patches is shifted from the last, to spread them most evenly. */
static int best_shift(int spacing)
{
    static const int shifts[MOST_SPACING + 1] = {0, 0, 1, 1, 2, 2, 2, 2, 3, 2, 3, 3, 5, 5, 4, 4, 7};
    return shifts[spacing];
}

static int modulo(int value, int divisor)
{
    return value - sd_floor_divide(value, divisor) * divisor;
}

static Lattice lay_lattice(SdRect area, int side, int spacing)
{
    const int shift = best_shift(spacing);
    Lattice lattice = {.spacing = spacing, .side = side, .area = area};
    lattice.pitch = area.width + modulo(shift - area.width, spacing);
    lattice.start = modulo(area.x + shift * area.y, spacing);
    const int last_corner =
        lattice.start + (area.height - side) * lattice.pitch + area.width - side;
    lattice.patches = sd_round_up(last_corner / spacing + 1, WIDTH);
    lattice.phase_length =
        sd_round_up(lattice.patches + side * lattice.pitch / spacing + side + 1, WIDTH) | WIDTH;
    for (int pixel = 0; pixel < side * side; pixel++) {
        const int index = pixel / side * lattice.pitch + pixel % side;
        lattice.offset[pixel] = index % spacing * lattice.phase_length + index / spacing;
    }
    int count = 0;
    for (int phase = 0; phase < spacing; phase++) {
        for (int pixel = 0; pixel < side * side; pixel++)
            if (lattice.offset[pixel] / lattice.phase_length == phase)
                lattice.by_phase[count++] = pixel;
        lattice.first_in_phase[phase + 1] = count;
    }
    return lattice;
}

static float *row_in(const Lattice *lattice, float *flat, int x, int y)
{
    return flat + lattice->start + (y - lattice->area.y) * lattice->pitch + (x - lattice->area.x);
}

/* Gaps between the rows keep what `flat` held, which is finite. Patches that span them add only to
 * the margin. */
static void deal_out(const Lattice *lattice, const SdPlanes *planes, int plane, float *flat,
                     float *phases)
{
    const SdRect area = lattice->area;
    for (int y = area.y; y < area.y + area.height; y++)
        memcpy(row_in(lattice, flat, area.x, y), sd_planes_at(planes, plane, area.x, y),
               sizeof(float) * area.width);

    const int spacing = lattice->spacing, length = lattice->phase_length;
    for (int at = 0; at < length; at += LANES)
        for (int first = 0; first < spacing; first += LANES) {
            Vec square[LANES];
            UNROLL
            for (int i = 0; i < LANES; i++)
                square[i] = vec_load(flat + (at + i) * spacing + first);
            vec_transpose(square);
            UNROLL
            for (int i = 0; i < LANES; i++)
                if (first + i < spacing)
                    vec_store(phases + (first + i) * length + at, square[i]);
        }
}

/* For a vector of pixels in one phase: the total weight of the patches that cover them. */
INLINE Vec coverage(const Lattice *lattice, const SdBasis *basis, const float *weights, int phase)
{
    Vec total = vec_fill(1e-20f);
    for (int i = lattice->first_in_phase[phase]; i < lattice->first_in_phase[phase + 1]; i++) {
        const int pixel = lattice->by_phase[i];
        total += basis->window[pixel] *
                 vec_load(weights - (lattice->offset[pixel] - phase * lattice->phase_length));
    }
    return total;
}

/* Divides the weights out of the sums, and undoes deal_out(). Stores overrun their phases, in an
 * order that overwrites the excess. */
static void gather_in(const Lattice *lattice, const SdBasis *basis, const Phases *phases,
                      float *flat, SdPlanes *out, int plane)
{
    const int spacing = lattice->spacing, length = lattice->phase_length;
    for (int at = 0; at < length; at += LANES)
        for (int first = (spacing - 1) / LANES * LANES; first >= 0; first -= LANES) {
            Vec square[LANES] = {0};
            UNROLL
            for (int i = 0; i < LANES; i++)
                if (first + i < spacing)
                    square[i] = vec_load(phases->sums + (first + i) * length + at) /
                                coverage(lattice, basis, phases->weights + at, first + i);
            vec_transpose(square);
            UNROLL
            for (int i = 0; i < LANES; i++)
                vec_store(flat + (at + i) * spacing + first, square[i]);
        }

    const SdRect rect = out->rect;
    for (int y = rect.y; y < rect.y + rect.height; y++)
        memcpy(sd_planes_at(out, plane, rect.x, y), row_in(lattice, flat, rect.x, y),
               sizeof(float) * rect.width);
}

/* A patch that reaches past the image's edge holds some of its noise twice, mirrored, which adds up
 * in its even coefficients. Left at 1, that noise would come through as a stripe. */
INLINE float mirror_gain(int corner, int corners)
{
    return corner < 0 || corner >= corners ? MIRRORED_GAIN : 1;
}

/* The gain at the centre of each patch. */
static void pick_gains(const Lattice *lattice, const SdPlanes *gain, SdRect corners, float *gains)
{
    const SdRect area = lattice->area;
    const int spacing = lattice->spacing, half = lattice->side / 2;
    for (int i = 0; i < lattice->patches; i++)
        gains[i] = 1;
    for (int y = 0; y + lattice->side <= area.height; y++) {
        const int row_start = lattice->start + y * lattice->pitch;
        const float *centres = sd_planes_at(gain, 0, area.x + half, area.y + y + half);
        const float down = mirror_gain(area.y + y, corners.height);
        int patch = (row_start + spacing - 1) / spacing;
        for (int x = patch * spacing - row_start; x + lattice->side <= area.width; x += spacing)
            gains[patch++] = centres[x] * down * mirror_gain(area.x + x, corners.width);
    }
}

INLINE void load_block(const Lattice *lattice, const float *phases, float *block)
{
#pragma GCC unroll 4
    for (int pixel = 0; pixel < lattice->side * lattice->side; pixel++)
        for (int lane = 0; lane < WIDTH; lane += LANES)
            vec_store(block + pixel * WIDTH + lane,
                      vec_load(phases + lattice->offset[pixel] + lane));
}

/* load_block() and block_dct() in one, which saves a trip through memory. */
INLINE void load_dct(const Lattice *lattice, const float *phases, float *block)
{
    for (int lane = 0; lane < WIDTH; lane += LANES) {
        for (int row = 0; row < 8; row++) {
            float pixels[8 * LANES] ALIGNED;
            UNROLL
            for (int i = 0; i < 8; i++)
                vec_store(pixels + i * LANES,
                          vec_load(phases + lattice->offset[row * 8 + i] + lane));
            dct_forward(pixels, LANES, block + row * 8 * WIDTH + lane, WIDTH);
        }
        for (float *column = block + lane; column < block + 8 * WIDTH; column += WIDTH)
            dct_forward(column, 8 * WIDTH, column, 8 * WIDTH);
    }
}

/* A patch counts for less the more noise it lets through. Going backwards through its pixels adds
 * the patches to any one pixel in raster order, wherever the tile begins. */
INLINE void add_block(const Lattice *lattice, const SdBasis *basis, const float *block,
                      const float *gains, const float *passed, float *sums, float *weights)
{
    for (int lane = 0; lane < WIDTH; lane += LANES) {
        const Vec weight = 1 / (vec_load(gains + lane) * vec_load(passed + lane));
        vec_store(weights + lane, weight);
#pragma GCC unroll 4
        for (int pixel = basis->area - 1; pixel >= 0; pixel--) {
            float *at = sums + lattice->offset[pixel] + lane;
            vec_store(at, vec_load(at) + weight * basis->window[pixel] *
                                             vec_load(block + pixel * WIDTH + lane));
        }
    }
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
            }
            const Vec share = energy / (energy + noise);
            vec_store(block + at, chroma ? share * value + slope * hint : share * value);
            through += share * share * basis->variance[bin];
        }
        vec_store(passed + lane, through);
    }
}

static void shrink_patches(const SdPassPlan *plan, const Lattice *lattice, const Phases *phases,
                           const float *pilot, const float *gains)
{
    float block[SD_MAX_PATCH_AREA * WIDTH] ALIGNED, spare[SD_MAX_PATCH_AREA * WIDTH] ALIGNED;
    float passed[WIDTH] ALIGNED, limit[WIDTH] ALIGNED;
    for (int at = 0; at < lattice->patches; at += WIDTH)
        for (int plane = 0; plane < plan->planes; plane++) {
            const SdBasis *basis = &plan->bases[plane];
            if (!plan->refinement) {
                for (int lane = 0; lane < WIDTH; lane++)
                    limit[lane] = SLIDING_THRESHOLD * SLIDING_THRESHOLD * gains[at + lane];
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
            add_block(lattice, basis, block, gains + at, passed, phases[plane].sums + at,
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
        sd_floats_new(2 * all + phase + plan->planes * (all + zeroed), error);
    if (!memory)
        return FALSE;

    float *flat = memset(memory, 0, sizeof(float) * all), *pilot = flat + all, *gains = pilot + all;
    pick_gains(&lattice, in[SD_IN_GAIN], plan->corners, gains);
    if (plan->refinement)
        deal_out(&lattice, in[SD_IN_ESTIMATE], 0, flat, pilot);
    Phases phases[SD_MAX_PLANES];
    for (int plane = 0; plane < plan->planes; plane++) {
        float *noisy = gains + phase + plane * (all + zeroed);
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
