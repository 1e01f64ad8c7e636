/* Finds the pixels that stand out, and describes them to the network. The shipped weights were
 * trained on these very numbers, so any change here calls for train/run. */
#include "base/vector.h"
#include "defects/specks.h"

#include <math.h>

enum {
    RING = 8,
    /* The network sees a square of this side whole, and the eight such around it in outline. */
    SIDE = 7,
};

/* An outlier's height is at least this, plus this many times the spread of the ring's middle half.
 */
static const float HEIGHT_BASE = 0.05f;
static const float HEIGHT_IN_SPREADS = 3;

/* Sorts eight pixels two steps away, by Batcher's network. They lie outside a cluster of 2×2. */
INLINE void sort_ring(const float *centre, int stride, Vec ring[RING])
{
    static const int pairs[][2] = {{0, 1}, {2, 3}, {4, 5}, {6, 7}, {0, 2}, {1, 3}, {4, 6},
                                   {5, 7}, {1, 2}, {5, 6}, {0, 4}, {1, 5}, {2, 6}, {3, 7},
                                   {2, 4}, {3, 5}, {1, 2}, {3, 4}, {5, 6}};
    UNROLL
    for (int i = 0; i < RING; i++) {
        const int place = i + (i >= 4);
        ring[i] = vec_load(centre + 2 * ((place / 3 - 1) * stride + place % 3 - 1));
    }
#pragma GCC unroll 19
    for (gsize i = 0; i < G_N_ELEMENTS(pairs); i++) {
        const Vec first = ring[pairs[i][0]], second = ring[pairs[i][1]];
        ring[pairs[i][0]] = vec_min(first, second);
        ring[pairs[i][1]] = vec_max(first, second);
    }
}

INLINE unsigned stands_out(const float *at, int stride, float least)
{
    const Vec value = vec_load(at);
    const Vec across =
        vec_max(vec_abs(value - vec_load(at - 2)), vec_abs(value - vec_load(at + 2)));
    const Vec down = vec_max(vec_abs(value - vec_load(at - 2 * stride)),
                             vec_abs(value - vec_load(at + 2 * stride)));
    const unsigned steep = vec_less_bits(vec_fill(least), vec_min(across, down));
    if (!steep)
        return 0;
    Vec ring[RING];
    sort_ring(at, stride, ring);
    const Vec bar = vec_max(HEIGHT_BASE + HEIGHT_IN_SPREADS * (ring[5] - ring[2]), vec_fill(least));
    return steep & vec_less_bits(bar, vec_abs(value - 0.5f * (ring[3] + ring[4])));
}

static void find(const SdPlanes *planes, int channels, SdRect area, float least, GArray *outliers)
{
    const int right = area.x + area.width;
    for (int y = area.y; y < area.y + area.height; y++)
        for (int x = area.x; x < right; x += LANES) {
            unsigned bits = 0;
            for (int c = 0; c < channels; c++)
                bits |= stands_out(sd_planes_at(planes, c, x, y), planes->stride, least);
            for (; bits; bits &= bits - 1) {
                const SdPoint point = {x + __builtin_ctz(bits), y};
                if (point.x < right)
                    g_array_append_val(outliers, point);
            }
        }
}

/* The lowest and highest values and the mean step between rows, in each of the nine squares. */
INLINE void outline(const float *corner, int stride, float outlines[9][3])
{
    enum {
        VECTORS = (3 * SIDE + LANES - 1) / LANES
    };
    for (int band = 0; band < 3; band++) {
        float lowest[VECTORS * LANES], highest[VECTORS * LANES], steps[VECTORS * LANES];
        for (int x = 0; x < 3 * SIDE; x += LANES) {
            const float *at = corner + band * SIDE * stride + x;
            Vec last = vec_load(at), low = last, high = last, step = {0};
            UNROLL
            for (int y = 1; y < SIDE; y++) {
                const Vec value = vec_load(at + y * stride);
                low = vec_min(low, value);
                high = vec_max(high, value);
                step += vec_abs(value - last);
                last = value;
            }
            vec_store(lowest + x, low);
            vec_store(highest + x, high);
            vec_store(steps + x, step);
        }
        for (int square = 0; square < 3; square++) {
            float low = INFINITY, high = -INFINITY, step = 0;
            UNROLL
            for (int x = square * SIDE; x < (square + 1) * SIDE; x++) {
                low = MIN(low, lowest[x]);
                high = MAX(high, highest[x]);
                step += steps[x];
            }
            memcpy(outlines[3 * band + square], (float[]){low, high, step / (SIDE * (SIDE - 1))},
                   sizeof outlines[0]);
        }
    }
}

/* Values are taken from the ring's median and divided by the outlier's height, in the channel where
 * that is greatest. So a dead pixel on white looks like a hot one on black. */
static void describe(const SdPlanes *planes, int channels, SdPoint at, float least, float *inputs,
                     int stride)
{
    const float *centres[3];
    float medians[3], height = 0;
    int main = 0;
    for (int c = 0; c < 3; c++) {
        Vec ring[RING];
        centres[c] = sd_planes_at(planes, MIN(c, channels - 1), at.x, at.y);
        sort_ring(centres[c], planes->stride, ring);
        medians[c] = 0.5f * (ring[3][0] + ring[4][0]);
        if (fabsf(*centres[c] - medians[c]) > fabsf(height)) {
            height = *centres[c] - medians[c];
            main = c;
        }
    }
    const float unit = 1 / height;
    float values[SD_SPECK_INPUTS], *next = values;
    for (int i = 0; i < 3; i++) {
        const int c = (main + i) % 3;
        for (int y = -SIDE / 2; y <= SIDE / 2; y++)
            for (int x = -SIDE / 2; x <= SIDE / 2; x++)
                *next++ = (centres[c][y * planes->stride + x] - medians[c]) * unit;
        *next++ = *centres[c];
    }

    float outlines[9][3];
    outline(centres[main] - SD_SPECK_SIGHT * (planes->stride + 1), planes->stride, outlines);
    for (int square = 0; square < 9; square++) {
        *next++ = (outlines[square][height < 0] - medians[main]) * unit;
        *next++ = (outlines[square][height > 0] - medians[main]) * unit;
        *next++ = logf(outlines[square][2] + 3e-4f) / 2 + 2;
    }
    *next++ = copysignf(1, height);
    *next++ = logf(fabsf(height)) + 1;
    *next++ = logf(least) + 2;
    *next++ = main == 1;
    *next++ = medians[main];
    /* A NaN stays one, so that an outlier beside an invalid pixel can be passed over. */
    for (int i = 0; i < SD_SPECK_INPUTS; i++)
        inputs[i * stride] = CLAMP(values[i], -3, 3);
}

SD_DEFINE_KERNELS(SdOutlierKernels, sd_outlier_kernels) = {find, describe};
