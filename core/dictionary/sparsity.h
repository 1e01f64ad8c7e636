/* The local ℓ0,∞ norm of Papyan, Sulam and Elad. */
#pragma once

#include "base/planes.h"

/* The most non-zero coefficients, over all maps, that touch any one patch of the filters' size: a
 * window of 2 × size − 1 pixels a side on the periodic grid. `non_zeros` is the solver's. */
int sd_l0_infinity(const float *non_zeros, int side, int size);
