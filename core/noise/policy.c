#include "noise/policy.h"

#include <math.h>

/* Keeps a plane with no noise from dividing by 0. */
static const float LEAST_VARIANCE = 1e-13f;
/* Noise is faint where luma's lowest frequencies, which show most, stay under this standard
 * deviation. White noise of 4.5 in each of three channels has as much. */
static const float FAINT_SIGMA = 2.6f / 255;
/* Luma's noise is coarse where its spectrum is this peaked, and twice as much for each halving. */
static const float COARSE_PEAKEDNESS = 1.2f;
/* A pass leaves only the lowest frequencies of the noise. To the next scale that is this share of
 * luma's and of chroma's variance, falling off as a Gaussian of this width in DCT bins, to
 * a floor. */
static const float LEFT_LUMA = 0.4f;
static const float LEFT_CHROMA = 0.5f;
static const float LEFT_WIDTH = 2.5f;
static const float LEFT_FLOOR = 0.01f;
/* The frequencies, in DCT bins at full scale, at which an emphasis has its three values. */
static const float LOW_BINS = 1.2f, MIDDLE_BINS = 3.2f, HIGH_BINS = 6;

SdPolicy sd_policy_new(const SdNoise *noise, const SdEmphasis emphasis[2],
                       const SdSettings *settings)
{
    SdPolicy policy = {noise,
                       .amounts = {(float)settings->shadows, (float)settings->midtones,
                                   (float)settings->highlights},
                       .white = (float)MIN(sd_encoding_unit(&noise->encoding), 1)};
    for (int chroma = 0; chroma < 2; chroma++) {
        const float wanted =
            (float)(settings->strength * (chroma ? settings->colour : settings->luminance));
        policy.emphasis[chroma] = emphasis ? emphasis[chroma] : (SdEmphasis){1, 1, 1};
        /* Lower thresholds would leave specks and worms, and chroma needs a clean luma to follow.
         * So a strength under 1 keeps a share of the change, which leaves an even grain. */
        policy.strength[chroma] = MAX(wanted, 1);
        policy.share[chroma] = MIN(wanted, 1);
    }
    return policy;
}

float sd_policy_least_amount(const SdPolicy *policy)
{
    return MIN(policy->amounts[0], MIN(policy->amounts[1], policy->amounts[2]));
}

gboolean sd_policy_keeps_a_share(const SdPolicy *policy)
{
    return MIN(policy->share[0], policy->share[1]) < 1 || sd_policy_least_amount(policy) < 1;
}

gboolean sd_policy_is_faint(const SdPolicy *policy)
{
    /* Values past 1 shrink the encoded noise, but not what is seen of it. */
    const double faint = FAINT_SIGMA / MAX(sd_encoding_unit(&policy->noise->encoding), 1);
    return sd_spectrum_band(&policy->noise->spectra[0][0], 1, 2) < faint * faint;
}

gboolean sd_policy_starts_afresh(const SdPolicy *policy, int level)
{
    return sd_spectrum_peakedness(&policy->noise->spectra[level][0]) >=
           COARSE_PEAKEDNESS * (float)(1 << level);
}

static float emphasis_at(SdEmphasis emphasis, float bins)
{
    const gboolean low = bins < MIDDLE_BINS;
    const float way = MIN((bins - MIDDLE_BINS) / ((low ? LOW_BINS : HIGH_BINS) - MIDDLE_BINS), 1);
    return emphasis.middle + way * ((low ? emphasis.low : emphasis.high) - emphasis.middle);
}

SdSpectrum sd_policy_spectrum(const SdPolicy *policy, int level, int plane, gboolean leftover)
{
    const int chroma = plane > 0;
    SdSpectrum spectrum = policy->noise->spectra[level][plane];
    for (int bin = 0; bin < SD_SPECTRUM_BINS; bin++) {
        const int u = bin % SD_SPECTRUM_SIDE, v = bin / SD_SPECTRUM_SIDE;
        const float bins = hypotf((float)u, (float)v);
        const float factor = policy->strength[chroma] * policy->noise->threshold_factor[chroma] *
                             emphasis_at(policy->emphasis[chroma], bins / (float)(1 << level));
        const float left = (chroma ? LEFT_CHROMA : LEFT_LUMA) *
                           (LEFT_FLOOR + expf(-bins * bins / (LEFT_WIDTH * LEFT_WIDTH)));
        spectrum.variance[bin] *= (leftover ? left : 1) * factor * factor;
        spectrum.variance[bin] += LEAST_VARIANCE;
    }
    return spectrum;
}
