#include "dictionary/kernels.h"

#include "base/vector.h"

/* Complex numbers in a vector, and lists of two lane numbers for each. */
#define NUMBERS (LANES / 2)
#if LANES == 16
#define EACH_NUMBER(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)
#elif LANES == 8
#define EACH_NUMBER(f) f(0), f(1), f(2), f(3)
#else
#define EACH_NUMBER(f) f(0), f(1)
#endif
#define NUMBER(i) 2 * (i), 2 * (i) + 1
#define REAL_TWICE(i) 2 * (i), 2 * (i)
#define IMAGINARY_TWICE(i) 2 * (i) + 1, 2 * (i) + 1
#define SWAPPED(i) 2 * (i) + 1, 2 * (i)
#define ZIPPED_LOW(i) NUMBER((i) / 2 + (i) % 2 * NUMBERS)
#define ZIPPED_HIGH(i) NUMBER((i) / 2 + (i) % 2 * NUMBERS + NUMBERS / 2)
#define MINUS_PLUS(i) -1, 1
#define REAL_ONLY(i) 1, 0
#define SHUFFLE(a, b, f) __builtin_shufflevector(a, b, EACH_NUMBER(f))

/* a b = real_times(a, b) + imaginary_times(a, b), and conj(a) b is their difference. */
INLINE Vec real_times(Vec a, Vec b)
{
    return SHUFFLE(a, a, REAL_TWICE) * b;
}

INLINE Vec imaginary_times(Vec a, Vec b)
{
    return SHUFFLE(a, a, IMAGINARY_TWICE) * (Vec){EACH_NUMBER(MINUS_PLUS)} * SHUFFLE(b, b, SWAPPED);
}

INLINE Vec times(Vec a, Vec b)
{
    return real_times(a, b) + imaginary_times(a, b);
}

INLINE Vec conjugate_times(Vec a, Vec b)
{
    return real_times(a, b) - imaginary_times(a, b);
}

INLINE void add_to(float *sum, Vec value)
{
    vec_store(sum, vec_load(sum) + value);
}

INLINE void transpose_square(float *to, const float *from, gsize stride)
{
    Vec rows[NUMBERS];
    UNROLL
    for (int i = 0; i < NUMBERS; i++)
        rows[i] = vec_load(from + i * stride);
    UNROLL
    for (int width = NUMBERS; width > 1; width /= 2) {
        Vec zipped[NUMBERS];
        UNROLL
        for (int i = 0; i < NUMBERS / 2; i++) {
            zipped[2 * i] = SHUFFLE(rows[i], rows[i + NUMBERS / 2], ZIPPED_LOW);
            zipped[2 * i + 1] = SHUFFLE(rows[i], rows[i + NUMBERS / 2], ZIPPED_HIGH);
        }
        UNROLL
        for (int i = 0; i < NUMBERS; i++)
            rows[i] = zipped[i];
    }
    UNROLL
    for (int i = 0; i < NUMBERS; i++)
        vec_store(to + i * stride, rows[i]);
}

static void transpose(float *strip, const float *columns, int side)
{
    const gsize stride = 2 * (gsize)side;
    for (gsize x = 0; x < (gsize)side; x += NUMBERS) {
        UNROLL
        for (gsize y = 0; y < SD_STRIP_ROWS; y += NUMBERS)
            transpose_square(strip + y * stride + 2 * x, columns + x * stride + 2 * y, stride);
    }
}

static void add_product(float *sum, const float *a, const float *b, gsize length)
{
    for (gsize i = 0; i < length; i += LANES)
        add_to(sum + i, times(vec_load(a + i), vec_load(b + i)));
}

static void add_correlation(float *sum, const float *a, const float *b, gsize length)
{
    for (gsize i = 0; i < length; i += LANES)
        add_to(sum + i, conjugate_times(vec_load(a + i), vec_load(b + i)));
}

static double squared_norm(const float *values, gsize length)
{
    Vec sum = {0};
    for (gsize i = 0; i < length; i += LANES)
        sum += vec_load(values + i) * vec_load(values + i);
    return vec_sum(sum);
}

static void correct(const SdCorrectionGrids *shared)
{
    const SdCorrectionGrids grids = *shared; /* a copy cannot be aliased by the stores */
    for (gsize i = 0; i < grids.length; i += LANES) {
        const Vec dy = vec_load(grids.dy + i), du = grids.u_scale * vec_load(grids.du + i);
        const Vec power = vec_load(grids.power + i);
        const Vec correction = (vec_load(grids.signal + i) - dy + du) / (power + grids.rho);
        vec_store(grids.correction + i, correction);
        vec_store(grids.du + i, dy + du + grids.relaxation * (power * correction - du));
        vec_store(grids.dy + i, vec_fill(0));
    }
}

static void relax(const SdAdmmRows *shared)
{
    const SdAdmmRows rows = *shared;
    for (gsize i = 0; i < rows.length; i += LANES) {
        const Vec u = vec_load(rows.u + i) * rows.u_scale;
        const Vec x_minus_y =
            conjugate_times(vec_load(rows.filters + i), vec_load(rows.correction + i)) - u;
        vec_store(rows.u + i, vec_load(rows.y + i) + u + rows.relaxation * x_minus_y);
    }
}

static void shrink(const SdShrinkStrip *shared, double l1[2])
{
    const SdShrinkStrip strip = *shared;
    Vec sum = {0};
    for (gsize i = 0; i < strip.length; i += LANES) {
        const Vec weight = strip.weights ? vec_load(strip.weights + i) : vec_fill(1);
        const Vec value = vec_load(strip.maps + i), threshold = weight * strip.threshold;
        const Vec y = value - vec_max(vec_min(value, threshold), -threshold);
        vec_store(strip.maps + i, y * strip.scale);
        sum += weight * vec_abs(y);
        if (strip.non_zeros)
            add_to(strip.non_zeros + i, vec_select(y != 0, vec_fill(1), vec_fill(0)));
    }
    const Vec first = sum * (Vec){EACH_NUMBER(REAL_ONLY)};
    l1[0] += vec_sum(first);
    l1[1] += vec_sum(sum - first);
}

static void advance(const SdAdmmRows *shared)
{
    const SdAdmmRows rows = *shared;
    for (gsize i = 0; i < rows.length; i += LANES) {
        const Vec y = vec_load(rows.y + i);
        add_to(rows.u + i, -y);
        add_to(rows.dy + i, times(vec_load(rows.filters + i), y));
    }
}

static void measure(const SdAdmmRows *rows, const float *old_y, const float *old_u,
                    SdAdmmNorms *norms)
{
    Vec xx = {0}, yy = {0}, uu = {0}, gap = {0}, change = {0};
    for (gsize i = 0; i < rows->length; i += LANES) {
        const Vec y = vec_load(rows->y + i), u = vec_load(rows->u + i);
        const Vec before = vec_load(old_y + i);
        const Vec relaxed = y + u - rows->u_scale * vec_load(old_u + i);
        const Vec x = before + (relaxed - before) / rows->relaxation;
        xx += x * x;
        yy += y * y;
        uu += u * u;
        gap += (x - y) * (x - y);
        change += (y - before) * (y - before);
    }
    norms->x += vec_sum(xx);
    norms->y += vec_sum(yy);
    norms->u += vec_sum(uu);
    norms->x_minus_y += vec_sum(gap);
    norms->y_change += vec_sum(change);
}

INLINE Vec squared_at(const float *values)
{
    return vec_load(values) * vec_load(values);
}

INLINE Vec blurred(Vec before, Vec here, Vec after)
{
    const float neighbour = 0.15f;
    return (1 - 2 * neighbour) * here + neighbour * (before + after);
}

INLINE Vec both_parts(const float values[2])
{
    const Vec first = {EACH_NUMBER(REAL_ONLY)};
    return values[0] * first + values[1] * (1 - first);
}

static void weigh(const SdWeighing *pair)
{
    const gsize side = pair->side, stride = 2 * side;
    const Vec deviation = both_parts(pair->deviation), relief = both_parts(pair->relief);
    float padded[stride + 4], *energy = padded + 2;
    memset(padded, 0, sizeof padded);
    for (gsize y = 0; y < side; y++) {
        const float *row = pair->maps + y * stride, *roots = pair->gain_root + y * stride;
        const float *above = y > 0 ? row - stride : row, *below = y + 1 < side ? row + stride : row;
        for (gsize i = 0; i < stride; i += LANES)
            vec_store(energy + i,
                      blurred(squared_at(above + i), squared_at(row + i), squared_at(below + i)));
        for (gsize i = 0; i < stride; i += LANES) {
            const Vec around =
                blurred(vec_load(energy + i - 2), vec_load(energy + i), vec_load(energy + i + 2));
            const Vec root = vec_load(roots + i), gain = root * root;
            vec_store(pair->weights + y * stride + i,
                      deviation * root * gain / (gain + relief * around));
        }
    }
}

SD_DEFINE_KERNELS(SdDictionaryKernels, sd_dictionary_kernels) = {
    transpose, add_product, add_correlation, squared_norm, correct,
    relax,     shrink,      advance,         measure,      weigh,
};
