#include "planted.h"

#include <math.h>

#include "dictionary/filters.h"

double random_normal(GRand *random)
{
    const double radius = sqrt(-2 * log(1 - g_rand_double(random)));
    return radius * cos(2 * G_PI * g_rand_double(random));
}

SdModel *random_filters(GRand *random, int size, int count)
{
    SdModel *model = sd_model_new(SD_MODEL_DICTIONARY, size, count);
    for (int i = 0; i < count * size * size; i++)
        model->atoms[i] = (float)random_normal(random);
    for (int k = 0; k < count; k++)
        sd_filter_normalise(sd_filter_at(model, k), size);
    return model;
}

float tap_between(const SdModel *model, int filter, int side, int pixel, int coefficient)
{
    const int x = (pixel % side - coefficient % side + model->size / 2 + side) % side;
    const int y = (pixel / side - coefficient / side + model->size / 2 + side) % side;
    return x < model->size && y < model->size ? sd_filter_at(model, filter)[y * model->size + x]
                                              : 0;
}

void synthesise(const SdModel *model, const float *maps, int side, float *image)
{
    const int area = side * side;
    memset(image, 0, area * sizeof(float));
    for (int i = 0; i < model->count * area; i++)
        for (int pixel = 0; maps[i] != 0 && pixel < area; pixel++)
            image[pixel] += maps[i] * tap_between(model, i / area, side, pixel, i % area);
}

float *sparse_maps(GRand *random, int count, int side, int non_zeros)
{
    const int area = side * side;
    float *maps = g_new0(float, (gsize)count *area);
    for (int i = 0; i < count * non_zeros; i++) {
        const int at = i % count * area + g_rand_int_range(random, 0, area);
        const float sign = g_rand_boolean(random) ? 1 : -1;
        maps[at] = sign * (float)g_rand_double_range(random, 1, 2);
    }
    return maps;
}

float *maps_of(SdCbpdn *solver)
{
    const gsize area = solver->bank->fourier->grid / 2;
    float *maps = g_new0(float, solver->bank->model->count *area);
    for (int k = 0; k < solver->bank->model->count; k++) {
        const float *pair = sd_cbpdn_maps(solver, k / 2, (double[2]){0});
        for (gsize i = 0; i < area; i++)
            maps[k * area + i] = pair[2 * i + k % 2];
    }
    return maps;
}
