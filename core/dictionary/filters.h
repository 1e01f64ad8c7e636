/* A dictionary's filters in space. */
#pragma once

#include "sparse.h"

static inline float *sd_filter_at(const SdModel *model, int filter)
{
    return model->atoms + (gsize)filter * model->size * model->size;
}

/* Scales to unit norm, and returns the norm it had. Zeros become one tap in the middle. */
double sd_filter_normalise(float *filter, int size);

/* The same filters at another size and count. They are cropped or padded about their centres of
 * energy; a larger count is filled with turned and mirrored copies. */
SdModel *sd_filters_resize(const SdModel *model, int size, int count);
