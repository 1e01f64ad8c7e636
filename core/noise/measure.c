/* Measures the noise where the picture is flattest.
 *
 * Even the flattest patches hold some detail. The next flattest tell how much: under noise alone
 * they have the same spectrum, so any rise from one tier to the next is the picture's. */
#include "base/pool.h"
#include "noise/patches.h"

#include <math.h>

enum {
    SIDE = SD_SPECTRUM_SIDE,
    BINS = SD_SPECTRUM_BINS,
    TOP_BAND = 2 * (SIDE - 1)
};

/* The flat tier is this share of the patches, and both tiers together this many times as many. */
static const float FLAT_SHARE = 0.03f;
static const int BOTH_TIERS = 6;
static const int FEWEST_FLAT = 32;
/* White noise is read from few bins, so it takes more patches to be as sure of. */
static const int FEWEST_WHITE = 160;
/* Under this share of patches that could show noise, the picture is a drawing. */
static const float LEAST_PHOTOGRAPHIC = 0.06f;

/* Steepness below which noise is white, and over which it counts as smoothed: partly, then fully.
 */
static const float WHITE_STEEPNESS = 2;
static const float SMOOTHED_FROM = 10;
static const float SMOOTHED_AT = 16;
/* Doubt excuses a steeper spectrum, by this power of the rise. */
static const float WHITE_RISE = 0.8f;
/* Against luma's finest power, chroma is faint under the first share, and as strong over the second. */
static const float FAINT_CHROMA_SHARE = 0.02f;
static const float WHITE_CHROMA_SHARE = 0.4f;
/* How much more peaked a sensor's chroma noise is than its luma noise, at least. */
static const float SENSOR_PEAKEDNESS = 1.25f;

/* The doubt at which half of what was measured is taken for detail. */
static const float HALF_DOUBT = 8;

/* Limits on luma's power against chroma's, as it enters the doubt, and its value for grey. */
static const float MOST_LUMA_EXCESS = 12;
static const float GREY_LUMA_EXCESS = 3;
static const float GREY_BEYOND = 200;
/* Of the rise, in the part of white noise's estimate that is taken for detail. */
static const float WHITE_DETAIL_POWER = 0.7f;
/* White noise is measured from this band up, where detail is weakest. */
static const int WHITE_BAND = 11;

/* How far a spectrum may rise below the band that it is trusted in. */
static const float FINEST_LUMA_RISE = 1.1f;
static const float COARSE_LUMA_RISE = 1.2f;
static const float COARSE_CHROMA_RISE = 1.5f;
static const float STEEPNESS_POWER = 0.09f;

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

/* Noise is removed at this many scales, and at one more where it is this peaked at the second. */

static const int LEVELS = 4;
static const float VERY_COARSE = 4;

typedef struct {
    SdSpectrum flat[SD_MAX_PLANES], next[SD_MAX_PLANES];

} Tiers;

/* The mean spectra of the patches whose texture lies between two limits. A coefficient is left out
 * of its own patch's texture, or choosing flat patches would choose small values of it. */
static void mean_spectra(const SdPatchSet *set, const float *weights, float from, float to,
                         SdSpectrum *spectra)
{
    float in_texture[BINS], counts[SD_MAX_PLANES][BINS] = {0};
    for (int bin = 0; bin < BINS; bin++)
        in_texture[bin] = (float)sd_is_texture_bin(bin);

    for (int i = 0; i < set->count; i++) {
        const SdPatch *patch = &set->patches[i];
        const float texture = weights[i] * patch->texture;
        if (texture <= from || texture > 2.5f * to)
            continue;
        for (int plane = 0; plane < (texture <= to ? set->planes : 1); plane++)
            for (int bin = 0; bin < BINS; bin++) {
                const float value = patch->coefficients[plane * BINS + bin];
                const float energy = weights[i] * value * value;
                const float rest = texture - (float)(plane == 0) * in_texture[bin] * energy;
                const float counted = (float)((rest > from) & (rest <= to));
                spectra[plane].variance[bin] += counted * energy;
                counts[plane][bin] += counted;
            }
    }
    for (int plane = 0; plane < set->planes; plane++) {
        float *variance = spectra[plane].variance;
        for (int bin = 1; bin < BINS; bin++)
            variance[bin] = variance[bin] / MAX(counts[plane][bin], 1) + 1e-20f;
        variance[0] = (variance[1] + variance[SIDE]) / 2;
    }
}

/* `as_white` also allows for what clipping took from each patch. */
static Tiers measure_tiers(const SdPatchSet *set, const SdNoise *noise, gboolean as_white)
{
    const int count = set->count;
    g_autofree float *weights = g_new(float, 2 * (gsize)count);
    float *textures = weights + count;
    for (int i = 0; i < count; i++) {
        const SdPatch *patch = &set->patches[i];
        weights[i] = 1 / (sd_noise_gain(noise, patch->brightness) * (as_white ? patch->unclipped : 1));
        textures[i] = weights[i] * patch->texture;
    }
    const int flat = MIN(MAX((int)(FLAT_SHARE * (float)count), as_white ? FEWEST_WHITE : FEWEST_FLAT), count / 2);
    const float flat_limit = sd_nth_smallest(textures, count, flat);
    const float next_limit = sd_nth_smallest(textures, count, MIN(BOTH_TIERS * flat, count - 1));
    Tiers tiers = {0};
    mean_spectra(set, weights, -1, flat_limit, tiers.flat);
    mean_spectra(set, weights, flat_limit, next_limit, tiers.next);
    return tiers;
}

static float rise(const Tiers *tiers, int plane, int lowest, int highest)
{
    return MAX(sd_spectrum_band(&tiers->next[plane], lowest, highest) /
                   sd_spectrum_band(&tiers->flat[plane], lowest, highest),
               1);
}

/* At some coarse scale, noise is about as strong in chroma as in luma. Detail is mostly luma. */
static float luma_excess(const Tiers *tiers, int measured, int planes)
{
    float least = INFINITY;
    for (int level = MIN(1, measured - 1); planes == 3 && level < MIN(3, measured); level++) {
        const SdSpectrum *flat = tiers[level].flat;
        least =
            MIN(least, 2 * sd_spectrum_band(&flat[0], 1, 4) /
                           (sd_spectrum_band(&flat[1], 1, 4) + sd_spectrum_band(&flat[2], 1, 4)));
    }
    return least > GREY_BEYOND ? GREY_LUMA_EXCESS : CLAMP(least, 1, MOST_LUMA_EXCESS);
}

/* Low frequencies against high ones: about 1 for white noise, 5 to 10 straight after demosaicing,
 * and more once a camera has smoothed it. */
static float steepness(const Tiers *tiers, int first_plane, int end_plane)
{
    float low = 0, high = 0;
    for (int plane = first_plane; plane < end_plane; plane++) {
        low += sd_spectrum_band(&tiers->flat[plane], 2, 4);
        high += sd_spectrum_band(&tiers->flat[plane], SIDE, TOP_BAND);
    }
    return low / high;
}

/* Luma is white if it is flat, or if chroma is flat and about as strong: detail steepens luma most.
 * Chroma must be flat, or too faint to matter. */
static gboolean is_white(const Tiers *tiers, int planes)
{
    const float finest = sd_spectrum_band(&tiers->flat[0], SIDE, TOP_BAND);
    gboolean luma_white = FALSE;
    for (int plane = 0; plane < planes; plane++) {
        const SdSpectrum *flat = &tiers->flat[plane];
        if (steepness(tiers, plane, plane + 1) < WHITE_STEEPNESS * powf(rise(tiers, plane, 1, 6), WHITE_RISE))
            luma_white |= sd_spectrum_band(flat, SIDE, TOP_BAND) > WHITE_CHROMA_SHARE * finest;
        else if (plane > 0 && sd_spectrum_band(flat, 2, 4) > FAINT_CHROMA_SHARE * finest)
            return FALSE;
    }
    return luma_white;
}

static void set_white(SdNoise *noise, const SdPatchSet *set)
{
    sd_measure_gain(set, TRUE, noise);
    const Tiers tiers = measure_tiers(set, noise, TRUE);
    float variances[SD_MAX_PLANES] = {0};
    for (int plane = 0; plane < set->planes; plane++)
        variances[plane] = sd_spectrum_band(&tiers.flat[plane], WHITE_BAND, TOP_BAND) *
                           powf(rise(&tiers, plane, 4, TOP_BAND), -WHITE_DETAIL_POWER);
    sd_noise_set_white(noise, variances);
}

/* A sensor sees green best, and colour more coarsely than luma. Film and scanners do neither. */
static gboolean is_from_sensor(const Tiers *tiers)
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
static void set_spectra(SdNoise *noise, const Tiers *tiers, int measured, float believed)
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
                most = FINEST_LUMA_RISE * believed * ceiling_below(&tiers->flat[0], 2);
            for (int bin = 0; bin < BINS; bin++)
                noise->spectra[level][plane].variance[bin] =
                    level < measured ? MIN(believed * tiers[level].flat[plane].variance[bin], most)
                                     : most;
        }
}

static void whiten(SdSpectrum *spectrum, float share)
{
    const float low = sd_spectrum_band(spectrum, 1, 3);
    for (int bin = 0; bin < BINS; bin++)
        spectrum->variance[bin] *= powf(low / spectrum->variance[bin], share);
}

static void set_correlated(SdNoise *noise, const SdPatchSet *sets, const Tiers *first_look)
{
    const int planes = noise->encoding.channels;
    const gboolean from_sensor = planes == 3 && is_from_sensor(first_look);
    if (from_sensor) {
        noise->encoding.tilt =
            (float)M_SQRT1_2; /* green counts four times as much as red or blue */
        for (int level = 0; level < SD_MAX_LEVELS; level++)
            sd_patch_set_tilt(&sets[level], noise->encoding.tilt);
    }
    sd_measure_gain(&sets[0], FALSE, noise);

    Tiers tiers[SD_MAX_LEVELS];
    int measured = 0;
    do
        tiers[measured] = measure_tiers(&sets[measured], noise, FALSE);
    while (++measured < SD_MAX_LEVELS && sets[measured].count >= 3 * FEWEST_FLAT);

    /* Noise puts a sharp floor under the texture, so that there is no rise. */
    const float doubt = (rise(tiers, 0, 1, 6) - 1) * luma_excess(tiers, measured, planes);
    const float believed = 1 / (1 + powf(doubt / HALF_DOUBT, 3));
    noise->levels = LEVELS;
    if (measured > 1 && sd_spectrum_peakedness(&tiers[1].flat[0]) > VERY_COARSE)
        noise->levels++;
    set_spectra(noise, tiers, measured, believed);

    const float smoothed = CLAMP(logf(steepness(first_look, 0, planes) / SMOOTHED_FROM) /
                                     logf(SMOOTHED_AT / SMOOTHED_FROM),
                                 0, 1);
    const float uneven = sqrtf(MIN(rise(tiers, 0, SIDE, TOP_BAND), MOST_UNEVEN));
    noise->firmness[0] = RAW_LUMA + smoothed * (uneven * SMOOTHED_LUMA - RAW_LUMA);
    noise->firmness[1] = RAW_CHROMA + smoothed * (SMOOTHED_CHROMA - RAW_CHROMA);
    /* A camera that smooths does so before it clips, which leaves less bias. */
    for (int end = 0; end < 2; end++)
        noise->clipped_sigma[end] = (1 - smoothed / 2) * sqrtf(sd_noise_channel_variance(noise) * noise->gain[end ? SD_GAIN_STEPS - 1 : 0]);
    for (int plane = 0; from_sensor && plane < planes; plane++)
        whiten(&noise->spectra[0][plane], smoothed * (plane ? CHROMA_WHITENING : LUMA_WHITENING));
}

static SdNoise *measure(const SdEncoding *encoding, const SdPatchSet *sets)
{
    SdNoise *noise = sd_noise_new(encoding);
    if (sets[0].count < FEWEST_FLAT / 2 ||
        (float)sets[0].count < LEAST_PHOTOGRAPHIC * (float)sets[0].looked_at)
        return noise;
    const Tiers first_look = measure_tiers(&sets[0], noise, TRUE);
    if (is_white(&first_look, encoding->channels))
        set_white(noise, &sets[0]);
    else
        set_correlated(noise, sets, &first_look);
    return noise;
}

SdNoise *sd_noise_measure(const SdEncoding *encoding, const GPtrArray *windows, const SdJob *job,
                          GError **error)
{
    SdPatchSet sets[SD_MAX_LEVELS] = {0};
    SdNoise *noise = sd_patch_sets_fill(sets, encoding, windows, error) &&
                             !g_cancellable_set_error_if_cancelled(job->cancellable, error)
                         ? measure(encoding, sets)
                         : NULL;
    sd_patch_sets_clear(sets);
    return noise;
}
