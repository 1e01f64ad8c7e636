/* Finds the patches around a reference that are most like it. */
#include "patches/nearest.h"

enum {
    MAX_SPAN = 2 * SD_MAX_SEARCH_RADIUS,
    ROWS = 8, /* of candidates at once, which share their loads */
};
G_STATIC_ASSERT(MAX_SPAN *MAX_SPAN <= INDEX_MASK + 1);

/* Adds the squared differences in every other pixel of one column of the patch, from row `top` on.
 */
INLINE void measure_column(const float *reference, const float *first, int stride, int side,
                           int top, Vec distance[ROWS])
{
#pragma GCC unroll 15
    for (int y = top; y < side + ROWS - 1; y++) {
        const Vec pixels = vec_load(first + y * stride);
        UNROLL
        for (int row = 0; row < ROWS; row++)
            if (y >= row && y - row < side && (y - row) % 2 == top) {
                const Vec difference = pixels - reference[(y - row) * stride];
                distance[row] += difference * difference;
            }
    }
}

/* Squared distances for LANES × ROWS candidates from `first` on. The guide has been denoised, so
 * the pixels on one colour of a chessboard rank the candidates as well as all of them do. */
INLINE void measure(const float *reference, const float *first, int stride, int side,
                    Vec distance[ROWS])
{
    for (int x = 0; x < side; x += 2) {
        measure_column(reference + x, first + x, stride, side, 0, distance);
        if (x + 1 < side)
            measure_column(reference + x + 1, first + x + 1, stride, side, 1, distance);
    }
}

/* Fills `keys` in rows of `columns`, and returns the range of those that count. */
INLINE void make_keys(const SdPassPlan *plan, const SdPlanes *guide, SdPoint corner, int side,
                      int columns, float *keys, Vec *low, Vec *high)
{
    const int radius = plan->radius;
    const SdRect window = {corner.x - radius, corner.y - radius, 2 * radius, 2 * radius};
    const SdRect allowed = sd_rect_intersect(window, plan->corners);
    const float *reference = sd_planes_at(guide, 0, corner.x, corner.y);
    *low = vec_fill(FLT_MAX);
    *high = (Vec){0};

    for (int column = 0; column < columns; column += LANES) {
        const IntVec offsets = (IntVec){LANE_NUMBERS} + column, xs = offsets + window.x;
        const IntVec in_reach = (xs >= allowed.x) & (xs < allowed.x + allowed.width);
        for (int top = 0; top < window.height; top += ROWS) {
            Vec distance[ROWS] = {0};
            measure(reference, sd_planes_at(guide, 0, window.x + column, window.y + top),
                    guide->stride, side, distance);
            UNROLL
            for (int row = 0; row < ROWS; row++) {
                const int y = window.y + top + row;
                const IntVec counts = in_reach &
                                      -(y >= allowed.y && y < allowed.y + allowed.height) &
                                      ((xs != corner.x) | -(y != corner.y));
                store_keys(distance[row], offsets + (top + row) * MAX_SPAN, counts,
                           keys + (top + row) * columns + column, low, high);
            }
        }
    }
}

static void match(const SdPassPlan *plan, const SdPlanes *guide, SdPoint corner, int count,
                  SdPoint *group)
{
    const int side = plan->bases[0].side, columns = sd_round_up(2 * plan->radius, LANES);
    float keys[MAX_SPAN * MAX_SPAN] ALIGNED;
    Vec low, high;
    if (side == SD_DCT_SIDE)
        make_keys(plan, guide, corner, SD_DCT_SIDE, columns, keys, &low, &high);
    else
        make_keys(plan, guide, corner, side, columns, keys, &low, &high);

    int indices[SHORTLIST];
    rank_keys(keys, 2 * plan->radius * columns, low, high, count - 1, indices);
    group[0] = corner;
    for (int i = 1; i < count; i++)
        group[i] = (SdPoint){corner.x - plan->radius + indices[i - 1] % MAX_SPAN,
                             corner.y - plan->radius + indices[i - 1] / MAX_SPAN};
}

SD_DEFINE_KERNELS(SdMatchKernels, sd_match_kernels) = {match};
