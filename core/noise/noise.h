/* The noise model, as the rest of the core sees it. */
#pragma once

#include "base/stage.h"

#define SD_MAX_PLANES 3
#define SD_SPECTRUM_SIDE 8
#define SD_SPECTRUM_BINS (SD_SPECTRUM_SIDE * SD_SPECTRUM_SIDE)

/* The noise of one plane at one scale, where the gain is 1: the variance of each coefficient of
 * the orthonormal 8×8 DCT. White noise has σ² in every bin. No bin is 0. */
typedef struct {
    float variance[SD_SPECTRUM_BINS];
} SdSpectrum;

/* The power density at a frequency, in cycles a pixel from −½ to ½. */
float sd_spectrum_at(const SdSpectrum *spectrum, float across, float down);
/* The variance of the noise's inner product with a size × size filter. */
float sd_spectrum_on_filter(const SdSpectrum *spectrum, const float *filter, int size);

/* What a denoising pass of either model works from, at one scale. The planes are luma and, for
 * colour, two of chroma; the image's values span about 0 to 1. At a pixel, the noise of plane p is
 * spectra[p] times the gain there. The user's strengths are already in the spectra. */
typedef struct {
    SdStage *noisy;
    SdStage *gain; /* one plane, smooth and positive */
    SdSpectrum spectra[SD_MAX_PLANES];
} SdNoisyImage;

/* A profile as a group of a key file. Reading refuses unknown keys and bad values. */
void sd_noise_write(const SdNoise *noise, GKeyFile *file, const char *group);
SdNoise *sd_noise_read(GKeyFile *file, const char *group, GError **error);
