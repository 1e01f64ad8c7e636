/* Plain vector operations on whole planes. */
#pragma once

#include "base/cpu.h"
#include "base/planes.h"

typedef struct {
    /* Between packed rows of interleaved pixels and planes of the same rectangle. */
    void (*split)(const float *pixels, SdPlanes *planes);
    void (*interleave)(const SdPlanes *planes, float *pixels);
    /* As sd_planes_copy(), but adds. */
    void (*add)(SdPlanes *to, int to_plane, const SdPlanes *from, int from_plane);
    /* Each pixel (x, y) of `coarse` becomes the mean of the 2×2 at (2x, 2y). */
    void (*halve)(const SdPlanes *fine, SdPlanes *coarse);
} SdPixelKernels;
SD_DECLARE_KERNELS(SdPixelKernels, sd_pixel_kernels)
