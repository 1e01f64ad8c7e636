/* What is known of a picture's noise, as the rest of the core sees it. */
#pragma once

#include "base/stage.h"
#include "noise/encoding.h"

#define SD_MAX_PLANES 3
#define SD_SPECTRUM_SIDE 8
#define SD_SPECTRUM_BINS (SD_SPECTRUM_SIDE * SD_SPECTRUM_SIDE)

/* The noise of one plane at one scale, where the gain is 1: the variance of each coefficient of
 * the orthonormal 8×8 DCT. White noise has σ² in every bin. */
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

/* Factors on the noise's standard deviation at low, middle and high frequencies. */
typedef struct {
    float low, middle, high;
} SdEmphasis;

#define SD_MAX_LEVELS 5
#define SD_GAIN_STEPS 33
#define SD_LEAST_BRIGHTNESS_SPAN 1e-3f

/* A noise profile: what a preset can keep of a measurement. The variance at a brightness is
 * spectra[level][plane] times the gain there. */
struct SdNoise {
    /* Of the frame that was measured, which gives the numbers below their unit. */
    SdEncoding encoding;
    /* Of the opponent planes. A sensor sees green best, so luma is cleaner with more of it. */
    float tilt;
    int levels; /* the scales, each half the last, that have a spectrum; 0 if there is no noise */
    SdSpectrum spectra[SD_MAX_LEVELS][SD_MAX_PLANES];
    /* For luma over this range in equal steps, and constant past its ends. */
    float brightness[2], gain[SD_GAIN_STEPS];
    /* What the standard deviations of luma and chroma are multiplied by at strength 1. Correlated
     * noise needs more, since overlapping patches cannot average it away. */
    float threshold_factor[2];
    /* The standard deviation in a channel that explains the shift of tone near the floor, and near
     * the ceiling. */
    float clipped_sigma[2];
    /* Noise that has been through a tone curve darkens the shadows. This is the most that they are
     * lifted by in return, and the tone at which they are. */
    float lift[2];
};

/* No noise at all. */
SdNoise *sd_noise_new(const SdEncoding *encoding);
/* White noise of `sigma` on the 0–255 scale. The windows hold perceptual channels. */
SdNoise *sd_noise_stated(const SdEncoding *encoding, const GPtrArray *windows, double sigma);
/* The same noise, in the unit of another frame. */
SdNoise *sd_noise_for_frame(const SdNoise *noise, const SdEncoding *encoding);

float sd_noise_gain(const SdNoise *noise, float luma);
/* The luma at one of the gain's steps. */
float sd_noise_step_luma(const SdNoise *noise, int step);
/* The share of its variance that clipping leaves to noise whose mean is `luma`. */
float sd_noise_unclipped_share(const SdNoise *noise, float luma);
/* A pixel's variance in one plane at one scale, where the gain is 1. */
float sd_noise_variance(const SdNoise *noise, int level, int plane);
/* The same in red, green or blue at full scale. */
float sd_noise_channel_variance(const SdNoise *noise);

/* What a denoising pass of either model works from, at one scale. The planes are luma and, for
 * colour, two of chroma; the image's values span about 0 to 1. At a pixel, the noise of plane p is
 * spectra[p] times the gain there. The user's strengths are already in the spectra, and no bin
 * is 0. */
typedef struct {
    SdStage *noisy;
    SdStage *gain; /* positive; luma's and perhaps chroma's; at this scale or a coarser one */
    SdSpectrum spectra[SD_MAX_PLANES];
} SdNoisyImage;

/* How many more times the gain has been halved than the image. */
static inline int sd_gain_shift(const SdNoisyImage *image)
{
    return image->gain->level - image->noisy->level;
}

/* The gain for a stage that reads the image with this margin. */
static inline SdStageInput sd_gain_input(const SdNoisyImage *image, int margin)
{
    const int shift = sd_gain_shift(image);
    return (SdStageInput){image->gain, (margin + (1 << shift) - 1) >> shift};
}

/* The gain of one of the image's planes at one of its pixels. */
static inline float sd_gain_at(const SdPlanes *gain, int shift, int plane, int x, int y)
{
    return *sd_planes_at(gain, MIN(plane, gain->count - 1), x >> shift, y >> shift);
}
