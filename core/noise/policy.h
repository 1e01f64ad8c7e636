/* The policy: from what was measured and what the user asks for, to the thresholds. */
#pragma once

#include "noise/noise.h"

typedef struct {
    const SdNoise *noise;
    /* Each for luma and for chroma. */
    SdEmphasis emphasis[2];
    float strength[2]; /* of the passes */
    float share[2];    /* of their change that is kept */
} SdPolicy;

/* `emphasis` is the meter's, or NULL where the noise was stated. */
SdPolicy sd_policy_new(const SdNoise *noise, const SdEmphasis emphasis[2],
                       const SdSettings *settings);

/* Whether the scale after this one should start afresh from the noisy image, and so see coarse
 * noise at its own size. If not, it takes this scale's result, and only clears what is left over.
 */
gboolean sd_policy_starts_afresh(const SdPolicy *policy, int level);

/* The spectrum that one plane's thresholds follow at a scale, where the gain is 1. */
SdSpectrum sd_policy_spectrum(const SdPolicy *policy, int level, int plane, gboolean leftover);
