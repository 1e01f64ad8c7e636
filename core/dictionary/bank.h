/* A dictionary in the frequency domain.
 *
 * Filters go in pairs, as c = d₁ − i d₂, and their maps as z = x₁ + i x₂. Then d₁∗x₁ + d₂∗x₂ is the
 * real part of c∗z, and conj(C) R is the spectrum of both filters' correlations with a real r. An
 * odd filter out is paired with zeros. Each filter's middle lies at the grid's origin. */
#pragma once

#include "dictionary/fourier.h"

typedef struct {
    const SdFourier *fourier; /* borrowed; its side is no less than the filters' */
    int size, count, pairs;
    float *spectra; /* one grid for each pair */
    float *power;   /* Σ|Dₖ|² in the real and in the imaginary part of one grid */
} SdBank;

/* All zeros. */
SdBank *sd_bank_new(const SdFourier *fourier, int size, int count, GError **error);
SdBank *sd_bank_from_model(const SdFourier *fourier, const SdModel *model, GError **error);
void sd_bank_free(SdBank *bank);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SdBank, sd_bank_free)

static inline float *sd_bank_pair(const SdBank *bank, int pair)
{
    return bank->spectra + pair * bank->fourier->grid;
}

/* Transforms one pair out of the array of all filters. `scratch` is one grid. */
void sd_bank_put_pair(SdBank *bank, int pair, const float *filters, float *scratch);
/* The way back, cropped to the filters' support and not normalised. Spoils the pair's spectrum. */
void sd_bank_take_pair(SdBank *bank, int pair, float *filters, float *scratch);
/* Brings `power` up to date with the spectra. */
void sd_bank_sum_power(SdBank *bank);

/* The spectrum of Σ dₖ∗xₖ, from those of the paired maps. Several sets of maps, one after another,
 * share one pass over the filters and fill as many grids. */
void sd_bank_synthesise(const SdBank *bank, const float *maps, int sets, float *out);
