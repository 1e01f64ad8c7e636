/* The inner loops of the dictionary's solvers. Arrays hold interleaved complex numbers, and a
 * length counts floats: always whole vectors. */
#pragma once

#include "base/cpu.h"

/* Rows that are transformed together: one cache line of complex numbers once they are columns. */
#define SD_STRIP_ROWS 8

/* The terms of r = (s − Dy + Du) / (DDᴴ + ρ), over the whole grid. */
typedef struct {
    gsize length;
    float *correction;
    const float *signal, *power;
    float *dy, *du;
    float rho, relaxation, u_scale;
} SdCorrectionGrids;

/* Some rows of the spectra that one ADMM iteration works on, for one pair of filters. */
typedef struct {
    gsize length;
    const float *filters;
    const float *correction; /* r, such that x = y − u + Dᴴr */
    float *y, *u;
    float *dy; /* the sum over the pairs so far */
    float relaxation;
    float u_scale; /* a change of ρ that u has yet to follow */
} SdAdmmRows;

/* Squared norms, summed over the rows. */
typedef struct {
    double x, y, u, x_minus_y, y_change;
} SdAdmmNorms;

/* A strip of one pair of maps, on its way from x + u to y. */
typedef struct {
    gsize length;
    float *maps;
    const float *weights; /* or NULL for 1 */
    float *non_zeros;     /* or NULL; counts up wherever y is not 0 */
    float threshold;
    float scale; /* of the result */
} SdShrinkStrip;

/* What the denoiser's ℓ1 weights are made from, for one pair of filters. */
typedef struct {
    int side;
    const float *maps;      /* the pilot's dense code */
    const float *gain_root; /* √g, in both parts of a grid */
    float deviation[2];     /* of the noise on each filter, where the gain is 1 */
    float relief[2];        /* how fast a weight falls with the energy of the code around it */
    float *weights;
} SdWeighing;

typedef struct {
    /* Makes a strip of a grid's columns, starting at `columns`. */
    void (*transpose)(float *strip, const float *columns, int side);
    /* sum += a b, and sum += conj(a) b */
    void (*add_product)(float *sum, const float *a, const float *b, gsize length);
    void (*add_correlation)(float *sum, const float *a, const float *b, gsize length);
    double (*squared_norm)(const float *values, gsize length);
    /* Finds r, leaves D(relaxed x + u) in du, and clears dy. */
    void (*correct)(const SdCorrectionGrids *grids);
    /* u += relaxed x */
    void (*relax)(const SdAdmmRows *rows);
    /* Soft thresholding. Adds the weighted ℓ1 norm of each of the two maps to `l1`. */
    void (*shrink)(const SdShrinkStrip *strip, double l1[2]);
    /* u −= y, and dy += D y, with the new y. */
    void (*advance)(const SdAdmmRows *rows);
    /* Adds to the norms, given y and u from before the iteration. */
    void (*measure)(const SdAdmmRows *rows, const float *old_y, const float *old_u,
                    SdAdmmNorms *norms);
    /* weight = σ√g / (1 + relief × energy / g), for a deviation σ and a gain g. */
    void (*weigh)(const SdWeighing *pair);
} SdDictionaryKernels;

SD_DECLARE_KERNELS(SdDictionaryKernels, sd_dictionary_kernels)
