/* Sums the meter's readings of a sample up as a noise profile. */
#include "meter/layers.h"

#include <math.h>

enum {
    SIDE = SD_SPECTRUM_SIDE,
    READINGS = 2 * SD_METER_LEVELS,
    /* Noise is removed at this many scales. */
    LEVELS = 4,
};

/* Places with less than this share of the mean variance hardly count: the profile tells of the
 * noise where there is some, and a clean border does not water it down. */
static const float NOISY_SHARE = 0.1f;
/* The gain by brightness is smoothed over this many steps. */
static const float GAIN_WIDTH = 1.2f;
static const double USUAL_BLOCKS = 1;
/* The network's spectra are off by about this much, in their logarithms. */
static const float SHAPE_ERROR = 0.06f;
/* It never says exactly 0 for the lift, but comes this near. */
static const float LIFT_ERROR = 0.001f;
/* Noise is no longer white at this peakedness, nor even where its gain falls to this share. */
static const float COLOURED = 1.1f;
static const float UNEVEN = 0.15f;
/* Even noise gives departures that spread this far. From twice that on, it counts as uneven. */
static const float EVEN_SPREAD = 0.4f;
static const float CLEAN_SHARE = 0.02f;
static const float MOST_TILT = 0.8f;

static float total_variance(const SdPlanes *readings, int channels, int x, int y)
{
    return *sd_planes_at(readings, SD_READING_VARIANCE, x, y) +
           (float)(channels - 1) * *sd_planes_at(readings, SD_READING_VARIANCE + 1, x, y);
}

typedef struct {
    float least, most;
} Range;

/* Of the variances of a block and its neighbours. */
static Range range_around(const SdPlanes *readings, int channels, int x, int y)
{
    const SdRect around = sd_rect_intersect(sd_rect_grow((SdRect){x, y, 1, 1}, 1), readings->rect);
    Range range = {INFINITY, 0};
    for (int row = around.y; row < around.y + around.height; row++)
        for (int column = around.x; column < around.x + around.width; column++) {
            const float total = total_variance(readings, channels, column, row);
            range = (Range){MIN(range.least, total), MAX(range.most, total)};
        }
    return range;
}

/* A block counts where it and all around it are noisy alike. One at the rim of a clean area is
 * partly clean itself. */
static float weigh_block(Range around, float faint)
{
    const float share = around.least / (around.most + faint);
    return share * share + 0.001f;
}

/* Finds the range of brightness, and returns the mean variance. */
static float survey(const SdPlanes *readings, SdNoise *noise)
{
    const SdRect rect = readings->rect;
    float darkest = INFINITY, brightest = -INFINITY;
    double sum = 0;
    for (int y = 0; y < rect.height; y++)
        for (int x = 0; x < rect.width; x++) {
            darkest = MIN(darkest, *sd_planes_at(readings, SD_READING_BRIGHTNESS, x, y));
            brightest = MAX(brightest, *sd_planes_at(readings, SD_READING_BRIGHTNESS, x, y));
            sum += total_variance(readings, noise->encoding.channels, x, y);
        }
    noise->brightness[0] = darkest;
    noise->brightness[1] = MAX(brightest, darkest + SD_LEAST_BRIGHTNESS_SPAN);
    return (float)(sum / rect.width / rect.height);
}

/* Weighted sums over the blocks nearest to one step of brightness. */
typedef struct {
    double weight, total, variances[READINGS];
} Step;

static void sort_by_brightness(const SdPlanes *readings, SdNoise *noise, Step steps[SD_GAIN_STEPS])
{
    const float faint = NOISY_SHARE * survey(readings, noise) + SD_METER_FLOOR;
    const float slope = (SD_GAIN_STEPS - 1) / (noise->brightness[1] - noise->brightness[0]);
    for (int y = 0; y < readings->rect.height; y++)
        for (int x = 0; x < readings->rect.width; x++) {
            const float total = total_variance(readings, noise->encoding.channels, x, y);
            const float weight =
                weigh_block(range_around(readings, noise->encoding.channels, x, y), faint);
            const float brightness = *sd_planes_at(readings, SD_READING_BRIGHTNESS, x, y);
            Step *step = &steps[(int)((brightness - noise->brightness[0]) * slope + 0.5f)];
            step->weight += weight;
            step->total += weight * total;
            for (int i = 0; i < READINGS; i++)
                step->variances[i] +=
                    weight * *sd_planes_at(readings, SD_READING_VARIANCE + i, x, y);
        }
}

/* Gain 1 stands for the mean noise before clipping, which is the figure that users know. */
static void set_variances(SdMeasurement *measurement, const Step steps[SD_GAIN_STEPS])
{
    const SdNoise *noise = measurement->noise;
    double weight = 0, sums[READINGS] = {0};
    for (int step = 0; step < SD_GAIN_STEPS; step++) {
        weight +=
            steps[step].weight * sd_noise_unclipped_share(noise, sd_noise_step_luma(noise, step));
        for (int i = 0; i < READINGS; i++)
            sums[i] += steps[step].variances[i];
    }
    for (int i = 0; i < READINGS; i++)
        measurement->variances[i] = (float)(sums[i] / weight) + SD_METER_FLOOR / 100;
}

static void set_gain(const SdMeasurement *measurement, const Step steps[SD_GAIN_STEPS])
{
    SdNoise *noise = measurement->noise;
    const float usual = measurement->variances[0] +
                        (float)(noise->encoding.channels - 1) * measurement->variances[1];
    for (int step = 0; step < SD_GAIN_STEPS; step++) {
        /* A tone that hardly occurs has the usual noise. */
        double sum = USUAL_BLOCKS * usual, weight = USUAL_BLOCKS;
        for (int other = 0; other < SD_GAIN_STEPS; other++) {
            const double distance = (double)(other - step) / GAIN_WIDTH;
            const double nearness = exp(-distance * distance / 2);
            sum += nearness * steps[other].total;
            weight += nearness * steps[other].weight;
        }
        noise->gain[step] = (float)CLAMP(sum / weight / usual, 0.01, 100);
    }
}

/* Takes the exponential of a shape, drawn towards white as far as the network's own error could
 * account for it. Returns the mean of the bins but the first. */
static float set_shape(SdSpectrum *spectrum, const float shape[SD_SPECTRUM_BINS])
{
    const int count = SD_SPECTRUM_BINS - 1;
    float mean = 0, spread = 0, sum = 0;
    for (int bin = 1; bin <= count; bin++)
        mean += shape[bin] / (float)count;
    for (int bin = 1; bin <= count; bin++)
        spread += (shape[bin] - mean) * (shape[bin] - mean) / (float)count;
    const float believed = 1 - SHAPE_ERROR * SHAPE_ERROR / MAX(spread, SHAPE_ERROR * SHAPE_ERROR);
    for (int bin = 1; bin <= count; bin++)
        sum += spectrum->variance[bin] = expf(CLAMP(mean + believed * (shape[bin] - mean), -9, 9));
    /* A block's mean holds the picture's tone, so its noise is taken from the bins beside it. */
    spectrum->variance[0] = (spectrum->variance[1] + spectrum->variance[SIDE]) / 2;
    return sum / (float)count;
}

static void set_spectra(const SdMeasurement *measurement, const SdMeterVerdict *verdict)
{
    SdNoise *noise = measurement->noise;
    for (int level = 0; level < SD_METER_LEVELS; level++) {
        SdSpectrum *spectra = noise->spectra[level];
        float means[SD_MAX_PLANES] = {0};
        for (int plane = 0; plane < noise->encoding.channels; plane++)
            means[plane] = set_shape(&spectra[plane], verdict->shapes[level][plane]);
        for (int plane = 0; plane < noise->encoding.channels; plane++)
            for (int bin = 0; bin < SD_SPECTRUM_BINS; bin++)
                spectra[plane].variance[bin] *= measurement->variances[2 * level + (plane > 0)] /
                                                (plane ? (means[1] + means[2]) / 2 : means[0]);
    }
    /* Past the meter's scales, noise is as dense as at the lowest frequencies that it saw. */
    noise->levels = LEVELS;
    for (int level = SD_METER_LEVELS; level < noise->levels; level++)
        for (int plane = 0; plane < noise->encoding.channels; plane++)
            for (int bin = 0; bin < SD_SPECTRUM_BINS; bin++)
                noise->spectra[level][plane].variance[bin] =
                    sd_spectrum_band(&noise->spectra[level - 1][plane], 1, 2) / 4;
}

static void set_profile(SdMeasurement *measurement, const Step steps[SD_GAIN_STEPS],
                        const SdMeterVerdict *verdict)
{
    set_variances(measurement, steps);
    set_gain(measurement, steps);
    set_spectra(measurement, verdict);
}

/* For white noise of one level the shift from clipping is known exactly, and the network, which has
 * to allow for other kinds, falls short of it. */
static void trust_white_noise(SdNoise *noise)
{
    float least = INFINITY, most = 0, peakedness = 1;
    for (int step = 0; step < SD_GAIN_STEPS; step++) {
        least = MIN(least, noise->gain[step]);
        most = MAX(most, noise->gain[step]);
    }
    for (int plane = 0; plane < noise->encoding.channels; plane++)
        peakedness = MAX(peakedness, sd_spectrum_peakedness(&noise->spectra[0][plane]));
    const float trust = CLAMP((COLOURED - peakedness) / (COLOURED - 1), 0, 1) *
                        CLAMP(least / most / UNEVEN - 1, 0, 1);
    const float sigma = sqrtf(sd_noise_channel_variance(noise) * most);
    for (int end = 0; end < 2; end++)
        if (noise->clipped_sigma[end] > 0)
            noise->clipped_sigma[end] += trust * (sigma - noise->clipped_sigma[end]);
    noise->lift[0] *= 1 - trust;
}

/* From the root mean square of the logarithm of the blocks' departures from the profile. */
static float find_evenness(const SdPlanes *readings, const SdNoise *noise)
{
    const float usual = sd_noise_channel_variance(noise);
    double squares = 0, count = 1e-9;
    for (int y = 0; y < readings->rect.height; y++)
        for (int x = 0; x < readings->rect.width; x++) {
            const float brightness = *sd_planes_at(readings, SD_READING_BRIGHTNESS, x, y);
            const float departure = total_variance(readings, noise->encoding.channels, x, y) /
                                    (usual * sd_noise_gain(noise, brightness));
            /* A clean border says nothing of the noise beside it. */
            if (range_around(readings, noise->encoding.channels, x, y).least >
                CLEAN_SHARE * usual) {
                squares += logf(departure) * logf(departure);
                count++;
            }
        }
    return (float)CLAMP(2 - sqrt(squares / count) / EVEN_SPREAD, 0, 1);
}

SdMeasurement *sd_meter_measure(const SdPlanes *descriptions, const SdEncoding *encoding,
                                GError **error)
{
    g_autoptr(SdMeasurement) measurement = g_new0(SdMeasurement, 1);
    measurement->context = g_new(SdMeterContext, 1);
    SdNoise *noise = measurement->noise = sd_noise_new(encoding);
    const SdRect cells = descriptions->rect;
    g_autoptr(SdPlanes) readings =
        sd_planes_new((SdRect){0, 0, CELL_SIDE * cells.width, CELL_SIDE * cells.height},
                      SD_READING_PLANES, error);
    SdMeterVerdict verdict;
    if (!readings || !sd_meter_pool(descriptions, measurement->context, &verdict, error) ||
        !sd_meter_read(descriptions, cells, measurement->context, readings, error))
        return NULL;

    noise->tilt = encoding->channels == 3 && sd_lone_channel(encoding) < 0
                      ? CLAMP(verdict.tilt, 0, MOST_TILT)
                      : 0;
    noise->clipped_sigma[0] = isfinite(encoding->floor) ? verdict.clipped_sigma[0] : 0;
    noise->clipped_sigma[1] = isfinite(encoding->ceiling) ? verdict.clipped_sigma[1] : 0;
    noise->lift[0] = MAX(verdict.lift[0] - LIFT_ERROR, 0);
    noise->lift[1] = verdict.lift[1];
    for (int chroma = 0; chroma < 2; chroma++) {
        const SdEmphasis factor = verdict.threshold_factor[chroma];
        noise->threshold_factor[chroma] = factor.middle;
        measurement->emphasis[chroma] =
            (SdEmphasis){factor.low / factor.middle, 1, factor.high / factor.middle};
    }
    Step steps[SD_GAIN_STEPS] = {0};
    sort_by_brightness(readings, noise, steps);
    set_profile(measurement, steps, &verdict);
    /* The profile is of the noise before clipping, so it has to follow. */
    trust_white_noise(noise);
    set_profile(measurement, steps, &verdict);
    measurement->evenness = find_evenness(readings, noise);
    return g_steal_pointer(&measurement);
}

void sd_measurement_free(SdMeasurement *measurement)
{
    g_free(measurement->context);
    sd_noise_unref(measurement->noise);
    g_free(measurement);
}
