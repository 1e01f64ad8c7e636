/* The preview's picture, put together from the drawable, the selection and the result. */
#pragma once

#include "source.h"

typedef enum {
    SHOW_SPLIT,
    SHOW_AFTER,
    SHOW_BEFORE,
    SHOW_REMOVED,
} Show;

typedef struct {
    GeglRectangle visible; /* in the drawable */
    int scale;             /* screen pixels to each of its pixels */
    int width, height;     /* of the picture to make */
    int x, y;              /* where the visible part begins in it */
    Show show;
    int divider; /* in a split, the columns of `visible` that show the original */
} Layout;

/* 8-bit sRGB with alpha. Where there is no result yet, the original stands in for it. */
guint8 *compose(const Source *source, GeglBuffer *result, const Layout *layout);
