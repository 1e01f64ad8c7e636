#include "compose.h"

#define REMOVED_GAIN 3
#define MID_GREY 128

typedef struct {
    guint8 rgb[3], alpha;
} Pixel;

static const Pixel surround = {{48, 48, 48}, 255};

static void fetch(GeglBuffer *buffer, const GeglRectangle *rect, Pixel *pixels, int stride)
{
    gegl_buffer_get(buffer, rect, 1, babl_format("R'G'B'A u8"), pixels, stride * (int)sizeof(Pixel),
                    GEGL_ABYSS_NONE);
}

static Pixel *fetch_after(GeglBuffer *result, const GeglRectangle *visible, const Pixel *before)
{
    Pixel *after = g_memdup2(before, sizeof(Pixel) * visible->width * visible->height);
    GeglRectangle known;
    if (result && gegl_rectangle_intersect(&known, visible, gegl_buffer_get_extent(result)))
        fetch(result, &known,
              after + (gsize)(known.y - visible->y) * visible->width + (known.x - visible->x),
              visible->width);
    return after;
}

/* `share` is how far the pixel is selected. */
static Pixel shown(Pixel before, Pixel after, int share, Show show)
{
    for (int c = 0; c < 3; c++) {
        const int mixed = (after.rgb[c] * share + before.rgb[c] * (255 - share) + 127) / 255;
        const int removed = MID_GREY + REMOVED_GAIN * (before.rgb[c] - mixed);
        after.rgb[c] = show == SHOW_REMOVED ? CLAMP(removed, 0, 255) : mixed;
    }
    return after;
}

static guint8 *magnify(const Pixel *pixels, const Layout *layout)
{
    const GeglRectangle *visible = &layout->visible;
    Pixel *picture = g_malloc_n(layout->height, layout->width * sizeof(Pixel)), *out = picture;
    for (int y = -layout->y; y < layout->height - layout->y; y++) {
        for (int x = -layout->x; x < layout->width - layout->x; x++) {
            const int row = y / layout->scale, column = x / layout->scale;
            const gboolean inside =
                x >= 0 && y >= 0 && column < visible->width && row < visible->height;
            *out++ = inside ? pixels[(gsize)row * visible->width + column] : surround;
        }
    }
    return (guint8 *)picture;
}

guint8 *compose(const Source *source, GeglBuffer *result, const Layout *layout)
{
    const GeglRectangle *visible = &layout->visible;
    g_autofree Pixel *pixels = g_malloc_n(visible->height, visible->width * sizeof(Pixel));
    fetch(source->bridge->buffer, visible, pixels, visible->width);
    if (layout->show != SHOW_BEFORE) {
        g_autofree Pixel *after = fetch_after(result, visible, pixels);
        g_autofree guint8 *shares = source_read_selection(source, visible);
        for (int y = 0; y < visible->height; y++) {
            for (int x = layout->show == SHOW_SPLIT ? layout->divider : 0; x < visible->width;
                 x++) {
                const gsize i = (gsize)y * visible->width + x;
                pixels[i] = shown(pixels[i], after[i], shares[i], layout->show);
            }
        }
    }
    return magnify(pixels, layout);
}
