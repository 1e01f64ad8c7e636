/* The noise model, as the rest of the core sees it. */
#pragma once

#include "base/stage.h"
#include "noise/encoding.h"

#define SD_MAX_PLANES 3
#define SD_SPECTRUM_SIDE 8
#define SD_SPECTRUM_BINS (SD_SPECTRUM_SIDE * SD_SPECTRUM_SIDE)

/* The noise of one plane at one scale, where the gain is 1: the variance of each coefficient of
 * the orthonormal 8×8 DCT. White noise has σ² in every bin. No bin is 0. */
typedef struct {
    float variance[SD_SPECTRUM_BINS];
} SdSpectrum;

/* The mean of the bins whose two frequencies add up to between `lowest` and `highest`. */
float sd_spectrum_band(const SdSpectrum *spectrum, int lowest, int highest);
/* 1 for white noise; n where the noise fills one bin in n. */
float sd_spectrum_peakedness(const SdSpectrum *spectrum);

/* What a sample at `position` adds to coefficient `frequency` of the orthonormal DCT. */
float sd_dct_weight(int frequency, int position, int side);

/* The power density at a frequency, in cycles a pixel from −½ to ½. */
float sd_spectrum_at(const SdSpectrum *spectrum, float across, float down);
/* The variance of the noise's inner product with a size × size filter. */
float sd_spectrum_on_filter(const SdSpectrum *spectrum, const float *filter, int size);

#define SD_MAX_LEVELS 5
#define SD_GAIN_STEPS 33
#define SD_LEAST_BRIGHTNESS_SPAN 1e-3f

/* The variance at a place is spectra[level][plane] times the gain at its brightness. */
struct SdNoise {
    SdEncoding encoding;
    int levels; /* the scales, each half the last, at which there is noise to remove; 0 if none */
    SdSpectrum spectra[SD_MAX_LEVELS][SD_MAX_PLANES];
    /* For luma over this range in equal steps, and constant past its ends. */
    float brightness[2], gain[SD_GAIN_STEPS];
    /* What the standard deviations of luma and chroma are multiplied by at strength 1. Correlated
     * noise needs more, since overlapping patches cannot average it away. */
    float firmness[2];
    /* The noise's standard deviation in a channel, before clipping, at the floor and the ceiling.
     */
    float clipped_sigma[2];
};

/* What to measure on: this many windows at most, each this many pixels a side. */
#define SD_NOISE_WINDOW_SIDE 160
#define SD_NOISE_WINDOW_COUNT 48

/* No noise at all. */
SdNoise *sd_noise_new(const SdEncoding *encoding);
/* White noise of `sigma` on the 0–255 scale, or what is measured. The windows hold perceptual
 * channels. */
SdNoise *sd_noise_stated(const SdEncoding *encoding, const GPtrArray *windows, double sigma);
SdNoise *sd_noise_measure(const SdEncoding *encoding, const GPtrArray *windows, const SdJob *job,
                          GError **error);

/* Makes it white noise that had these variances, and its present gain, before clipping. */
void sd_noise_set_white(SdNoise *noise, const float variances[SD_MAX_PLANES]);

float sd_noise_gain(const SdNoise *noise, float luma);
/* A pixel's variance in one plane at one scale, where the gain is 1. */
float sd_noise_variance(const SdNoise *noise, int level, int plane);
/* The same in red, green or blue at full scale. */
float sd_noise_channel_variance(const SdNoise *noise);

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
