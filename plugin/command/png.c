/* PNG. From PNG to PNG the metadata chunks are carried over byte for byte. */
#include "format.h"
#include "refuse.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#define SIGNATURE "\x89PNG\r\n\x1a\n"
#define SIGNATURE_BYTES 8
#define FRAME_BYTES 12 /* a chunk's length, type and checksum */
#define LINEAR_GAMMA 100000

typedef struct {
    const guint8 *start;
    gsize bytes;
} Chunk;

static gboolean recognise(const guint8 start[8])
{
    return memcmp(start, SIGNATURE, SIGNATURE_BYTES) == 0;
}

static guint32 read_number(const guint8 *bytes)
{
    guint32 number = 0;
    memcpy(&number, bytes, sizeof number);
    return GUINT32_FROM_BE(number);
}

static gboolean is_one_of(const Chunk *chunk, const char *types)
{
    for (; *types; types += 4)
        if (memcmp(chunk->start + 4, types, 4) == 0)
            return TRUE;
    return FALSE;
}

/* Steps to the next chunk; from an empty Chunk, to the first. */
static gboolean next_chunk(GBytes *file, Chunk *chunk)
{
    gsize length = 0;
    const guint8 *data = g_bytes_get_data(file, &length);
    if (chunk->start && is_one_of(chunk, "IEND"))
        return FALSE;
    const guint8 *start = chunk->start ? chunk->start + chunk->bytes : data + SIGNATURE_BYTES;
    const gsize left = data + length - start;
    if (left < FRAME_BYTES || read_number(start) > left - FRAME_BYTES)
        return FALSE;
    *chunk = (Chunk){start, (gsize)read_number(start) + FRAME_BYTES};
    return TRUE;
}

static gboolean inspect(Picture *picture, GError **error)
{
    gboolean linear_gamma = FALSE;
    gboolean overruled = FALSE;
    for (Chunk chunk = {0}; next_chunk(picture->file, &chunk) && !is_one_of(&chunk, "IDAT");) {
        if (is_one_of(&chunk, "acTL"))
            return refuse(error, _("Animated PNG files are not supported"));
        overruled |= is_one_of(&chunk, "iCCPsRGB");
        linear_gamma |= is_one_of(&chunk, "gAMA") && read_number(chunk.start + 8) == LINEAR_GAMMA;
    }
    picture->image.linear |= linear_gamma && !overruled;
    return TRUE;
}

/* A lower-case last letter marks a chunk that stays true when the pixels change. So do those that
 * say what the colours mean. */
static gboolean is_metadata(const Chunk *chunk)
{
    return g_ascii_islower(chunk->start[7]) || is_one_of(chunk, "iCCPsRGBgAMAcHRMcICPmDCVcLLI");
}

static void append_chunks(GString *to, GBytes *file, gboolean (*wanted)(const Chunk *chunk))
{
    for (Chunk chunk = {0}; next_chunk(file, &chunk);)
        if (wanted(&chunk))
            g_string_append_len(to, (const char *)chunk.start, (gssize)chunk.bytes);
}

static GBytes *swap_metadata(GBytes *result, GBytes *original, GError **error)
{
    Chunk chunk = {0};
    next_chunk(result, &chunk);
    const char *start = g_bytes_get_data(result, NULL);
    g_autoptr(GString) head = g_string_new_len(start, (gssize)(SIGNATURE_BYTES + chunk.bytes));
    append_chunks(head, original, is_metadata);
    while (!is_one_of(&chunk, "IDAT") && next_chunk(result, &chunk))
        ;
    return format_splice(result, 0, (const char *)chunk.start - start, head, error);
}

static GBytes *encode(const Picture *picture, G_GNUC_UNUSED int quality, GError **error)
{
    const gboolean from_png = picture->format == &png_format;
    /* Four times as fast as zlib's usual level, for a file about a seventh larger. */
    GBytes *result = format_save(&png_format, picture->source, error, "compression", 1, "filter",
                                 VIPS_FOREIGN_PNG_FILTER_UP, "strip", from_png, NULL);
    return result && from_png ? swap_metadata(result, picture->file, error) : result;
}

const Format png_format = {
    .name = "PNG",
    .suffixes = {".png"},
    .loader = "pngload_source",
    .saver = "pngsave_target",
    .fail_on = VIPS_FAIL_ON_ERROR,
    .deepest = 16,
    .holds_alpha = TRUE,
    .longest_side = SD_MAX_SIDE,
    .most_bytes = G_MAXUINT64,
    .recognise = recognise,
    .inspect = inspect,
    .encode = encode,
};
