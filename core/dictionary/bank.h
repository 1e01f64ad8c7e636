/* A dictionary in the frequency domain.
 *
 * Filters go in pairs, as c = d₁ − i d₂, and their maps as z = x₁ + i x₂. Then d₁∗x₁ + d₂∗x₂ is the
 * real part of c∗z, and conj(C) R is the spectrum of both filters' correlations with a real r. An
 * odd filter out is paired with zeros. Each filter's middle lies at the grid's origin. */
#pragma once

#include "dictionary/fourier.h"

typedef struct {
    const SdFourier *fourier; /* borrowed; its side is no less than the filters' */
    SdModel *model;           /* the filters in space */
    int pairs;
    float *spectra; /* one grid for each pair */
    float *power;   /* Σ|Dₖ|² in the real and in the imaginary part of one grid */
} SdBank;

SdBank *sd_bank_new(const SdFourier *fourier, SdModel *model, GError **error);
void sd_bank_free(SdBank *bank);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SdBank, sd_bank_free)

static inline float *sd_bank_pair(const SdBank *bank, int pair)
{
    return bank->spectra + pair * bank->fourier->grid;
}

/* Takes other filters of the same size and count. The spectra and the power stay as they were. */
void sd_bank_set_model(SdBank *bank, SdModel *model);
/* Brings one pair's spectrum up to date with the model. `scratch` is one grid. */
void sd_bank_put_pair(SdBank *bank, int pair, float *scratch);
/* The way back: adds `factor` times the spectrum's inverse transform, cropped to the filters'
 * support, to the model's filters. It spoils the pair's spectrum. */
void sd_bank_take_pair(SdBank *bank, int pair, float factor, float *scratch);
/* Brings `power` up to date with the spectra. */
void sd_bank_sum_power(SdBank *bank);
