/* Problems with a known answer, made by plain sums in space. */
#pragma once

#include "dictionary/cbpdn.h"

/* Gaussian taps, at unit norm. */
SdModel *random_filters(GRand *random, int size, int count);
double random_normal(GRand *random);

/* The tap that a map's coefficient puts on a pixel this far from it, on a periodic grid. */
float tap_between(const SdModel *model, int filter, int side, int pixel, int coefficient);
/* image = Σ dₖ∗xₖ, with the maps one after another. */
void synthesise(const SdModel *model, const float *maps, int side, float *image);
/* Maps with this many coefficients each, of magnitude 1 to 2. */
float *sparse_maps(GRand *random, int count, int side, int non_zeros);

/* The solver's code y, as maps one after another. */
float *maps_of(SdCbpdn *solver);
