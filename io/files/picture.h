/* Image files, by one set of rules for the command and for GIMP's folder run.
 *
 * JPEG, PNG, TIFF, HEIF, PNM and FITS are coded here, so both give the same file. For any other
 * format a front end lends its own library as the `host`, which handles only pixels and the colour
 * profile. */
#pragma once

#include "colour.h"
#include "format.h"
#include "notes.h"

#include <gexiv2/gexiv2.h>

typedef enum {
    UNIT_NONE = 1, /* the numbers of TIFF and Exif */
    UNIT_INCH,
    UNIT_CENTIMETRE,
} ResolutionUnit;

typedef struct {
    double x, y; /* pixels to the unit; 0 if the file does not say */
    ResolutionUnit unit;
} Resolution;

struct Picture {
    const Format *format; /* NULL for a picture of no file */
    const Codec *host;
    GBytes *file; /* mapped, so only what is looked at takes memory */
    char *path;   /* NULL for a result that is read back */
    gboolean header_only;

    Raster raster;
    Colour colour;
    gboolean linear;  /* for denoising */
    gboolean indexed; /* the host found a palette */
    Resolution resolution;
    GExiv2Metadata *metadata;

    /* The translated names of what any result leaves out, and of what only the picture's own
     * format can hold. */
    GPtrArray *lost, *bound;

    gpointer state; /* the codec's, for writing the same format again */
    GDestroyNotify free_state;
};

/* Refuses what could not be kept whole. Errors do not name the file. */
Picture *picture_read(const char *path, const Codec *host, gboolean header_only, GError **error);
/* The same for a file in memory. */
Picture *picture_parse(GBytes *file, const Format *format, const Codec *host, gboolean header_only,
                       GError **error);
/* A picture of no file, with no metadata. It takes the raster's samples. */
Picture *picture_new(Raster raster, const Codec *host);
void picture_free(Picture *picture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Picture, picture_free)

/* Returns the denoised picture as a file, and uses the picture up. A quality of 0 leaves it to the
 * format. `remark` gets a line on what the file leaves out, or NULL. */
GBytes *picture_denoise(Picture *picture, const SdPreset *preset, const SdJob *job,
                        const Format *format, int quality, char **remark, GError **error);
/* The same with no denoising. */
GBytes *picture_write(Picture *picture, const Format *format, int quality, GError **error);

/* For codecs. */

/* Checks the raster's size and, unless only the header is wanted, makes room for its samples. */
gboolean picture_prepare(Picture *picture, GError **error);
