/* A square transform made ready for denoising one plane. */
#pragma once

#include "noise/noise.h"

#define SD_DCT_SIDE SD_SPECTRUM_SIDE
#define SD_MAX_PATCH_SIDE 16
#define SD_MAX_PATCH_AREA (SD_MAX_PATCH_SIDE * SD_MAX_PATCH_SIDE)

typedef struct {
    int side;
    int area;   /* side² */
    int padded; /* area, rounded up to whole vectors */
    /* Both area × padded, or NULL for the 8×8 DCT, which has a fast path. Row i of `analysis` holds
     * what pixel i adds to each coefficient, and row i of `synthesis` the converse. */
    float *analysis, *synthesis;
    /* The noise on each coefficient, where the gain is 1. The first is the patch's mean. */
    float variance[SD_MAX_PATCH_AREA];
    float mean_variance;                                              /* of all but the first */
    float precision[SD_MAX_PATCH_AREA], whitening[SD_MAX_PATCH_AREA]; /* 1/variance, and its root */
    /* A patch's weight tapers towards its edges: each way, and both ways together. */
    float taper[SD_MAX_PATCH_SIDE], window[SD_MAX_PATCH_AREA];
} SdBasis;

/* A NULL transform stands for the 8×8 DCT. */
void sd_basis_init(SdBasis *basis, const SdModel *transform, const SdSpectrum *spectrum);
void sd_basis_clear(SdBasis *basis);
