/* Which tiles of which stages a rectangle of the result takes, and in what order. */
#pragma once

#include "pipeline/chain.h"

struct SdChain {
    SdImage image;
    GPtrArray *stages; /* inputs before their readers; the source first */
};

typedef struct {
    const SdChain *chain;
    const SdStage *stage;
    SdRect rect;
    GPtrArray *needs;   /* the tiles that it reads */
    GPtrArray *readers; /* the tiles that read it */

    /* Kept by the thread that runs the chain. */
    guint unmet_needs, unfinished_readers;
    gboolean admitted;
    GCancellable *cancellable;

    /* Filled in by the work. */
    SdPlanes *planes;
    float *pixels; /* interleaved: read for the source, to be written for the result */
    GError *error;
} SdTile;

/* Appends the tiles for `rect`, each after those that it needs. They follow the result's tiles in
 * raster order, so only a few rows of each stage's tiles are alive at once. */
void sd_tiles_plan(const SdChain *chain, SdRect rect, GQueue *order);

/* Runs the tile's stage. Every tile that it needs must be finished. */
void sd_tile_compute(SdTile *tile);
void sd_tile_free(SdTile *tile);

/* The part of an input that a rectangle of the stage reads. It may reach past the image. */
SdRect sd_stage_reach(const SdStage *stage, const SdStageInput *input, SdRect rect);
