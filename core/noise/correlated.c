/* Measures noise that is not white, as cameras, JPEG and film make it: a spectrum at each scale. */
#include "noise/tiers.h"

#include <math.h>

/* How much more peaked a sensor's chroma noise is than its luma noise, at least. */
static const float SENSOR_PEAKEDNESS = 1.25f;

/* The doubt at which half of what was measured is taken for detail. */
static const float HALF_DOUBT = 8;
/* Luma's power against chroma's, in the doubt: its limit, its value for grey, and what is grey. */
static const float MOST_LUMA_EXCESS = 24;
static const float GREY_LUMA_EXCESS = 3;
static const float GREY_BEYOND = 200;
/* What stands for luma's excess in chroma's own doubt. */
static const float CHROMA_SUSPICION = 30;

/* How far a spectrum may rise below the band that it is trusted in. */
static const float FINEST_LUMA_RISE = 1.1f;
static const float COARSE_LUMA_RISE = 1.2f;
static const float COARSE_CHROMA_RISE = 1.5f;
static const float STEEPNESS_POWER = 0.09f;

/* Noise is removed at this many scales, and one more where it is this peaked at the second. */
static const int LEVELS = 4;
static const float VERY_COARSE = 4;

/* The steepness over which noise counts as smoothed: partly, then fully. */
static const float SMOOTHED_FROM = 10;
static const float SMOOTHED_AT = 16;
/* Detail also makes luma as steep as chroma. Film does, but to this many times the steepness. */
static const float FILM_STEEPNESS = 4;
/* Firmness for noise as the sensor left it, and for noise that has been smoothed. */
static const float RAW_LUMA = 1.07f;
static const float RAW_CHROMA = 1.12f;
static const float SMOOTHED_LUMA = 1.4f;
static const float SMOOTHED_CHROMA = 1.7f;
/* A camera smooths flat areas most, so near detail it leaves more noise, and finer, than the flat
 * tier shows. Firmness grows with the root of the rise at high frequencies, up to a limit, and the
 * finest spectra move this far towards white, in their logarithms. */
static const float MOST_UNEVEN = 1.4f;
static const float LUMA_WHITENING = 0.3f;
static const float CHROMA_WHITENING = 0.1f;

/* At some coarse scale, noise is about as strong in chroma as in luma. Detail is mostly luma. */
static float luma_excess(const SdTiers *tiers, int measured, int planes)
{
    float least = INFINITY;
    for (int level = MIN(1, measured - 1); planes == 3 && level < MIN(3, measured); level++) {
        const SdSpectrum *flat = tiers[level].flat;
        least =
            MIN(least, 2 * sd_spectrum_band(&flat[0], 1, 4) /
                           (sd_spectrum_band(&flat[1], 1, 4) + sd_spectrum_band(&flat[2], 1, 4)));
    }
    return least;
}

/* Noise puts a sharp floor under the texture, so that there is no rise. */
static float belief(const SdTiers *tiers, int plane, float suspicion)
{
    const float doubt = (sd_tiers_rise(tiers, plane, 1, 6) - 1) * suspicion;
    return 1 / (1 + powf(doubt / HALF_DOUBT, 3));
}

/* The shares of what was measured in luma and in chroma that are taken for noise. */
static void weigh_doubt(const SdTiers *tiers, int measured, int planes, float believed[2])
{
    const float excess = luma_excess(tiers, measured, planes);
    believed[0] = believed[1] = belief(
        tiers, 0, excess > GREY_BEYOND ? GREY_LUMA_EXCESS : CLAMP(excess, 1, MOST_LUMA_EXCESS));
    if (planes == 1)
        return;
    /* Chroma may show its noise plainly where luma is all detail.  */
    believed[1] =
        MAX(believed[1], belief(tiers, 1, CHROMA_SUSPICION) * belief(tiers, 2, CHROMA_SUSPICION));
}

/* A sensor sees green best, and colour more coarsely than luma. Film and scanners do neither. */
static gboolean is_from_sensor(const SdTiers *tiers)
{
    return sd_spectrum_peakedness(&tiers->flat[1]) + sd_spectrum_peakedness(&tiers->flat[2]) >
           2 * SENSOR_PEAKEDNESS * sd_spectrum_peakedness(&tiers->flat[0]);
}

/* Noise levels off towards low frequencies, where detail goes on rising. The steeper the noise
 * falls above a band, the more it may still rise below it. */
static float ceiling_below(const SdSpectrum *spectrum, int band)
{
    const float here = sd_spectrum_band(spectrum, band, band + 1);
    const float above = sd_spectrum_band(spectrum, 2 * band + 1, 2 * band + 3);
    return here * powf(MAX(here / above, 1), STEEPNESS_POWER);
}

/* A scale with too few patches to measure on is taken to be white. */
static void set_spectra(SdNoise *noise, const SdTiers *tiers, int measured, const float believed[2])
{
    for (int level = 0; level < noise->levels; level++)
        for (int plane = 0; plane < noise->encoding.channels; plane++) {
            float most = INFINITY;
            if (level > 0)
                most = ceiling_below(&noise->spectra[level - 1][plane], 1) / 4 *
                       (level >= measured ? 1
                        : plane           ? COARSE_CHROMA_RISE
                                          : COARSE_LUMA_RISE);
            else if (plane == 0)
                most = FINEST_LUMA_RISE * believed[0] * ceiling_below(&tiers->flat[0], 2);
            for (int bin = 0; bin < SD_SPECTRUM_BINS; bin++)
                noise->spectra[level][plane].variance[bin] =
                    level < measured
                        ? MIN(believed[plane > 0] * tiers[level].flat[plane].variance[bin], most)
                        : most;
        }
}

static void whiten(SdSpectrum *spectrum, float share)
{
    const float low = sd_spectrum_band(spectrum, 1, 3);
    for (int bin = 0; bin < SD_SPECTRUM_BINS; bin++)
        spectrum->variance[bin] *= powf(low / spectrum->variance[bin], share);
}

static void allow_for_smoothing(SdNoise *noise, const SdTiers *finest, float smoothed,
                                gboolean from_sensor)
{
    const float uneven =
        sqrtf(MIN(sd_tiers_rise(finest, 0, SD_HIGH_BAND, SD_TOP_BAND), MOST_UNEVEN));
    noise->firmness[0] = RAW_LUMA + smoothed * (uneven * SMOOTHED_LUMA - RAW_LUMA);
    noise->firmness[1] = RAW_CHROMA + smoothed * (SMOOTHED_CHROMA - RAW_CHROMA);
    /* A camera that smooths does so before it clips, which leaves less bias. */
    for (int end = 0; end < 2; end++)
        noise->clipped_sigma[end] =
            (1 - smoothed / 2) *
            sqrtf(sd_noise_channel_variance(noise) * noise->gain[end ? SD_GAIN_STEPS - 1 : 0]);
    for (int plane = 0; from_sensor && plane < SD_MAX_PLANES; plane++)
        whiten(&noise->spectra[0][plane], smoothed * (plane ? CHROMA_WHITENING : LUMA_WHITENING));
}

void sd_measure_correlated(SdNoise *noise, const SdPatchSet *sets, const SdTiers *first_look)
{
    const int planes = noise->encoding.channels;
    const gboolean from_sensor = planes == 3 && is_from_sensor(first_look);
    if (from_sensor) {
        /* Green then counts four times as much as red or blue. */
        noise->encoding.tilt = (float)M_SQRT1_2;
        for (int level = 0; level < SD_MAX_LEVELS; level++)
            sd_patch_set_tilt(&sets[level], noise->encoding.tilt);
    }
    sd_measure_gain(&sets[0], FALSE, noise);

    SdTiers tiers[SD_MAX_LEVELS];
    int measured = 0;
    do
        tiers[measured] = sd_tiers_measure(&sets[measured], noise, FALSE);
    while (++measured < SD_MAX_LEVELS && sets[measured].count >= 3 * SD_FEWEST_FLAT);

    float believed[2];
    weigh_doubt(tiers, measured, planes, believed);
    noise->levels = LEVELS;
    if (measured > 1 && sd_spectrum_peakedness(&tiers[1].flat[0]) > VERY_COARSE)
        noise->levels++;
    set_spectra(noise, tiers, measured, believed);

    const float steepness = sd_tiers_steepness(first_look, 0, planes) /
                            (planes == 3 && !from_sensor ? FILM_STEEPNESS : 1);
    const float smoothed =
        CLAMP(logf(steepness / SMOOTHED_FROM) / logf(SMOOTHED_AT / SMOOTHED_FROM), 0, 1);
    allow_for_smoothing(noise, tiers, smoothed, from_sensor);
}
