/* The sparse code y of one periodic image, in the form that is quickest to convolve.
 *
 * A pair of maps with few non-zeros is a list of them, and each adds one filter to the image. A
 * fuller pair is a spectrum. A code that has converged is nearly always all lists. */
#pragma once

#include "dictionary/bank.h"

typedef struct {
    const SdFourier *fourier; /* borrowed */
    int pairs;
    int capacity; /* of a list */
    /* For each pair: its non-zeros, its list, and a grid for its spectrum. A count past the
     * capacity means that the spectrum holds, and is no longer exact. */
    int *counts;
    SdNonZero *lists;
    float *spectra;
    /* An image in space, with a margin that a filter at its edge reaches into. */
    SdPlanes *canvas;
} SdCode;

/* All zeros. */
SdCode *sd_code_new(const SdBank *bank, GError **error);
void sd_code_free(SdCode *code);

static inline gboolean sd_code_is_listed(const SdCode *code, int pair)
{
    return code->counts[pair] <= code->capacity;
}

static inline float *sd_code_spectrum(const SdCode *code, int pair)
{
    return code->spectra + pair * code->fourier->grid;
}

/* These two compute Σ dₖ∗yₖ: as a spectrum in `out`, or in space on the canvas. They read the
 * bank's spectra only for pairs that are not listed. `scratch` is two grids. */
void sd_code_synthesise(SdCode *code, const SdBank *bank, float *out, float *scratch);
void sd_code_draw(SdCode *code, const SdBank *bank, float *scratch);

/* The squared norm of the image on the canvas. */
double sd_code_canvas_energy(const SdCode *code);
/* Makes the canvas the misfit Σ dₖ∗yₖ − s. If any pair is not listed, the first of the two grids of
 * `scratch` gets the misfit's spectrum. */
void sd_code_draw_misfit(SdCode *code, const SdBank *bank, const float *pixels, float *scratch);
/* Correlates one pair of maps with that misfit, which gives their filters' gradients. They are
 * added to the model of `sum` if the pair is listed, and otherwise to its spectrum. */
void sd_code_correlate(const SdCode *code, int pair, const float *misfit, SdBank *sum);
