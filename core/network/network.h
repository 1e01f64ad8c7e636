/* Small neural networks: their compiled-in weights, and layers that act on many places at once. */
#pragma once

#include "base/cpu.h"
#include "base/planes.h"

/* out = weights · in + bias. A 3×3 convolution is such a layer on nine shifted copies. */
typedef struct {
    int outputs, inputs;
    const float *weights; /* outputs × inputs */
    const float *bias;
} SdLayer;

/* Points `count` layers at a weights file of this folder, which train/run writes. */
void sd_layers_load(const char *name, SdLayer *layers, int count);

/* A value for each channel at each place. The places of a grid lie row by row. */
typedef struct {
    int channels, places;
    int stride; /* floats from channel to channel */
    float *data;
} SdMaps;

static inline float *sd_maps_row(SdMaps maps, int channel)
{
    return maps.data + (gssize)channel * maps.stride;
}

/* Owns the maps of one evaluation. Once memory has run out, sd_maps_new() gives maps without data,
 * so that a network can ask for all that it needs and check once. */
typedef struct {
    GPtrArray *blocks;
    GError *error;
} SdArena;

void sd_arena_clear(SdArena *arena);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SdArena, sd_arena_clear)
gboolean sd_arena_check(SdArena *arena, GError **error);

/* All zeros. A convolution over a grid of this `width` may read past either end; give 0 for maps
 * that none reads. */
SdMaps sd_maps_new(SdArena *arena, int channels, int places, int width);
/* Some of the channels, sharing their memory. */
SdMaps sd_maps_part(SdMaps maps, int first, int channels);

typedef enum {
    SD_LAYER_PLAIN = 0,
    SD_LAYER_ADD = 1 << 0,     /* adds to what the output holds */
    SD_LAYER_RECTIFY = 1 << 1, /* then makes negative values 0 */
} SdLayerFlags;

/* A place's result does not depend on where it lies in the maps. */
void sd_layer_run(const SdLayer *layer, SdMaps in, SdMaps out, SdLayerFlags flags);
/* The places at the border of the grid come out meaningless. */
void sd_layer_convolve(const SdLayer *layer, SdMaps in, int width, SdMaps out, SdLayerFlags flags);

/* Places are worked on in runs of this many, and outputs in runs of SD_LAYER_RUN. */
#define SD_PLACE_RUN (2 * SD_MAX_LANES)
#define SD_LAYER_RUN 8

typedef struct {
    /* Input i of place p is in[offsets[i] + p]. */
    void (*run)(const SdLayer *layer, const float *in, const int *offsets, SdMaps out,
                SdLayerFlags flags);
} SdDenseKernels;
SD_DECLARE_KERNELS(SdDenseKernels, sd_dense_kernels)
