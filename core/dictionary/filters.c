#include "dictionary/filters.h"

#include <math.h>

double sd_filter_normalise(float *filter, int size)
{
    double energy = 0;
    for (int i = 0; i < size * size; i++)
        energy += (double)filter[i] * filter[i];
    const double norm = sqrt(energy);
    if (norm == 0)
        filter[size / 2 * size + size / 2] = 1;
    else
        for (int i = 0; i < size * size; i++)
            filter[i] = (float)(filter[i] / norm);
    return norm;
}

/* The corner of the square of `size` about the filter's centre of energy, kept where it loses the
 * least: inside a larger filter, around a smaller one. */
static SdRect frame_of(const float *filter, int old_size, int size)
{
    double x = 0, y = 0;
    for (int i = 0; i < old_size * old_size; i++) {
        const int row = i / old_size, column = i % old_size;
        x += filter[i] * filter[i] * (column + 0.5);
        y += filter[i] * filter[i] * (row + 0.5);
    }
    const int lowest = MIN(0, old_size - size), highest = MAX(0, old_size - size);
    const int left = (int)lround(x - size / 2.0), top = (int)lround(y - size / 2.0);
    return (SdRect){CLAMP(left, lowest, highest), CLAMP(top, lowest, highest), size, size};
}

SdModel *sd_filters_resize(const SdModel *model, int size, int count)
{
    SdModel *resized = sd_model_new(SD_MODEL_DICTIONARY, size, count);
    for (int k = 0; k < count; k++) {
        const float *from = sd_filter_at(model, k % model->count);
        float *to = sd_filter_at(resized, k);
        const SdRect frame = frame_of(from, model->size, size);
        const int copy = k / model->count;
        for (int y = MAX(0, -frame.y); y < MIN(size, model->size - frame.y); y++)
            for (int x = MAX(0, -frame.x); x < MIN(size, model->size - frame.x); x++) {
                const int mirrored = copy & 2 ? size - 1 - x : x;
                to[copy & 1 ? mirrored * size + y : y * size + mirrored] =
                    from[(frame.y + y) * model->size + frame.x + x];
            }
        sd_filter_normalise(to, size);
    }
    return resized;
}
