/* For kernel files: picks the nearest few of many candidates.
 *
 * A key is a distance with the candidate's index in its lowest bits. No two are equal, so the
 * choice never depends on the order of the search. */
#pragma once

#include "patches/block.h"
#include "patches/kernels.h"

#include <float.h>

enum {
    INDEX_MASK = 4095,
    SHORTLIST = 2 * SD_MAX_GROUP + 2 * SD_MAX_LANES,
};

typedef union {
    float value;
    int32_t bits;
} Key;

/* Stores the keys of a vector of candidates, and widens the range of those that count. */
INLINE void store_keys(Vec distances, IntVec indices, IntVec counts, float *to, Vec *low, Vec *high)
{
    const Vec keys = (Vec)(((IntVec)(distances + 1e-30f) & ~INDEX_MASK) | indices);
    const Vec kept = vec_select(counts, keys, vec_fill(FLT_MAX));
    vec_store(to, kept);
    *low = vec_min(*low, kept);
    *high = vec_max(*high, vec_select(counts, keys, (Vec){0}));
}

INLINE Key lowest_key(Vec keys)
{
    UNROLL
    for (int width = LANES; width > 1; width /= 2)
        keys = vec_min(vec_zip_low(keys, keys), vec_zip_high(keys, keys));
    return (Key){keys[0]};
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
    for (high.bits++; high.bits - low.bits > 1;) {
        /* The few nearest of many lie towards the low end. */
        const Key bound = {.bits = low.bits + MAX((high.bits - low.bits) / 3, 1)};
        const int count = count_below(keys, total, bound.value);
        *(count < wanted ? &low : &high) = bound;
        if (count >= wanted && count <= 2 * wanted)
            break;
    }

    int count = 0;
    for (int first = 0; first < total; first += 64) {
        guint64 below = 0;
        for (int i = 0; i < 64 && first + i < total; i += LANES)
            below |= (guint64)vec_less_bits(vec_load(keys + first + i), vec_fill(high.value)) << i;
        for (; below; below &= below - 1)
            list[count++] = keys[first + __builtin_ctzll(below)];
    }
    return count;
}

/* Gives the indices of at least the `wanted` nearest, in order. That many keys must count. */
INLINE void rank_keys(const float *keys, int total, Vec low, Vec high, int wanted,
                      int indices[SHORTLIST])
{
    float list[SHORTLIST] ALIGNED;
    for (int i = 0; i < SHORTLIST; i++)
        list[i] = FLT_MAX;
    const int listed =
        make_shortlist(keys, total, lowest_key(low), (Key){-lowest_key(-high).value}, wanted, list);
    for (int i = 0; i < listed; i++) {
        int rank = 0;
        UNROLL
        for (int j = 0; j < 2 * wanted; j += LANES)
            rank += __builtin_popcount(vec_less_bits(vec_load(list + j), vec_fill(list[i])));
        indices[rank] = (Key){list[i]}.bits & INDEX_MASK;
    }
}
