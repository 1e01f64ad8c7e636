/* The preview's picture, put together from the drawable, the selection and what is worked out. */
#pragma once

#include "source.h"

typedef enum {
    SHOW_SPLIT,
    SHOW_AFTER,
    SHOW_BEFORE,
    SHOW_REMOVED,
    SHOW_MAP,
} Show;

typedef struct {
    double scale;        /* screen pixels to each of the drawable's */
    GeglRectangle shown; /* the part in sight, of the drawable at that scale */
    int width, height;   /* of the picture to make */
    int x, y;            /* where that part begins in it */
    Show show;
    int divider; /* in a split, the columns of `shown` that show the original */
} Layout;

/* Pixels for the whole drawable, of which only some have been worked out. */
typedef struct {
    GeglBuffer *pixels, *known;
} Sheet;

Sheet sheet_new(const GeglRectangle *area, const Babl *format);
void sheet_mark_known(const Sheet *sheet, const GeglRectangle *rect);
void sheet_forget(const Sheet *sheet);
void sheet_clear(Sheet *sheet);

/* The noise map's colours run from none to this standard deviation, of 255, by its square root. */
#define MAP_ROOT_TOP 6
/* `position` runs from 0 to 1. */
void compose_map_colour(double position, guint8 rgb[3]);

/* 8-bit sRGB with alpha. `sheet` holds the noise map if that is shown, and otherwise the result.
 * Where it holds nothing yet, the original stands in. */
guint8 *compose(const Source *source, const Sheet *sheet, const Layout *layout);
