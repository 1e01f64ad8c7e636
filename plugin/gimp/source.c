#include "source.h"

#include <glib/gi18n-lib.h>

gboolean source_refuse(Drawable drawable, const char *format, GError **error)
{
    g_autofree char *name = gimp_item_get_name(GIMP_ITEM(drawable));
    g_set_error(error, SD_ERROR, SD_ERROR_INVALID, format, name);
    return FALSE;
}

Source *source_new(Drawable drawable, GError **error)
{
    if (gimp_drawable_is_indexed(drawable)) {
        source_refuse(drawable, _("“%s” is indexed. Convert the image to RGB or greyscale first."),
                      error);
        return NULL;
    }
    Source *source = g_new0(Source, 1);
    source->drawable = drawable;
    g_autoptr(GeglBuffer) buffer = gimp_drawable_get_buffer(drawable);
    source->bridge = sd_bridge_new(buffer, NULL);

    GeglRectangle *bounds = &source->bounds;
    if (!gimp_drawable_mask_intersect(drawable, &bounds->x, &bounds->y, &bounds->width,
                                      &bounds->height))
        *bounds = (GeglRectangle){0};
    source->selected = *bounds;
    Image image = gimp_item_get_image(GIMP_ITEM(drawable));
    if (!gimp_selection_is_empty(image))
        source->selection =
            gimp_drawable_get_buffer(GIMP_DRAWABLE(gimp_image_get_selection(image)));
    gimp_drawable_get_offsets(drawable, &source->x, &source->y);
    return source;
}

void source_free(Source *source)
{
    sd_bridge_free(source->bridge);
    g_clear_object(&source->selection);
    g_free(source);
}

void source_cover_all(Source *source, gboolean on)
{
    source->covers_all = on && source->selection;
    source->bounds = source->covers_all ? source->bridge->area : source->selected;
}

GPtrArray *source_open_all(const Drawable *drawables, int count, GError **error)
{
    if (count == 0) {
        g_set_error_literal(error, SD_ERROR, SD_ERROR_INVALID,
                            _("No layer, mask or channel is selected."));
        return NULL;
    }
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func((GDestroyNotify)source_free);
    for (int i = 0; i < count; i++) {
        Source *source = source_new(drawables[i], error);
        if (!source)
            return NULL;
        g_ptr_array_add(sources, source);
    }
    return g_steal_pointer(&sources);
}

/* GEGL can shrink a buffer by itself, but in GIMP 3.0 that crashes the plug-in on a large layer. */
gpointer source_read_scaled(GeglBuffer *buffer, const GeglRectangle *rect, double scale, int x,
                            int y, const Babl *format)
{
    const gsize bytes = babl_format_get_bytes_per_pixel(format);
    const int left = (int)((rect->x + 0.5) / scale);
    const int length = (int)((rect->x + rect->width - 0.5) / scale) - left + 1;
    guint8 *pixels = g_malloc_n((gsize)rect->width * rect->height, bytes), *out = pixels;
    g_autofree guint8 *line = g_malloc_n(length, bytes);
    for (int row = rect->y; row < rect->y + rect->height; row++) {
        gegl_buffer_get(buffer, GEGL_RECTANGLE(x + left, y + (int)((row + 0.5) / scale), length, 1),
                        1, format, line, GEGL_AUTO_ROWSTRIDE, GEGL_ABYSS_NONE);
        for (int column = rect->x; column < rect->x + rect->width; column++, out += bytes)
            memcpy(out, line + ((int)((column + 0.5) / scale) - left) * bytes, bytes);
    }
    return pixels;
}

guint8 *source_read_selection(const Source *source, const GeglRectangle *rect, double scale)
{
    if (source->selection)
        return source_read_scaled(source->selection, rect, scale, source->x, source->y,
                                  babl_format("Y u8"));
    const gsize count = (gsize)rect->width * rect->height;
    return memset(g_malloc(count), 255, count);
}

static gboolean read_selected(const SdRect *rect, float *pixels, gpointer data, GError **error)
{
    const Source *source = data;
    const SdImage *whole = &source->bridge->image;
    const SdRect place = {rect->x + source->bounds.x, rect->y + source->bounds.y, rect->width,
                          rect->height};
    const gsize count = (gsize)rect->width * rect->height;
    const int channels = whole->channels, step = channels + whole->has_alpha;
    g_autofree float *plain = g_malloc_n(count, step * sizeof(float));
    if (!whole->read(&place, plain, whole->data, error))
        return FALSE;
    g_autofree guint8 *shares = source_read_selection(
        source, GEGL_RECTANGLE(place.x, place.y, place.width, place.height), 1);
    for (gsize i = 0; i < count; i++, pixels += channels + 1) {
        memcpy(pixels, plain + i * step, channels * sizeof(float));
        const float alpha = whole->has_alpha ? plain[i * step + channels] : 1;
        pixels[channels] = shares[i] >= 128 ? alpha : 0;
    }
    return TRUE;
}

SdImage source_selected_image(const Source *source)
{
    SdImage image = source->bridge->image;
    if (source->selection) {
        image.width = source->bounds.width;
        image.height = source->bounds.height;
        image.has_alpha = TRUE;
        image.read = read_selected;
        image.data = (gpointer)source;
    }
    return image;
}
