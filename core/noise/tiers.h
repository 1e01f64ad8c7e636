/* The spectra of the flattest patches, and what is read from them.
 *
 * Even the flattest patches hold some detail. The next flattest tell how much: under noise alone
 * they have the same spectrum, so any rise from one tier to the next is the picture's. */
#pragma once

#include "noise/patches.h"

/* A band is the sum of a bin's two frequencies. */
#define SD_HIGH_BAND SD_SPECTRUM_SIDE
#define SD_TOP_BAND (2 * (SD_SPECTRUM_SIDE - 1))
#define SD_FEWEST_FLAT 32

typedef struct {
    SdSpectrum flat[SD_MAX_PLANES], next[SD_MAX_PLANES];
} SdTiers;

/* At gain 1 of `noise`. `as_white` also allows for what clipping took from each patch. */
SdTiers sd_tiers_measure(const SdPatchSet *set, const SdNoise *noise, gboolean as_white);
/* The next tier's power against the flat one's, in a range of bands; at least 1. */
float sd_tiers_rise(const SdTiers *tiers, int plane, int lowest, int highest);
/* Low frequencies against high ones, over a range of planes: about 1 for white noise, 5 to 10
 * straight after demosaicing, and more once a camera has smoothed it. */
float sd_tiers_steepness(const SdTiers *tiers, int first_plane, int end_plane);

gboolean sd_is_white(const SdTiers *tiers, int planes);
/* These two fill in a new profile, from the patches at full scale or at every scale. */
void sd_measure_white(SdNoise *noise, const SdPatchSet *set);
void sd_measure_correlated(SdNoise *noise, const SdPatchSet *sets, const SdTiers *first_look);
