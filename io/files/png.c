/* PNG as a format. */
#include "metadata.h"
#include "png-chunks.h"
#include "png-file.h"
#include "refuse.h"

#include <errno.h>
#include <glib/gi18n-lib.h>

static void read_bytes(png_structp png, png_bytep to, size_t count)
{
    PngCoder *coder = png_get_io_ptr(png);
    const void *from = g_bytes_get_region(coder->input, 1, coder->position, count);
    if (!from)
        png_error(png, "");
    memcpy(to, from, count);
    coder->position += count;
}

/* Any other format keeps the standard's keywords in XMP. Exiv2 has read the packed metadata. */
static void adopt_texts(Picture *picture, const PngCoder *coder)
{
    static const char *const places[][2] = {
        {"Title", "Xmp.dc.title"},           {"Author", "Xmp.dc.creator"},
        {"Copyright", "Xmp.dc.rights"},      {"Description", "Xmp.dc.description"},
        {"Comment", "Xmp.exif.UserComment"}, {"Software", "Xmp.xmp.CreatorTool"},
    };
    png_textp texts = NULL;
    const int count = png_get_text(coder->png, coder->info, &texts, NULL);
    for (int i = 0; i < count; i++) {
        gboolean kept =
            tag_matches(texts[i].key, "XML:com.adobe.xmp Raw*exif Raw*APP1 Raw*iptc Raw*xmp");
        for (gsize j = 0; j < G_N_ELEMENTS(places); j++)
            if (g_ascii_strcasecmp(texts[i].key, places[j][0]) == 0)
                kept = metadata_adopt(picture, places[j][1], texts[i].text);
        g_autofree char *key = excerpt(texts[i].key, -1);
        if (!kept)
            note(picture->bound, _("the text “%s”"), key);
    }
}

static gboolean decode(Picture *picture, PngCoder *coder, const GArray *chunks, GError **error)
{
    png_structp png = coder->png;
    png_infop info = coder->info;
    if (setjmp(png_jmpbuf(png)) != 0)
        return refuse_damaged(error, coder->message);
    png_set_read_fn(png, coder, read_bytes);
    png_set_user_limits(png, G_MAXINT32, G_MAXINT32); /* ours come with a better message */
    png_read_info(png, info);
    Raster *raster = &picture->raster;
    *raster = (Raster){(int)png_get_image_width(png, info), (int)png_get_image_height(png, info)};
    if (!raster_check_size(raster, error))
        return FALSE;
    png_set_expand(png);
    if (G_BYTE_ORDER == G_LITTLE_ENDIAN)
        png_set_swap(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    *raster = raster_plain(raster->width, raster->height, png_get_channels(png, info),
                           sd_sample_type_of(SD_SAMPLE_UNSIGNED, png_get_bit_depth(png, info) / 8));

    png_bytep profile = NULL;
    png_uint_32 length = 0;
    png_get_iCCP(png, info, &(png_charp){NULL}, &(int){0}, &profile, &length);
    colour_set_profile(&picture->colour, profile, length);
    if (!chunks_inspect(picture, chunks, error) || !picture_prepare(picture, error))
        return FALSE;
    if (picture->header_only)
        return TRUE;
    for (int pass = 0; pass < passes; pass++)
        for (int y = 0; y < raster->height; y++)
            png_read_row(png, raster_at(raster, 0, y), NULL);
    png_read_end(png, info);
    adopt_texts(picture, coder);
    return TRUE;
}

static gboolean read_png(Picture *picture, GError **error)
{
    g_autoptr(GArray) chunks = chunks_read(picture->file);
    if (!chunks)
        return refuse_for(error, CAUSE_CUT_SHORT);
    metadata_read(picture, picture->file);
    PngCoder coder = {.input = picture->file};
    coder.png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, &coder, png_coder_escape, png_coder_ignore);
    coder.info = png_create_info_struct(coder.png);
    const gboolean done = coder.info ? decode(picture, &coder, chunks, error)
                                     : refuse(error, "%s", g_strerror(ENOMEM));
    png_destroy_read_struct(&coder.png, &coder.info, NULL);
    return done;
}

static GBytes *write_png(Picture *picture, const Format *format, G_GNUC_UNUSED int quality,
                         GError **error)
{
    const gboolean same = picture->format == format;
    g_autoptr(GArray) chunks = same ? chunks_carried(picture) : chunks_converted(picture, error);
    return chunks
               ? png_encode(&picture->raster, same ? NULL : picture->colour.profile, chunks, error)
               : NULL;
}

const Format png_format = {
    .name = "PNG",
    .suffixes = {"png"},
    .types = {"u8", "u16"},
    .holds = HOLDS_GREY | HOLDS_RGB | HOLDS_ALPHA | HOLDS_PROFILE | HOLDS_CICP | HOLDS_EXIF |
             HOLDS_IPTC | HOLDS_ORIENTATION | HOLDS_RESOLUTION | HOLDS_VERBATIM,
    .codec = &(const Codec){read_png, write_png},
};
