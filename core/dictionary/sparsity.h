/* The local ℓ0,∞ norm of Papyan, Sulam and Elad. */
#pragma once

#include "dictionary/cbpdn.h"

/* The most non-zero coefficients, over all of the solver's maps, that touch any one patch of the
 * filters' size: a window of 2 × size − 1 pixels a side on the periodic grid. */
int sd_l0_infinity(SdCbpdn *solver);
