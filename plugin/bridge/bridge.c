#include "bridge.h"

/* Pixels converted at a time: their stored form is still in cache when it is converted. */
#define BAND_PIXELS (1 << 18)

/* Grey or RGB with straight alpha or none, in the encoding and space of `format`. */
static const Babl *plain_format(const Babl *format, const char *type)
{
    static const char *const models[2][3] = {{"RGB", "R'G'B'", "R~G~B~"}, {"Y", "Y'", "Y~"}};
    const BablModelFlag flags = babl_get_model_flags(format);
    const int encoding = flags & BABL_MODEL_FLAG_LINEAR       ? 0
                         : flags & BABL_MODEL_FLAG_PERCEPTUAL ? 2
                                                              : 1;
    g_autofree char *name =
        g_strdup_printf("%s%s %s", models[(flags & BABL_MODEL_FLAG_GRAY) != 0][encoding],
                        babl_format_has_alpha(format) ? "A" : "", type);
    const Babl *space = babl_format_get_space(format);
    return babl_format_with_space(name, babl_space_is_cmyk(space) ? NULL : space);
}

const SdSampleType *sd_bridge_sample_type(const Babl *format)
{
    return sd_sample_type(babl_get_name(babl_format_get_type(format, 0)));
}

const Babl *sd_bridge_format(const Babl *format)
{
    const SdSampleType *samples = sd_bridge_sample_type(format);
    if (samples && plain_format(format, samples->name) == format)
        return format;
    return plain_format(format, "float");
}

/* R'G'B' is linear light too, when the profile's own curve is a straight line. */
static gboolean is_linear(const Babl *format)
{
    const BablModelFlag flags = babl_get_model_flags(format);
    const Babl *curve = NULL;
    babl_space_get(babl_format_get_space(format), NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
                   &curve, NULL, NULL);
    return (flags & BABL_MODEL_FLAG_LINEAR) ||
           (!(flags & BABL_MODEL_FLAG_PERCEPTUAL) && curve == babl_trc("linear"));
}

/* Walks down a rectangle of the image, with room for a band of its rows as they are stored. */
typedef struct {
    GeglRectangle rect; /* in the buffer's coordinates */
    gsize first, count; /* samples before the band, and in it */
    void *samples;
    int rows, bottom, components;
} Band;

static Band band_start(const SdBridge *bridge, const SdRect *rect)
{
    const int rows = CLAMP(BAND_PIXELS / MAX(rect->width, 1), 1, rect->height);
    return (Band){
        .rect = {bridge->area.x + rect->x, bridge->area.y + rect->y, rect->width, 0},
        .samples =
            g_malloc_n((gsize)rows * rect->width, babl_format_get_bytes_per_pixel(bridge->stored)),
        .rows = rows,
        .bottom = bridge->area.y + rect->y + rect->height,
        .components = babl_format_get_n_components(bridge->stored),
    };
}

/* Frees the band at the end. */
static gboolean band_next(Band *band)
{
    band->rect.y += band->rect.height;
    band->rect.height = MIN(band->rows, band->bottom - band->rect.y);
    band->first += band->count;
    band->count = (gsize)band->rect.width * band->rect.height * band->components;
    if (band->count == 0)
        g_free(band->samples);
    return band->count > 0;
}

static void band_fetch(const Band *band, const SdBridge *bridge)
{
    gegl_buffer_get(bridge->buffer, &band->rect, 1.0, bridge->stored, band->samples,
                    GEGL_AUTO_ROWSTRIDE, GEGL_ABYSS_NONE);
}

static gboolean read_pixels(const SdRect *rect, float *pixels, gpointer data,
                            G_GNUC_UNUSED GError **error)
{
    const SdBridge *bridge = data;
    const SdSampleType *type = sd_bridge_sample_type(bridge->stored);
    for (Band band = band_start(bridge, rect); band_next(&band);) {
        band_fetch(&band, bridge);
        type->decode(band.samples, pixels + band.first, band.count);
    }
    return TRUE;
}

typedef struct {
    const SdBridge *bridge;
    GeglBuffer *target;
} Writer;

static gboolean write_pixels(const SdRect *rect, const float *pixels, gpointer data,
                             G_GNUC_UNUSED GError **error)
{
    const Writer *writer = data;
    const SdBridge *bridge = writer->bridge;
    const SdSampleType *type = sd_bridge_sample_type(bridge->stored);
    for (Band band = band_start(bridge, rect); band_next(&band);) {
        if (type->finer)
            band_fetch(&band, bridge);
        type->encode(pixels + band.first, band.samples, band.count);
        gegl_buffer_set(writer->target, &band.rect, 0, bridge->stored, band.samples,
                        GEGL_AUTO_ROWSTRIDE);
    }
    return TRUE;
}

void sd_bridge_store(const SdBridge *bridge, const SdRect *rect, const float *pixels,
                     GeglBuffer *target)
{
    write_pixels(rect, pixels, &(Writer){bridge, target}, NULL);
}

SdBridge *sd_bridge_new(GeglBuffer *buffer, const GeglRectangle *area)
{
    SdBridge *bridge = g_new0(SdBridge, 1);
    bridge->buffer = g_object_ref(buffer);
    bridge->area = area ? *area : *gegl_buffer_get_extent(buffer);
    bridge->stored = sd_bridge_format(gegl_buffer_get_format(buffer));
    bridge->floats = plain_format(bridge->stored, "float");
    bridge->image = (SdImage){
        .width = bridge->area.width,
        .height = bridge->area.height,
        .channels = babl_get_model_flags(bridge->stored) & BABL_MODEL_FLAG_GRAY ? 1 : 3,
        .has_alpha = babl_format_has_alpha(bridge->stored),
        .linear = is_linear(bridge->stored),
        .read = read_pixels,
        .data = bridge,
        .step = sd_sample_step(sd_bridge_sample_type(bridge->stored)),
    };
    return bridge;
}

void sd_bridge_free(SdBridge *bridge)
{
    g_object_unref(bridge->buffer);
    g_free(bridge);
}

gboolean sd_bridge_apply(const SdBridge *bridge, const SdAnalysis *analysis,
                         const SdSettings *settings, const GeglRectangle *rect, GeglBuffer *target,
                         const SdJob *job, GError **error)
{
    if (sd_settings_change_nothing(settings, bridge->image.channels)) {
        gegl_buffer_copy(bridge->buffer, rect, GEGL_ABYSS_NONE, target, rect);
        return TRUE;
    }
    const SdRect inside = {rect->x - bridge->area.x, rect->y - bridge->area.y, rect->width,
                           rect->height};
    Writer writer = {bridge, target};
    return sd_apply(&bridge->image, analysis, settings, &inside, write_pixels, &writer, job, error);
}
