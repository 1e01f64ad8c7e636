/* Pooling what repeats in a picture, however far apart: letters, bricks, windows, weave.
 *
 * The analysis keeps a bounded store of examples, and learns an index of their patches. Each patch
 * of the picture is then estimated afresh as a weighted mean of the noisy examples most like it.
 * That estimate replaces the pilot as far as it is likely to be the better one. */
#pragma once

#include "noise/noise.h"

/* The planes of a window of examples, both of luma. */
enum {
    SD_EXAMPLE_PILOT,
    SD_EXAMPLE_NOISY,
    SD_EXAMPLE_PLANES,
};

typedef struct SdRepeats SdRepeats;

/* Takes the windows over. `variance` is that of the noise in them. The motifs of `model`, which
 * may be NULL, join them as examples without noise. */
SdRepeats *sd_repeats_new(GPtrArray *windows, const SdModel *model, float variance,
                          const SdJob *job, GError **error);
void sd_repeats_free(SdRepeats *repeats);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SdRepeats, sd_repeats_free)

/* Improves the luma of `pilot`, with a patch at every `step` pixels each way, or with 0 at
 * the usual distance. */
SdStage sd_repeats_stage(const SdRepeats *repeats, const SdNoisyImage *image, SdStage *pilot,
                         int step);
