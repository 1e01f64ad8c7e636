/* What repeats in a picture: its letters, joints and window corners. */
#pragma once

#include "sparse.h"

/* High-pass squares, one after another. */
typedef struct {
    float *pixels;
    int side, count;
} SdSquares;

/* Starts the last filters of `model` from motifs, as far as there are any. Some filters are always
 * left, for all that does not repeat. */
gboolean sd_motifs_plant(SdModel *model, const SdSquares *squares, GError **error);

/* Fills model->motifs from the windows that the squares were made from. */
gboolean sd_motifs_keep(SdModel *model, const SdSquares *squares, const GPtrArray *windows,
                        GError **error);
