/* A TIFF file's metadata. */
#include "bytes.h"
#include "metadata.h"
#include "tiff-file.h"

#include <glib/gi18n-lib.h>

#define GDAL_NO_DATA "Exif.Image.0xa481"
#define C2PA_MANIFEST "Exif.Image.0xcd41"

#define WORD 4
#define BIG_ENTRY_BYTES 20
#define LAST_CLASSIC_TYPE 12
#define MAX_TAGS 4096
#define MAX_DEPTH 2 /* the image, Exif, interoperability */
#define MAX_COPIED_BYTES (64 << 20)

static gboolean is_directory(guint64 id)
{
    return id == TIFFTAG_EXIFIFD || id == TIFFTAG_GPSIFD || id == TIFFTAG_INTEROPERABILITYIFD;
}

/* Exiv2 cannot read BigTIFF. This appends a directory of one, and its values, to a classic file of
 * the same byte order, and returns its position there. */
static guint32 narrow_directory(Picture *picture, guint64 position, int depth, GString *out)
{
    GBytes *file = picture->file;
    const gboolean big = bytes_match(file, 0, LITERAL("MM"));
    g_autoptr(GString) entries = g_string_new(NULL);
    for (guint64 i = 0; i < MIN(bytes_number(file, position, 8, big), MAX_TAGS); i++) {
        const guint64 entry = position + 8 + i * BIG_ENTRY_BYTES;
        const guint64 id = bytes_number(file, entry, 2, big);
        const guint64 type = bytes_number(file, entry + 2, 2, big);
        const guint64 count = MIN(bytes_number(file, entry + 4, 8, big), G_MAXUINT32);
        const guint64 length = type <= TIFF_IFD8 ? count * TIFFDataWidth(type) : 0;
        const guint64 at = length <= 8 ? entry + 12 : bytes_number(file, entry + 12, 8, big);
        const char *values = g_bytes_get_region(file, 1, at, length);
        if (id == TIFFTAG_STRIPOFFSETS || id == TIFFTAG_TILEOFFSETS || id == TIFFTAG_SUBIFD ||
            id == TIFFTAG_STRIPBYTECOUNTS || id == TIFFTAG_TILEBYTECOUNTS)
            continue;
        /* Maker notes hold offsets of their own, which would no longer be true. */
        if (!values || out->len + length > MAX_COPIED_BYTES || id == EXIFTAG_MAKERNOTE ||
            (is_directory(id) ? depth == MAX_DEPTH || length > 8 : type > LAST_CLASSIC_TYPE)) {
            note(picture->lost, _("the tag %u"), (unsigned)id);
            continue;
        }
        append_number(entries, id, 2, big);
        append_number(entries, is_directory(id) ? TIFF_LONG : type, 2, big);
        append_number(entries, is_directory(id) ? 1 : count, WORD, big);
        if (is_directory(id)) {
            const guint64 inner = bytes_number(file, at, (int)length, big);
            append_number(entries, narrow_directory(picture, inner, depth + 1, out), WORD, big);
        } else if (length <= WORD) {
            g_string_append_len(entries, values, (gssize)length);
            append_number(entries, 0, WORD - (int)length, big);
        } else {
            append_number(entries, out->len, WORD, big);
            g_string_append_len(out, values, (gssize)length);
        }
    }
    const guint32 start = out->len;
    append_number(out, entries->len / 12, 2, big);
    g_string_append_len(out, entries->str, (gssize)entries->len);
    append_number(out, 0, WORD, big);
    return start;
}

static GBytes *narrow_tags(Picture *picture)
{
    const gboolean big = bytes_match(picture->file, 0, LITERAL("MM"));
    GString *out = g_string_new_len(big ? "MM\0*\0\0\0\0" : "II*\0\0\0\0\0", 2 * (gssize)WORD);
    const guint32 first = narrow_directory(picture, bytes_number(picture->file, 8, 8, big), 0, out);
    store_number(out->str + WORD, first, WORD, big);
    return g_string_free_to_bytes(out);
}

void tiff_read_tags(Picture *picture, TIFF *tiff)
{
    guint32 length = 0;
    const void *data = NULL;
    if (TIFFGetField(tiff, TIFFTAG_ICCPROFILE, &length, &data))
        colour_set_profile(&picture->colour, data, length);
    if (TIFFGetField(tiff, TIFFTAG_PHOTOSHOP, &length, &data)) {
        g_autoptr(GBytes) resources = g_bytes_new(data, length);
        metadata_note_photoshop(picture, resources);
    }

    g_autoptr(GBytes) tags =
        TIFFIsBigTIFF(tiff) ? narrow_tags(picture) : g_bytes_ref(picture->file);
    metadata_read(picture, tags);
    GExiv2Metadata *metadata = picture->metadata;
    if (metadata_clear(metadata, C2PA_MANIFEST))
        note(picture->lost, "%s", NAME_SIGNATURE);
    g_autofree char *no_data = gexiv2_metadata_try_get_tag_string(metadata, GDAL_NO_DATA, NULL);
    if (no_data)
        raster_set_no_data(&picture->raster, g_ascii_strtod(no_data, NULL));

    /* Python's tifffile notes the array's shape there, and would scramble a result of another. */
    const char *text = "";
    TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &text);
    if (g_str_has_prefix(text, "{\"shape\"") &&
        (tiff_short(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ||
         tiff_short(tiff, TIFFTAG_SAMPLESPERPIXEL) != picture->raster.bands))
        metadata_clear(metadata, "Exif.Image.ImageDescription");
}
