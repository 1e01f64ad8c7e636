/* Banding: an offset that each row, or each column, has of its own from the sensor's readout.
 *
 * No patch can tell it from detail, since every patch along a row shows the same. What gives it
 * away is that it runs right across the picture, in every line, with no order from line to line. */
#pragma once

#include "noise/encoding.h"

#define SD_STRIPE_TONES 9

/* The banding in one direction. A pixel's error is its line's offset times the gain at its tone. */
typedef struct {
    int lines;
    float *offsets; /* for each channel and line; NULL if there is no banding */
    float gains[SD_STRIPE_TONES];
} SdBanding;

typedef struct {
    SdBanding rows, columns;
} SdStripes;

/* Reads a bounded probe, and only if that shows banding, narrow strips of the whole image. */
gboolean sd_stripes_find(const SdImage *image, const SdEncoding *encoding, SdStripes *stripes,
                         const SdJob *job, GError **error);
void sd_stripes_clear(SdStripes *stripes);

/* Works in place on perceptual channels. The outermost pixels are left as they are. */
void sd_stripes_remove(const SdStripes *stripes, int channels, SdPlanes *planes);
