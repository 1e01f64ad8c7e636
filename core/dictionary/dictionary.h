/* The convolutional dictionary, as the pipeline sees it. */
#pragma once

#include "noise/noise.h"

/* What to learn from: this many windows of the pilot's luma at most, each this many pixels a side
 * (less where the image is smaller). The values span about 0 to 1. */
typedef struct {
    int side, count;
} SdWindowPlan;

/* `to_keep` is TRUE for a model that a user will save, FALSE for one denoising run. */
SdWindowPlan sd_dictionary_plan(const SdSettings *settings, gboolean to_keep);

/* The same filters at another size and count. They are cropped or padded about their centres of
 * energy; a larger count is filled with turned and mirrored copies. */
SdModel *sd_filters_resize(const SdModel *model, int size, int count);

/* Learns from the first plane of SdPlanes. With `plant_motifs`, the windows' motifs first replace
 * some of the filters of `start`. `watch` may be NULL. */
SdModel *sd_dictionary_fit(const GPtrArray *windows, SdModel *start, gboolean plant_motifs,
                           const SdSettings *settings, SdWatchFunc watch, const SdJob *job,
                           GError **error);

/* Gives a model that is not shared yet the squares that recur in the windows. */
gboolean sd_dictionary_keep_motifs(SdModel *model, const GPtrArray *windows, GError **error);

/* Fills in a stage that denoises by CBPDN, guided by `pilot`. The dictionary's filters have unit
 * norm; from a transform they may be as small as 4×4 and as many as 256. */
gboolean sd_dictionary_stage(SdStage *stage, const SdNoisyImage *image, SdStage *pilot,
                             SdModel *dictionary, const SdSettings *settings, GError **error);
