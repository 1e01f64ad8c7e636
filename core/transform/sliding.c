/* Shrinks overlapping patches one by one, and averages them.
 *
 * The patches lie on a lattice that holds one position in `spacing`. With the tile's rows laid end
 * to end at a suitable pitch, that lattice is simply every spacing-th index. Dealing the indices
 * out into `spacing` phases then puts one pixel of many patches side by side, ready for vectors. */
#include "transform/block.h"
#include "transform/kernels.h"

enum {
    WIDTH = SD_MAX_LANES
};

/* In standard deviations. */
static const float SLIDING_THRESHOLD = 2.6f;
/* The Wiener filter's noise term, as a share of the variance. */
static const float SLIDING_NOISE = 1.0f;
static const float LUMA_IN_CHROMA = 0.02f;

typedef struct {
    int spacing, side;
    SdRect area;
    int pitch, start; /* pixel (x, y) of the area has index start + y·pitch + x */
    int patches;      /* a multiple of WIDTH */
    int phase_length;
    int offset[SD_MAX_PATCH_AREA]; /* of each pixel of a patch, in the dealt-out array */
} Lattice;

/* How far each row of patches is shifted from the last, to spread them most evenly. */
static int best_shift(int spacing)
{
    static const int shifts[] = {0, 0, 1, 1, 2, 2, 2, 2, 3, 2, 3, 3, 5, 5, 4, 4, 7};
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
    return lattice;
}

static gsize array_length(const Lattice *lattice)
{
    return (gsize)lattice->spacing * lattice->phase_length + 2 * (gsize)WIDTH;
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

/* out = sums / weights. Stores overrun their phases, in an order that overwrites the excess. */
static void gather_in(const Lattice *lattice, const float *sums, const float *weights, float *flat,
                      SdPlanes *out, int plane)
{
    const int spacing = lattice->spacing, length = lattice->phase_length;
    for (int at = 0; at < length; at += LANES)
        for (int first = (spacing - 1) / LANES * LANES; first >= 0; first -= LANES) {
            Vec square[LANES] = {0};
            UNROLL
            for (int i = 0; i < LANES; i++)
                if (first + i < spacing) {
                    const int from = (first + i) * length + at;
                    square[i] = vec_load(sums + from) / (vec_load(weights + from) + 1e-20f);
                }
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

/* The gain at the centre of each patch. */
static void pick_gains(const Lattice *lattice, const SdPlanes *gain, float *gains)
{
    const SdRect area = lattice->area;
    const int spacing = lattice->spacing, half = lattice->side / 2;
    for (int i = 0; i < lattice->patches; i++)
        gains[i] = 1;
    for (int y = 0; y + lattice->side <= area.height; y++) {
        const int row_start = lattice->start + y * lattice->pitch;
        const float *centres = sd_planes_at(gain, 0, area.x + half, area.y + y + half);
        int patch = (row_start + spacing - 1) / spacing;
        for (int x = patch * spacing - row_start; x + lattice->side <= area.width; x += spacing)
            gains[patch++] = centres[x];
    }
}

INLINE void load_block(const Lattice *lattice, const float *phases, float *block)
{
    for (int pixel = 0; pixel < lattice->side * lattice->side; pixel++)
        for (int lane = 0; lane < WIDTH; lane += LANES)
            vec_store(block + pixel * WIDTH + lane,
                      vec_load(phases + lattice->offset[pixel] + lane));
}

/* A patch counts for less the more noise it lets through. Going backwards through its pixels adds
 * the patches to any one pixel in raster order, wherever the tile begins. */
INLINE void add_block(const Lattice *lattice, const SdBasis *basis, const float *block,
                      const float *gains, const float *passed, float *sums, float *weights)
{
    for (int lane = 0; lane < WIDTH; lane += LANES) {
        const Vec weight = 1 / (vec_load(gains + lane) * vec_load(passed + lane));
        for (int pixel = basis->area - 1; pixel >= 0; pixel--) {
            const int at = lattice->offset[pixel] + lane;
            const Vec share = weight * basis->window[pixel];
            vec_store(sums + at,
                      vec_load(sums + at) + share * vec_load(block + pixel * WIDTH + lane));
            vec_store(weights + at, vec_load(weights + at) + weight * basis->window[pixel]);
        }
    }
}

/* Scales each DCT coefficient by e / (e + v), for the pilot's energy e and the noise's v. `luma` is
 * the result for luma, or NULL while working on that. */
INLINE void wiener(const SdBasis *basis, float *block, const float *pilot, const float *luma,
                   const float *gains, float *passed)
{
    for (int lane = 0; lane < WIDTH; lane += LANES) {
        const Vec gain = vec_load(gains + lane);
        Vec product = {0}, square = SLOPE_PRIOR * gain;
        if (luma)
            add_slope_terms(basis, block + lane, luma + lane, WIDTH, (IntVec){0}, &product, &square);
        const Vec slope = product / square;

        Vec through = vec_fill(basis->variance[0]);
        for (int bin = 1; bin < SD_SPECTRUM_BINS; bin++) {
            const int at = bin * WIDTH + lane;
            Vec guess = vec_load(pilot + at), value = vec_load(block + at), explained = {0};
            if (luma) {
                explained = slope * vec_load(luma + at);
                guess -= explained;
                value -= explained;
            }
            const Vec energy = guess * guess + (luma ? LUMA_IN_CHROMA * vec_load(luma + at) * vec_load(luma + at) : (Vec){0});
            const Vec share = energy / (energy + SLIDING_NOISE * gain * basis->variance[bin]);
            vec_store(block + at, luma ? share * value + explained : share * value);
            through += share * share * basis->variance[bin];
        }
        vec_store(passed + lane, through);
    }
}

typedef struct {
    float *noisy, *pilot, *sums, *weights;
} Phases;

static void shrink_patches(const SdPassPlan *plan, const Lattice *lattice, const Phases *phases,
                           const float *gains)
{
    float block[SD_MAX_PATCH_AREA * WIDTH] ALIGNED, spare[SD_MAX_PATCH_AREA * WIDTH] ALIGNED;
    float luma[SD_SPECTRUM_BINS * WIDTH] ALIGNED, passed[WIDTH] ALIGNED, limit[WIDTH] ALIGNED;
    for (int at = 0; at < lattice->patches; at += WIDTH)
        for (int plane = 0; plane < plan->planes; plane++) {
            const SdBasis *basis = &plan->bases[plane];
            load_block(lattice, phases[plane].noisy + at, block);
            if (plan->refinement) {
                float *coefficients = plane == 0 ? luma : block;
                load_block(lattice, phases[plane].pilot + at, spare);
                block_dct(spare, spare, WIDTH, FALSE);
                block_dct(block, coefficients, WIDTH, FALSE);
                if (plane == 0)
                    wiener(basis, luma, spare, NULL, gains + at, passed);
                else
                    wiener(basis, block, spare, luma, gains + at, passed);
                block_dct(coefficients, block, WIDTH, TRUE);
            } else {
                for (int lane = 0; lane < WIDTH; lane++)
                    limit[lane] = SLIDING_THRESHOLD * SLIDING_THRESHOLD * gains[at + lane];
                block_threshold(basis, block, spare, WIDTH, limit, WIDTH, passed);
            }
            add_block(lattice, basis, block, gains + at, passed, phases[plane].sums + at,
                      phases[plane].weights + at);
        }
}

static gboolean run(const void *data, SdPlanes *const *in, SdPlanes *out, GError **error)
{
    const SdPassPlan *plan = data;
    const Lattice lattice = lay_lattice(in[SD_IN_NOISY]->rect, plan->bases[0].side, plan->spacing);
    const gsize length = array_length(&lattice);
    g_autoptr(SdFloats) memory = sd_floats_new((2 + 4 * plan->planes) * length, error);
    if (!memory)
        return FALSE;

    float *flat = memset(memory, 0, sizeof(float) * length), *gains = flat + length;
    pick_gains(&lattice, in[SD_IN_GAIN], gains);
    Phases phases[SD_MAX_PLANES];
    for (int plane = 0; plane < plan->planes; plane++) {
        float *first = memory + (2 + 4 * plane) * length;
        phases[plane] = (Phases){first, first + length, first + 2 * length, first + 3 * length};
        deal_out(&lattice, in[SD_IN_NOISY], plane, flat, phases[plane].noisy);
        if (plan->refinement)
            deal_out(&lattice, in[SD_IN_ESTIMATE], plane, flat, phases[plane].pilot);
        memset(phases[plane].sums, 0, sizeof(float) * 2 * length);
    }
    shrink_patches(plan, &lattice, phases, gains);
    for (int plane = 0; plane < plan->planes; plane++)
        gather_in(&lattice, phases[plane].sums, phases[plane].weights, flat, out, plane);
    return TRUE;
}

SD_DEFINE_KERNELS(SdSlidingKernels, sd_sliding_kernels) = {run};
