/* The space in which noise is measured and removed: perceptual values that span about 0 to 1,
 * as luma and two planes of chroma. Every frame has an encoding of its own. */
#pragma once

#include "base/cpu.h"
#include "base/planes.h"

typedef struct {
    int channels;
    gboolean linear; /* the sRGB curve is applied after scaling */
    float scale;     /* the power of two that the image's values are divided by */
    /* Perceptual values at which the image is clipped; ∓INFINITY where it is not. */
    float floor, ceiling;
    /* A bit for each channel that is 0 all over, as two are in a picture of one dye. */
    unsigned empty_channels;
} SdEncoding;

/* The one channel of three that holds the whole picture, or −1. */
static inline int sd_lone_channel(const SdEncoding *encoding)
{
    const unsigned empty = encoding->empty_channels;
    return __builtin_popcount(empty) == 2 ? __builtin_ctz(~empty) : -1;
}

/* Finds the scale and the clipping of windows of the image's own channels. */
SdEncoding sd_encoding_find(const SdImage *image, const GPtrArray *windows);

/* What a step of 1 in our values is on the image's own perceptual scale. */
double sd_encoding_unit(const SdEncoding *encoding);

/* Each works in place, on the first `channels` planes. */
typedef struct {
    /* A pixel is invalid if a channel is not finite or is absurdly large, or if a further plane of
     * alpha hides it. */
    gboolean (*has_invalid)(const SdEncoding *encoding, const SdPlanes *planes);
    /* Makes every channel of an invalid pixel NaN, and returns whether there was one. */
    gboolean (*to_perceptual)(const SdEncoding *encoding, SdPlanes *planes);
    void (*from_perceptual)(const SdEncoding *encoding, SdPlanes *planes);
    /* Luma is the mean of red, green and blue, less `tilt` times the magenta–green plane. Without
     * tilt, white noise of variance σ² in each channel has σ²/3 in each plane. A lone channel
     * without tilt is taken as a grey picture, and the empty ones come back as zeros. */
    void (*to_opponent)(const SdEncoding *encoding, float tilt, SdPlanes *planes);
    void (*from_opponent)(const SdEncoding *encoding, float tilt, SdPlanes *planes);
} SdEncodingKernels;
SD_DECLARE_KERNELS(SdEncodingKernels, sd_encoding_kernels)
