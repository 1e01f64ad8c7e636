/* Large float buffers, and rectangles of planar pixels. */
#pragma once

#include "sparse.h"

/* Floats in the widest vector. */
#define SD_MAX_LANES 16

static inline int sd_round_up(int value, int step)
{
    return (value + step - 1) / step * step;
}

/* Division that rounds towards −∞, for coordinates left of or above the image. */
static inline int sd_floor_divide(int value, int divisor)
{
    return value / divisor - (value % divisor < 0);
}

/* Uninitialised floats, aligned for any vector; NULL with SD_ERROR_MEMORY if they cannot be had. */
float *sd_floats_new(gsize count, GError **error);
void sd_floats_free(float *floats);
typedef float SdFloats; /* for g_autoptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SdFloats, sd_floats_free)

typedef struct {
    int x, y;
} SdPoint;

SdRect sd_rect_grow(SdRect rect, int margin);
/* Empty, with no width or height, where the two do not meet. */
SdRect sd_rect_intersect(SdRect a, SdRect b);
SdRect sd_rect_union(SdRect a, SdRect b);
/* For a grid of square cells, with a corner at (origin, origin): the columns and rows that a
 * rectangle meets, and the pixels of such columns and rows. */
SdRect sd_rect_cells(SdRect rect, int side, int origin);
SdRect sd_rect_of_cells(SdRect cells, int side, int origin);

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
