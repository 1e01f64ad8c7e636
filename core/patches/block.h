/* For kernel files: arithmetic on a block of patches. Row i of a block holds pixel or coefficient i
 * of `width` patches, so every operation runs across patches and none needs a shuffle. */
#pragma once

#include "base/vector.h"
#include "patches/basis.h"

#define ALIGNED __attribute__((aligned(64)))

/* ½·cos(kπ/16) */
#define COS1 0.49039264f
#define COS2 0.46193977f
#define COS3 0.41573481f
#define COS4 0.35355339f
#define COS5 0.27778512f
#define COS6 0.19134172f
#define COS7 0.09754516f

/* The LANES pixels of an 8×8 patch from `pixel` on, in raster order. */
INLINE Vec load_patch_rows(const float *corner, int stride, int pixel)
{
    const float *row = corner + pixel / SD_DCT_SIDE * stride + pixel % SD_DCT_SIDE;
    return vec_load_rows(row, row + stride);
}

/* The odd half of the DCT's matrix is symmetric, so it serves both directions. */
INLINE void dct_odd_half(const Vec in[4], Vec out[4])
{
    out[0] = COS1 * in[0] + COS3 * in[1] + COS5 * in[2] + COS7 * in[3];
    out[1] = COS3 * in[0] - COS7 * in[1] - COS1 * in[2] - COS5 * in[3];
    out[2] = COS5 * in[0] - COS1 * in[1] + COS7 * in[2] + COS3 * in[3];
    out[3] = COS7 * in[0] - COS5 * in[1] + COS3 * in[2] - COS1 * in[3];
}

INLINE void dct_forward(const float *from, int from_step, float *to, int step)
{
    Vec sum[4], difference[4], odd[4];
    UNROLL
    for (int i = 0; i < 4; i++) {
        const Vec near = vec_load(from + i * from_step), far = vec_load(from + (7 - i) * from_step);
        sum[i] = near + far;
        difference[i] = near - far;
    }
    dct_odd_half(difference, odd);
    const Vec outer = sum[0] + sum[3], inner = sum[1] + sum[2];
    const Vec outer_slope = sum[0] - sum[3], inner_slope = sum[1] - sum[2];
    vec_store(to, COS4 * (outer + inner));
    vec_store(to + 2 * step, COS2 * outer_slope + COS6 * inner_slope);
    vec_store(to + 4 * step, COS4 * (outer - inner));
    vec_store(to + 6 * step, COS6 * outer_slope - COS2 * inner_slope);
    UNROLL
    for (int i = 0; i < 4; i++)
        vec_store(to + (2 * i + 1) * step, odd[i]);
}

INLINE void dct_inverse(const float *from, int from_step, float *to, int step)
{
    Vec even[4], odd[4], difference[4];
    UNROLL
    for (int i = 0; i < 4; i++) {
        even[i] = vec_load(from + 2 * i * from_step);
        odd[i] = vec_load(from + (2 * i + 1) * from_step);
    }
    dct_odd_half(odd, difference);
    const Vec outer = COS4 * (even[0] + even[2]), inner = COS4 * (even[0] - even[2]);
    const Vec outer_slope = COS2 * even[1] + COS6 * even[3];
    const Vec inner_slope = COS6 * even[1] - COS2 * even[3];
    const Vec sum[4] = {outer + outer_slope, inner + inner_slope, inner - inner_slope,
                        outer - outer_slope};
    UNROLL
    for (int i = 0; i < 4; i++) {
        vec_store(to + i * step, sum[i] + difference[i]);
        vec_store(to + (7 - i) * step, sum[i] - difference[i]);
    }
}

/* The 8×8 DCT or its inverse. `from` may be `to`. */
INLINE void block_dct(const float *from, float *to, int width, gboolean inverse)
{
    for (int lane = 0; lane < width; lane += LANES) {
        for (int row = 0; row < 8; row++)
            (inverse ? dct_inverse : dct_forward)(from + row * 8 * width + lane, width,
                                                  to + row * 8 * width + lane, width);
        for (int column = 0; column < 8; column++)
            (inverse ? dct_inverse : dct_forward)(to + column * width + lane, 8 * width,
                                                  to + column * width + lane, 8 * width);
    }
}

/* As many rows of a product, each two vectors wide, as fit in the registers. */
enum {
    PRODUCT_ROWS = LANES == 16 ? 8 : 4
};

/* The first `columns` of PRODUCT_ROWS rows of block_multiply()'s result. */
INLINE void multiply_rows(float *out, int columns, const float *a, int a_row, int a_term,
                          const float *b, int width, const int *terms, int count)
{
    const int vectors = columns > LANES ? 2 : 1;
    for (int lane = 0; lane < columns; lane += vectors * LANES) {
        Vec sum[PRODUCT_ROWS][2] = {0};
        for (int i = 0; i < count; i++) {
            const int term = terms ? terms[i] : i;
            UNROLL
            for (int r = 0; r < PRODUCT_ROWS; r++)
                for (int v = 0; v < vectors; v++)
                    sum[r][v] += a[r * a_row + term * a_term] *
                                 vec_load(b + term * width + lane + v * LANES);
        }
        UNROLL
        for (int r = 0; r < PRODUCT_ROWS; r++)
            for (int v = 0; v < vectors; v++)
                vec_store(out + r * width + lane + v * LANES, sum[r][v]);
    }
}

/* out[r] = Σₜ a[r·a_row + t·a_term]·b[t], for `rows` rows (a multiple of 8) of `width`. The sum is
 * over the `count` values in `terms`, or over 0 … count − 1 if that is NULL. */
INLINE void block_multiply(float *out, int rows, const float *a, int a_row, int a_term,
                           const float *b, int width, const int *terms, int count)
{
    for (int row = 0; row < rows; row += PRODUCT_ROWS)
        multiply_rows(out + row * width, width, a + row * a_row, a_row, a_term, b, width, terms,
                      count);
}

/* AᵀA for a block A of `rows` rows. It is symmetric, so its upper right quarter is copied. */
INLINE void block_gram(float *out, const float *block, int rows, int width)
{
    const int half = width > SD_MAX_LANES ? width / 2 : 0;
    for (int row = 0; row < half; row += PRODUCT_ROWS)
        multiply_rows(out + row * width, half, block + row, 1, width, block, width, NULL, rows);
    block_multiply(out + half * width, width - half, block + half, 1, width, block, width, NULL,
                   rows);
    for (int row = 0; row < half; row += LANES)
        for (int lane = half; lane < width; lane += LANES)
            vec_transpose_square(out + row * width + lane, width, out + lane * width + row, width);
}

enum {
    MOST_INVERTED = 64
};

/* Inverts a symmetric positive definite matrix in place, by Gauss–Jordan elimination. Two pivots
 * are taken at a time, which halves the trips through memory. */
INLINE void block_invert(float *matrix, int size)
{
    for (int pivot = 0; pivot < size; pivot += 2) {
        float *first = matrix + pivot * size, *second = first + size;
        const float scale =
            1 / (first[pivot] * second[pivot + 1] - first[pivot + 1] * second[pivot]);
        const float a = scale * second[pivot + 1], b = -scale * first[pivot + 1];
        const float c = -scale * second[pivot], d = scale * first[pivot];
        Vec upper[MOST_INVERTED / LANES], lower[MOST_INVERTED / LANES], keep[MOST_INVERTED / LANES];
        UNROLL
        for (int v = 0; v < size / LANES; v++) {
            const Vec at_first = vec_unit(v * LANES, pivot);
            const Vec at_second = vec_unit(v * LANES, pivot + 1);
            keep[v] = 1 - at_first - at_second;
            const Vec one = keep[v] * vec_load(first + v * LANES) + at_first;
            const Vec two = keep[v] * vec_load(second + v * LANES) + at_second;
            upper[v] = a * one + b * two;
            lower[v] = c * one + d * two;
        }
        UNROLL
        for (int other = 0; other < size; other++) {
            float *at = matrix + other * size;
            const float one = at[pivot], two = at[pivot + 1];
            UNROLL
            for (int v = 0; v < size / LANES; v++)
                vec_store(at + v * LANES,
                          keep[v] * vec_load(at + v * LANES) - one * upper[v] - two * lower[v]);
        }
        UNROLL
        for (int v = 0; v < size / LANES; v++) {
            vec_store(first + v * LANES, upper[v]);
            vec_store(second + v * LANES, lower[v]);
        }
    }
}

/* Transforms a block, zeroes each coefficient whose square is under limit[lane] times its
 * variance, and transforms back. The means of the first `kept_means` patches always stay. Gives
 * the variance that each lane lets through. `spare` is a second block. */
INLINE void block_threshold(const SdBasis *basis, float *block, float *spare, int width,
                            const float *limit, int kept_means, float *passed)
{
    if (basis->analysis)
        block_multiply(spare, basis->padded, basis->analysis, 1, basis->padded, block, width, NULL,
                       basis->area);
    else
        block_dct(block, spare, width, FALSE);

    /* Most rows end up as zeros in every lane, and a dense inverse can skip them. */
    int live[SD_MAX_PATCH_AREA], live_count = 0;
    Vec through[SD_MAX_LANES / LANES] = {0};
    for (int i = 0; i < basis->area; i++) {
        const Vec variance = vec_fill(basis->variance[i]);
        unsigned kept = 0;
        for (int lane = 0; lane < width; lane += LANES) {
            const Vec value = vec_load(spare + i * width + lane);
            Vec bar = vec_load(limit + lane) * variance;
            if (i == 0)
                bar = vec_select((IntVec){LANE_NUMBERS} + lane < kept_means, vec_fill(-1), bar);
            const IntVec keep = bar < value * value;
            kept |= vec_less_bits(bar, value * value);
            vec_store(spare + i * width + lane, vec_select(keep, value, (Vec){0}));
            through[lane / LANES] += vec_select(keep, variance, (Vec){0});
        }
        live[live_count] = i;
        live_count += kept != 0;
    }
    memcpy(passed, through, sizeof(float) * width);

    if (basis->synthesis)
        block_multiply(block, basis->padded, basis->synthesis, 1, basis->padded, spare, width, live,
                       live_count);
    else
        block_dct(spare, block, width, TRUE);
}

/* Within a patch, chroma mostly rises and falls with luma, which is the cleaner. So chroma is
 * denoised as slope × luma and a remainder. This is the reciprocal of the slope's prior variance.
 */
static const float SLOPE_PRIOR = 13;

/* Adds to the least-squares terms of that slope, for one vector of DCT patches. A patch's mean
 * counts only in the lanes of `with_mean`. */
INLINE void add_slope_terms(const SdBasis *basis, const float *chroma, const float *luma, int width,
                            IntVec with_mean, Vec *product, Vec *square)
{
#pragma GCC unroll 4
    for (int bin = 0; bin < SD_SPECTRUM_BINS; bin++) {
        const Vec value = vec_load(luma + bin * width);
        const Vec weighted = bin ? value * basis->precision[bin]
                                 : vec_select(with_mean, value * basis->precision[0], (Vec){0});
        *product += weighted * vec_load(chroma + bin * width);
        *square += weighted * value;
    }
}
