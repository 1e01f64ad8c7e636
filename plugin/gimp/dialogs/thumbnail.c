#include "thumbnail.h"

#define SEARCH_SIDE 512

GdkPixbuf *thumbnail_new(const Source *source, int width, int height,
                         GimpPixbufTransparency transparency)
{
    const GeglRectangle *area = &source->bridge->area;
    const double scale = MIN(1, MIN((double)width / area->width, (double)height / area->height));
    return gimp_drawable_get_thumbnail(source->drawable, MAX(1, (int)lround(area->width * scale)),
                                       MAX(1, (int)lround(area->height * scale)), transparency);
}

static guint8 *to_grey(const GdkPixbuf *picture)
{
    const int width = gdk_pixbuf_get_width(picture), height = gdk_pixbuf_get_height(picture);
    const int step = gdk_pixbuf_get_n_channels(picture);
    guint8 *grey = g_malloc_n(height, width);
    for (int y = 0; y < height; y++) {
        const guint8 *pixel =
            gdk_pixbuf_read_pixels(picture) + (gsize)y * gdk_pixbuf_get_rowstride(picture);
        for (int x = 0; x < width; x++, pixel += step)
            grey[y * width + x] = step == 4 && pixel[3] < 128 ? 0 : pixel[1];
    }
    return grey;
}

GeglRectangle thumbnail_find_showcase(const Source *source, int width, int height)
{
    const GeglRectangle *area = &source->bridge->area;
    const GeglRectangle *bounds = gegl_rectangle_is_empty(&source->bounds) ? area : &source->bounds;
    g_autoptr(GdkPixbuf) small =
        thumbnail_new(source, SEARCH_SIDE, SEARCH_SIDE, GIMP_PIXBUF_KEEP_ALPHA);
    g_autofree guint8 *grey = to_grey(small);
    const int stride = gdk_pixbuf_get_width(small);
    const double across = (double)stride / area->width;
    const double down = (double)gdk_pixbuf_get_height(small) / area->height;
    const SdRect within = {(int)(bounds->x * across), (int)(bounds->y * down),
                           (int)(bounds->width * across), (int)(bounds->height * down)};
    const SdRect found =
        sd_find_showcase(grey, stride, within, (int)(width * across), (int)(height * down));

    width = MIN(width, bounds->width);
    height = MIN(height, bounds->height);
    return (GeglRectangle){
        CLAMP((int)(found.x / across), bounds->x, bounds->x + bounds->width - width),
        CLAMP((int)(found.y / down), bounds->y, bounds->y + bounds->height - height), width,
        height};
}
