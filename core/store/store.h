/* Stored things, as the rest of the core sees them. */
#pragma once

#include "sparse.h"

/* The shipped starting dictionary whose number of filters is nearest to `filter_count`. */
SdModel *sd_shipped_dictionary(int filter_count, GError **error);
