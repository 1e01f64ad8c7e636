/* The index of the examples' patches: two levels of k-means clusters, in their principal axes. */
#pragma once

#include "network/network.h"
#include "repeats/repeats.h"

enum {
    PATCH_SIDE = 12,
    PATCH_AREA = PATCH_SIDE * PATCH_SIDE,
    AXES = 32,
    /* The clusters at the first level, and the most that each of them is split into. */
    BRANCHES = 32,
    MOST_IN_LEAF = 2048,
};

/* Patches whose roughness is under this share of the noise's variance are left alone: the passes
 * before have plenty like them nearby. */
#define LEAST_ROUGHNESS 0.05f

typedef struct {
    guint16 window, x, y; /* from the window's corner */
} Example;

/* Points in the principal axes, with one in each lane. */
typedef struct {
    int count;
    SdMaps axes;
} Points;

typedef struct {
    Points points;
    Example *examples;
} Leaf;

struct SdRepeats {
    GPtrArray *windows;
    guint noisy_windows;              /* those after them are a model's motifs */
    float axes[PATCH_AREA][AXES];     /* what each pixel adds to each coordinate */
    Points branches, twigs[BRANCHES]; /* the clusters' centres; no branches if the store is empty */
    Leaf leaves[BRANCHES][BRANCHES];
    SdArena arena;
};

static inline const float *sd_example_at(const SdRepeats *repeats, Example example, int plane,
                                         int *stride)
{
    const SdPlanes *window = repeats->windows->pdata[example.window];
    *stride = window->stride;
    return sd_planes_at(window, plane, window->rect.x + example.x, window->rect.y + example.y);
}

typedef struct {
    /* The mean square of a patch's steps from pixel to pixel, in the direction where that is least:
     * the smaller eigenvalue of its structure tensor. A straight edge has none. */
    float (*roughness)(const float *corner, int stride);
    void (*project)(const SdRepeats *repeats, const float *corner, int stride, float point[AXES]);
    int (*nearest)(const Points *points, const float point[AXES]);
    SdStageFunc pool;
} SdRepeatKernels;
SD_DECLARE_KERNELS(SdRepeatKernels, sd_repeat_kernels)

typedef struct {
    const SdRepeats *repeats;
    int step, gain_shift;
    float variance; /* of luma's noise, where the gain is 1 */
} SdPooling;

enum {
    POOLING_NOISY,
    POOLING_PILOT,
    POOLING_GAIN,
};
