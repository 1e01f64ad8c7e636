/* Estimates each patch from the examples most like it.
 *
 * With D the differences between their pilots and the patch's own, means aside, the weights a that
 * sum to 1 and minimise the expected error ‖Da‖² + nσ²‖a‖² are proportional to (DᵀD + nσ²I)⁻¹1. The
 * same weights then mix the noisy examples. */
#include "patches/nearest.h"
#include "repeats/index.h"

#include <math.h>

enum {
    GROUP = 32
};
G_STATIC_ASSERT(PATCH_AREA % SD_MAX_LANES == 0 && BRANCHES <= SD_PLACE_RUN);

/* A patch is not pooled unless a few examples lie within this many times the noise's variance. */
static const int FEW = 4;
static const float FARTHEST = 1.5f;
/* The ridge, against the noise's variance: for a noisy example, and for a model's motif. */
static const float NOISY_RIDGE = 0.8f, MOTIF_RIDGE = 0.3f;
/* How much worse 3×3 pixels may fit the noisy ones, in variances. At twice this they keep nothing.
 */
static const float MOST_WORSENING = 5.5f;
/* A patch is not pooled if the gain at a corner is under this share of that at its centre. */
static const float CLEAN_CORNER = 0.25f;
/* A patch with this much more roughness than noise has nothing to gain, and overflows nothing. */
static const float MOST_ROUGHNESS = 1e4f;

static float roughness(const float *corner, int stride)
{
    Vec sums[3] = {0};
    for (int x = 0; x < PATCH_SIDE - 1; x += LANES) {
        const IntVec inside = (IntVec){LANE_NUMBERS} + x < PATCH_SIDE - 1;
        UNROLL
        for (int y = 0; y < PATCH_SIDE - 1; y++) {
            /* The diagonals of each square of four pixels serve as the axes. */
            const float *at = corner + y * stride + x;
            const Vec falling =
                vec_select(inside, vec_load(at + stride + 1) - vec_load(at), (Vec){0});
            const Vec rising =
                vec_select(inside, vec_load(at + 1) - vec_load(at + stride), (Vec){0});
            sums[0] += falling * falling;
            sums[1] += rising * rising;
            sums[2] += falling * rising;
        }
    }
    const float a = vec_sum(sums[0]), b = vec_sum(sums[1]), c = vec_sum(sums[2]);
    return (a + b - sqrtf((a - b) * (a - b) + 4 * c * c)) /
           (4 * (PATCH_SIDE - 1) * (PATCH_SIDE - 1));
}

static void project(const SdRepeats *repeats, const float *corner, int stride, float point[AXES])
{
    /* Four sums for each vector keep the multipliers busy. */
    Vec sums[4][AXES / LANES] = {0};
    for (int y = 0; y < PATCH_SIDE; y++) {
        UNROLL
        for (int x = 0; x < PATCH_SIDE; x++) {
            UNROLL
            for (int i = 0; i < AXES / LANES; i++)
                sums[x % 4][i] += corner[y * stride + x] *
                                  vec_load(repeats->axes[y * PATCH_SIDE + x] + i * LANES);
        }
    }
    for (int i = 0; i < AXES / LANES; i++)
        vec_store(point + i * LANES, (sums[0][i] + sums[1][i]) + (sums[2][i] + sums[3][i]));
}

/* Writes a key for each point, up to a whole run of places. */
INLINE void make_keys(const Points *points, const float point[AXES], float *keys, Vec *low,
                      Vec *high)
{
    *low = vec_fill(FLT_MAX);
    *high = (Vec){0};
    for (int first = 0; first < points->count; first += 2 * LANES) {
        Vec distances[4] = {0};
#pragma GCC unroll 32
        for (int i = 0; i < 2 * AXES; i++) {
            const Vec difference =
                vec_load(sd_maps_row(points->axes, i / 2) + first + i % 2 * LANES) - point[i / 2];
            distances[i % 4] += difference * difference;
        }
        UNROLL
        for (int i = 0; i < 2; i++) {
            const IntVec places = (IntVec){LANE_NUMBERS} + first + i * LANES;
            store_keys(distances[i] + distances[i + 2], places, places < points->count,
                       keys + first + i * LANES, low, high);
        }
    }
}

static int nearest(const Points *points, const float point[AXES])
{
    float keys[BRANCHES] ALIGNED;
    Vec low, high;
    make_keys(points, point, keys, &low, &high);
    return lowest_key(low).bits & INDEX_MASK;
}

/* Copies a patch, less its mean. */
INLINE void take_patch(const float *corner, int stride, float patch[PATCH_AREA])
{
    UNROLL
    for (int y = 0; y < PATCH_SIDE; y++)
        memcpy(patch + y * PATCH_SIDE, corner + y * stride, sizeof(float) * PATCH_SIDE);
    Vec sum = {0};
    UNROLL
    for (int i = 0; i < PATCH_AREA; i += LANES)
        sum += vec_load(patch + i);
    const float mean = vec_sum(sum) / PATCH_AREA;
    UNROLL
    for (int i = 0; i < PATCH_AREA; i += LANES)
        vec_store(patch + i, vec_load(patch + i) - mean);
}

static gboolean lies_at(const SdRepeats *repeats, Example example, SdPoint place)
{
    const SdRect window = ((const SdPlanes *)repeats->windows->pdata[example.window])->rect;
    return example.window < repeats->noisy_windows && window.x + example.x == place.x &&
           window.y + example.y == place.y;
}

/* Finds the examples most like the patch at `place`. The patch itself does not count as one. */
static gboolean find_examples(const SdRepeats *repeats, const float *pilot, int stride,
                              SdPoint place, float variance, Example examples[GROUP])
{
    float point[AXES], keys[MOST_IN_LEAF] ALIGNED;
    project(repeats, pilot, stride, point);
    const int branch = nearest(&repeats->branches, point);
    const Leaf *leaf = &repeats->leaves[branch][nearest(&repeats->twigs[branch], point)];
    if (leaf->points.count <= GROUP)
        return FALSE;
    Vec low, high;
    int places[SHORTLIST];
    make_keys(&leaf->points, point, keys, &low, &high);
    rank_keys(keys, sd_round_up(leaf->points.count, LANES), low, high, GROUP + 1, places);
    if (keys[places[FEW]] > FARTHEST * PATCH_AREA * variance)
        return FALSE;
    for (int i = 0, taken = 0; taken < GROUP; i++)
        if (!lies_at(repeats, leaf->examples[places[i]], place))
            examples[taken++] = leaf->examples[places[i]];
    return TRUE;
}

/* `ridges` are the examples' σ². Returns the expected squared error in a pixel. */
static float find_weights(const float differences[GROUP][PATCH_AREA], const float ridges[GROUP],
                          float weights[GROUP])
{
    float block[PATCH_AREA * GROUP] ALIGNED, gram[GROUP * GROUP] ALIGNED;
    for (int pixel = 0; pixel < PATCH_AREA; pixel += LANES)
        for (int lane = 0; lane < GROUP; lane += LANES)
            vec_transpose_square(block + pixel * GROUP + lane, GROUP, differences[lane] + pixel,
                                 PATCH_AREA);
    block_gram(gram, block, PATCH_AREA, GROUP);
    float trace = 0;
    for (int i = 0; i < GROUP; i++)
        trace += gram[i * GROUP + i];
    /* The second term keeps the condition within single precision. */
    for (int i = 0; i < GROUP; i++)
        gram[i * GROUP + i] += PATCH_AREA * ridges[i] + 1e-5f * trace;
    block_invert(gram, GROUP);

    Vec sums[GROUP / LANES] = {0}, total = {0};
    for (int i = 0; i < GROUP * GROUP; i += LANES)
        sums[i % GROUP / LANES] += vec_load(gram + i);
    for (int i = 0; i < GROUP / LANES; i++)
        total += sums[i];
    const float error = 1 / vec_sum(total);
    for (int i = 0; i < GROUP / LANES; i++)
        vec_store(weights + i * LANES, sums[i] * error);
    return error / PATCH_AREA;
}

/* The weight that a change deserves, against 1 for the pilot as it is. Its logarithm is a linear
 * fit, on pages, tilings and photos under several kinds of noise, to these four:
 * - support: how far what the pilot removed bears the change out.
 * - the expected error of the pooled patch, its roughness, and the energy that the pilot removed,
 *   each against the noise's variance.
 * The constant is 1 under the fit's, which gives up a little on pages and spares façades. */
static float weigh_change(const float *change, const float *removed, float error, float rough,
                          float variance)
{
    Vec along = {0}, moved = {0}, energy = {0};
    for (int pixel = 0; pixel < PATCH_AREA; pixel += LANES) {
        along += vec_load(removed + pixel) * vec_load(change + pixel);
        moved += vec_load(change + pixel) * vec_load(change + pixel);
        energy += vec_load(removed + pixel) * vec_load(removed + pixel);
    }
    const float support = CLAMP(vec_sum(along) / (vec_sum(moved) + 1e-30f), -1, 1.5f);
    const float residual = MAX(vec_sum(energy) / (PATCH_AREA * variance), 0.1f);
    const float logarithm = -4.5f + 1.5f * support - 3.1f * logf(error / variance) +
                            1.5f * logf(rough / (1 + rough)) - 2 * logf(residual);
    return expf(MIN(logarithm, 8));
}

/* A patch less its mean, and less `own`. */
INLINE void take_difference(const float *corner, int stride, const float *own, float *difference)
{
    take_patch(corner, stride, difference);
    UNROLL
    for (int pixel = 0; pixel < PATCH_AREA; pixel += LANES)
        vec_store(difference + pixel, vec_load(difference + pixel) - vec_load(own + pixel));
}

/* Adds the pooled change to one patch of the pilot to `change`, and returns its weight. */
static float pool_patch(const SdRepeats *repeats, SdPlanes *const *in, SdPoint place,
                        float variance, float change[PATCH_AREA])
{
    const float *pilot = sd_planes_at(in[POOLING_PILOT], 0, place.x, place.y);
    const float *noisy = sd_planes_at(in[POOLING_NOISY], 0, place.x, place.y);
    const int stride = in[POOLING_PILOT]->stride;
    const float rough = roughness(pilot, stride) / variance;
    Example examples[GROUP];
    if (!(rough >= LEAST_ROUGHNESS && rough <= MOST_ROUGHNESS) || repeats->branches.count == 0 ||
        !find_examples(repeats, pilot, stride, place, variance, examples))
        return 0;
    float own[PATCH_AREA] ALIGNED, differences[GROUP][PATCH_AREA] ALIGNED;
    float ridges[GROUP], weights[GROUP] ALIGNED, scratch[PATCH_AREA] ALIGNED;
    int example_stride;
    take_patch(pilot, stride, own);
    for (int i = 0; i < GROUP; i++) {
        const float *corner =
            sd_example_at(repeats, examples[i], SD_EXAMPLE_PILOT, &example_stride);
        take_difference(corner, example_stride, own, differences[i]);
        ridges[i] =
            variance * (examples[i].window < repeats->noisy_windows ? NOISY_RIDGE : MOTIF_RIDGE);
    }
    const float error = find_weights(differences, ridges, weights);

    for (int i = 0; i < GROUP; i++) {
        const float *corner =
            sd_example_at(repeats, examples[i], SD_EXAMPLE_NOISY, &example_stride);
        take_difference(corner, example_stride, own, scratch);
        for (int pixel = 0; pixel < PATCH_AREA; pixel += LANES)
            vec_store(change + pixel,
                      vec_load(change + pixel) + weights[i] * vec_load(scratch + pixel));
    }
    take_difference(noisy, stride, own, scratch);
    return weigh_change(change, scratch, error, rough, variance);
}

/* The gain at a patch's centre, or next to none if a corner lies in a clean area. Such a patch
 * would be matched on the edge of a border, and not on the photo beside it. */
static float patch_gain(const SdPooling *pooling, const SdPlanes *gain, int x, int y)
{
    const int shift = pooling->gain_shift, last = PATCH_SIDE - 1;
    const float centre = sd_gain_at(gain, shift, 0, x + PATCH_SIDE / 2, y + PATCH_SIDE / 2);
    for (int corner = 0; corner < 4; corner++)
        if (sd_gain_at(gain, shift, 0, x + corner % 2 * last, y + corner / 2 * last) <
            CLEAN_CORNER * centre)
            return 1e-9f;
    return centre;
}

/* A patch can agree with its examples in all but one stroke, as a "c" does with an "e". So each
 * pixel keeps its change only if the noisy pixels around it do not plainly side with the pilot. The
 * first plane of `sums` holds the weighted changes, and the second the weights. */
static void apply_changes(const SdPooling *pooling, SdPlanes *const *in, SdPlanes *sums,
                          SdPlanes *out)
{
    const SdRect rect = out->rect, around = sd_rect_grow(rect, 1);
    for (int y = around.y; y < around.y + around.height; y++)
        for (int x = around.x; x < around.x + around.width; x++) {
            float *change = sd_planes_at(sums, 0, x, y), *worsening = sd_planes_at(sums, 1, x, y);
            const float removed = *sd_planes_at(in[POOLING_NOISY], 0, x, y) -
                                  *sd_planes_at(in[POOLING_PILOT], 0, x, y);
            *change /= *worsening;
            *worsening = *change * (*change - 2 * removed);
        }
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++) {
            float worsening = 0;
            for (int i = 0; i < 9; i++)
                worsening += *sd_planes_at(sums, 1, x + i % 3 - 1, y + i / 3 - 1);
            const float variance =
                pooling->variance * sd_gain_at(in[POOLING_GAIN], pooling->gain_shift, 0, x, y);
            const float share = CLAMP(2 - worsening / (MOST_WORSENING * variance), 0, 1);
            *sd_planes_at(out, 0, x, y) += share * *sd_planes_at(sums, 0, x, y);
        }
}

/* The patches lie on a grid fixed to the image, and are added in raster order. */
static gboolean pool(const void *data, SdPlanes *const *in, SdPlanes *out, GError **error)
{
    const SdPooling *pooling = data;
    const SdPlanes *pilot = in[POOLING_PILOT];
    const SdRect area = pilot->rect, rect = out->rect;
    g_autoptr(SdPlanes) sums = sd_planes_new(area, 2, error);
    if (!sums)
        return FALSE;
    sd_planes_zero(sums);
    float taper[PATCH_SIDE];
    for (int i = 0; i < PATCH_SIDE; i++)
        taper[i] = sinf((float)G_PI * ((float)i + 0.5f) / PATCH_SIDE);

    const int step = pooling->step;
    for (int y = -step * sd_floor_divide(-area.y, step); y <= rect.y + rect.height; y += step)
        for (int x = -step * sd_floor_divide(-area.x, step); x <= rect.x + rect.width; x += step) {
            const float gain = patch_gain(pooling, in[POOLING_GAIN], x, y);
            float change[PATCH_AREA] ALIGNED = {0};
            const float weight =
                pool_patch(pooling->repeats, in, (SdPoint){x, y}, gain * pooling->variance, change);
            for (int row = 0; row < PATCH_SIDE; row++) {
                float *restrict changes = sd_planes_at(sums, 0, x, y + row);
                float *restrict totals = sd_planes_at(sums, 1, x, y + row);
                for (int i = 0; i < PATCH_SIDE; i++) {
                    changes[i] += taper[row] * taper[i] * weight * change[row * PATCH_SIDE + i];
                    totals[i] += taper[row] * taper[i] * (1 + weight);
                }
            }
        }

    for (int plane = 0; plane < out->count; plane++)
        sd_planes_copy(out, plane, pilot, plane);
    apply_changes(pooling, in, sums, out);
    return TRUE;
}

SD_DEFINE_KERNELS(SdRepeatKernels, sd_repeat_kernels) = {roughness, project, nearest, pool};
