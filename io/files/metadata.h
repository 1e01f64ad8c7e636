/* Exif, XMP and IPTC, through gexiv2. */
#pragma once

#include "picture.h"

#define EXIF_THUMBNAIL "Exif.Thumbnail.JPEGInterchangeFormat"

/* metadata.c: reading and writing */

GExiv2Metadata *metadata_new(void);
/* Replaces the picture's metadata by what these bytes hold, which must last as long. */
void metadata_read(Picture *picture, GBytes *file);
/* The same for a bare Exif block and an XMP packet, either of which may be NULL. */
void metadata_read_blocks(Picture *picture, GBytes *exif, GBytes *xmp);
/* Replaces the XMP alone. FALSE, with nothing changed, if the packet cannot be read. */
gboolean metadata_replace_xmp(Picture *picture, GBytes *xmp);
/* Only what a packet holds. */
GExiv2Metadata *metadata_of_xmp(GBytes *xmp);

/* Each is NULL if there is none. The Exif block starts at its TIFF header. */
GBytes *metadata_exif(GExiv2Metadata *metadata);
GBytes *metadata_xmp(GExiv2Metadata *metadata);
/* The text chunk in which Exiv2 keeps IPTC in a PNG file, if there is any IPTC. */
GArray *metadata_iptc_chunks(Picture *picture, GError **error);
/* A Format's `attach`, for those that Exiv2 can write, and for those that it may. */
GBytes *metadata_attach(Picture *picture, const Format *format, GBytes *file, GError **error);
GBytes *metadata_attach_if_possible(Picture *picture, const Format *format, GBytes *file,
                                    GError **error);

/* All three kinds of tag. */
GStrv metadata_tags(GExiv2Metadata *metadata);
gboolean metadata_has(GExiv2Metadata *metadata, const char *tag);
/* Clears the tags that match any of the patterns, which are separated by spaces and may hold *.
 * Returns whether there were any. */
gboolean metadata_clear(GExiv2Metadata *metadata, const char *patterns);
gboolean tag_matches(const char *tag, const char *patterns);
/* The XMP property that a field or an item belongs to; any other tag as it is. */
char *tag_property(const char *tag);

/* metadata-fit.c: keeping it true in another file */

/* Exif's number for it, or 0 if it is not stated. */
int metadata_orientation(GExiv2Metadata *metadata);
void metadata_set_upright(GExiv2Metadata *metadata);
/* Takes the resolution from Exif if the format's own field has none. */
void metadata_find_resolution(Picture *picture);
/* Keeps a comment or other text, in Latin-1 or UTF-8, in an XMP tag for other formats. FALSE if the
 * tag holds something else already. */
gboolean metadata_adopt(Picture *picture, const char *tag, const char *text);
/* Notes whether a block of Photoshop's resources has more than IPTC in it. */
void metadata_note_photoshop(Picture *picture, GBytes *resources);
/* Clears the XMP that points to a C2PA signature. Returns whether there was any. */
gboolean metadata_drop_provenance(Picture *picture, GExiv2Metadata *metadata);
/* Clears what would be untrue of a file of this format, and moves what it has no place for. */
void metadata_fit(Picture *picture, const Format *format);
/* Names what a result lacks. */
void metadata_note_losses(Picture *picture, GExiv2Metadata *result);
