/* JPEG. From JPEG to JPEG, libjpeg writes with the original's own quantisation tables, subsampling
 * and markers. libvips could only guess at a quality, has no 4:2:2, and rewrites Exif. */
#include "format.h"
#include "refuse.h"
#include "tags.h"

#include <glib/gi18n-lib.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jpeglib.h>

#define DEFAULT_QUALITY 95
#define APP_MARKERS 16

/* The Multi-Picture Format: a marker with an index of pictures that lie past the first one's end.
 */
#define INDEX_PREFIX "MPF"
#define TAG_ENTRIES 0xB002
#define ENTRY_BYTES 16
#define CLASS_MULTI_FRAME 2

typedef struct {
    struct jpeg_error_mgr errors; /* first, so that a callback finds the rest */
    jmp_buf escape;
    char message[JMSG_LENGTH_MAX];
    struct jpeg_decompress_struct original;
    struct jpeg_compress_struct result;
    unsigned char *data;
    unsigned long length;
} Coder;

static gboolean recognise(const guint8 start[8])
{
    return memcmp(start, "\xFF\xD8\xFF", 3) == 0;
}

static void keep_message(j_common_ptr codec)
{
    codec->err->format_message(codec, ((Coder *)codec->err)->message);
}

static void escape(j_common_ptr codec)
{
    keep_message(codec);
    longjmp(((Coder *)codec->err)->escape, 1);
}

static gboolean is_index(jpeg_saved_marker_ptr marker)
{
    return marker->marker == JPEG_APP0 + 2 && marker->data_length >= sizeof INDEX_PREFIX &&
           memcmp(marker->data, INDEX_PREFIX, sizeof INDEX_PREFIX) == 0;
}

static gboolean read_original(Coder *coder, GBytes *file)
{
    coder->original.err = coder->result.err = jpeg_std_error(&coder->errors);
    coder->errors.error_exit = escape;
    coder->errors.output_message = keep_message; /* libvips has judged the warnings */
    if (setjmp(coder->escape) != 0)
        return FALSE;
    jpeg_create_decompress(&coder->original);
    jpeg_mem_src(&coder->original, g_bytes_get_data(file, NULL), g_bytes_get_size(file));
    jpeg_save_markers(&coder->original, JPEG_COM, G_MAXUINT16);
    for (int i = 0; i < APP_MARKERS; i++)
        jpeg_save_markers(&coder->original, JPEG_APP0 + i, G_MAXUINT16);
    jpeg_read_header(&coder->original, TRUE);
    return TRUE;
}

static void coder_clear(Coder *coder)
{
    jpeg_destroy_compress(&coder->result);
    jpeg_destroy_decompress(&coder->original);
    free(coder->data);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Coder, coder_clear)

/* Most indexes list only previews. A stereo pair's lists views that matter as much as the first. */
static gboolean lists_views(jpeg_saved_marker_ptr index)
{
    TagFile file;
    guint64 position = tag_file_open(&file, index->data + sizeof INDEX_PREFIX,
                                     index->data_length - sizeof INDEX_PREFIX);
    g_autoptr(GArray) tags = tags_read(&file, &position);
    const Tag *entries = tags_find(tags, TAG_ENTRIES);
    const int class_byte = file.big_endian ? 1 : 2;
    for (guint64 at = 0; entries && at + ENTRY_BYTES <= entries->count; at += ENTRY_BYTES)
        if (file.data[entries->position + at + class_byte] == CLASS_MULTI_FRAME)
            return TRUE;
    return FALSE;
}

static gboolean inspect(Picture *picture, GError **error)
{
    g_auto(Coder) coder = {0};
    if (!read_original(&coder, picture->file))
        return refuse(error, "%s", coder.message);
    for (jpeg_saved_marker_ptr marker = coder.original.marker_list; marker; marker = marker->next)
        if (is_index(marker) && lists_views(marker))
            return refuse(error, _("The file has several pages. Split it into one file for each"));
    return TRUE;
}

static void write_result(Coder *coder, const Picture *picture, int quality)
{
    j_compress_ptr result = &coder->result;
    jpeg_create_compress(result);
    jpeg_mem_dest(result, &coder->data, &coder->length);
    jpeg_copy_critical_parameters(&coder->original, result);
    result->in_color_space = picture->image.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    result->write_JFIF_header = result->write_Adobe_marker = FALSE; /* the original's follow */
    if (quality > 0)
        jpeg_set_quality(result, quality, TRUE);
    if (coder->original.progressive_mode)
        jpeg_simple_progression(result);
    jpeg_start_compress(result, TRUE);

    /* The previews that an index points to are not carried over. */
    for (jpeg_saved_marker_ptr marker = coder->original.marker_list; marker; marker = marker->next)
        if (!is_index(marker))
            jpeg_write_marker(result, marker->marker, marker->data, marker->data_length);
    while (result->next_scanline < result->image_height) {
        JSAMPROW row = VIPS_IMAGE_ADDR(picture->source, 0, result->next_scanline);
        jpeg_write_scanlines(result, &row, 1);
    }
    jpeg_finish_compress(result);
}

static gboolean try_writing(Coder *coder, const Picture *picture, int quality)
{
    if (setjmp(coder->escape) == 0) {
        write_result(coder, picture, quality);
        return TRUE;
    }
    if (coder->result.dest)
        coder->result.dest->term_destination(&coder->result); /* brings `data` up to date */
    return FALSE;
}

static GBytes *encode_like_original(const Picture *picture, int quality, GError **error)
{
    g_auto(Coder) coder = {0};
    if (!read_original(&coder, picture->file) || !try_writing(&coder, picture, quality)) {
        refuse(error, "%s (%s)", _("The result cannot be encoded"), coder.message);
        return NULL;
    }
    void *data = g_steal_pointer(&coder.data);
    return g_bytes_new_with_free_func(data, coder.length, free, data);
}

static GBytes *encode(const Picture *picture, int quality, GError **error)
{
    if (picture->format == &jpeg_format)
        return encode_like_original(picture, quality, error);
    return format_save(&jpeg_format, picture->source, error, "Q",
                       quality > 0 ? quality : DEFAULT_QUALITY, NULL);
}

const Format jpeg_format = {
    .name = "JPEG",
    .suffixes = {".jpg", ".jpeg", ".jpe", ".jfif"},
    .loader = "jpegload_source",
    .saver = "jpegsave_target",
    .fail_on = VIPS_FAIL_ON_WARNING, /* libjpeg only warns of damaged data */
    .deepest = 8,
    .longest_side = JPEG_MAX_DIMENSION,
    .most_bytes = G_MAXUINT64,
    .recognise = recognise,
    .inspect = inspect,
    .encode = encode,
};
