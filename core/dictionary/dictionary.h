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

/* Learns from the first plane of SdPlanes. Starts from `start`, or if that is NULL from the
 * windows' motifs and the nearest of the shipped dictionaries. `watch` may be NULL. */
SdModel *sd_dictionary_fit(const GPtrArray *windows, const SdModel *start,
                           const SdSettings *settings, SdWatchFunc watch, const SdJob *job,
                           GError **error);

/* Gives a model that is not shared yet the squares that recur in the windows. */
gboolean sd_dictionary_keep_motifs(SdModel *model, const GPtrArray *windows, GError **error);

/* The filter count at which ℓ0,∞ levels off on these windows, or 0 on error. */
int sd_dictionary_suggest_count(const GPtrArray *windows, const SdSettings *settings,
                                const SdJob *job, GError **error);

/* Fills in a stage that denoises by CBPDN, guided by `pilot`. The dictionary's filters have unit
 * norm; from a transform they may be as small as 4×4 and as many as 256. */
gboolean sd_dictionary_stage(SdStage *stage, const SdNoisyImage *image, SdStage *pilot,
                             SdModel *dictionary, const SdSettings *settings, GError **error);
