#include "png-file.h"

#include "refuse.h"

#include <errno.h>

#define SIGNATURE_BYTES 8
#define FRAME_BYTES 12 /* a chunk's length, type and checksum */

void png_coder_escape(png_structp png, const char *message)
{
    PngCoder *coder = png_get_error_ptr(png);
    g_strlcpy(coder->message, message, sizeof coder->message);
    png_longjmp(png, 1);
}

void png_coder_ignore(G_GNUC_UNUSED png_structp png, G_GNUC_UNUSED const char *message)
{
}

GArray *chunks_read(GBytes *file)
{
    g_autoptr(GArray) chunks = segments_new();
    for (guint64 at = SIGNATURE_BYTES, length; at + FRAME_BYTES <= g_bytes_get_size(file);
         at += length + FRAME_BYTES) {
        length = bytes_number(file, at, 4, TRUE);
        const guint32 kind = bytes_number(file, at + 4, 4, TRUE);
        if (kind == FOUR_LETTERS("IEND"))
            return g_steal_pointer(&chunks);
        if (kind != FOUR_LETTERS("IDAT"))
            segments_add(chunks, kind, bytes_slice(file, at + 8, length));
    }
    return NULL;
}

void chunks_add_blocks(GArray *chunks, GBytes *exif, GBytes *xmp)
{
    if (exif)
        segments_add(chunks, FOUR_LETTERS("eXIf"), g_bytes_ref(exif));
    if (xmp) {
        GString *text = g_string_new_len(LITERAL(XMP_KEYWORD "\0\0\0\0\0"));
        append_bytes(text, xmp);
        segments_add(chunks, FOUR_LETTERS("iTXt"), g_string_free_to_bytes(text));
    }
}

static void write_bytes(png_structp png, png_bytep from, size_t count)
{
    const PngCoder *coder = png_get_io_ptr(png);
    if (!g_output_stream_write_all(coder->output, from, count, NULL, NULL, NULL))
        png_error(png, g_strerror(ENOMEM));
}

static void flush_nothing(G_GNUC_UNUSED png_structp png)
{
}

static gboolean try_encoding(PngCoder *coder, const Raster *raster, GBytes *profile,
                             const GArray *chunks)
{
    png_structp png = coder->png;
    if (setjmp(png_jmpbuf(png)) != 0)
        return FALSE;
    png_set_write_fn(png, coder, write_bytes, flush_nothing);
    png_set_IHDR(png, coder->info, raster->width, raster->height, 8 * raster->type->bytes,
                 (raster->colours == 3 ? PNG_COLOR_MASK_COLOR : 0) |
                     (raster->alpha ? PNG_COLOR_MASK_ALPHA : 0),
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    /* Four times as fast as zlib's usual level, for a file about a seventh larger. */
    png_set_compression_level(png, 1);
    png_set_filter(png, 0, PNG_FILTER_UP);
    /* libpng would turn down a widely used sRGB profile, which it knows to have a flaw. */
    png_set_option(png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
    if (profile)
        png_set_iCCP(png, coder->info, "ICC profile", PNG_COMPRESSION_TYPE_DEFAULT,
                     g_bytes_get_data(profile, NULL), g_bytes_get_size(profile));
    png_write_info(png, coder->info);
    FOR_SEGMENTS (chunk, chunks) {
        guint8 kind[4];
        store_number(kind, chunk->kind, 4, TRUE);
        png_write_chunk(png, kind, g_bytes_get_data(chunk->data, NULL),
                        g_bytes_get_size(chunk->data));
    }
    if (G_BYTE_ORDER == G_LITTLE_ENDIAN)
        png_set_swap(png);
    for (int y = 0; y < raster->height; y++)
        png_write_row(png, raster_at(raster, 0, y));
    png_write_end(png, NULL);
    return TRUE;
}

GBytes *png_encode(const Raster *raster, GBytes *profile, const GArray *chunks, GError **error)
{
    g_autoptr(GOutputStream) output = memory_file_new();
    PngCoder coder = {.output = output};
    coder.png =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, &coder, png_coder_escape, png_coder_ignore);
    coder.info = png_create_info_struct(coder.png);
    const gboolean done = (coder.info && try_encoding(&coder, raster, profile, chunks)) ||
                          refuse_encoding(error, coder.message);
    png_destroy_write_struct(&coder.png, &coder.info);
    return done ? memory_file_finish(output) : NULL;
}

GBytes *png_carrier(const GArray *chunks)
{
    Raster pixel = raster_plain(1, 1, 1, sd_sample_type("u8"));
    pixel.samples = (guint8[]){0};
    GBytes *file = png_encode(&pixel, NULL, chunks, NULL);
    if (!file)
        g_error("%s", g_strerror(ENOMEM)); /* as GLib does when a small allocation fails */
    return file;
}
