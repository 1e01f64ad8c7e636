/* The inner loops of the dictionary's solvers. Arrays hold interleaved complex numbers, and a
 * length counts floats: always whole vectors. */
#pragma once

#include "base/cpu.h"
#include "base/planes.h"

/* Rows that are transformed together: one cache line of complex numbers once they are columns. */
#define SD_STRIP_ROWS 8

/* The spectra in r = (s − Dy + Du) / (DDᴴ + ρ). cbpdn.h explains the symbols. */
typedef struct {
    gsize length;
    float *residual;
    const float *signal, *power, *dy;
    float *du;
    float rho, relaxation, u_scale;
} SdLinearStep;

/* Some rows of one pair of v, in space. They stand for y = soft(v, threshold × w). */
typedef struct {
    gsize length;
    float *v;
    const float *weights; /* or NULL for 1 */
    float threshold;
} SdMapStrip;

/* Squared norms, summed over the strips. */
typedef struct {
    double x, y, u, x_minus_y, y_change;
} SdAdmmNorms;

typedef struct {
    float last_threshold; /* that splits the last iteration's v */
    float u_scale, alpha;
    SdAdmmNorms *norms; /* to add to, or NULL */
} SdRelaxation;

typedef struct {
    int at; /* in the pair's grid: twice the pixel, plus 1 for the second map */
    float value;
} SdNonZero;

/* The non-zeros of one pair of maps, with the filters and the image that they link. */
typedef struct {
    const SdNonZero *list;
    int count, side;
    SdPlanes *canvas;
    float *filters;
    int size, filter_count; /* the count is 1 for an odd filter out */
} SdListedPair;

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
    /* sum += a b, sum += conj(a) b, and out = conj(a) b */
    void (*add_product)(float *sum, const float *a, const float *b, gsize length);
    void (*add_correlation)(float *sum, const float *a, const float *b, gsize length);
    void (*correlate)(float *out, const float *a, const float *b, gsize length);
    double (*squared_norm)(const float *values, gsize length);
    /* Finds r, and replaces Du with the Dv that the iteration will end on. */
    void (*find_residual)(const SdLinearStep *step);
    /* v = αx + (1 − α)y + u, where x = y − u + `correlation`. */
    void (*relax)(const SdMapStrip *strip, const float *correlation,
                  const SdRelaxation *relaxation);
    /* Writes `scale` times y, and adds the weighted ℓ1 norm of each of the two maps to `l1`. */
    void (*shrink)(const SdMapStrip *strip, float scale, float *out, double l1[2]);
    /* Appends the non-zeros of y to a list of `count`, for a strip that begins at `first`. Returns
     * the new count, or one more than the capacity if they do not fit. */
    int (*list)(const SdMapStrip *strip, int first, SdNonZero *list, int count, int capacity);
    /* For each non-zero, the first adds its value times its filter to the canvas, and the second
     * adds its value times that patch of the canvas to the filter. */
    void (*scatter)(const SdListedPair *pair);
    void (*gather)(const SdListedPair *pair);
    /* weight = σ√g / (1 + relief × energy / g), for a deviation σ and a gain g. */
    void (*weigh)(const SdWeighing *pair);
} SdDictionaryKernels;

SD_DECLARE_KERNELS(SdDictionaryKernels, sd_dictionary_kernels)
