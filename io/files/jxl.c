/* JPEG XL's boxes and header. The pixels are the host's job. */
#include "bytes.h"
#include "headers.h"
#include "metadata.h"
#include "refuse.h"

#include <glib/gi18n-lib.h>

#define CONTAINER                                                                                  \
    "\0\0\0\x0CJXL \r\n\x87\n\0\0\0\x14"                                                           \
    "ftypjxl \0\0\0\0jxl "
#define BOX_HEADER 8

static gboolean is_bare(GBytes *file)
{
    return bytes_match(file, 0, LITERAL("\xFF\x0A"));
}

/* NULL if the last one is cut short. */
static GArray *read_boxes(GBytes *file)
{
    g_autoptr(GArray) boxes = segments_new();
    if (is_bare(file))
        segments_add(boxes, FOUR_LETTERS("jxlc"), g_bytes_ref(file));
    const gsize size = is_bare(file) ? 0 : g_bytes_get_size(file);
    for (guint64 at = 0, length; at + BOX_HEADER <= size; at += length) {
        length = bytes_number(file, at, 4, TRUE);
        const guint64 header = length == 1 ? 2 * BOX_HEADER : BOX_HEADER;
        if (length <= 1)
            length = length == 1 ? bytes_number(file, at + BOX_HEADER, 8, TRUE) : size - at;
        if (length < header || length > size - at)
            return NULL;
        segments_add(boxes, bytes_number(file, at + 4, 4, TRUE),
                     bytes_slice(file, at + header, length - header));
    }
    return g_steal_pointer(&boxes);
}

typedef struct {
    GBytes *stream;
    guint64 at;
} Bits;

static int take(Bits *bits, int count)
{
    int value = 0;
    for (int i = 0; i < count; i++, bits->at++)
        value |= (int)(bytes_number(bits->stream, bits->at / 8, 1, FALSE) >> bits->at % 8 & 1) << i;
    return value;
}

/* A height, an aspect ratio and, if that is 0, a width. Two bits choose the length of a side. */
static void skip_size(Bits *bits, gboolean of_preview)
{
    static const int lengths[][4] = {{9, 13, 18, 30}, {6, 8, 10, 12}, {0, 0, 5, 9}};
    const gboolean in_eighths = take(bits, 1);
    for (int side = 0; side < 2; side++) {
        if (side == 1 && take(bits, 3) != 0)
            return;
        take(bits, in_eighths && !of_preview ? 5 : lengths[of_preview + in_eighths][take(bits, 2)]);
    }
}

/* Neither GIMP nor libvips before 8.15 tells. */
static gboolean is_animated(GBytes *stream, int start)
{
    Bits bits = {stream, 8 * (guint64)(start + 2)};
    skip_size(&bits, FALSE);
    const gboolean all_default = take(&bits, 1), extra_fields = take(&bits, 1);
    if (all_default || !extra_fields)
        return FALSE;
    take(&bits, 3); /* the orientation */
    for (int of_preview = 0; of_preview < 2; of_preview++)
        if (take(&bits, 1))
            skip_size(&bits, of_preview);
    return take(&bits, 1);
}

static gboolean inspect(Picture *picture, GError **error)
{
    g_autoptr(GArray) boxes = read_boxes(picture->file);
    if (!boxes)
        return refuse_for(error, CAUSE_CUT_SHORT);
    FOR_SEGMENTS (box, boxes) {
        const gboolean packed = box->kind == FOUR_LETTERS("brob");
        /* Exiv2 unpacks these boxes only from 0.28 on. */
        if (packed && ((bytes_match(box->data, 0, LITERAL("Exif")) &&
                        !gexiv2_metadata_has_exif(picture->metadata)) ||
                       (bytes_match(box->data, 0, LITERAL("xml ")) &&
                        !gexiv2_metadata_has_xmp(picture->metadata))))
            note(picture->lost, "%s", NAME_UNREADABLE);
        else if (box->kind == FOUR_LETTERS("jhgm"))
            note(picture->lost, "%s", NAME_GAIN_MAP);
        else if (box->kind == FOUR_LETTERS("jumb"))
            note_signature(picture, box->data);
    }
    GBytes *whole = segments_find(boxes, FOUR_LETTERS("jxlc"));
    GBytes *first_part = segments_find(boxes, FOUR_LETTERS("jxlp"));
    if (!whole && !first_part)
        return refuse_for(error, CAUSE_CUT_SHORT);
    return !is_animated(whole ? whole : first_part, whole ? 0 : 4) ||
           refuse_for(error, CAUSE_ANIMATION);
}

static void append_box_header(GString *to, const char *kind, gsize length)
{
    append_number(to, length ? BOX_HEADER + length : 0, 4, TRUE);
    g_string_append(to, kind);
}

/* Exiv2 cannot write this format, and the hosts rewrite Exif or drop it. */
static GBytes *attach(Picture *picture, G_GNUC_UNUSED const Format *format, GBytes *file,
                      GError **error)
{
    g_autoptr(GBytes) exif = metadata_exif(picture->metadata);
    g_autoptr(GBytes) xmp = metadata_xmp(picture->metadata);
    if (!exif && !xmp)
        return file;
    const gboolean bare = is_bare(file);
    g_autoptr(GString) piece = g_string_new_len(CONTAINER, bare ? sizeof CONTAINER - 1 : 0);
    if (exif) {
        append_box_header(piece, "Exif", 4 + g_bytes_get_size(exif));
        append_number(piece, 0, 4, TRUE); /* where its TIFF header starts */
        append_bytes(piece, exif);
    }
    if (xmp) {
        append_box_header(piece, "xml ", g_bytes_get_size(xmp));
        append_bytes(piece, xmp);
    }
    if (bare)
        append_box_header(piece, "jxlc",
                          g_bytes_get_size(file) < G_MAXINT ? g_bytes_get_size(file) : 0);

    /* The signature, the brand and the level must stay first. */
    gsize at = 0;
    for (int i = 0; !bare && (i < 2 || bytes_match(file, at + 4, LITERAL("jxll"))); i++)
        at += bytes_number(file, at, 4, TRUE);
    return bytes_insert(file, at, piece->str, piece->len, error);
}

const Format jxl_format = {
    .name = "JPEG XL",
    .suffixes = {"jxl"},
    .types = {"u8", "u16", "float"},
    .holds = HOLDS_GREY | HOLDS_RGB | HOLDS_ALPHA | HOLDS_PROFILE | HOLDS_EXIF,
    .inspect = inspect,
    .attach = attach,
};
