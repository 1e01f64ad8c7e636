/* The square transform, as the pipeline sees it. */
#pragma once

#include "noise/noise.h"

/* The DCT of that size, as a model. */
SdModel *sd_transform_dct(int side);
/* Refuses a transform that cannot be inverted. The calls below take only one that passed. */
gboolean sd_transform_check(const SdModel *transform, GError **error);
/* The columns of W⁻¹ with unit norm, as a dictionary for CBPDN. */
SdModel *sd_transform_as_dictionary(const SdModel *transform);

/* Learns from patches of the first plane of SdPlanes. `noise` is NULL where they have been
 * denoised. Starts from `start`, or if that is NULL from the DCT. `watch` may be NULL. */
SdModel *sd_transform_fit(const GPtrArray *windows, const SdSpectrum *noise, const SdModel *start,
                          const SdSettings *settings, SdWatchFunc watch, const SdJob *job,
                          GError **error);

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
} SdPass;

/* Shrinks single patches, at one position in `spacing`. */
SdStage sd_sliding_stage(const SdPass *pass, int spacing);

/* Shrinks groups of similar patches into weighted sums, which sd_average_stage() divides out. */
SdStage sd_group_stage(const SdPass *pass, const SdSettings *settings);
SdStage sd_average_stage(const SdPass *pass, SdStage *sums);
