/* Recognises white noise, and measures it where detail is weakest: at the highest frequencies. */
#include "noise/tiers.h"

#include <math.h>

/* A plane is flat under this steepness, times this power of the rise, which detail causes too. */
static const float WHITE_STEEPNESS = 2;
static const float WHITE_RISE = 0.8f;
/* Against luma's finest power, chroma is faint under one share, and as strong over the other. */
static const float FAINT_CHROMA_SHARE = 0.02f;
static const float WHITE_CHROMA_SHARE = 0.4f;
/* The variance is that from this band up, less the detail that this power of the rise suggests. */
static const int WHITE_BAND = 11;
static const float WHITE_DETAIL_POWER = 0.7f;
/* Even a clean photo has fine grain in luma, which belongs to it: about this share of its range. */
static const float OWN_GRAIN = 0.005f;

/* Luma is white if it is flat, or if chroma is flat and about as strong: detail steepens luma most.
 * Chroma must be flat, or too faint to matter. */
gboolean sd_is_white(const SdTiers *tiers, int planes)
{
    const float finest = sd_spectrum_band(&tiers->flat[0], SD_HIGH_BAND, SD_TOP_BAND);
    gboolean luma_white = FALSE;
    for (int plane = 0; plane < planes; plane++) {
        const SdSpectrum *flat = &tiers->flat[plane];
        if (sd_tiers_steepness(tiers, plane, plane + 1) <
            WHITE_STEEPNESS * powf(sd_tiers_rise(tiers, plane, 1, 6), WHITE_RISE))
            luma_white |=
                sd_spectrum_band(flat, SD_HIGH_BAND, SD_TOP_BAND) > WHITE_CHROMA_SHARE * finest;
        else if (plane > 0 && sd_spectrum_band(flat, 2, 4) > FAINT_CHROMA_SHARE * finest)
            return FALSE;
    }
    return luma_white;
}

void sd_measure_white(SdNoise *noise, const SdPatchSet *set)
{
    sd_measure_gain(set, TRUE, noise);
    const SdTiers tiers = sd_tiers_measure(set, noise, TRUE);
    const float grain = OWN_GRAIN * (noise->brightness[1] - noise->brightness[0]);
    float variances[SD_MAX_PLANES] = {0};
    for (int plane = 0; plane < set->planes; plane++) {
        const float variance =
            sd_spectrum_band(&tiers.flat[plane], WHITE_BAND, SD_TOP_BAND) *
            powf(sd_tiers_rise(&tiers, plane, 4, SD_TOP_BAND), -WHITE_DETAIL_POWER);
        variances[plane] =
            variance * variance / (variance + (plane ? 0 : grain * grain / (float)set->planes));
    }
    sd_noise_set_white(noise, variances);
}
