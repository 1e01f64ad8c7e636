/* The 8×8 patches that noise is measured on, at each scale. */
#pragma once

#include "noise/noise.h"

/* A picture's detail shows most, against its noise, at low frequencies. */
static inline gboolean sd_is_texture_bin(int bin)
{
    return bin > 0 && bin / SD_SPECTRUM_SIDE + bin % SD_SPECTRUM_SIDE <= 5;
}

typedef struct {
    float brightness;
    float unclipped;     /* the share of the noise's variance that clipping has left */
    float *coefficients; /* of the DCT: 64 for each plane */
    float texture;       /* luma's energy in the bins of sd_is_texture_bin() */
} SdPatch;

typedef struct {
    int planes;
    int count;
    int looked_at; /* valid patches, those that cannot show noise included */
    SdPatch *patches;
    float *memory;
} SdPatchSet;

/* Fills one set for each scale from windows of perceptual channels. Leaves out the patches that
 * cannot show noise: invalid, burnt out, or drawn rather than photographed. */
gboolean sd_patch_sets_fill(SdPatchSet sets[SD_MAX_LEVELS], const SdEncoding *encoding,
                            const GPtrArray *windows, GError **error);
/* Changes a set's luma from the mean of the channels to that of an encoding with this tilt. */
void sd_patch_set_tilt(const SdPatchSet *set, float tilt);
void sd_patch_sets_clear(SdPatchSet sets[SD_MAX_LEVELS]);

/* The value that `rank` others lie under. Reorders the values. */
float sd_nth_smallest(float *values, int count, int rank);

/* Sets the noise's gain by brightness from the flattest patches at each. For white noise that is
 * the gain before clipping, and it stays 1 unless it changes by more than detail could explain. */
void sd_measure_gain(const SdPatchSet *set, gboolean white, SdNoise *noise);
