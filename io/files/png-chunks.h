/* PNG's ancillary chunks, as Segments. */
#pragma once

#include "bytes.h"
#include "picture.h"

/* Learns what the chunks say of the picture, or refuses it. */
gboolean chunks_inspect(Picture *picture, const GArray *chunks, GError **error);
/* The chunks for a result: the original's own, or those that say what another format did. */
GArray *chunks_carried(Picture *picture);
GArray *chunks_converted(Picture *picture, GError **error);
