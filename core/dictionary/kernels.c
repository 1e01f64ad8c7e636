#include "dictionary/kernels.h"

#include "base/vector.h"

#define USUAL_SIZE 24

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

static void correlate(float *out, const float *a, const float *b, gsize length)
{
    for (gsize i = 0; i < length; i += LANES)
        vec_store(out + i, conjugate_times(vec_load(a + i), vec_load(b + i)));
}

static double squared_norm(const float *values, gsize length)
{
    Vec sum = {0};
    for (gsize i = 0; i < length; i += LANES)
        sum += vec_load(values + i) * vec_load(values + i);
    return vec_sum(sum);
}

static void find_residual(const SdLinearStep *shared)
{
    const SdLinearStep step = *shared; /* a copy cannot be aliased by the stores */
    for (gsize i = 0; i < step.length; i += LANES) {
        const Vec dy = vec_load(step.dy + i), du = step.u_scale * vec_load(step.du + i);
        const Vec power = vec_load(step.power + i);
        const Vec residual = (vec_load(step.signal + i) - dy + du) / (power + step.rho);
        vec_store(step.residual + i, residual);
        vec_store(step.du + i, dy + du + step.relaxation * (power * residual - du));
    }
}

INLINE Vec weight_at(const SdMapStrip *strip, gsize i)
{
    return strip->weights ? vec_load(strip->weights + i) : vec_fill(1);
}

/* What soft thresholding takes from a value. */
INLINE Vec clipped(Vec value, Vec threshold)
{
    return vec_max(vec_min(value, threshold), -threshold);
}

INLINE void relax_strip(SdMapStrip strip, const float *correlation, SdRelaxation relaxation,
                        gboolean measure)
{
    Vec xx = {0}, yy = {0}, uu = {0}, gap = {0}, change = {0};
    for (gsize i = 0; i < strip.length; i += LANES) {
        const Vec weight = weight_at(&strip, i), last = vec_load(strip.v + i);
        const Vec excess = clipped(last, weight * relaxation.last_threshold);
        const Vec y = last - excess, u = relaxation.u_scale * excess;
        const Vec x_minus_y = vec_load(correlation + i) - u;
        const Vec v = y + u + relaxation.alpha * x_minus_y;
        vec_store(strip.v + i, v);

        const Vec x = y + x_minus_y, next_u = clipped(v, weight * strip.threshold);
        const Vec next_y = v - next_u;
        xx += x * x;
        yy += next_y * next_y;
        uu += next_u * next_u;
        gap += (x - next_y) * (x - next_y);
        change += (next_y - y) * (next_y - y);
    }
    if (measure) {
        relaxation.norms->x += vec_sum(xx);
        relaxation.norms->y += vec_sum(yy);
        relaxation.norms->u += vec_sum(uu);
        relaxation.norms->x_minus_y += vec_sum(gap);
        relaxation.norms->y_change += vec_sum(change);
    }
}

/* The second call compiles to a loop without the norms. */
static void relax(const SdMapStrip *strip, const float *correlation, const SdRelaxation *relaxation)
{
    if (relaxation->norms)
        relax_strip(*strip, correlation, *relaxation, TRUE);
    else
        relax_strip(*strip, correlation, *relaxation, FALSE);
}

static void shrink(const SdMapStrip *shared, float scale, float *out, double l1[2])
{
    const SdMapStrip strip = *shared;
    Vec sum = {0};
    for (gsize i = 0; i < strip.length; i += LANES) {
        const Vec weight = weight_at(&strip, i), v = vec_load(strip.v + i);
        const Vec y = v - clipped(v, weight * strip.threshold);
        vec_store(out + i, y * scale);
        sum += weight * vec_abs(y);
    }
    const Vec first = sum * (Vec){EACH_NUMBER(REAL_ONLY)};
    l1[0] += vec_sum(first);
    l1[1] += vec_sum(sum - first);
}

/* A strip is whole runs of 64, and most runs have no non-zero. */
static int list(const SdMapStrip *shared, int first, SdNonZero *non_zeros, int count, int capacity)
{
    const SdMapStrip strip = *shared;
    for (gsize run = 0; run < strip.length; run += 64) {
        guint64 found = 0;
        UNROLL
        for (int i = 0; i < 64; i += LANES)
            found |= (guint64)vec_less_bits(weight_at(&strip, run + i) * strip.threshold,
                                            vec_abs(vec_load(strip.v + run + i)))
                     << i;
        if (count + __builtin_popcountll(found) > capacity)
            return capacity + 1;
        for (; found; found &= found - 1) {
            const gsize i = run + __builtin_ctzll(found);
            const float threshold = (strip.weights ? strip.weights[i] : 1) * strip.threshold;
            non_zeros[count++] = (SdNonZero){
                first + (int)i, strip.v[i] - __builtin_copysignf(threshold, strip.v[i])};
        }
    }
    return count;
}

INLINE void link_patches(SdListedPair pair, int size, gboolean to_canvas)
{
    const int stride = pair.canvas->stride;
    for (const SdNonZero *each = pair.list; each < pair.list + pair.count; each++) {
        const int pixel = each->at / 2, map = each->at % 2;
        float *patch = pair.canvas->data + pixel / pair.side * stride + pixel % pair.side;
        float *filter = pair.filters + map * size * size;
        const float value = each->value;
        for (int y = 0; map < pair.filter_count && y < size; y++, patch += stride, filter += size)
            add_patch_row(to_canvas ? patch : filter, to_canvas ? filter : patch, size, value);
    }
}

/* The presets' size gets loops of constant length. */
INLINE void link_pair(const SdListedPair *pair, gboolean to_canvas)
{
    if (pair->size == USUAL_SIZE)
        link_patches(*pair, USUAL_SIZE, to_canvas);
    else
        link_patches(*pair, pair->size, to_canvas);
}

static void scatter(const SdListedPair *pair)
{
    link_pair(pair, TRUE);
}

static void gather(const SdListedPair *pair)
{
    link_pair(pair, FALSE);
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
    transpose, add_product, add_correlation, correlate, squared_norm, find_residual, relax,
    shrink,    list,        scatter,         gather,    weigh,
};
