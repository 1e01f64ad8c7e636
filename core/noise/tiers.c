#include "noise/tiers.h"

/* The flat tier is this share of the patches, and both tiers together this many times as many. */
static const float FLAT_SHARE = 0.03f;
static const int BOTH_TIERS = 6;
/* White noise is read from few bins, so it takes more patches to be as sure of. */
static const int FEWEST_WHITE = 160;
/* One coefficient is all but never so large that the texture exceeds the rest this many times. */
static const float MOST_OVER_LIMIT = 2.5f;

/* The mean spectra of the patches whose texture lies between two limits. A coefficient is left out
 * of its own patch's texture, or choosing flat patches would choose small values of it. */
static void mean_spectra(const SdPatchSet *set, const float *weights, float from, float to,
                         SdSpectrum *spectra)
{
    float in_texture[SD_SPECTRUM_BINS], counts[SD_MAX_PLANES][SD_SPECTRUM_BINS] = {0};
    for (int bin = 0; bin < SD_SPECTRUM_BINS; bin++)
        in_texture[bin] = (float)sd_is_texture_bin(bin);

    for (int i = 0; i < set->count; i++) {
        const SdPatch *patch = &set->patches[i];
        const float texture = weights[i] * patch->texture;
        if (texture <= from || texture > MOST_OVER_LIMIT * to)
            continue;
        for (int plane = 0; plane < (texture <= to ? set->planes : 1); plane++)
            for (int bin = 0; bin < SD_SPECTRUM_BINS; bin++) {
                const float value = patch->coefficients[plane * SD_SPECTRUM_BINS + bin];
                const float energy = weights[i] * value * value;
                const float rest = texture - (float)(plane == 0) * in_texture[bin] * energy;
                const float counted = (float)((rest > from) & (rest <= to));
                spectra[plane].variance[bin] += counted * energy;
                counts[plane][bin] += counted;
            }
    }
    for (int plane = 0; plane < set->planes; plane++) {
        float *variance = spectra[plane].variance;
        for (int bin = 1; bin < SD_SPECTRUM_BINS; bin++)
            variance[bin] = variance[bin] / MAX(counts[plane][bin], 1) + 1e-20f;
        variance[0] = (variance[1] + variance[SD_SPECTRUM_SIDE]) / 2;
    }
}

SdTiers sd_tiers_measure(const SdPatchSet *set, const SdNoise *noise, gboolean as_white)
{
    const int count = set->count;
    g_autofree float *weights = g_new(float, 2 * (gsize)count);
    float *textures = weights + count;
    for (int i = 0; i < count; i++) {
        const SdPatch *patch = &set->patches[i];
        weights[i] =
            1 / (sd_noise_gain(noise, patch->brightness) * (as_white ? patch->unclipped : 1));
        textures[i] = weights[i] * patch->texture;
    }
    const int flat = MIN(
        MAX((int)(FLAT_SHARE * (float)count), as_white ? FEWEST_WHITE : SD_FEWEST_FLAT), count / 2);
    const float flat_limit = sd_nth_smallest(textures, count, flat);
    const float next_limit = sd_nth_smallest(textures, count, MIN(BOTH_TIERS * flat, count - 1));
    SdTiers tiers = {0};
    mean_spectra(set, weights, -1, flat_limit, tiers.flat);
    mean_spectra(set, weights, flat_limit, next_limit, tiers.next);
    return tiers;
}

float sd_tiers_rise(const SdTiers *tiers, int plane, int lowest, int highest)
{
    return MAX(sd_spectrum_band(&tiers->next[plane], lowest, highest) /
                   sd_spectrum_band(&tiers->flat[plane], lowest, highest),
               1);
}

float sd_tiers_steepness(const SdTiers *tiers, int first_plane, int end_plane)
{
    float low = 0, high = 0;
    for (int plane = first_plane; plane < end_plane; plane++) {
        low += sd_spectrum_band(&tiers->flat[plane], 2, 4);
        high += sd_spectrum_band(&tiers->flat[plane], SD_HIGH_BAND, SD_TOP_BAND);
    }
    return low / high;
}
