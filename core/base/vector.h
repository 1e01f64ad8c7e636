/* Vectors as wide as the instruction set that a kernel file is being compiled for. */
#pragma once

#include <stdint.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#if defined(__AVX512F__)
#define LANES 16
#define LANE_NUMBERS 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#define ZIP_LOW 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23
#define ZIP_HIGH 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31
#define NATIVE(operation) _mm512_##operation
#elif defined(__AVX2__)
#define LANES 8
#define LANE_NUMBERS 0, 1, 2, 3, 4, 5, 6, 7
#define ZIP_LOW 0, 8, 1, 9, 2, 10, 3, 11
#define ZIP_HIGH 4, 12, 5, 13, 6, 14, 7, 15
#define NATIVE(operation) _mm256_##operation
#else
#define LANES 4
#define LANE_NUMBERS 0, 1, 2, 3
#define ZIP_LOW 0, 4, 1, 5
#define ZIP_HIGH 2, 6, 3, 7
#define NATIVE(operation) _mm_##operation
#endif

#define INLINE static inline __attribute__((always_inline))
/* Before a short loop of constant length whose values should stay in registers. */
#define UNROLL _Pragma("GCC unroll 16")

typedef float Vec __attribute__((vector_size(sizeof(float) * LANES)));
/* Whole numbers, and what a comparison gives: −1 where it holds, else 0. */
typedef int32_t IntVec __attribute__((vector_size(sizeof(float) * LANES)));
typedef Vec UnalignedVec __attribute__((aligned(sizeof(float)), may_alias));

INLINE Vec vec_load(const float *from)
{
    return *(const UnalignedVec *)from;
}

/* Loads from a row of 8 floats, and goes on into the next where the vector is wider. */
INLINE Vec vec_load_rows(const float *row, __attribute__((unused)) const float *next)
{
#if LANES == 16
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_loadu_ps(row)), _mm256_loadu_ps(next),
                              1);
#else
    return vec_load(row);
#endif
}

INLINE void vec_store(float *to, Vec value)
{
    *(UnalignedVec *)to = value;
}

INLINE Vec vec_fill(float value)
{
    return value - (Vec){0};
}

INLINE Vec vec_select(IntVec mask, Vec yes, Vec no)
{
    return (Vec)((mask & (IntVec)yes) | (~mask & (IntVec)no));
}

/* For a vector that holds the elements of a row from `first` on: true in that of element `lane`. */
INLINE IntVec vec_is_lane(int first, int lane)
{
    return (IntVec){LANE_NUMBERS} + first == lane;
}

/* The same part of a row of the identity matrix. */
INLINE Vec vec_unit(int first, int lane)
{
    return vec_select(vec_is_lane(first, lane), vec_fill(1), (Vec){0});
}

/* to += factor × from, for a row of a patch, which need not be whole vectors. Left as a loop, it is
 * vectorised for any constant length. */
INLINE void add_patch_row(float *restrict to, const float *restrict from, int length, float factor)
{
#pragma GCC unroll 1
    for (int x = 0; x < length; x++)
        to[x] += factor * from[x];
}

INLINE Vec vec_abs(Vec value)
{
    return (Vec)((IntVec)value & INT32_MAX);
}

INLINE Vec vec_min(Vec a, Vec b)
{
#ifdef __x86_64__
    return NATIVE(min_ps)(a, b);
#else
    return vec_select(a < b, a, b);
#endif
}

INLINE Vec vec_max(Vec a, Vec b)
{
#ifdef __x86_64__
    return NATIVE(max_ps)(a, b);
#else
    return vec_select(a > b, a, b);
#endif
}

/* Bit i is set where a[i] < b[i]. */
INLINE unsigned vec_less_bits(Vec a, Vec b)
{
#if defined(__AVX512F__)
    return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ);
#elif defined(__x86_64__)
    return (unsigned)NATIVE(movemask_ps)((Vec)(a < b));
#else
    const IntVec bits = (a < b) & (IntVec){1, 2, 4, 8};
    return (unsigned)(bits[0] | bits[1] | bits[2] | bits[3]);
#endif
}

/* The first or second halves of a and b, interleaved. */
INLINE Vec vec_zip_low(Vec a, Vec b)
{
    return __builtin_shufflevector(a, b, ZIP_LOW);
}

INLINE Vec vec_zip_high(Vec a, Vec b)
{
    return __builtin_shufflevector(a, b, ZIP_HIGH);
}

INLINE float vec_sum(Vec value)
{
    UNROLL
    for (int width = LANES; width > 1; width /= 2)
        value = vec_zip_low(value, value) + vec_zip_high(value, value);
    return value[0];
}

/* Transposes a square of LANES vectors in place. */
INLINE void vec_transpose(Vec rows[LANES])
{
    UNROLL
    for (int width = LANES; width > 1; width /= 2) {
        Vec zipped[LANES];
        UNROLL
        for (int i = 0; i < LANES / 2; i++) {
            zipped[2 * i] = vec_zip_low(rows[i], rows[i + LANES / 2]);
            zipped[2 * i + 1] = vec_zip_high(rows[i], rows[i + LANES / 2]);
        }
        UNROLL
        for (int i = 0; i < LANES; i++)
            rows[i] = zipped[i];
    }
}

/* The same from memory to memory. The strides count floats. */
INLINE void vec_transpose_square(float *to, int to_stride, const float *from, int from_stride)
{
    Vec rows[LANES];
    UNROLL
    for (int i = 0; i < LANES; i++)
        rows[i] = vec_load(from + i * from_stride);
    vec_transpose(rows);
    UNROLL
    for (int i = 0; i < LANES; i++)
        vec_store(to + i * to_stride, rows[i]);
}

INLINE Vec vec_sqrt(Vec value)
{
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        value[lane] = __builtin_sqrtf(value[lane]);
    return value;
}

/* The natural logarithm of positive, normal numbers, to within 1e-5. With the mantissa m between √½
 * and √2, ln m = 2·atanh(z) for z = (m − 1)/(m + 1). */
INLINE Vec vec_log(Vec value)
{
    const IntVec exponent = ((IntVec)value - 0x3f3504f3) >> 23;
    const Vec mantissa = (Vec)((IntVec)value - exponent * (1 << 23));
    const Vec z = (mantissa - 1) / (mantissa + 1), square = z * z;
    return 0.69314718f * __builtin_convertvector(exponent, Vec) +
           z * (2 + square * (2.0f / 3 + square * (2.0f / 5)));
}
