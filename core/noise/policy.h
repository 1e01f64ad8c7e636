/* The policy: from what was measured and what the user asks for, to the thresholds. */
#pragma once

#include "noise/noise.h"

typedef struct {
    const SdNoise *noise;
    /* Each for luma and for chroma. */
    SdEmphasis emphasis[2];
    float strength[2]; /* of the passes */
    float share[2];    /* of their change that is kept */
    float amounts[3];  /* for shadows, midtones and highlights */
    float white;       /* the tone that a luma of 1 is seen as */
} SdPolicy;

/* `emphasis` is the meter's, or NULL where the noise was stated. */
SdPolicy sd_policy_new(const SdNoise *noise, const SdEmphasis emphasis[2],
                       const SdSettings *settings);

/* The least of the three amounts. */
float sd_policy_least_amount(const SdPolicy *policy);
/* Whether a strength or an amount is under 1. */
gboolean sd_policy_keeps_a_share(const SdPolicy *policy);

/* Whether the noise is so faint that single patches can do most of the work. */
gboolean sd_policy_is_faint(const SdPolicy *policy);

/* Whether the scale after this one should start afresh from the noisy image, and so see coarse
 * noise at its own size. If not, it takes this scale's result, and only clears what is left over.
 */
gboolean sd_policy_starts_afresh(const SdPolicy *policy, int level);

/* The spectrum that one plane's thresholds follow at a scale, where the gain is 1. */
SdSpectrum sd_policy_spectrum(const SdPolicy *policy, int level, int plane, gboolean leftover);

/* The tones at which the shadows end and the highlights begin, and how gradually they do. */
#define SD_SHADOWS_END 0.42f
#define SD_HIGHLIGHTS_START 0.58f
#define SD_TONE_RAMP 0.24f

/* How much to denoise at a luma. Over 1 it raises the thresholds; under 1 it keeps a share of the
 * change, as a low strength does. */
static inline float sd_policy_amount(const SdPolicy *policy, float luma)
{
    const float tone = luma * policy->white, *amounts = policy->amounts;
    const float dark = CLAMP((SD_SHADOWS_END - tone) / SD_TONE_RAMP, 0, 1);
    const float bright = CLAMP((tone - SD_HIGHLIGHTS_START) / SD_TONE_RAMP, 0, 1);
    return dark * amounts[0] + (1 - dark - bright) * amounts[1] + bright * amounts[2];
}
