/* Denoising drawables: plug-in-sparse-denoise. */
#pragma once

#include "recipe.h"
#include "source.h"

/* Whether a copy of this drawable can take the result. */
gboolean denoise_can_make_layer(Drawable drawable);

/* Denoises the sources of one image, in one undo step, or changes nothing. `analysis` is one of
 * the first source with this recipe, or NULL. */
gboolean denoise_sources(const GPtrArray *sources, const Recipe *recipe, SdAnalysis *analysis,
                         const SdJob *job, GError **error);

/* Opens the dialog on a recipe, which it edits, and denoises unless the user backs out. */
gboolean denoise_with_dialog(const Drawable *drawables, int count, Recipe *recipe, GError **error);
