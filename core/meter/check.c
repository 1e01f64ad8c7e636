/* Checks the finest spectra against the sample's flat blocks.
 *
 * The network knows the kinds of noise that it was trained on, and reads an unfamiliar spectrum too
 * low. Where much of a picture is flat, its DCT shows the noise directly. */
#include "base/order.h"
#include "meter/meter.h"

#include <math.h>

enum {
    SIDE = SD_SPECTRUM_SIDE,
    BINS = SD_SPECTRUM_BINS,
    MOST_BLOCKS = 1536,
    FEWEST_BLOCKS = 256,
    /* The flattest blocks, and the next flattest: each this share of all, as its reciprocal. */
    TIERS = 2,
    TIER_SHARE = 5,
};

/* The network knows white noise well, and there the check would only add a trace of detail. */
static const float LEAST_PEAKEDNESS = 1.3f;
/* Under noise alone the two tiers have the same energy. Any rise is the picture's, and the check is
 * believed from the first of these down, fully at the second. */
static const float DETAILED_RISE = 1.35f, FLAT_RISE = 1.2f;
/* The same for flat blocks against the meter: far more than it read is a texture. */
static const float TEXTURE_EXCESS = 2.6f, NOISE_EXCESS = 2;
static const float MOST_RAISED = 4;
/* The logarithm of the excess that chance or a trace of detail explains. */
static const float SLACK = 0.1f;

/* A block's squared coefficients, each over the variance that the profile gives it. */
typedef struct {
    float ratios[SD_MAX_PLANES][BINS];
    /* Luma's mean over the bins of either colour of a chessboard. A bin is measured in blocks that
     * the other colour has chosen, or the choice would bias it. */
    float scores[2];
} Block;

static int colour_of(int bin)
{
    return (bin / SIDE + bin % SIDE) % 2;
}

static void transform_rows(const float *dct, const float *in, int stride, float *out)
{
    for (int y = 0; y < SIDE; y++)
        for (int u = 0; u < SIDE; u++) {
            out[u * SIDE + y] = 0;
            for (int x = 0; x < SIDE; x++)
                out[u * SIDE + y] += dct[u * SIDE + x] * in[y * stride + x];
        }
}

/* Returns FALSE for a block that is invalid or has no noise at all. */
static gboolean measure_block(const SdNoise *noise, const float *dct, const SdPlanes *window, int x,
                              int y, Block *block)
{
    *block = (Block){0};
    float gain = 1;
    for (int plane = 0; plane < noise->encoding.channels; plane++) {
        float half_way[BINS], coefficients[BINS];
        transform_rows(dct, sd_planes_at(window, plane, x, y), window->stride, half_way);
        transform_rows(dct, half_way, SIDE, coefficients);
        if (isnan(coefficients[0]))
            return FALSE;
        gain = plane ? gain : sd_noise_gain(noise, coefficients[0] / SIDE);
        for (int bin = 1; bin < BINS; bin++)
            block->ratios[plane][bin] = coefficients[bin] * coefficients[bin] /
                                        (gain * noise->spectra[0][plane].variance[bin]);
    }
    for (int bin = 1; bin < BINS; bin++)
        block->scores[colour_of(bin)] += block->ratios[0][bin] / (BINS / 2.0f);
    return block->scores[0] > 0.05f;
}

/* The blocks lie off JPEG's grid, as most patches do. */
static int measure_blocks(const SdNoise *noise, const GPtrArray *windows, Block *blocks)
{
    float dct[BINS];
    for (int i = 0; i < BINS; i++)
        dct[i] = sd_dct_weight(i / SIDE, i % SIDE, SIDE);
    int count = 0;
    for (guint i = 0; i < windows->len; i++) {
        const SdPlanes *window = windows->pdata[i];
        const SdRect rect = window->rect;
        const gint64 columns = MAX(rect.width - 3, 0) / SIDE,
                     all = columns * (MAX(rect.height - 3, 0) / SIDE);
        const gint64 share = MIN(all, MOST_BLOCKS / windows->len);
        for (gint64 n = 0; n < share; n++) {
            const gint64 place = n * all / share;
            count += measure_block(noise, dct, window, rect.x + 3 + SIDE * (int)(place % columns),
                                   rect.y + 3 + SIDE * (int)(place / columns), &blocks[count]);
        }
    }
    return count;
}

static void average_tiers(const Block *blocks, int count, float tiers[TIERS][SD_MAX_PLANES][BINS])
{
    const int size = count / TIER_SHARE;
    for (int colour = 0; colour < 2; colour++) {
        float scores[MOST_BLOCKS];
        for (int i = 0; i < count; i++)
            scores[i] = blocks[i].scores[!colour];
        const float first = sd_select(scores, count, size),
                    second = sd_select(scores, count, 2 * size);
        for (const Block *block = blocks; block < blocks + count; block++)
            for (int i = 0; block->scores[!colour] < second && i < SD_MAX_PLANES * BINS; i++)
                if (colour_of(i % BINS) == colour)
                    tiers[block->scores[!colour] >= first][i / BINS][i % BINS] +=
                        block->ratios[i / BINS][i % BINS] / (float)size;
    }
}

static float mean_of(const float ratios[BINS])
{
    float sum = 0;
    for (int bin = 1; bin < BINS; bin++)
        sum += ratios[bin];
    return sum / (BINS - 1);
}

static float ramp(float value, float none, float full)
{
    return CLAMP((value - none) / (full - none), 0, 1);
}

void sd_meter_check(const SdMeasurement *measurement, const GPtrArray *windows)
{
    SdNoise *noise = measurement->noise;
    if (sd_spectrum_peakedness(&noise->spectra[0][0]) < LEAST_PEAKEDNESS)
        return;
    g_autofree Block *blocks = g_new(Block, MOST_BLOCKS);
    const int count = measure_blocks(noise, windows, blocks);
    if (count < FEWEST_BLOCKS)
        return;
    float tiers[TIERS][SD_MAX_PLANES][BINS] = {0};
    average_tiers(blocks, count, tiers);
    for (int plane = 0; plane < noise->encoding.channels; plane++) {
        const float excess = mean_of(tiers[0][plane]) + 1e-9f;
        const float rise = mean_of(tiers[1][plane]) / excess;
        const float belief = measurement->evenness * ramp(rise, DETAILED_RISE, FLAT_RISE) *
                             ramp(excess, TEXTURE_EXCESS, NOISE_EXCESS) *
                             ramp(logf(excess), SLACK, 2 * SLACK);
        for (int bin = 0; bin < BINS; bin++)
            noise->spectra[0][plane].variance[bin] *=
                powf(CLAMP(tiers[0][plane][MAX(bin, 1)], 1, MOST_RAISED), belief);
    }
}
