/* Shrinks groups of similar patches together: a Haar transform across each group, and the square
 * transform within each patch. */
#include "patches/block.h"
#include "patches/effort.h"
#include "patches/kernels.h"
#include "patches/refine.h"

#include <math.h>

enum {
    /* The patches in a group that is thresholded. */
    FIRST_GROUP = 16,
    /* How far past the image's edges references are taken. */
    OVERHANG = 6,
};

/* In standard deviations. */
static const float GROUP_THRESHOLD = 2.55f;
/* Patches are matched on the last estimate with a share of what it removed put back: on the
 * estimate alone, a group would only confirm that estimate's errors. The share is lower after a
 * refinement. */
static const float GUIDE_RESIDUAL = 0.25f, LATER_GUIDE_RESIDUAL = 0.15f;
/* Refinements after the first also denoise such a mixture, in place of the noisy image. */
static const float LATER_RESIDUAL = 0.3f;
/* The values of GroupNoise.pilot_share in the first refinement and in later ones. */
static const float FIRST_PILOT_SHARE = 1.5f, LATER_PILOT_SHARE = 0.7f;
/* A variance under that of rounding to 14 bits. */
static const float NO_NOISE = 3e-10f;
/* The last estimate is averaged in with this weight, so it stays where no group has reached. Beside
 * selected groups it is nearly as good as they are, and counts for more. */
static const float ESTIMATE_WEIGHT = 0.01f, ESTIMATE_WEIGHT_IF_SELECTIVE = 1;

/* The orthonormal Haar transform of `count` vectors. The first becomes their mean, scaled. */
INLINE void haar(Vec *values, int count, gboolean inverse)
{
    UNROLL
    for (int level = 1; level < count; level *= 2) {
        const int gap = inverse ? count / 2 / level : level;
#pragma GCC unroll 32
        for (int i = 0; i < count; i += 2 * gap) {
            const Vec first = values[i] * (float)M_SQRT1_2, second = values[i + gap];
            values[i] = first + second * (float)M_SQRT1_2;
            values[i + gap] = first - second * (float)M_SQRT1_2;
        }
    }
}

/* Makes a block whose lanes are the Haar components of the group. `patches` is scratch. */
INLINE void load_group(const SdPlanes *planes, int plane, const SdPoint *group, int count, int side,
                       float *patches, float *block)
{
    const int padded = sd_round_up(side * side, SD_MAX_LANES), stride = planes->stride;
    const float *corners[SD_MAX_GROUP];
    for (int i = 0; i < count; i++) {
        corners[i] = sd_planes_at(planes, plane, group[i].x, group[i].y);
        for (int y = 0; side != SD_DCT_SIDE && y < side; y++)
            memcpy(patches + i * padded + y * side, corners[i] + y * stride, sizeof(float) * side);
    }
    for (int pixel = 0; pixel < padded; pixel += LANES) {
        Vec values[SD_MAX_GROUP];
#pragma GCC unroll 64
        for (int i = 0; i < count; i++)
            values[i] = side == SD_DCT_SIDE ? load_patch_rows(corners[i], stride, pixel)
                                            : vec_load(patches + i * padded + pixel);
        haar(values, count, FALSE);
        UNROLL
        for (int lane = 0; lane < count; lane += LANES) {
            vec_transpose(values + lane);
            UNROLL
            for (int i = 0; i < LANES; i++)
                vec_store(block + (pixel + i) * count + lane, values[lane + i]);
        }
    }
}

/* The converse of load_group(), weighted and added to the sums. */
INLINE void add_group(SdPlanes *out, int plane, const SdPoint *group, int count, int side,
                      const SdBasis *basis, float weight, float *patches, const float *block)
{
    const int padded = sd_round_up(side * side, SD_MAX_LANES);
    for (int pixel = 0; pixel < padded; pixel += LANES) {
        Vec values[SD_MAX_GROUP];
        UNROLL
        for (int lane = 0; lane < count; lane += LANES) {
            UNROLL
            for (int i = 0; i < LANES; i++)
                values[lane + i] = vec_load(block + (pixel + i) * count + lane);
            vec_transpose(values + lane);
        }
        haar(values, count, TRUE);
        const Vec window = weight * vec_load(basis->window + pixel);
#pragma GCC unroll 64
        for (int i = 0; i < count; i++)
            vec_store(patches + i * padded + pixel, window * values[i]);
    }
    const int stride = out->stride;
    for (int i = 0; i < count; i++) {
        float *corner = sd_planes_at(out, plane, group[i].x, group[i].y);
        for (int y = 0; y < side; y++)
            add_patch_row(corner + y * stride, patches + i * padded + y * side, side, 1);
        *sd_planes_at(out, out->count / 2 + plane, group[i].x, group[i].y) += weight;
    }
}

typedef struct {
    float patches[SD_MAX_PATCH_AREA * FIRST_GROUP] ALIGNED;
    float block[SD_MAX_PATCH_AREA * FIRST_GROUP] ALIGNED;
    float spare[SD_MAX_PATCH_AREA * FIRST_GROUP] ALIGNED;
    float luma[SD_SPECTRUM_BINS * SD_MAX_GROUP] ALIGNED;
} Scratch;

INLINE void threshold_group(const SdPassPlan *plan, SdPlanes *const *in, const SdPoint *group,
                            int side, const float gains[2], Scratch *scratch, SdPlanes *out)
{
    float limit[FIRST_GROUP] ALIGNED, passed[FIRST_GROUP] ALIGNED;
    for (int plane = 0; plane < plan->planes; plane++) {
        for (int i = 0; i < FIRST_GROUP; i++)
            limit[i] = GROUP_THRESHOLD * GROUP_THRESHOLD * gains[plane > 0];
        const SdBasis *basis = &plan->bases[plane];
        load_group(in[SD_IN_NOISY], plane, group, FIRST_GROUP, side, scratch->patches,
                   scratch->block);
        block_threshold(basis, scratch->block, scratch->spare, FIRST_GROUP, limit, 1, passed);

        Vec through = {0};
        for (int lane = 0; lane < FIRST_GROUP; lane += LANES)
            through += vec_load(passed + lane);

        add_group(out, plane, group, FIRST_GROUP, side, basis,
                  basis->variance[0] / vec_sum(through), scratch->patches, scratch->block);
    }
}

INLINE void load_dct_group(const SdPlanes *planes, int plane, const SdPoint *group, int count,
                           float *patches, float *block)
{
    load_group(planes, plane, group, count, SD_DCT_SIDE, patches, block);
    block_dct(block, block, count, FALSE);
}

INLINE void refine_plane(const SdPassPlan *plan, SdPlanes *const *in, int plane,
                         const SdPoint *group, int size, float gain, Scratch *scratch,
                         SdPlanes *out)
{
    const GroupNoise noise =
        plan->refinement > 1
            ? (GroupNoise){LATER_RESIDUAL * LATER_RESIDUAL * gain, LATER_PILOT_SHARE, gain}
            : (GroupNoise){gain, FIRST_PILOT_SHARE, gain};
    const SdBasis *basis = &plan->bases[plane];
    load_dct_group(in[SD_IN_NOISY], plane, group, size, scratch->patches, scratch->block);
    load_dct_group(in[SD_IN_ESTIMATE], plane, group, size, scratch->patches, scratch->spare);
    float *result = plane == 0 ? scratch->luma : scratch->patches;
    const float weight = refine_block(basis, scratch->block, scratch->spare,
                                      plane == 0 ? NULL : scratch->luma, size, noise, result);
    block_dct(result, scratch->block, size, TRUE);
    add_group(out, plane, group, size, SD_DCT_SIDE, basis, weight, scratch->patches,
              scratch->block);
}

/* Turns the Haar components of a group into those of its first half. Only the mean changes. */
INLINE void halve_group(float *block, int size)
{
    for (int bin = 0; bin < SD_SPECTRUM_BINS; bin++) {
        const float *whole = block + bin * size;
        const Vec mean = vec_fill((whole[0] + whole[size / 2]) * (float)M_SQRT1_2);
        for (int lane = 0; lane < size / 2; lane += LANES)
            vec_store(block + bin * size / 2 + lane,
                      vec_select(vec_is_lane(lane, 0), mean, vec_load(whole + lane)));
    }
}

/* Chroma has less detail than luma, and does nearly as well with the nearer half of the group. */
INLINE void refine_group(const SdPassPlan *plan, SdPlanes *const *in, const SdPoint *group,
                         int size, int planes, const float gains[2], Scratch *scratch,
                         SdPlanes *out)
{
    refine_plane(plan, in, 0, group, size, gains[0], scratch, out);
    if (planes > 1)
        halve_group(scratch->luma, size);
    for (int plane = 1; plane < planes; plane++)
        refine_plane(plan, in, plane, group, size / 2, gains[1], scratch, out);
}

/* estimate + share·(noisy − estimate), in as many planes as `out` has. */
static void mix(SdPlanes *const *in, float share, SdPlanes *out)
{
    const float *noisy = in[SD_IN_NOISY]->data, *estimate = in[SD_IN_ESTIMATE]->data;
    for (int at = 0; at < out->count * out->rect.height * out->stride; at += LANES)
        vec_store(out->data + at,
                  (1 - share) * vec_load(estimate + at) + share * vec_load(noisy + at));
}

/* A tile takes the references that lie in it, and those past the edges of the image that it
 * touches. They are moved inside, which gives the outermost pixels their share of groups. */
static SdRect reference_area(const SdPassPlan *plan, SdRect tile)
{
    const int left = tile.x ? tile.x : -OVERHANG, top = tile.y ? tile.y : -OVERHANG;
    const SdRect corners = sd_rect_grow(plan->corners, OVERHANG);
    return sd_rect_intersect(
        (SdRect){left, top, tile.x + tile.width - left, tile.y + tile.height - top}, corners);
}

static void shrink_group(const SdPassPlan *plan, SdPlanes *const *in, const SdPlanes *guide,
                         SdPoint corner, gboolean optional, Scratch *scratch, SdPlanes *out)
{
    const int side = plan->bases[0].side;
    const int size = plan->refinement ? plan->group_size : FIRST_GROUP;
    float gains[2];
    for (int chroma = 0; chroma < 2; chroma++)
        gains[chroma] = sd_gain_at(in[SD_IN_GAIN], plan->gain_shift, chroma, corner.x + side / 2,
                                   corner.y + side / 2);
    /* Skipping a place without noise also spares a drawing the rounding errors of a regression with
     * next to no ridge. */
    if (gains[0] * plan->bases[0].variance[0] < NO_NOISE &&
        gains[plan->planes > 1] * plan->bases[plan->planes - 1].variance[0] < NO_NOISE)
        return;
    const int planes =
        plan->selective ? planes_worth_grouping(plan, in[SD_IN_ESTIMATE], corner, gains, optional)
                        : plan->planes;
    if (planes == 0)
        return;
    SdPoint group[SD_MAX_GROUP];
    sd_match_kernels()->match(plan, guide, corner, size, group);
    if (size == SD_MAX_GROUP)
        refine_group(plan, in, group, SD_MAX_GROUP, planes, gains, scratch, out);
    else if (size == SD_MAX_GROUP / 2)
        refine_group(plan, in, group, SD_MAX_GROUP / 2, planes, gains, scratch, out);
    else if (side == SD_DCT_SIDE)
        threshold_group(plan, in, group, SD_DCT_SIDE, gains, scratch, out);
    else
        threshold_group(plan, in, group, side, gains, scratch, out);
}

/* The references lie like the black squares of a chessboard, which covers the picture more evenly
 * than a grid of as many. This overwrites the noisy input in a later refinement. */
static gboolean sum(const void *data, SdPlanes *const *in, SdPlanes *out, GError **error)
{
    const SdPassPlan *plan = data;
    const SdRect tile = sd_rect_grow(out->rect, -(plan->radius + plan->bases[0].side));
    const SdRect area = reference_area(plan, tile), corners = plan->corners;
    g_autoptr(SdPlanes) guide = sd_planes_new(in[SD_IN_NOISY]->rect, 1, error);
    if (!guide)
        return FALSE;
    mix(in, plan->refinement > 1 ? LATER_GUIDE_RESIDUAL : GUIDE_RESIDUAL, guide);
    if (plan->refinement > 1)
        mix(in, LATER_RESIDUAL, in[SD_IN_NOISY]);
    Scratch scratch = {0};

    /* Each pass takes its references between those of the last. */
    const int square = plan->square, back = plan->refinement % 2 * (square / 2);
    const int left = -sd_floor_divide(-area.x - back, square);
    const int top = -sd_floor_divide(-area.y - back, square);
    for (int row = top; row * square - back < area.y + area.height; row++)
        for (int column = left + ((left + row) & 1); column * square - back < area.x + area.width;
             column += 2) {
            const SdPoint corner = {CLAMP(column * square - back, 0, corners.width - 1),
                                    CLAMP(row * square - back, 0, corners.height - 1)};
            shrink_group(plan, in, guide, corner, row & 1, &scratch, out);
        }
    return TRUE;
}

/* Spreads each patch's weight from its corner over its window, and divides the sums by that. The
 * second input is the last estimate. */
static gboolean average(const void *data, SdPlanes *const *in, SdPlanes *out, GError **error)
{
    const SdPassPlan *plan = data;
    const SdBasis *basis = &plan->bases[0];
    const SdRect rect = out->rect;
    const int left = in[0]->rect.x, width = rect.x + rect.width - left;
    const float last_weight = plan->selective ? ESTIMATE_WEIGHT_IF_SELECTIVE : ESTIMATE_WEIGHT;
    g_autoptr(SdFloats) columns = sd_floats_new(width + 2 * LANES, error);
    if (!columns)
        return FALSE;

    for (int plane = plan->planes; plane < out->count; plane++)
        sd_planes_copy(out, plane, in[1], plane);
    for (int plane = 0; plane < plan->planes; plane++)
        for (int y = rect.y; y < rect.y + rect.height; y++) {
            /* No patch begins outside the image, whatever the mirrored margin holds. */
            memset(columns, 0, sizeof(float) * (width + 2 * LANES));
            for (int x = MAX(-left, 0); x < width; x += LANES) {
                Vec total = {0};
                for (int up = 0; up < basis->side && up <= y; up++)
                    total += basis->taper[up] *
                             vec_load(sd_planes_at(in[0], plan->planes + plane, left + x, y - up));
                vec_store(columns + x, total);
            }
            for (int x = rect.x; x < rect.x + rect.width; x += LANES) {
                Vec total = {0};
                for (int back = 0; back < basis->side; back++)
                    total += basis->taper[back] * vec_load(columns + x - left - back);
                const Vec last = vec_load(sd_planes_at(in[1], plane, x, y));
                const Vec change = vec_load(sd_planes_at(in[0], plane, x, y)) - total * last;
                vec_store(sd_planes_at(out, plane, x, y), last + change / (total + last_weight));
            }
        }
    return TRUE;
}

SD_DEFINE_KERNELS(SdGroupKernels, sd_group_kernels) = {sum, average};
