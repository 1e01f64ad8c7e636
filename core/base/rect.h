/* Whole coordinates, and rectangles of them. */
#pragma once

#include "sparse.h"

static inline int sd_round_up(int value, int step)
{
    return (value + step - 1) / step * step;
}

/* Division that rounds towards −∞, for coordinates left of or above the image. */
static inline int sd_floor_divide(int value, int divisor)
{
    return value / divisor - (value % divisor < 0);
}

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
