/* TIFF: its pages, its compression and its Exif tags. */
#include "format.h"
#include "refuse.h"
#include "tags.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#define EXIF_PREFIX "Exif\0"
#define HEADER_BYTES 8
#define MAX_PAGES 64 /* to look at; also ends a loop of pages */

enum {
    TAG_SUBFILE_TYPE = 254,
    TAG_COMPRESSION = 259,
    TAG_PHOTOMETRIC = 262,
    TAG_DESCRIPTION = 270,
    TAG_PLANAR = 284,
    TAG_EXTRA_SAMPLES = 338,
    TAG_PHOTOSHOP_LAYERS = 37724,
    TAG_DNG_VERSION = 50706,
    SUBFILE_THUMBNAIL = 1,
    PHOTOMETRIC_BLACK_IS_ZERO = 1,
    PLANAR_SEPARATE = 2,
    COMPRESSION_NONE = 1,
    COMPRESSION_LZW = 5,
    EXTRA_UNSPECIFIED = 0,
};

/* The tags of the first directory that describe the photo, not the way it is stored: document name,
 * description, make, model, orientation, resolution, software, date, artist, rating, copyright, and
 * the Exif and GPS directories. */
static const int descriptive_tags[] = {269, 270, 271, 272,   274,   282,   283,  296,
                                       305, 306, 315, 18246, 33432, 34665, 34853};

static gboolean recognise(const guint8 start[8])
{
    static const char magic[][4] = {"II*\0", "MM\0*", "II+\0", "MM\0+"};
    for (gsize i = 0; i < G_N_ELEMENTS(magic); i++)
        if (memcmp(start, magic[i], 4) == 0)
            return TRUE;
    return FALSE;
}

static GArray *first_directory(TagFile *file, GBytes *bytes, guint64 *next)
{
    *next = tag_file_open(file, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    return tags_read(file, next);
}

/* Adds those that `to` lacks. */
static void add_descriptive(GArray *to, const GArray *from)
{
    for (gsize i = 0; i < G_N_ELEMENTS(descriptive_tags); i++) {
        const Tag *tag = tags_find(from, descriptive_tags[i]);
        if (tag && !tags_find(to, tag->id))
            g_array_append_val(to, *tag);
    }
}

static void point_header_at(char *header, guint32 directory)
{
    const guint32 stored = GUINT32_TO_LE(directory);
    memcpy(header + 4, &stored, sizeof stored);
}

/* Gives libvips the tags as the Exif block that it writes to PNG and JPEG. */
static void attach_exif(VipsImage *image, const GArray *tags)
{
    g_autoptr(GArray) chosen = g_array_new(FALSE, FALSE, sizeof(Tag));
    add_descriptive(chosen, tags);
    g_autoptr(GString) block = g_string_new_len("II*\0\0\0\0\0", HEADER_BYTES);
    const guint32 directory = tags_write(chosen, NULL, 0, block);
    point_header_at(block->str, directory);
    g_string_prepend_len(block, EXIF_PREFIX, sizeof EXIF_PREFIX);
    vips_image_set_blob_copy(image, VIPS_META_EXIF_NAME, block->str, block->len);
}

/* Python's tifffile notes the array's shape there, and would scramble a result whose planes we have
 * interleaved. */
static void drop_stale_description(GArray *tags)
{
    const Tag *text = tags_find(tags, TAG_DESCRIPTION);
    if (text && text->file->data[text->position] == '{' &&
        tags_number(tags, TAG_PLANAR, 0) == PLANAR_SEPARATE)
        g_array_remove_index(tags, text - (const Tag *)tags->data);
}

static gboolean inspect(Picture *picture, GError **error)
{
    TagFile file;
    guint64 next = 0;
    g_autoptr(GArray) tags = first_directory(&file, picture->file, &next);
    /* A camera's raw file is a TIFF whose first page is a mere preview. */
    const gboolean canon_raw = file.length > 10 && memcmp(file.data + 8, "CR\2", 3) == 0;
    if (canon_raw || tags_find(tags, TAG_DNG_VERSION) ||
        tags_number(tags, TAG_SUBFILE_TYPE, 0) & SUBFILE_THUMBNAIL)
        return refuse(error, _("Camera raw files are not supported. Develop the picture first"));
    if (tags_find(tags, TAG_PHOTOSHOP_LAYERS))
        return refuse(error, _("The file has layers, which would be lost. Flatten it first"));
    if (tags_number(tags, TAG_PHOTOMETRIC, 0) <= PHOTOMETRIC_BLACK_IS_ZERO &&
        picture->source->Bands > 2)
        return refuse(error, _("The picture has more channels than grey or RGB and one of alpha"));
    for (int page = 1; next != 0 && page < MAX_PAGES; page++) {
        g_autoptr(GArray) more = tags_read(&file, &next);
        if (!(tags_number(more, TAG_SUBFILE_TYPE, 0) & SUBFILE_THUMBNAIL))
            return refuse(error, _("The file has several pages. Split it into one file for each"));
    }
    drop_stale_description(tags);
    attach_exif(picture->source, tags);
    return TRUE;
}

static GArray *read_exif(VipsImage *image, TagFile *file)
{
    const void *block = NULL;
    size_t length = 0;
    if (vips_image_get_typeof(image, VIPS_META_EXIF_NAME))
        vips_image_get_blob(image, VIPS_META_EXIF_NAME, &block, &length);
    const gboolean prefixed =
        length > sizeof EXIF_PREFIX && memcmp(block, EXIF_PREFIX, sizeof EXIF_PREFIX) == 0;
    const gsize skip = prefixed ? sizeof EXIF_PREFIX : 0;
    guint64 position = tag_file_open(file, block ? (const char *)block + skip : "", length - skip);
    return tags_read(file, &position);
}

/* Appends a new first directory: the one that libvips wrote, and the photo's tags. */
static GBytes *add_tags(GBytes *result, const Picture *picture, const GArray *original,
                        GError **error)
{
    TagFile home;
    TagFile exif_file;
    guint64 next = 0;
    g_autoptr(GArray) tags = first_directory(&home, result, &next);
    g_autoptr(GArray) exif = read_exif(picture->source, &exif_file);
    add_descriptive(tags, exif);
    /* A scanner's infrared channel, say, must not come to be called alpha. */
    Tag *extra = (Tag *)tags_find(tags, TAG_EXTRA_SAMPLES);
    if (extra && tags_number(original, TAG_EXTRA_SAMPLES, 1) == EXTRA_UNSPECIFIED)
        *extra = *tags_find(original, TAG_EXTRA_SAMPLES);

    g_autoptr(GString) tail = g_string_new(NULL);
    g_autoptr(GString) header = g_string_new_len((const char *)home.data, HEADER_BYTES);
    point_header_at(header->str, tags_write(tags, &home, home.length, tail));
    result = format_splice(result, home.length, home.length, tail, error);
    return result ? format_splice(result, 0, HEADER_BYTES, header, error) : NULL;
}

static GBytes *encode(const Picture *picture, G_GNUC_UNUSED int quality, GError **error)
{
    TagFile file;
    guint64 next = 0;
    /* Another format's file has no tags. */
    g_autoptr(GArray) original = first_directory(&file, picture->file, &next);
    const guint64 old = tags_number(original, TAG_COMPRESSION, COMPRESSION_NONE);
    const VipsForeignTiffCompression compression =
        old == COMPRESSION_NONE  ? VIPS_FOREIGN_TIFF_COMPRESSION_NONE
        : old == COMPRESSION_LZW ? VIPS_FOREIGN_TIFF_COMPRESSION_LZW
                                 : VIPS_FOREIGN_TIFF_COMPRESSION_DEFLATE;
    const VipsForeignTiffPredictor predictor = picture->source->BandFmt == VIPS_FORMAT_FLOAT
                                                   ? VIPS_FOREIGN_TIFF_PREDICTOR_FLOAT
                                                   : VIPS_FOREIGN_TIFF_PREDICTOR_HORIZONTAL;
    GBytes *result = format_save(&tiff_format, picture->source, error, "compression", compression,
                                 "predictor", predictor, NULL);
    return result ? add_tags(result, picture, original, error) : NULL;
}

const Format tiff_format = {
    .name = "TIFF",
    .suffixes = {".tif", ".tiff"},
    .loader = "tiffload_source",
    .saver = "tiffsave_target",
    .fail_on = VIPS_FAIL_ON_ERROR,
    .deepest = 32,
    .holds_alpha = TRUE,
    .longest_side = SD_MAX_SIDE,
    .most_bytes = 4000000000, /* with the tags, still within reach of 32-bit offsets */
    .recognise = recognise,
    .inspect = inspect,
    .encode = encode,
};
