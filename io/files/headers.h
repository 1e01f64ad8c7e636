/* A Format's `inspect` for those that the host reads: each looks into the header for what libvips
 * or GIMP would pass over in silence. */
#pragma once

#include "picture.h"

gboolean inspect_webp(Picture *picture, GError **error);
gboolean inspect_exr(Picture *picture, GError **error);
gboolean inspect_other(Picture *picture, GError **error);
/* The `attach` that goes with the last. */
GBytes *attach_other(Picture *picture, const Format *format, GBytes *file, GError **error);

/* Notes a C2PA manifest anywhere in these bytes as lost, since it signs the old pixels. */
gboolean note_signature(Picture *picture, GBytes *bytes);
gboolean webp_has_alpha(GBytes *file);

typedef struct {
    gboolean has_alpha, has_others; /* besides those of grey or colour */
    gboolean has_full_floats;       /* samples finer than half floats */
} ExrChannels;

ExrChannels exr_channels(GBytes *file);
