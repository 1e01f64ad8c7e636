/* One step of the work, as the tile scheduler sees it: a function from rectangles of its inputs to
 * a rectangle of its own planes. */
#pragma once

#include "base/planes.h"

#define SD_STAGE_MAX_INPUTS 5

typedef struct SdStage SdStage;

typedef struct {
    SdStage *stage;
    int margin; /* how far past a tile it is read, in the input's own pixels */
    int planes; /* how many of its planes are read, from the first; 0 for all */
} SdStageInput;

/* Fills all of `out`. Each of `in` covers the tile and its margin, mirrored past the image's edges.
 * These are the tile's own copies, and the function may overwrite them. It runs on any worker,
 * several at once. */
typedef gboolean (*SdStageFunc)(const void *data, SdPlanes *const *in, SdPlanes *out,
                                GError **error);

struct SdStage {
    int level; /* the image is halved this many times */
    int planes;
    SdStageInput inputs[SD_STAGE_MAX_INPUTS];
    /* 0 where a pixel's bits do not depend on the tile that it is computed in, so that tiles may be
     * cut down to what is wanted. Otherwise the side of the stage's tiles, which lie on a grid
     * fixed to the image and are cut by its edges alone. */
    int fixed_tile;
    /* If not 0, `out` reaches this far past the tile and starts as zeros, and readers get the sum
     * of the overlapping tiles. No work is then done twice at tile edges. */
    int spill;
    SdStageFunc run;
    gpointer data;
    GDestroyNotify free_data; /* or NULL */
};
