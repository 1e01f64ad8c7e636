/* A dictionary's filters in space. */
#pragma once

#include "dictionary/dictionary.h"

static inline float *sd_filter_at(const SdModel *model, int filter)
{
    return model->atoms + (gsize)filter * model->size * model->size;
}

/* Scales to unit norm, and returns the norm it had. Zeros become one tap in the middle. */
double sd_filter_normalise(float *filter, int size);
