/* Hard thresholding, fused with the product XYᵀ, which touches only the kept coefficients. */
#include "base/vector.h"
#include "transform/svr/coder.h"

#include <math.h>

/* Limits for the coefficients from `first` on, that let only the largest few of a signal's through.
 * Of two equal ones the earlier ranks higher. */
INLINE Vec limits_by_rank(const SdCodeChunk *chunk, const float *coefficients, int first)
{
    const Vec own = vec_abs(vec_load(coefficients + first));
    const IntVec index = (IntVec){LANE_NUMBERS} + first;
    IntVec rank = {0};
    for (int j = 0; j < chunk->dimension; j++) {
        /* Magnitudes sort as their bits do, and adding the comparison's −1 turns > into ≥. */
        const IntVec other = (IntVec)vec_abs(vec_fill(coefficients[j]));
        rank -= other > (IntVec)own + (j < index);
    }
    return vec_select(rank < chunk->sparsity, vec_fill(0), vec_fill(INFINITY));
}

INLINE void add_multiple(float *to, float factor, const float *from, int length)
{
    int j = 0;
    for (; j + LANES <= length; j += LANES)
        vec_store(to + j, vec_load(to + j) + factor * vec_load(from + j));
    for (; j < length; j++)
        to[j] += factor * from[j];
}

static void add_codes(const SdCodeChunk *chunk, SdCodeSums *sums)
{
    const int m = chunk->dimension, stride = chunk->stride;
    float *const cross = sums->cross;
    Vec dropped = {0}, total = {0};
    for (int n = 0; n < chunk->count; n++) {
        const float *signal = chunk->signals + (gsize)n * m;
        const float *coefficients = chunk->coefficients + (gsize)n * stride;
        /* One word of flags for many vectors, since each walk over flags ends in a branch miss. */
        for (int word = 0; word < m; word += 64) {
            uint64_t kept = 0;
            for (int i = word; i < MIN(m, word + 64); i += LANES) {
                const Vec size = vec_abs(vec_load(coefficients + i));
                const Vec limit = chunk->sparsity ? limits_by_rank(chunk, coefficients, i)
                                                  : vec_load(chunk->limits + i);
                kept |= (uint64_t)vec_less_bits(limit, size) << (i - word);
                dropped += vec_select(limit < size, vec_fill(0), size * size);
                total += size * size;
            }
            for (; kept; kept &= kept - 1) {
                const int row = word + __builtin_ctzll(kept);
                add_multiple(cross + (gsize)row * stride, coefficients[row], signal, m);
            }
        }
    }
    sums->dropped += vec_sum(dropped);
    sums->total += vec_sum(total);
}

SD_DEFINE_KERNELS(SdCoderKernels, sd_coder_kernels) = {add_codes};
