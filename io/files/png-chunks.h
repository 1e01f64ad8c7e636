/* PNG's ancillary chunks, as Segments. */
#pragma once

#include "bytes.h"
#include "picture.h"

/* The chunks but IDAT and IEND, or NULL if the file is cut short. */
GArray *chunks_read(GBytes *file);
/* Learns what the chunks say of the picture, or refuses it. */
gboolean chunks_inspect(Picture *picture, const GArray *chunks, GError **error);
/* The chunks for a result: the original's own, or those that say what another format did. */
GArray *chunks_carried(Picture *picture);
GArray *chunks_converted(Picture *picture, GError **error);

/* Either block may be NULL. */
void chunks_add_blocks(GArray *chunks, GBytes *exif, GBytes *xmp);
/* The text chunk in which Exiv2 keeps IPTC, if there is any IPTC. */
GArray *chunks_of_iptc(Picture *picture, GError **error);
/* png.c: a file of one pixel with these chunks. */
GBytes *png_carrier(const GArray *chunks);
