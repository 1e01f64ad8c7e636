/* Step (i), sparse coding, and the other sums over the signals. The later steps need only m × m
 * moments of X and Y, so X is never stored. */
#pragma once

#include "base/cpu.h"
#include "transform/svr/svr.h"

typedef struct SdCoder SdCoder;

/* The problem must outlive the coder. */
SdCoder *sd_coder_new(const SdSvrProblem *problem, const SdJob *job, GError **error);
void sd_coder_free(SdCoder *coder);

/* Codes X = T(WY), by `sparsity` or if that is 0 by the problem's threshold. Fills `cross` with XYᵀ
 * and returns ‖WY − X‖²/‖WY‖². A held row takes no part in either. */
double sd_coder_run(SdCoder *coder, const float *transform, int sparsity, double *cross);

/* Fills `gram` with YYᵀ. */
void sd_coder_gram(const SdCoder *coder, double *gram);

/* A few signals and their coefficients, which fit in cache. */
typedef struct {
    int dimension, count;
    int stride; /* of coefficients, limits and cross: whole vectors, padded with zeros */
    const float *signals, *coefficients;
    int sparsity;        /* keep this many, or if 0 */
    const float *limits; /* those that exceed their row's limit */
} SdCodeChunk;

typedef struct {
    float *cross;
    double dropped, total; /* energies of the coefficients */
} SdCodeSums;

typedef struct {
    void (*add_codes)(const SdCodeChunk *chunk, SdCodeSums *sums);
} SdCoderKernels;

SD_DECLARE_KERNELS(SdCoderKernels, sd_coder_kernels)
