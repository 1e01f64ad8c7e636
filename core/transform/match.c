/* Finds the patches around a reference that are most like it. */
#include "transform/block.h"
#include "transform/kernels.h"

#include <float.h>

enum {
    MAX_SPAN = 2 * SD_MAX_SEARCH_RADIUS,
    /* A key is a distance with the candidate's index in its lowest bits. No two are equal, so the
     * choice never depends on the order of the search. */
    INDEX_MASK = MAX_SPAN * MAX_SPAN - 1,
    ROWS = 4, /* of candidates at once, which share their loads */
    SHORTLIST = 2 * SD_MAX_GROUP,
};

typedef union {
    float value;
    int32_t bits;
} Key;

/* Squared distances for LANES × ROWS candidates from `first` on. */
INLINE void measure(const float *reference, const float *first, int stride, int side,
                    Vec distance[ROWS])
{
    for (int x = 0; x < side; x++)
#pragma GCC unroll 11
        for (int y = 0; y < side + ROWS - 1; y++) {
            const Vec pixels = vec_load(first + y * stride + x);
            UNROLL
            for (int row = 0; row < ROWS; row++)
                if (y >= row && y - row < side) {
                    const Vec difference = pixels - reference[(y - row) * stride + x];
                    distance[row] += difference * difference;
                }
        }
}

/* Fills `keys` in rows of `columns`, and returns the range of those that count. */
INLINE void make_keys(const SdPassPlan *plan, const SdPlanes *guide, SdPoint corner, int side,
                      int columns, float *keys, Key *lowest, Key *highest)
{
    const int radius = plan->radius;
    const SdRect window = {corner.x - radius, corner.y - radius, 2 * radius, 2 * radius};
    const SdRect allowed = sd_rect_intersect(window, plan->corners);
    const float *reference = sd_planes_at(guide, 0, corner.x, corner.y);
    Vec low = vec_fill(FLT_MAX), high = {0};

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
                const Vec key = (Vec)(((IntVec)(distance[row] + 1e-30f) & ~INDEX_MASK) |
                                      (offsets + (top + row) * MAX_SPAN));
                const Vec kept = vec_select(counts, key, vec_fill(FLT_MAX));
                vec_store(keys + (top + row) * columns + column, kept);
                low = vec_min(low, kept);
                high = vec_max(high, vec_select(counts, key, (Vec){0}));
            }
        }
    }
    UNROLL
    for (int width = LANES; width > 1; width /= 2) {
        low = vec_min(vec_zip_low(low, low), vec_zip_high(low, low));
        high = vec_max(vec_zip_low(high, high), vec_zip_high(high, high));
    }
    lowest->value = low[0];
    highest->value = high[0];
}

INLINE int count_below(const float *keys, int total, float bound)
{
    IntVec counts = {0};
    UNROLL
    for (int i = 0; i < total; i += LANES)
        counts -= vec_load(keys + i) < bound;
    return (int)vec_sum(__builtin_convertvector(counts, Vec));
}

/* Bisects for a bound that between `wanted` and twice as many keys lie under, and lists them. */
INLINE int make_shortlist(const float *keys, int total, Key low, Key high, int wanted, float *list)
{
    Key bound = {.bits = ++high.bits};
    while (high.bits - low.bits > 1) {
        /* The few nearest of many lie towards the low end. */
        bound.bits = low.bits + MAX((high.bits - low.bits) / 3, 1);
        const int count = count_below(keys, total, bound.value);
        if (count >= wanted && count <= 2 * wanted)
            break;
        *(count < wanted ? &low : &high) = bound;
    }

    int count = 0;
    for (int first = 0; first < total; first += 64) {
        guint64 below = 0;
        for (int i = 0; i < 64 && first + i < total; i += LANES)
            below |= (guint64)vec_less_bits(vec_load(keys + first + i), vec_fill(bound.value)) << i;
        for (; below; below &= below - 1)
            list[count++] = keys[first + __builtin_ctzll(below)];
    }
    return count;
}

static void match(const SdPassPlan *plan, const SdPlanes *guide, SdPoint corner, int count,
                  SdPoint *group)
{
    const int side = plan->bases[0].side, columns = sd_round_up(2 * plan->radius, LANES);
    float keys[MAX_SPAN * MAX_SPAN] ALIGNED, list[SHORTLIST] ALIGNED;
    Key low, high;
    if (side == SD_DCT_SIDE)
        make_keys(plan, guide, corner, SD_DCT_SIDE, columns, keys, &low, &high);
    else
        make_keys(plan, guide, corner, side, columns, keys, &low, &high);

    for (int i = 0; i < SHORTLIST; i++)
        list[i] = FLT_MAX;
    const int listed = make_shortlist(keys, 2 * plan->radius * columns, low, high, count - 1, list);

    SdPoint ranked[SHORTLIST + 1] = {corner};
    for (int i = 0; i < listed; i++) {
        int rank = 1;
        UNROLL
        for (int j = 0; j < 2 * count; j += LANES)
            rank += __builtin_popcount(vec_less_bits(vec_load(list + j), vec_fill(list[i])));
        const int index = (Key){list[i]}.bits & INDEX_MASK;
        ranked[rank] = (SdPoint){corner.x - plan->radius + index % MAX_SPAN,
                                 corner.y - plan->radius + index / MAX_SPAN};
    }
    memcpy(group, ranked, sizeof *group * count);
}

SD_DEFINE_KERNELS(SdMatchKernels, sd_match_kernels) = {match};
