/* FITS. libvips writes signed samples as unsigned, and GIMP stretches the values to fill its range.
 * A result of a FITS file is that file with new samples. */
#include "bytes.h"
#include "picture.h"
#include "refuse.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define BLOCK 2880
#define CARD 80
#define VALUE_AT 10

/* A header and its data. */
typedef struct {
    guint64 start, data, end;
    double bits, axes[3], zero, scale, blank, bytes;
    gboolean is_table, is_mosaic, is_top_down, is_annotated;
} Unit;

static void read_card(Unit *unit, const char *key, const char *value)
{
    static const char *const layout[] = {"SIMPLE",  "EXTEND", "COMMENT", "CHECKSUM",
                                         "DATASUM", "",       NULL};
    const double number = g_ascii_strtod(value, NULL);
    if (g_str_equal(key, "BITPIX"))
        unit->bits = number;
    else if (g_str_equal(key, "NAXIS"))
        unit->axes[0] = number > 0;
    else if (g_str_has_prefix(key, "NAXIS"))
        unit->axes[g_str_equal(key, "NAXIS1")   ? 0
                   : g_str_equal(key, "NAXIS2") ? 1
                                                : 2] *= fabs(number);
    else if (g_str_equal(key, "PCOUNT"))
        unit->bytes = fabs(number);
    else if (g_str_equal(key, "BZERO"))
        unit->zero = number;
    else if (g_str_equal(key, "BSCALE"))
        unit->scale = number;
    else if (g_str_equal(key, "BLANK"))
        unit->blank = number;
    else
        unit->is_annotated |= !g_strv_contains(layout, key);
    unit->is_table |= g_str_equal(key, "XTENSION") && !strstr(value, "IMAGE");
    unit->is_mosaic |= g_str_equal(key, "BAYERPAT");
    unit->is_top_down |= g_str_equal(key, "ROWORDER") && strstr(value, "TOP-DOWN");
}

/* FALSE if it is cut short. */
static gboolean read_unit(GBytes *file, guint64 start, Unit *unit)
{
    *unit = (Unit){.start = start, .axes = {0, 1, 1}, .scale = 1, .blank = NAN};
    for (guint64 at = start; unit->data == 0; at += CARD) {
        const char *card = g_bytes_get_region(file, 1, at, CARD);
        if (!card)
            return FALSE;
        g_autofree char *key = g_strchomp(g_strndup(card, 8));
        g_autofree char *value = g_strndup(card + VALUE_AT, CARD - VALUE_AT);
        if (g_str_equal(key, "END"))
            unit->data = at + BLOCK - at % BLOCK;
        else
            read_card(unit, key, value);
    }
    unit->bytes += fabs(unit->bits) / 8 * unit->axes[0] * unit->axes[1] * unit->axes[2];
    if (!((double)unit->data + unit->bytes <= (double)g_bytes_get_size(file)))
        return FALSE;
    unit->end = unit->data + (guint64)ceil(unit->bytes / BLOCK) * BLOCK;
    return TRUE;
}

static gboolean find_image(Picture *picture, Unit *image, GError **error)
{
    int images = 0;
    Unit unit = {0};
    do {
        if (!read_unit(picture->file, unit.end, &unit))
            return refuse_for(error, CAUSE_CUT_SHORT);
        if (unit.is_table)
            note(picture->bound, "%s", _("the FITS tables"));
        else if (unit.is_annotated)
            note(picture->bound, "%s", _("the FITS header"));
        if (!unit.is_table && unit.bytes > 0 && images++ == 0)
            *image = unit;
    } while (bytes_match(picture->file, unit.end, LITERAL("XTENSION=")));
    if (images == 0)
        return refuse_kind(error, "FITS", _("it is compressed, or holds no picture"));
    if (images > 1 || (image->axes[2] != 1 && image->axes[2] != 3))
        return refuse_for(error, CAUSE_PAGES);
    /* A developed picture often keeps the card of its mosaic. */
    return !image->is_mosaic || image->axes[2] == 3 || refuse_for(error, CAUSE_RAW);
}

/* Wider unsigned samples are stored as signed ones, less this. */
static double offset_of(const SdSampleType *type)
{
    return type->kind == SD_SAMPLE_UNSIGNED && type->bytes > 1 ? ldexp(1, 8 * type->bytes - 1) : 0;
}

/* The file has one plane after another, big-endian, and as a rule from the bottom up. */
static void move_samples(const Raster *raster, gboolean top_down, guint8 *stored, gboolean to_file)
{
    const int bytes = raster->type->bytes, flip = G_BYTE_ORDER == G_BIG_ENDIAN ? 0 : bytes - 1;
    const guint8 sign = offset_of(raster->type) > 0 ? 0x80 : 0;
    for (int band = 0; band < raster->bands; band++)
        for (int y = 0; y < raster->height; y++) {
            guint8 *sample =
                raster_at(raster, 0, top_down ? y : raster->height - 1 - y) + (gsize)band * bytes;
            for (int x = 0; x < raster->width; x++, sample += raster_pixel_bytes(raster))
                for (int i = 0; i < bytes; i++, stored++)
                    if (to_file)
                        *stored = sample[i ^ flip] ^ (i == 0 ? sign : 0);
                    else
                        sample[i ^ flip] = *stored ^ (i == 0 ? sign : 0);
        }
}

static gboolean read_fits(Picture *picture, GError **error)
{
    Unit *image = picture->state = g_new0(Unit, 1);
    picture->free_state = g_free;
    if (!find_image(picture, image, error))
        return FALSE;
    const int bits = (int)fmin(fabs(image->bits), G_MAXUINT8);
    const SdSampleKind kind = image->bits < 0                                  ? SD_SAMPLE_FLOAT
                              : bits == 8 || image->zero == ldexp(1, bits - 1) ? SD_SAMPLE_UNSIGNED
                                                                               : SD_SAMPLE_SIGNED;
    const SdSampleType *type = bits % 8 == 0 ? sd_sample_type_of(kind, bits / 8) : NULL;
    if (!type || !g_strv_contains(fits_format.types, type->name))
        return refuse_samples(error, kind, bits);
    if (image->scale != 1 || image->zero != offset_of(type))
        note(picture->bound, "%s", NAME_SCALE);
    Raster *raster = &picture->raster;
    *raster = raster_plain((int)fmin(image->axes[0], G_MAXINT), (int)fmin(image->axes[1], G_MAXINT),
                           (int)image->axes[2], type);
    if (!isnan(image->blank))
        raster_set_no_data(raster, image->blank + offset_of(type));
    picture->linear = TRUE; /* they are a sensor's counts */
    if (!picture_prepare(picture, error))
        return FALSE;
    if (!picture->header_only)
        move_samples(raster, image->is_top_down,
                     (guint8 *)g_bytes_get_data(picture->file, NULL) + image->data, FALSE);
    return TRUE;
}

static void add_card(GString *header, const char *key, double number)
{
    g_string_append_printf(header, "%-8s= %20.0f%50s", key, number, "");
}

static GString *make_header(const Raster *raster)
{
    GString *header = g_string_new(NULL);
    g_string_append_printf(header, "SIMPLE  = %20s%50s", "T", "");
    add_card(header, "BITPIX",
             (raster->type->kind == SD_SAMPLE_FLOAT ? -8 : 8) * raster->type->bytes);
    add_card(header, "NAXIS", raster->bands > 1 ? 3 : 2);
    add_card(header, "NAXIS1", raster->width);
    add_card(header, "NAXIS2", raster->height);
    if (raster->bands > 1)
        add_card(header, "NAXIS3", raster->bands);
    if (offset_of(raster->type) > 0)
        add_card(header, "BZERO", offset_of(raster->type));
    g_string_append_printf(header, "%-*s", (int)(BLOCK - header->len), "END");
    return header;
}

static GBytes *write_fits(Picture *picture, const Format *format, G_GNUC_UNUSED int quality,
                          GError **error)
{
    const Raster *raster = &picture->raster;
    const Unit fresh = {.data = BLOCK,
                        .end = (raster_bytes(raster) + 2 * (gsize)BLOCK - 1) / BLOCK * BLOCK};
    const gboolean same = picture->format == format;
    const Unit *image = same ? picture->state : &fresh;
    g_autoptr(GBytes) start =
        same ? g_bytes_ref(picture->file) : g_string_free_to_bytes(make_header(raster));
    const gsize size = MAX(g_bytes_get_size(start), image->end);
    guint8 *data = allocate_large(size, error);
    if (!data)
        return NULL;
    memcpy(data, g_bytes_get_data(start, NULL), g_bytes_get_size(start));
    for (guint64 at = image->start; at < image->data; at += CARD)
        if (bytes_match(start, at, LITERAL("CHECKSUM")) ||
            bytes_match(start, at, LITERAL("DATASUM ")))
            memset(data + at, ' ', CARD);
    move_samples(raster, image->is_top_down, data + image->data, TRUE);
    return g_bytes_new_take(data, size);
}

const Format fits_format = {
    .name = "FITS",
    .suffixes = {"fits", "fit", "fts"},
    .types = {"u8", "u16", "u32", "s16", "s32", "float", "double"},
    .holds = HOLDS_GREY | HOLDS_RGB | HOLDS_VERBATIM,
    .codec = &(const Codec){read_fits, write_fits},
};
