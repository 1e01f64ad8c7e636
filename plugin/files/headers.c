#include "headers.h"

#include "bytes.h"
#include "metadata.h"
#include "refuse.h"

#include <glib/gi18n-lib.h>
#include <math.h>
#include <string.h>

gboolean note_signature(Picture *picture, GBytes *bytes)
{
    const gboolean found = bytes_hold(bytes, "jumdc2pa");
    if (found)
        note(picture->lost, "%s", NAME_SIGNATURE);
    return found;
}

#define WEBP_FLAGS_AT 20
#define WEBP_ANIMATED 0x02

gboolean inspect_webp(Picture *picture, GError **error)
{
    GBytes *file = picture->file;
    if (bytes_number(file, 4, 4, FALSE) + 8 > g_bytes_get_size(file))
        return refuse_for(error, CAUSE_CUT_SHORT);
    note_signature(picture, file);
    return !bytes_match(file, 12, LITERAL("VP8X")) ||
           !(bytes_number(file, WEBP_FLAGS_AT, 1, FALSE) & WEBP_ANIMATED) ||
           refuse_for(error, CAUSE_ANIMATION);
}

#define PNM_LONGEST_WORD 32

/* Steps over blanks and comments to the header's next number, and past the blank that ends it. */
static double next_pnm_number(Picture *picture, gsize *at)
{
    gsize size = 0;
    const char *data = g_bytes_get_data(picture->file, &size);
    gboolean in_comment = FALSE;
    for (; *at < size && (in_comment || data[*at] == '#' || g_ascii_isspace(data[*at])); ++*at) {
        if (!in_comment && data[*at] == '#')
            note(picture->lost, "%s", NAME_COMMENT);
        in_comment = data[*at] == '#' || (in_comment && data[*at] != '\n');
    }
    g_autofree char *word = g_strndup(data + MIN(*at, size), MIN(size - MIN(*at, size), PNM_LONGEST_WORD));
    char *end = NULL;
    const double number = g_ascii_strtod(word, &end);
    *at += end - word + 1;
    return number;
}

gboolean inspect_pnm(Picture *picture, GError **error)
{
    const char kind = (char)bytes_number(picture->file, 1, 1, TRUE);
    gsize at = 2;
    const double width = next_pnm_number(picture, &at), height = next_pnm_number(picture, &at);
    const double white = picture->format == &pbm_format ? 1 : next_pnm_number(picture, &at);
    if (!(width >= 1 && height >= 1 && white != 0))
        return refuse_damaged(error, NULL);
    const double samples = width * height * (strchr("36F", kind) ? 3 : 1);
    const double left = (double)g_bytes_get_size(picture->file) - (double)at;
    if (kind <= '3') {
        /* Each sample is a word, or a single digit in a bitmap. */
        const char *data = g_bytes_get_data(picture->file, NULL);
        gsize words = 0;
        for (; at < g_bytes_get_size(picture->file); at++)
            words += g_ascii_isdigit(data[at]) && (kind == '1' || !g_ascii_isdigit(data[at - 1]));
        return (double)words >= samples || refuse_for(error, CAUSE_CUT_SHORT);
    }
    const double bytes = kind == '4'                      ? ceil(width / 8) * height
                         : picture->format == &pfm_format ? 4 * samples
                                                          : (white > G_MAXUINT8 ? 2 : 1) * samples;
    if (left < bytes)
        return refuse_for(error, CAUSE_CUT_SHORT);
    return !bytes_match(picture->file, at + (gsize)bytes, LITERAL("P")) ||
           refuse_for(error, CAUSE_PAGES);
}

#define FITS_BLOCK 2880
#define FITS_CARD 80
#define FITS_VALUE_AT 10

typedef struct {
    gboolean is_table, is_mosaic, is_annotated;
    double bytes; /* of its data */
} FitsUnit;

/* Reads the header at `at` and steps past it. FALSE if it has no end. */
static gboolean read_fits_header(GBytes *file, guint64 *at, FitsUnit *unit)
{
    static const char *const layout[] = {"SIMPLE", "BITPIX", "EXTEND",  "BZERO",
                                         "BSCALE", "",       "COMMENT", NULL};
    double sample_bytes = 0, samples = 0, heap = 0;
    gboolean has_planes = FALSE;
    for (const char *card; (card = g_bytes_get_region(file, 1, *at, FITS_CARD)); *at += FITS_CARD) {
        g_autofree char *key = g_strchomp(g_strndup(card, 8));
        g_autofree char *value = g_strndup(card + FITS_VALUE_AT, FITS_CARD - FITS_VALUE_AT);
        const double number = fabs(g_ascii_strtod(value, NULL));
        if (g_str_equal(key, "END")) {
            *at += FITS_BLOCK - *at % FITS_BLOCK;
            unit->is_mosaic &= !has_planes; /* a developed picture often keeps the card */
            unit->bytes = sample_bytes * (samples + heap);
            return TRUE;
        }
        if (g_str_equal(key, "BITPIX"))
            sample_bytes = number / 8;
        else if (g_str_equal(key, "PCOUNT"))
            heap = number;
        else if (g_str_has_prefix(key, "NAXIS"))
            samples = key[5] ? samples * number : number > 0;
        else
            unit->is_annotated |= !g_strv_contains(layout, key);
        unit->is_table |= g_str_equal(key, "XTENSION") && !strstr(value, "IMAGE");
        unit->is_mosaic |= g_str_equal(key, "BAYERPAT");
        has_planes |= g_str_equal(key, "NAXIS3") && number > 1;
    }
    return FALSE;
}

gboolean inspect_fits(Picture *picture, GError **error)
{
    GBytes *file = picture->file;
    int images = 0;
    for (guint64 at = 0; at == 0 || bytes_match(file, at, LITERAL("XTENSION="));) {
        FitsUnit unit = {0};
        if (!read_fits_header(file, &at, &unit) ||
            !((double)at + unit.bytes <= (double)g_bytes_get_size(file)))
            return refuse_for(error, CAUSE_CUT_SHORT);
        at += (guint64)ceil(unit.bytes / FITS_BLOCK) * FITS_BLOCK;
        const gboolean is_image = !unit.is_table && unit.bytes > 0;
        if (unit.is_mosaic)
            return refuse_for(error, CAUSE_RAW);
        if (unit.is_table)
            note(picture->lost, "%s", _("the FITS tables"));
        else if (unit.is_annotated)
            note(is_image ? picture->bound : picture->lost, "%s", _("the FITS header"));
        images += is_image;
    }
    picture->linear = TRUE; /* they are a sensor's counts */
    if (images == 0)
        return refuse_kind(error, "FITS", _("it is compressed, or holds no picture"));
    return images == 1 || refuse_for(error, CAUSE_PAGES);
}

#define EXR_DEEP 0x800
#define EXR_MULTIPART 0x1000
#define EXR_CHANNEL_BYTES 16
#define EXR_HALF 1

/* The header's attribute of this name, or NULL. Each is a name, a type, a length and a value. */
static GBytes *find_exr_attribute(GBytes *file, const char *wanted)
{
    for (guint64 at = 8; bytes_number(file, at, 1, FALSE) != 0;) {
        g_autofree char *name = bytes_text(file, at);
        g_autofree char *type = bytes_text(file, at + strlen(name) + 1);
        at += strlen(name) + strlen(type) + 2;
        const guint64 length = bytes_number(file, at, 4, FALSE);
        if (g_str_equal(name, wanted))
            return bytes_slice(file, at + 4, length);
        at += 4 + length;
    }
    return NULL;
}

ExrChannels exr_channels(GBytes *file)
{
    static const char *const plain[] = {"R", "G", "B", "A", "Y", "RY", "BY", NULL};
    ExrChannels channels = {0};
    g_autoptr(GBytes) list = find_exr_attribute(file, "channels");
    for (guint64 at = 0; list && bytes_number(list, at, 1, FALSE) != 0; at += EXR_CHANNEL_BYTES) {
        g_autofree char *name = bytes_text(list, at);
        at += strlen(name) + 1;
        channels.has_alpha |= g_str_equal(name, "A");
        channels.has_others |= !g_strv_contains(plain, name);
        channels.has_full_floats |= bytes_number(list, at, 4, FALSE) != EXR_HALF;
    }
    return channels;
}

gboolean inspect_exr(Picture *picture, GError **error)
{
    if (bytes_number(picture->file, 4, 4, FALSE) & (EXR_DEEP | EXR_MULTIPART))
        return refuse_for(error, CAUSE_LAYERS);
    if (exr_channels(picture->file).has_others)
        return refuse_for(error, CAUSE_CHANNELS);
    static const char *const described[] = {"owner", "comments", "capDate", "latitude", "expTime"};
    for (gsize i = 0; i < G_N_ELEMENTS(described); i++) {
        g_autoptr(GBytes) value = find_exr_attribute(picture->file, described[i]);
        if (value)
            note(picture->lost, _("the attribute “%s”"), described[i]);
    }
    g_autoptr(GBytes) stored = find_exr_attribute(picture->file, "chromaticities");
    double xy[8];
    for (int i = 0; stored && i < 8; i++) {
        const guint32 bits = bytes_number(stored, 4 * (guint64)i, 4, FALSE);
        float value = 0;
        memcpy(&value, &bits, sizeof value);
        xy[(i + 2) % 8] = value; /* white comes last there */
    }
    if (stored)
        colour_set_gamma(&picture->colour, 3, 1, xy);
    return TRUE;
}

#define PSD_MODE_AT 24
#define PSD_CMYK 4
#define PSD_LAB 9

/* In a BMP's fifth kind of header, which starts after that of the file. */
#define BMP_FILE_SIZE_AT 2
#define BMP_HEADER_AT 14
#define BMP_HEADER_BYTES 124
#define BMP_SPACE_AT (BMP_HEADER_AT + 56)
#define BMP_PROFILE_AT (BMP_HEADER_AT + 112)
#define BMP_EMBEDDED FOUR_LETTERS("MBED")

static gboolean is_bmp_5(GBytes *file)
{
    return bytes_match(file, 0, LITERAL("BM")) &&
           g_bytes_get_size(file) >= BMP_HEADER_AT + BMP_HEADER_BYTES &&
           bytes_number(file, BMP_HEADER_AT, 4, FALSE) == BMP_HEADER_BYTES;
}

/* GIMP neither reads nor writes a BMP's profile. */
GBytes *attach_other(Picture *picture, const Format *format, GBytes *file, GError **error)
{
    GBytes *profile = picture->colour.profile;
    if (!profile || !is_bmp_5(file))
        return metadata_attach_if_possible(picture, format, file, error);
    gsize end = 0;
    const gsize length = g_bytes_get_size(profile);
    guint8 *data = g_bytes_unref_to_data(file, &end);
    store_number(data + BMP_FILE_SIZE_AT, end + length, 4, FALSE);
    store_number(data + BMP_SPACE_AT, BMP_EMBEDDED, 4, FALSE);
    store_number(data + BMP_PROFILE_AT, end - BMP_HEADER_AT, 4, FALSE);
    store_number(data + BMP_PROFILE_AT + 4, length, 4, FALSE);
    return bytes_insert(g_bytes_new_take(data, end), end, g_bytes_get_data(profile, NULL), length,
                        error);
}

gboolean inspect_other(Picture *picture, GError **error)
{
    GBytes *file = picture->file;
    if (is_bmp_5(file) && bytes_number(file, BMP_SPACE_AT, 4, FALSE) == BMP_EMBEDDED) {
        const guint64 length = bytes_number(file, BMP_PROFILE_AT + 4, 4, FALSE);
        const void *profile = g_bytes_get_region(
            file, 1, BMP_HEADER_AT + bytes_number(file, BMP_PROFILE_AT, 4, FALSE), length);
        if (!profile)
            return refuse_for(error, CAUSE_CUT_SHORT);
        colour_set_profile(&picture->colour, profile, length);
    }
    /* GIMP converts these two to RGB as it loads them. */
    const guint64 mode = bytes_match(file, 0, LITERAL("8BPS"))
                             ? bytes_number(file, PSD_MODE_AT, 2, TRUE)
                             : 0;
    note_signature(picture, file);
    return (mode != PSD_CMYK && mode != PSD_LAB) ||
           refuse_colours(error, mode == PSD_CMYK ? "CMYK" : "Lab");
}
