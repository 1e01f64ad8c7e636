/* JPEG. From JPEG to JPEG, libjpeg writes with the original's own quantisation tables, subsampling
 * and markers. libvips could only guess at a quality, has no 4:2:2, and rewrites Exif. */
#include "format.h"
#include "refuse.h"

#include <glib/gi18n-lib.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jpeglib.h>

#define DEFAULT_QUALITY 95
#define APP_MARKERS 16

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

static void escape(j_common_ptr codec)
{
    Coder *coder = (Coder *)codec->err;
    codec->err->format_message(codec, coder->message);
    longjmp(coder->escape, 1);
}

static gboolean marker_is(jpeg_saved_marker_ptr marker, int number, const char *prefix)
{
    return marker->marker == JPEG_APP0 + number && marker->data_length >= strlen(prefix) &&
           memcmp(marker->data, prefix, strlen(prefix)) == 0;
}

static void read_original(Coder *coder, GBytes *file)
{
    jpeg_create_decompress(&coder->original);
    jpeg_mem_src(&coder->original, g_bytes_get_data(file, NULL), g_bytes_get_size(file));
    jpeg_save_markers(&coder->original, JPEG_COM, G_MAXUINT16);
    for (int i = 0; i < APP_MARKERS; i++)
        jpeg_save_markers(&coder->original, JPEG_APP0 + i, G_MAXUINT16);
    jpeg_read_header(&coder->original, TRUE);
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

    /* MPF is an index of previews that lie past the picture's end, and are not carried over. */
    for (jpeg_saved_marker_ptr marker = coder->original.marker_list; marker; marker = marker->next)
        if (!marker_is(marker, 2, "MPF"))
            jpeg_write_marker(result, marker->marker, marker->data, marker->data_length);
    while (result->next_scanline < result->image_height) {
        JSAMPROW row = VIPS_IMAGE_ADDR(picture->source, 0, result->next_scanline);
        jpeg_write_scanlines(result, &row, 1);
    }
    jpeg_finish_compress(result);
}

static gboolean transcode(Coder *coder, const Picture *picture, int quality)
{
    if (setjmp(coder->escape) != 0)
        return FALSE;
    read_original(coder, picture->file);
    write_result(coder, picture, quality);
    return TRUE;
}

static GBytes *encode_like_original(const Picture *picture, int quality, GError **error)
{
    Coder coder = {0};
    coder.original.err = coder.result.err = jpeg_std_error(&coder.errors);
    coder.errors.error_exit = escape;
    const gboolean done = transcode(&coder, picture, quality);
    if (!done && coder.result.dest)
        coder.result.dest->term_destination(&coder.result); /* brings `data` up to date */
    jpeg_destroy_compress(&coder.result);
    jpeg_destroy_decompress(&coder.original);
    if (done)
        return g_bytes_new_with_free_func(coder.data, coder.length, free, coder.data);
    free(coder.data);
    refuse(error, "%s (%s)", _("The result cannot be encoded"), coder.message);
    return NULL;
}

static GBytes *encode(const Picture *picture, int quality, GError **error)
{
    if (picture->format == &jpeg_format)
        return encode_like_original(picture, quality, error);
    void *data = NULL;
    size_t length = 0;
    return format_saved(vips_jpegsave_buffer(picture->source, &data, &length, "Q",
                                             quality > 0 ? quality : DEFAULT_QUALITY, NULL),
                        &data, &length, error);
}

const Format jpeg_format = {
    .name = "JPEG",
    .suffixes = {".jpg", ".jpeg", ".jpe", ".jfif"},
    .loader = "jpegload_source",
    .fail_on = VIPS_FAIL_ON_WARNING, /* libjpeg only warns of damaged data */
    .deepest = 8,
    .longest_side = JPEG_MAX_DIMENSION,
    .most_bytes = G_MAXUINT64,
    .recognise = recognise,
    .encode = encode,
};
