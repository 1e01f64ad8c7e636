/* The tag directories that TIFF files and Exif blocks are both made of. libvips neither reads nor
 * writes the Exif tags of a TIFF file, so they are copied here. */
#pragma once

#include <glib.h>

typedef struct {
    const guint8 *data;
    gsize length;
    gboolean big_endian;
    int word; /* bytes in an offset: 4, or 8 in BigTIFF */
} TagFile;

typedef struct {
    const TagFile *file;
    int id, type;
    guint64 count;
    guint64 position; /* of the values, which lie inside the file */
} Tag;

/* Returns the position of the first directory, or 0 if this is no such file. */
guint64 tag_file_open(TagFile *file, const void *data, gsize length);
/* The sound Tags of a directory. Moves `position` to the next directory, or to 0. */
GArray *tags_read(const TagFile *file, guint64 *position);
/* NULL if it is missing. */
const Tag *tags_find(const GArray *tags, int id);
/* The tag's first whole number. */
guint64 tags_number(const GArray *tags, int id, guint64 fallback);

/* Appends a little-endian directory, its values and its Exif and GPS directories to `out`, whose
 * first byte will lie at `base` in its file. The values of tags from `home`, that very file, stay
 * where they are. Returns the directory's position. */
guint32 tags_write(GArray *tags, const TagFile *home, guint64 base, GString *out);
