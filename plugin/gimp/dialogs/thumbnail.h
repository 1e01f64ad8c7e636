/* The whole drawable made small by GIMP, which spares fetching its pixels. */
#pragma once

#include "source.h"

/* As large as fits in that size, and no larger than the drawable. */
GdkPixbuf *thumbnail_new(const Source *source, int width, int height,
                         GimpPixbufTransparency transparency);

/* The part of that size, or less, that best shows both noise and detail. It lies in the selection's
 * bounds if there are any. */
GeglRectangle thumbnail_find_showcase(const Source *source, int width, int height);
