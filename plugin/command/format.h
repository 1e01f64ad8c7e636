/* What differs between PNG, JPEG and TIFF. libvips reads and writes the pixels; each format's file
 * adds what libvips would lose. */
#pragma once

#include "picture.h"

struct Format {
    const char *name;
    const char *suffixes[5];
    const char *loader, *saver; /* libvips operations */
    VipsFailOn fail_on;
    int deepest; /* bits in a sample */
    gboolean holds_alpha;
    int longest_side;
    guint64 most_bytes; /* of pixels */

    gboolean (*recognise)(const guint8 start[8]);
    /* Learns what libvips does not tell, or refuses the file. May be NULL. */
    gboolean (*inspect)(Picture *picture, GError **error);
    /* A quality of 0 leaves it to the format. */
    GBytes *(*encode)(const Picture *picture, int quality, GError **error);
};

extern const Format png_format, jpeg_format, tiff_format;

const Format *format_of_content(GBytes *file, GError **error);
/* By the extension. */
const Format *format_of_name(const char *path, GError **error);
/* Whether the format can keep the picture whole. */
gboolean format_holds(const Format *format, const Picture *picture, GError **error);

/* Encodes with libvips, given the saver's options as pairs of name and value. */
G_GNUC_NULL_TERMINATED GBytes *format_save(const Format *format, VipsImage *image, GError **error,
                                           ...);
/* Takes a file, and returns it with `piece` in place of the bytes from `start` to `end`. It makes
 * no copy, since a file may be as large as the picture. */
GBytes *format_splice(GBytes *file, gsize start, gsize end, const GString *piece, GError **error);
