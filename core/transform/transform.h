/* Learning a square sparsifying transform. core/patches denoises with it. */
#pragma once

#include "noise/noise.h"

/* The DCT of that size, as a model. */
SdModel *sd_transform_dct(int side);
/* Refuses a transform that cannot be inverted. The calls below take only one that passed. */
gboolean sd_transform_check(const SdModel *transform, GError **error);
/* Makes the flattest row exactly flat and puts it first, and gives the rest zero mean, so that
 * shrinking never shifts a tone. Rows get unit norm. Our own transforms are only rescaled. */
SdModel *sd_transform_flatten(const SdModel *transform);
/* Row i of the result is column i of W⁻¹. It is NULL if W is singular. */
SdModel *sd_transform_invert(const SdModel *transform);
/* The columns of W⁻¹ with unit norm, as a dictionary for CBPDN. */
SdModel *sd_transform_as_dictionary(const SdModel *transform);

/* Learns from patches of the first plane of SdPlanes. `noise` is NULL where they have been
 * denoised. Starts from `start`, or if that is NULL from the DCT. `watch` may be NULL. */
SdModel *sd_transform_fit(const GPtrArray *windows, const SdSpectrum *noise, const SdModel *start,
                          const SdSettings *settings, SdWatchFunc watch, const SdJob *job,
                          GError **error);
