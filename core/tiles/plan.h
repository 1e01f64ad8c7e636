/* Which tiles of which stages a rectangle of the result takes, and in what order. */
#pragma once

#include "tiles/tile.h"

/* Appends the tiles for `rect`, each after those that it needs. They follow the result's tiles in
 * raster order, so only a few rows of each stage's tiles are alive at once. */
void sd_tiles_plan(const SdChain *chain, SdRect rect, GQueue *order);
