/* An image file, held in memory at its own depth. */
#pragma once

#include "sparse.h"

#include <vips/vips.h>

/* For g_autoptr, under names that no version of libvips has taken. */
typedef VipsImage OwnedImage;
typedef VipsSource OwnedSource;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OwnedImage, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OwnedSource, g_object_unref)

typedef struct Format Format;

typedef struct {
    const Format *format;
    GBytes *file;      /* mapped, so only what is looked at takes memory */
    VipsImage *source; /* the loader or, once decoded, the pixels; with the metadata */
    SdImage image;
    void *pixels; /* NULL until picture_decode() */
} Picture;

/* Reads the header, and refuses what could not be kept whole. Errors do not name the file. */
Picture *picture_open(const char *path, GError **error);
gboolean picture_decode(Picture *picture, GError **error);
void picture_free(Picture *picture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Picture, picture_free)

/* Replaces the pixels by their denoised values. */
gboolean picture_denoise(Picture *picture, const SdAnalysis *analysis, const SdSettings *settings,
                         const SdJob *job, GError **error);

/* Call before any other use of libvips. */
gboolean picture_start(GError **error);
/* Moves libvips's last error into a GError. Returns FALSE. */
gboolean picture_vips_failed(const char *what, GError **error);
