#include "raster.h"

#include "refuse.h"

#include <glib/gi18n-lib.h>
#include <math.h>
#include <string.h>

#define MAX_MEGAPIXELS 2000
#define ROUNDING 0.002 /* the share of a picture's sum by which a copy may be off */

Raster raster_plain(int width, int height, int bands, const SdSampleType *type)
{
    return (Raster){width, height,         bands < 3 ? 1 : 3, bands, bands % 2 == 0 ? bands - 1 : 0,
                    type,  8 * type->bytes};
}

void raster_set_no_data(Raster *raster, double stored)
{
    const SdSampleKind kind = raster->type->kind;
    const double white =
        kind == SD_SAMPLE_FLOAT ? 1 : ldexp(1, raster->bits - (kind == SD_SAMPLE_SIGNED)) - 1;
    raster->has_no_data = TRUE;
    raster->no_data = (float)(stored / white);
}

gboolean raster_check_size(const Raster *raster, GError **error)
{
    if (MIN(raster->width, raster->height) >= 1 &&
        MAX(raster->width, raster->height) <= SD_MAX_SIDE &&
        (double)raster->width * raster->height <= MAX_MEGAPIXELS * 1e6)
        return TRUE;
    return refuse(error,
                  _("The picture is %d×%d. The limits are %d pixels a side and %d megapixels"),
                  raster->width, raster->height, SD_MAX_SIDE, MAX_MEGAPIXELS);
}

void *allocate_large(guint64 bytes, GError **error)
{
    void *buffer = g_try_malloc0(bytes);
    if (!buffer) {
        g_autofree char *size = g_format_size(bytes);
        refuse(error, _("Not enough memory: %s more is needed"), size);
    }
    return buffer;
}

gboolean raster_allocate(Raster *raster, GError **error)
{
    raster->samples = allocate_large(raster_bytes(raster), error);
    return raster->samples != NULL;
}

static void replace(Raster *raster, const Raster *by)
{
    g_free(raster->samples);
    *raster = *by;
}

/* The floats that the core has for a pixel. */
static int count_values(const Raster *raster)
{
    return raster->colours + (raster->alpha > 0);
}

static gboolean is_plain(const Raster *raster)
{
    return raster->bands == count_values(raster) && !raster->associated && !raster->inverted &&
           !raster->has_no_data;
}

static gboolean is_missing(const Raster *raster, float value)
{
    return raster->has_no_data && value == raster->no_data;
}

/* What the stored colours have been multiplied by. */
static float coverage(const Raster *raster, const float *stored)
{
    return raster->associated ? stored[raster->alpha] : 1;
}

static void get_row(const Raster *raster, int x, int y, int width, float *values)
{
    const gsize count = (gsize)width * raster->bands;
    if (is_plain(raster)) {
        raster->type->decode(raster_at(raster, x, y), values, count);
        return;
    }
    g_autofree float *row = g_new(float, count);
    raster->type->decode(raster_at(raster, x, y), row, count);
    for (const float *stored = row; stored < row + count; stored += raster->bands) {
        const float share = coverage(raster, stored);
        for (int c = 0; c < raster->colours; c++) {
            const float value = share > 0 ? stored[c] / share : stored[c];
            *values++ = is_missing(raster, stored[c]) ? NAN : raster->inverted ? 1 - value : value;
        }
        if (raster->alpha)
            *values++ = stored[raster->alpha];
    }
}

/* The row must hold its old samples, since only colours are put. */
static void put_row(const Raster *raster, int x, int y, int width, const float *values)
{
    const gsize count = (gsize)width * raster->bands;
    if (is_plain(raster)) {
        raster->type->encode(values, raster_at(raster, x, y), count);
        return;
    }
    g_autofree float *row = g_new(float, count);
    raster->type->decode(raster_at(raster, x, y), row, count);
    for (float *stored = row; stored < row + count; stored += raster->bands) {
        const float share = coverage(raster, stored);
        for (int c = 0; c < raster->colours; c++)
            if (share > 0 && !is_missing(raster, stored[c]))
                stored[c] = share * (raster->inverted ? 1 - values[c] : values[c]);
        values += count_values(raster);
    }
    raster->type->encode(row, raster_at(raster, x, y), count);
}

static gboolean read_pixels(const SdRect *rect, float *pixels, gpointer data,
                            G_GNUC_UNUSED GError **error)
{
    const Raster *raster = data;
    for (int row = 0; row < rect->height; row++)
        get_row(raster, rect->x, rect->y + row, rect->width,
                pixels + (gsize)row * rect->width * count_values(raster));
    return TRUE;
}

static gboolean write_pixels(const SdRect *rect, const float *pixels, gpointer data,
                             G_GNUC_UNUSED GError **error)
{
    const Raster *raster = data;
    for (int row = 0; row < rect->height; row++)
        put_row(raster, rect->x, rect->y + row, rect->width,
                pixels + (gsize)row * rect->width * count_values(raster));
    return TRUE;
}

SdImage raster_image(const Raster *raster, gboolean linear)
{
    return (SdImage){
        .width = raster->width,
        .height = raster->height,
        .channels = raster->colours,
        .has_alpha = raster->alpha > 0,
        .linear = linear,
        .read = read_pixels,
        .data = (gpointer)raster,
        .step = sd_sample_step(raster->type),
    };
}

gboolean raster_denoise(Raster *raster, gboolean linear, const SdPreset *preset, const SdJob *job,
                        GError **error)
{
    const SdImage image = raster_image(raster, linear);
    g_autoptr(SdAnalysis) analysis = sd_analyse(&image, preset, job, error);
    Raster result = *raster;
    if (!analysis || !raster_allocate(&result, error))
        return FALSE;
    memcpy(result.samples, raster->samples, raster_bytes(raster));
    const SdRect whole = {0, 0, image.width, image.height};
    const gboolean done =
        sd_apply(&image, analysis, &preset->settings, &whole, write_pixels, &result, job, error);
    replace(raster, &result);
    return done;
}

/* A row's values with this many colours, of which grey has one for all. */
static float *get_widened_row(const Raster *raster, int y, int colours)
{
    const int from = count_values(raster), to = from - raster->colours + colours;
    g_autofree float *narrow = g_new(float, (gsize)raster->width *from);
    float *wide = g_new(float, (gsize)raster->width *to);
    get_row(raster, 0, y, raster->width, narrow);
    for (gsize x = 0; x < (gsize)raster->width; x++)
        for (int c = 0; c < to; c++)
            wide[x * to + c] =
                narrow[x * from + (c == colours ? from - 1 : MIN(c, raster->colours - 1))];
    return wide;
}

gboolean raster_make_plain(Raster *raster, int colours, const SdSampleType *type, GError **error)
{
    raster->has_no_data = FALSE; /* the marking colour is stored like any other */
    if (is_plain(raster) && colours == raster->colours && type == raster->type)
        return TRUE;
    Raster plain = raster_plain(raster->width, raster->height, colours + (raster->alpha > 0), type);
    if (type == raster->type)
        plain.bits = raster->bits;
    if (!raster_allocate(&plain, error))
        return FALSE;
    for (int y = 0; y < plain.height; y++) {
        g_autofree float *row = get_widened_row(raster, y, colours);
        put_row(&plain, 0, y, plain.width, row);
    }
    replace(raster, &plain);
    return TRUE;
}

gboolean raster_turn(Raster *raster, int orientation, GError **error)
{
    if (orientation < 2 || orientation > 8)
        return TRUE;
    const gboolean transposed = orientation >= 5;
    const gboolean from_right = orientation == 2 || orientation == 3 || orientation >= 7;
    const gboolean from_bottom =
        orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    Raster turned = *raster;
    turned.width = transposed ? raster->height : raster->width;
    turned.height = transposed ? raster->width : raster->height;
    if (!raster_allocate(&turned, error))
        return FALSE;
    for (int y = 0; y < turned.height; y++)
        for (int x = 0; x < turned.width; x++) {
            const int across = transposed ? y : x, down = transposed ? x : y;
            memcpy(raster_at(&turned, x, y),
                   raster_at(raster, from_right ? raster->width - 1 - across : across,
                             from_bottom ? raster->height - 1 - down : down),
                   raster_pixel_bytes(raster));
        }
    replace(raster, &turned);
    return TRUE;
}

void raster_rescale(Raster *raster, guint32 from, guint32 to)
{
    if (from == to)
        return;
    guint16 *wide = (guint16 *)raster->samples;
    const gboolean is_wide = raster->type->bytes == 2;
    for (gsize i = 0, count = raster_bytes(raster) / raster->type->bytes; i < count; i++) {
        const guint32 old = is_wide ? wide[i] : raster->samples[i];
        const guint32 scaled = (MIN(old, from) * to + from / 2) / from;
        if (is_wide)
            wide[i] = scaled;
        else
            raster->samples[i] = scaled;
    }
}

gboolean raster_matches(const Raster *raster, const Raster *other)
{
    double sum = 0, change = 0;
    for (int y = 0; y < raster->height; y++) {
        g_autofree float *ours = get_widened_row(raster, y, 3);
        g_autofree float *theirs = get_widened_row(other, y, 3);
        const float *a = ours, *b = theirs;
        for (int x = 0; x < raster->width; x++) {
            /* What colour a transparent pixel has is the encoder's choice. */
            const double a_share = raster->alpha ? a[3] : 1, b_share = other->alpha ? b[3] : 1;
            for (int c = 0; c < 3; c++)
                if (isfinite(a[c] * a_share)) {
                    sum += fabs(a[c] * a_share);
                    change += fabs(a[c] * a_share - b[c] * b_share);
                }
            a += 3 + (raster->alpha > 0);
            b += 3 + (other->alpha > 0);
        }
    }
    return change <= ROUNDING * sum;
}
