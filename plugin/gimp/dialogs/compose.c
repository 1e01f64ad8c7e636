#include "compose.h"

#define REMOVED_GAIN 3
#define MID_GREY 128
#define DASH 4 /* of the selection's outline, in screen pixels */

typedef struct {
    guint8 rgb[3], alpha;
} Pixel;

static const Pixel surround = {{48, 48, 48}, 255};

Sheet sheet_new(const GeglRectangle *area, const Babl *format)
{
    return (Sheet){gegl_buffer_new(area, format), gegl_buffer_new(area, babl_format("Y u8"))};
}

void sheet_mark_known(const Sheet *sheet, const GeglRectangle *rect)
{
    gegl_buffer_set_color_from_pixel(sheet->known, rect, &(guint8){255}, babl_format("Y u8"));
}

void sheet_forget(const Sheet *sheet)
{
    gegl_buffer_clear(sheet->known, NULL);
}

void sheet_clear(Sheet *sheet)
{
    g_clear_object(&sheet->pixels);
    g_clear_object(&sheet->known);
}

void compose_map_colour(double position, guint8 rgb[3])
{
    static const guint8 ramp[][3] = {
        {10, 10, 40}, {70, 30, 130}, {180, 55, 110}, {245, 135, 40}, {255, 250, 170}};
    const int last = G_N_ELEMENTS(ramp) - 1;
    const double place = fmin(fmax(position, 0), 1) * last;
    const int below = MIN((int)place, last - 1);
    for (int c = 0; c < 3; c++)
        rgb[c] = (guint8)lround(ramp[below][c] +
                                (place - below) * (ramp[below + 1][c] - ramp[below][c]));
}

static gpointer fetch(GeglBuffer *buffer, const Layout *layout, const char *format_name)
{
    return source_read_scaled(buffer, &layout->shown, layout->scale, 0, 0,
                              babl_format(format_name));
}

/* `share` is how far the pixel is selected. */
static Pixel mix(Pixel before, Pixel after, int share, Show show)
{
    for (int c = 0; c < 3; c++) {
        const int mixed = (after.rgb[c] * share + before.rgb[c] * (255 - share) + 127) / 255;
        const int removed = MID_GREY + REMOVED_GAIN * (before.rgb[c] - mixed);
        before.rgb[c] = show == SHOW_REMOVED ? CLAMP(removed, 0, 255) : mixed;
    }
    return before;
}

static void paint_result(Pixel *pixels, const Sheet *result, const guint8 *shares,
                         const Layout *layout)
{
    g_autofree Pixel *after = fetch(result->pixels, layout, "R'G'B'A u8");
    g_autofree guint8 *known = fetch(result->known, layout, "Y u8");
    for (int y = 0; y < layout->shown.height; y++) {
        for (int x = layout->show == SHOW_SPLIT ? layout->divider : 0; x < layout->shown.width;
             x++) {
            const gsize i = (gsize)y * layout->shown.width + x;
            const int share = shares ? shares[i] : 255;
            pixels[i] = mix(pixels[i], after[i], known[i] == 255 ? share : 0, layout->show);
        }
    }
}

static void paint_map(Pixel *pixels, const Sheet *map, const Layout *layout)
{
    g_autofree float *sigmas = fetch(map->pixels, layout, "Y float");
    g_autofree guint8 *known = fetch(map->known, layout, "Y u8");
    for (gsize i = 0; i < (gsize)layout->shown.width * layout->shown.height; i++)
        if (known[i] == 255)
            compose_map_colour(sqrtf(255 * sigmas[i]) / MAP_ROOT_TOP, pixels[i].rgb);
}

/* Just outside the selection, so that it hides none of the result. */
static void paint_outline(Pixel *pixels, const guint8 *shares, const GeglRectangle *shown)
{
    for (int y = 0; y < shown->height; y++) {
        for (int x = 0; x < shown->width; x++) {
            const guint8 *at = shares + (gsize)y * shown->width + x;
            const int across = MAX(at[x > 0 ? -1 : 0], at[x + 1 < shown->width]);
            const int down =
                MAX(at[y > 0 ? -shown->width : 0], at[y + 1 < shown->height ? shown->width : 0]);
            const guint8 ink = (x + y) / DASH % 2 ? 0 : 255;
            if (*at < MID_GREY && MAX(across, down) >= MID_GREY)
                pixels[at - shares] = (Pixel){{ink, ink, ink}, 255};
        }
    }
}

static guint8 *frame(const Pixel *pixels, const Layout *layout)
{
    Pixel *picture = g_malloc_n(layout->height, layout->width * sizeof(Pixel));
    for (gsize i = 0; i < (gsize)layout->width * layout->height; i++)
        picture[i] = surround;
    for (int y = 0; y < layout->shown.height; y++)
        memcpy(picture + (gsize)(layout->y + y) * layout->width + layout->x,
               pixels + (gsize)y * layout->shown.width, layout->shown.width * sizeof(Pixel));
    return (guint8 *)picture;
}

guint8 *compose(const Source *source, const Sheet *sheet, const Layout *layout)
{
    g_autofree Pixel *pixels = fetch(source->bridge->buffer, layout, "R'G'B'A u8");
    g_autofree guint8 *shares = source_read_selection(source, &layout->shown, layout->scale);
    if (layout->show == SHOW_MAP)
        paint_map(pixels, sheet, layout);
    else if (layout->show != SHOW_BEFORE)
        paint_result(pixels, sheet, source->covers_all ? NULL : shares, layout);
    if (source->selection)
        paint_outline(pixels, shares, &layout->shown);
    return frame(pixels, layout);
}
