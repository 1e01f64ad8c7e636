/* A TIFF file in memory, as libtiff sees it. */
#pragma once

#include "picture.h"

#include <tiffio.h>

typedef struct {
    TIFF *tiff;
    GObject *stream;
    gboolean ran_out; /* something was wanted from past the end */
    char *message;    /* libtiff's first error */
} TiffFile;

/* Reads `content` or, for NULL, writes a new file into the stream. */
gboolean tiff_open(TiffFile *file, GBytes *content);
void tiff_close(TiffFile *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TiffFile, tiff_close)

/* A tag of one 16-bit number, or its default, or 0. */
int tiff_short(TIFF *tiff, guint32 tag);

/* tiff-read.c */
gboolean tiff_read(Picture *picture, GError **error);
/* tiff-tags.c: gives the picture its profile and its metadata. */
void tiff_read_tags(Picture *picture, TIFF *tiff);
