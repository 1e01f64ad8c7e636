/* One rectangle of one stage, as a piece of work. */
#pragma once

#include "tiles/chain.h"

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

/* Runs the tile's stage. Every tile that it needs must be finished. */
void sd_tile_compute(SdTile *tile);
void sd_tile_free(SdTile *tile);
