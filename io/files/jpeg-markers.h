/* JPEG's application markers, as Segments, and what follows the picture. */
#pragma once

#include "bytes.h"
#include "picture.h"

#define MARKER_APP(number) (0xE0 + (number))
#define MARKER_COMMENT 0xFE

/* Learns what they say of the picture, or refuses it. */
gboolean markers_inspect(Picture *picture, const GArray *markers, GBytes *trailer, GError **error);
/* The original's own that stay true. */
GArray *markers_carried(Picture *picture, const GArray *original, GBytes *trailer);
/* Takes a result, and returns it with the trailer that the original file ends in. */
GBytes *markers_append_trailer(GBytes *result, GBytes *original, GBytes *trailer, GError **error);
