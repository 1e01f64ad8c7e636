/* Specks: hot, stuck and dead pixels, and salt and pepper.
 *
 * A quick test finds the pixels that stand out from their surroundings. A small trained network
 * then tells the faults among them from stars, punctuation, glints and small lights. */
#pragma once

#include "network/network.h"

/* How far from an outlier the network looks. */
#define SD_SPECK_SIGHT 10
/* An outlier within three pixels of a fault has a say in how that is mended. */
#define SD_SPECK_MARGIN (SD_SPECK_SIGHT + 3)
#define SD_SPECK_INPUTS 182

/* The input for the pixel up to three steps from an outlier, in the outlier's own channel or the
 * first or second after it. It is in units of the outlier's height. */
static inline int sd_speck_input(int channel, int x, int y)
{
    return channel * (7 * 7 + 1) + (y + 3) * 7 + x + 3;
}

/* What is known of one frame's specks. */
typedef struct {
    float least; /* the height of the lowest outlier that is looked at */
    float prior; /* added to the network's log-odds: negative where the frame has few specks */
    gboolean peppered; /* the picture is full of lone black or white pixels */
} SdSpecks;

/* The planes in all that follows hold perceptual channels, with NaN for invalid pixels. */

float sd_specks_least(const GPtrArray *windows, int channels);
gboolean sd_specks_find(const GPtrArray *windows, int channels, SdSpecks *specks, GError **error);
/* `out` starts as a copy of its part of `in`, which reaches SD_SPECK_MARGIN further. */
gboolean sd_specks_mend(const SdSpecks *specks, const SdPlanes *in, SdPlanes *out, GError **error);

typedef struct {
    /* Appends the SdPoint of each outlier in `area`. */
    void (*find)(const SdPlanes *planes, int channels, SdRect area, float least, GArray *outliers);
    /* Writes the network's inputs for an outlier, `stride` floats apart. */
    void (*describe)(const SdPlanes *planes, int channels, SdPoint at, float least, float *inputs,
                     int stride);
} SdOutlierKernels;
SD_DECLARE_KERNELS(SdOutlierKernels, sd_outlier_kernels)
