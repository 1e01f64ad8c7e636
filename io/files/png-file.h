/* A PNG file's structure, through libpng. It knows nothing of what the chunks mean. */
#pragma once

#include "bytes.h"
#include "raster.h"

#include <png.h>

#define XMP_KEYWORD "XML:com.adobe.xmp"

typedef struct {
    png_structp png;
    png_infop info;
    GBytes *input;
    gsize position;
    GOutputStream *output;
    char message[200];
} PngCoder;

/* libpng's callbacks for errors and for warnings. */
void png_coder_escape(png_structp png, const char *message);
void png_coder_ignore(png_structp png, const char *message);

/* The chunks but IDAT and IEND, as Segments, or NULL if the file is cut short. */
GArray *chunks_read(GBytes *file);
/* Either block may be NULL. */
void chunks_add_blocks(GArray *chunks, GBytes *exif, GBytes *xmp);

GBytes *png_encode(const Raster *raster, GBytes *profile, const GArray *chunks, GError **error);
/* A file of one pixel with these chunks. */
GBytes *png_carrier(const GArray *chunks);
