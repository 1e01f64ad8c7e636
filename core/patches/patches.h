/* Denoising by shrinking the coefficients of patches, alone or in groups of similar ones. */
#pragma once

#include "noise/noise.h"

/* A denoising pass. The first kind keeps the coefficients that stand out of the noise. A refinement
 * takes the last estimate as its pilot, and works in the DCT: it gains most in a basis other than
 * the one that made the pilot. */
typedef struct {
    const SdNoisyImage *image;
    SdRect bounds;            /* of the image at this scale */
    const SdModel *transform; /* for luma; NULL for the DCT */
    SdStage *estimate;        /* the last pass's; NULL for the first pass of single patches */
    int refinement;           /* which one this is, counted from 1; 0 for the first kind */
    gboolean luma_only;       /* the estimate's chroma, if there is one, passes through */
    gboolean selective;       /* groups only where the estimate shows that they would gain */
} SdPass;

/* Shrinks single patches, at one position in `spacing`. */
SdStage sd_sliding_stage(const SdPass *pass, int spacing);

/* Shrinks groups of similar patches into weighted sums, which sd_average_stage() divides out. */
SdStage sd_group_stage(const SdPass *pass, const SdSettings *settings);
SdStage sd_average_stage(const SdPass *pass, SdStage *sums);
