/* Convolutional dictionary learning: one ADMM iteration of sparse coding on each image, then one
 * step of the accelerated proximal gradient consensus update (Silva and Rodríguez, 2018). */
#pragma once

#include "sparse.h"

typedef struct {
    const float *pixels; /* high-pass images one after another, each taken as periodic */
    int side, count;     /* the side comes from sd_fourier_side() and holds a filter */
    float lambda;
    int iterations;
    SdWatchFunc watch; /* or NULL */
    /* Whether the first filters are already good. The codes then settle before the filters first
     * move, and under a larger ρ; otherwise the first rough codes would spoil the filters. */
    gboolean warm_start;
} SdTraining;

/* The result carries the objective and the ℓ0,∞ norm that it ended on. Its bits do not depend on
 * the number of threads. */
SdModel *sd_learn_dictionary(const SdTraining *training, const SdModel *start, const SdJob *job,
                             GError **error);
