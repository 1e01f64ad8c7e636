/* The formats: how each is known, what it can hold, and what reads and writes it. */
#pragma once

#include <glib.h>

typedef struct Picture Picture;
typedef struct Format Format;

typedef struct {
    /* Fills in the raster, through picture_prepare(), and all else that it can tell. */
    gboolean (*read)(Picture *picture, GError **error);
    /* The picture has been made to fit the format. A quality of 0 leaves it to the format. */
    GBytes *(*write)(Picture *picture, const Format *format, int quality, GError **error);
    /* Asked before any work is done. May be NULL. */
    gboolean (*can_write)(const Format *format, GError **error);
    gboolean takes_any; /* a host with formats of its own, which are known by their extensions */
} Codec;

typedef enum {
    HOLDS_GREY = 1 << 0,
    HOLDS_RGB = 1 << 1,
    HOLDS_ALPHA = 1 << 2,
    HOLDS_ANY_BANDS = 1 << 3, /* a raster need not be plain */
    HOLDS_PROFILE = 1 << 4,
    HOLDS_CICP = 1 << 5,
    HOLDS_EXIF = 1 << 6, /* and XMP */
    HOLDS_IPTC = 1 << 7,
    HOLDS_ORIENTATION = 1 << 8, /* viewers obey Exif's; in other formats the pixels are upright */
    HOLDS_RESOLUTION = 1 << 9,  /* in a field of its own */
    HOLDS_VERBATIM = 1 << 10,   /* to the same format, the metadata goes byte for byte */
    HOLDS_OWN_TAGS = 1 << 11,   /* Exif's first directory is the file's own, as in TIFF */
} Holds;

struct Format {
    const char *name;
    const char *suffixes[5]; /* with no dot */
    const char *types[9];    /* of samples; with none it is only read */
    Holds holds;
    int deepest;        /* bits in a sample, or 0 for no limit beyond the types */
    int longest_side;   /* or 0 */
    guint64 most_bytes; /* of samples, or 0 */

    const Codec *codec; /* NULL for the host */
    /* Looks for what the host would pass over, and may refuse the file. May be NULL. */
    gboolean (*inspect)(Picture *picture, GError **error);
    /* Takes an encoded file, and returns it with the metadata. NULL if the codec sees to that. */
    GBytes *(*attach)(Picture *picture, const Format *format, GBytes *file, GError **error);
};

extern const Format jpeg_format, png_format, tiff_format, heic_format, avif_format, webp_format,
    jxl_format, pbm_format, pgm_format, ppm_format, pnm_format, pfm_format, fits_format, exr_format;

/* The path serves only for the host's own formats. */
const Format *format_of_content(GBytes *file, const char *path, const Codec *host, GError **error);
/* For an extension such as "jpg", in any letter case. */
const Format *format_of_suffix(const char *suffix, const Codec *host, GError **error);
const Format *format_of_name(const char *path, const Codec *host, GError **error);
/* Whether the extension is that of a finished picture: no sidecar, camera raw or editor's own file.
 */
gboolean format_names_picture(const char *path);
