#include "canvas.h"

#include <string.h>

/* Large enough to share among threads and to make the margins cheap; small enough that the part of
 * the image in view comes first. */
#define BLOCK 1024

/* Both buffers live in GEGL's tile cache, which holds their memory to the user's limit. */
struct SdCanvas {
    int users;
    SdBridge *input;
    char *preset_text; /* the preset as text, or NULL */
    SdPreset *preset;  /* NULL when there is nothing to do */
    SdAnalysis *analysis;
    GeglBuffer *denoised;
    int columns;
    gboolean *finished; /* for each block */
    double pixels_done;
};

/* One lock does for all, since a canvas at work keeps every core busy. */
static GMutex lock;
static GSList *canvases;

static gboolean shows(const SdBridge *input, GeglBuffer *buffer, const GeglRectangle *area)
{
    if (input->buffer == buffer)
        return TRUE;
    const Babl *format = gegl_buffer_get_format(buffer);
    if (format != gegl_buffer_get_format(input->buffer) ||
        !gegl_rectangle_equal(area, &input->area))
        return FALSE;
    GeglBufferIterator *tiles = gegl_buffer_iterator_new(input->buffer, area, 0, format,
                                                         GEGL_ACCESS_READ, GEGL_ABYSS_NONE, 2);
    gegl_buffer_iterator_add(tiles, buffer, area, 0, format, GEGL_ACCESS_READ, GEGL_ABYSS_NONE);
    while (gegl_buffer_iterator_next(tiles)) {
        const gsize bytes = (gsize)tiles->length * babl_format_get_bytes_per_pixel(format);
        if (memcmp(tiles->items[0].data, tiles->items[1].data, bytes) != 0) {
            gegl_buffer_iterator_stop(tiles);
            return FALSE;
        }
    }
    return TRUE;
}

static SdCanvas *canvas_new(GeglBuffer *snapshot, const SdPreset *preset)
{
    const GeglRectangle *area = gegl_buffer_get_extent(snapshot);
    SdCanvas *canvas = g_new0(SdCanvas, 1);
    canvas->users = 1;
    canvas->input = sd_bridge_new(snapshot, area);
    if (preset && !sd_settings_change_nothing(&preset->settings, canvas->input->image.channels))
        canvas->preset = sd_preset_copy(preset);
    canvas->denoised = gegl_buffer_new(area, canvas->input->stored);
    canvas->columns = (area->width + BLOCK - 1) / BLOCK;
    canvas->finished = g_new0(gboolean, (gsize)canvas->columns * (area->height / BLOCK + 1));
    canvases = g_slist_prepend(canvases, canvas);
    return canvas;
}

SdCanvas *sd_canvas_get(GeglBuffer *input, const GeglRectangle *area, const SdPreset *preset)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    g_autofree char *preset_text = preset ? sd_preset_to_text(preset) : NULL;
    g_autoptr(GeglBuffer) snapshot = NULL;
    SdAnalysis *analysis = NULL;
    for (const GSList *link = canvases; link; link = link->next) {
        SdCanvas *other = link->data;
        if (snapshot ? other->input->buffer != snapshot : !shows(other->input, input, area))
            continue;
        if (g_strcmp0(other->preset_text, preset_text) == 0) {
            other->users++;
            return other;
        }
        g_set_object(&snapshot, other->input->buffer);
        if (other->analysis && preset && sd_analysis_serves(other->analysis, preset))
            analysis = other->analysis;
    }
    if (!snapshot) {
        snapshot = gegl_buffer_new(area, gegl_buffer_get_format(input));
        gegl_buffer_copy(input, area, GEGL_ABYSS_NONE, snapshot, area);
    }
    SdCanvas *canvas = canvas_new(snapshot, preset);
    canvas->preset_text = g_steal_pointer(&preset_text);
    canvas->analysis = analysis ? sd_analysis_ref(analysis) : NULL;
    return canvas;
}

void sd_canvas_release(SdCanvas *canvas)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (--canvas->users > 0)
        return;
    canvases = g_slist_remove(canvases, canvas);
    sd_bridge_free(canvas->input);
    g_free(canvas->preset_text);
    g_clear_pointer(&canvas->preset, sd_preset_free);
    g_clear_pointer(&canvas->analysis, sd_analysis_unref);
    g_object_unref(canvas->denoised);
    g_free(canvas->finished);
    g_free(canvas);
}

GeglBuffer *sd_canvas_input(const SdCanvas *canvas)
{
    return canvas->input->buffer;
}

static gboolean analyse(SdCanvas *canvas, const SdJob *job, GError **error)
{
    const SdBridge *input = canvas->input;
    g_debug("analysing %d x %d pixels of %s", input->area.width, input->area.height,
            babl_get_name(input->stored));
    canvas->analysis = sd_analyse(&input->image, canvas->preset, job, error);
    return canvas->analysis != NULL;
}

/* `blocks` counts in blocks. */
static gboolean denoise(SdCanvas *canvas, const GeglRectangle *blocks, GError **error)
{
    SdJob job = {0};
    g_object_get(gegl_config(), "threads", &job.threads, NULL);
    const GeglRectangle *area = &canvas->input->area;
    GeglRectangle rect = {area->x + blocks->x * BLOCK, area->y + blocks->y * BLOCK,
                          blocks->width * BLOCK, blocks->height * BLOCK};
    gegl_rectangle_intersect(&rect, &rect, area);
    if (!canvas->analysis && !analyse(canvas, &job, error))
        return FALSE;
    g_debug("denoising %d x %d pixels at %d, %d", rect.width, rect.height, rect.x, rect.y);
    canvas->pixels_done += (double)rect.width * rect.height;
    return sd_bridge_apply(canvas->input, canvas->analysis, &canvas->preset->settings, &rect,
                           canvas->denoised, &job, error);
}

/* Unfinished neighbours in a row are denoised together, which spares the margins between them. */
static gboolean finish(SdCanvas *canvas, const GeglRectangle *rect, GError **error)
{
    const int left = rect->x - canvas->input->area.x, top = rect->y - canvas->input->area.y;
    for (int row = top / BLOCK; row * BLOCK < top + rect->height; row++) {
        gboolean *finished = canvas->finished + (gsize)row * canvas->columns;
        for (int first = left / BLOCK; first * BLOCK < left + rect->width; first++) {
            int end = first;
            while (end * BLOCK < left + rect->width && !finished[end])
                end++;
            if (end > first && !denoise(canvas, GEGL_RECTANGLE(first, row, end - first, 1), error))
                return FALSE;
            for (int column = first; column < end; column++)
                finished[column] = TRUE;
        }
    }
    return TRUE;
}

gboolean sd_canvas_draw(SdCanvas *canvas, const GeglRectangle *rect, int x, int y,
                        GeglBuffer *output, GError **error)
{
    GeglRectangle inside = {rect->x - x, rect->y - y, rect->width, rect->height};
    if (!gegl_rectangle_intersect(&inside, &inside, &canvas->input->area))
        return TRUE;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    const gboolean failed = canvas->preset && !finish(canvas, &inside, error);
    if (failed) {
        /* With the preset's text gone, an export tries afresh instead of sharing the failure. */
        g_clear_pointer(&canvas->preset_text, g_free);
        g_clear_pointer(&canvas->preset, sd_preset_free);
    }
    gegl_buffer_copy(canvas->preset ? canvas->denoised : canvas->input->buffer, &inside,
                     GEGL_ABYSS_NONE, output,
                     GEGL_RECTANGLE(inside.x + x, inside.y + y, inside.width, inside.height));
    return !failed;
}

double sd_canvas_progress(const SdCanvas *canvas)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    const GeglRectangle *area = &canvas->input->area;
    return canvas->preset ? canvas->pixels_done / area->width / area->height : 1;
}
