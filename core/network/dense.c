/* The matrix product of a layer, with one place in each lane. */
#include "base/vector.h"
#include "network/network.h"

/* As many sums as fit in the registers. */
enum {
    ROWS = LANES == 16 ? SD_LAYER_RUN : SD_LAYER_RUN / 2
};

INLINE void run_rows(const SdLayer *layer, int first, const float *in, const int *offsets,
                     float *out, int stride, SdLayerFlags flags)
{
    const int inputs = layer->inputs;
    const float *weights = layer->weights + first * inputs;
    Vec sums[ROWS][2];
    UNROLL
    for (int row = 0; row < ROWS; row++)
        sums[row][0] = sums[row][1] = vec_fill(layer->bias[first + row]);
    for (int i = 0; i < inputs; i++) {
        const Vec left = vec_load(in + offsets[i]), right = vec_load(in + offsets[i] + LANES);
        UNROLL
        for (int row = 0; row < ROWS; row++) {
            sums[row][0] += weights[row * inputs + i] * left;
            sums[row][1] += weights[row * inputs + i] * right;
        }
    }
    UNROLL
    for (int i = 0; i < 2 * ROWS; i++) {
        float *to = out + (gssize)(first + i / 2) * stride + i % 2 * LANES;
        Vec value = sums[i / 2][i % 2];
        if (flags & SD_LAYER_ADD)
            value += vec_load(to);
        vec_store(to, flags & SD_LAYER_RECTIFY ? vec_max(value, (Vec){0}) : value);
    }
}

static void run(const SdLayer *layer, const float *in, const int *offsets, SdMaps out,
                SdLayerFlags flags)
{
    for (int place = 0; place < out.places; place += 2 * LANES)
        for (int first = 0; first < layer->outputs; first += ROWS)
            run_rows(layer, first, in + place, offsets, out.data + place, out.stride, flags);
}

SD_DEFINE_KERNELS(SdDenseKernels, sd_dense_kernels) = {run};
