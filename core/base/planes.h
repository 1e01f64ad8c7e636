/* Large float buffers, and rectangles of planar pixels. */
#pragma once

#include "base/rect.h"

/* Floats in the widest vector. */
#define SD_MAX_LANES 16

/* Uninitialised floats, aligned for any vector; NULL with SD_ERROR_MEMORY if they cannot be had. */
float *sd_floats_new(gsize count, GError **error);
void sd_floats_free(float *floats);
typedef float SdFloats; /* for g_autoptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SdFloats, sd_floats_free)

typedef struct {
    SdRect rect; /* in the coordinates of the image at its scale */
    int count;
    int stride; /* floats from row to row: whole vectors, so a kernel may overrun the width */
    float *data;
} SdPlanes;

/* The pixels are uninitialised. One more vector may be read past the last row. */
SdPlanes *sd_planes_new(SdRect rect, int count, GError **error);
void sd_planes_free(SdPlanes *planes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SdPlanes, sd_planes_free)

/* A rectangle of the image's own channels, alpha last. */
SdPlanes *sd_planes_read(const SdImage *image, SdRect rect, GError **error);

void sd_planes_zero(SdPlanes *planes);
/* Copies one plane where the two rectangles meet. */
void sd_planes_copy(SdPlanes *to, int to_plane, const SdPlanes *from, int from_plane);

static inline float *sd_planes_at(const SdPlanes *planes, int plane, int x, int y)
{
    const gssize row = (gssize)plane * planes->rect.height + (y - planes->rect.y);
    return planes->data + row * planes->stride + (x - planes->rect.x);
}
