/* Denoising drawables. */
#pragma once

#include "recipe.h"
#include "source.h"

/* Whether a copy of this drawable can take the result. */
gboolean denoise_can_make_layer(Drawable drawable);

/* Refuses sources that cannot be written to. */
gboolean denoise_check_sources(const GPtrArray *sources, gboolean new_layer, GError **error);

/* Denoises the sources of one image, in one undo step, or changes nothing. `analysis` is one of
 * the first source with this recipe, or NULL. */
gboolean denoise_sources(const GPtrArray *sources, const Recipe *recipe, SdAnalysis *analysis,
                         const SdJob *job, GError **error);
