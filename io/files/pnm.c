/* PBM, PGM, PPM and PFM. libvips ignores the value of white, and its 8.14 turns PFM upside down. */
#include "bytes.h"
#include "picture.h"
#include "refuse.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define LONGEST_WORD 32

typedef struct {
    Picture *picture;
    const char *data;
    gsize size, at;
} Reader;

/* FALSE at the end of the file. */
static gboolean skip_blanks(Reader *reader)
{
    for (gboolean in_comment = FALSE; reader->at < reader->size; reader->at++) {
        const char letter = reader->data[reader->at];
        if (!in_comment && letter == '#')
            note(reader->picture->lost, "%s", NAME_COMMENT);
        else if (!in_comment && !g_ascii_isspace(letter))
            return TRUE;
        in_comment = letter == '#' || (in_comment && letter != '\n' && letter != '\r');
    }
    return FALSE;
}

/* NaN if there is none. */
static double read_number(Reader *reader, gsize most_letters)
{
    char word[LONGEST_WORD + 1] = "", *end = word;
    if (skip_blanks(reader))
        memcpy(word, reader->data + reader->at, MIN(most_letters, reader->size - reader->at));
    const double number = g_ascii_strtod(word, &end);
    reader->at += end - word;
    return end > word ? number : NAN;
}

static gboolean refuse_number(const Reader *reader, GError **error)
{
    return reader->at >= reader->size ? refuse_for(error, CAUSE_CUT_SHORT)
                                      : refuse_damaged(error, NULL);
}

static gboolean read_text(Reader *reader, Raster *raster, gboolean bitmap, GError **error)
{
    const int bytes = raster->type->bytes;
    for (gsize at = 0; at < raster_bytes(raster); at += bytes) {
        const double value = read_number(reader, bitmap ? 1 : LONGEST_WORD);
        if (!(value >= 0 && value < 1 << raster->bits))
            return refuse_number(reader, error);
        store_number(raster->samples + at, (guint64)value, bytes, G_BYTE_ORDER == G_BIG_ENDIAN);
    }
    return TRUE;
}

/* Between the file's byte order and the CPU's, either way. */
static void copy_row(guint8 *to, const guint8 *from, const Raster *raster, gboolean big_endian)
{
    const gsize flip = big_endian == (G_BYTE_ORDER == G_BIG_ENDIAN) ? 0 : raster->type->bytes - 1;
    for (gsize i = 0, count = raster_row_bytes(raster); i < count; i++)
        to[i] = from[i ^ flip];
}

/* PFM's rows run from the bottom up. */
static guint8 *stored_row(const Raster *raster, int index)
{
    return raster_at(raster, 0,
                     raster->type->kind == SD_SAMPLE_FLOAT ? raster->height - 1 - index : index);
}

static gboolean read_binary(Reader *reader, Raster *raster, gboolean bitmap, gboolean big_endian,
                            GError **error)
{
    const gsize stride = bitmap ? (gsize)(raster->width + 7) / 8 : raster_row_bytes(raster);
    /* One blank ends the header. So does CR LF, where the file's length shows both to be its. */
    const gboolean crlf = bytes_match(reader->picture->file, reader->at, LITERAL("\r\n")) &&
                          reader->size - reader->at == 2 + stride * raster->height;
    reader->at += 1 + crlf;
    for (int y = 0; y < raster->height; y++, reader->at += stride) {
        const guint8 *row = g_bytes_get_region(reader->picture->file, 1, reader->at, stride);
        if (!row)
            return refuse_for(error, CAUSE_CUT_SHORT);
        for (int x = 0; bitmap && x < raster->width; x++)
            *raster_at(raster, x, y) = row[x / 8] >> (7 - x % 8) & 1;
        if (!bitmap)
            copy_row(stored_row(raster, y), row, raster, big_endian);
    }
    return TRUE;
}

static gboolean read_pnm(Picture *picture, GError **error)
{
    Reader reader = {picture, g_bytes_get_data(picture->file, NULL),
                     g_bytes_get_size(picture->file), 2};
    const char kind = reader.data[1];
    const gboolean bitmap = strchr("14", kind) != NULL, floats = strchr("fF", kind) != NULL;
    const double width = read_number(&reader, LONGEST_WORD);
    const double height = read_number(&reader, LONGEST_WORD);
    /* In PFM, the sign of this number is the byte order. */
    const double white = bitmap ? 1 : read_number(&reader, LONGEST_WORD);
    if (!(width >= 1 && height >= 1 && (floats ? fabs(white) > 0 : white >= 1 && white < 1 << 16)))
        return refuse_number(&reader, error);
    if (floats && fabs(white) != 1)
        note(picture->lost, "%s", NAME_SCALE);

    Raster *raster = &picture->raster;
    *raster = raster_plain((int)fmin(width, G_MAXINT), (int)fmin(height, G_MAXINT),
                           strchr("36F", kind) ? 3 : 1,
                           sd_sample_type(floats               ? "float"
                                          : white > G_MAXUINT8 ? "u16"
                                                               : "u8"));
    raster->inverted = bitmap;
    if (!picture_prepare(picture, error))
        return FALSE;
    if (picture->header_only)
        return TRUE;
    if (!(kind <= '3' ? read_text(&reader, raster, bitmap, error)
                      : read_binary(&reader, raster, bitmap, white > 0, error)))
        return FALSE;
    if (!floats)
        raster_rescale(raster, (guint32)white, (1u << raster->bits) - 1);
    return !skip_blanks(&reader) || reader.data[reader.at] != 'P' || refuse_for(error, CAUSE_PAGES);
}

static GBytes *write_pnm(Picture *picture, const Format *format, G_GNUC_UNUSED int quality,
                         GError **error)
{
    const Raster *raster = &picture->raster;
    const gboolean floats = format == &pfm_format;
    g_autofree char *header =
        g_strdup_printf("P%c\n%d %d\n%s\n", (floats ? "fF" : "56")[raster->colours == 3],
                        raster->width, raster->height,
                        floats                     ? "-1.0"
                        : raster->type->bytes == 1 ? "255"
                                                   : "65535");
    guint8 *data = allocate_large(raster_bytes(raster), error);
    if (!data)
        return NULL;
    for (int y = 0; y < raster->height; y++)
        copy_row(data + y * raster_row_bytes(raster), stored_row(raster, y), raster, !floats);
    return bytes_insert(g_bytes_new_take(data, raster_bytes(raster)), 0, header, strlen(header),
                        error);
}

static const Codec codec = {read_pnm, write_pnm};

const Format pbm_format = {"PBM", {"pbm"}, .codec = &codec};
const Format pgm_format = {"PGM", {"pgm"}, {"u8", "u16"}, HOLDS_GREY, .codec = &codec};
const Format ppm_format = {"PPM", {"ppm"}, {"u8", "u16"}, HOLDS_RGB, .codec = &codec};
const Format pnm_format = {"PNM", {"pnm"}, {"u8", "u16"}, HOLDS_GREY | HOLDS_RGB, .codec = &codec};
const Format pfm_format = {"PFM", {"pfm"}, {"float"}, HOLDS_GREY | HOLDS_RGB, .codec = &codec};
