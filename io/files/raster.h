/* A picture's samples, held in memory as its file has them, and shown to the core as floats. */
#pragma once

#include "samples.h"
#include "sparse.h"

typedef struct {
    int width, height;
    int colours; /* 1 or 3; they are the first of the bands */
    int bands;   /* any that is neither a colour nor alpha is spare, and is carried along */
    int alpha;   /* the band that it is, or 0 */
    const SdSampleType *type;
    int bits;            /* in the file; 12 bits, say, are scaled to fill 16 */
    gboolean associated; /* the colours are multiplied by alpha */
    gboolean inverted;   /* 0 is white */
    gboolean has_no_data;
    float no_data; /* the colour that marks a pixel as missing */
    guint8 *samples;
} Raster;

/* Grey or RGB and then straight alpha, if the count of bands is even. It has no samples yet. */
Raster raster_plain(int width, int height, int bands, const SdSampleType *type);
/* The value is as the file stores it. */
void raster_set_no_data(Raster *raster, double stored);
gboolean raster_check_size(const Raster *raster, GError **error);
gboolean raster_allocate(Raster *raster, GError **error);
/* The same for any other large buffer. */
void *allocate_large(guint64 bytes, GError **error);

static inline gsize raster_pixel_bytes(const Raster *raster)
{
    return (gsize)raster->bands * raster->type->bytes;
}

static inline guint8 *raster_at(const Raster *raster, int x, int y)
{
    return raster->samples + ((gsize)y * raster->width + x) * raster_pixel_bytes(raster);
}

static inline gsize raster_row_bytes(const Raster *raster)
{
    return raster->width * raster_pixel_bytes(raster);
}

static inline gsize raster_bytes(const Raster *raster)
{
    return raster->height * raster_row_bytes(raster);
}

/* The image reads from the raster, which must outlive it. */
SdImage raster_image(const Raster *raster, gboolean linear);
gboolean raster_denoise(Raster *raster, gboolean linear, const SdPreset *preset, const SdJob *job,
                        GError **error);

/* Makes it plain, with this many colours and these samples. Spare bands go. */
gboolean raster_make_plain(Raster *raster, int colours, const SdSampleType *type, GError **error);
/* Turns the pixels the way that this Exif orientation asks a viewer to. */
gboolean raster_turn(Raster *raster, int orientation, GError **error);
/* Scales unsigned samples of 8 or 16 bits, so that the white `from` becomes `to`. */
void raster_rescale(Raster *raster, guint32 from, guint32 to);
/* Whether two plain rasters of one size look the same, rounding aside. */
gboolean raster_matches(const Raster *raster, const Raster *other);
