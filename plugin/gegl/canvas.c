#include "canvas.h"

/* Large enough to share among threads and to make the margins cheap; small enough that the part of
 * the image in view comes first. */
#define BLOCK 1024

/* Both buffers live in GEGL's tile cache, which holds their memory to the user's limit. */
struct SdCanvas {
    SdBridge *input;
    SdAnalysis *analysis;
    GeglBuffer *denoised;
    int columns, rows;
    gboolean *finished; /* for each block */
};

SdCanvas *sd_canvas_new(GeglBuffer *input, const GeglRectangle *area)
{
    GeglBuffer *snapshot = gegl_buffer_new(area, gegl_buffer_get_format(input));
    gegl_buffer_copy(input, area, GEGL_ABYSS_NONE, snapshot, area);

    SdCanvas *canvas = g_new0(SdCanvas, 1);
    canvas->input = sd_bridge_new(snapshot, area);
    canvas->denoised = gegl_buffer_new(area, canvas->input->stored);
    canvas->columns = (area->width + BLOCK - 1) / BLOCK;
    canvas->rows = (area->height + BLOCK - 1) / BLOCK;
    sd_canvas_clear(canvas);
    g_object_unref(snapshot);
    return canvas;
}

void sd_canvas_free(SdCanvas *canvas)
{
    sd_bridge_free(canvas->input);
    g_clear_pointer(&canvas->analysis, sd_analysis_unref);
    g_object_unref(canvas->denoised);
    g_free(canvas->finished);
    g_free(canvas);
}

void sd_canvas_clear(SdCanvas *canvas)
{
    g_free(canvas->finished);
    canvas->finished = g_new0(gboolean, (gsize)canvas->columns * canvas->rows);
}

static gboolean analyse(SdCanvas *canvas, const SdPreset *preset, const SdJob *job, GError **error)
{
    if (canvas->analysis && sd_analysis_serves(canvas->analysis, preset))
        return TRUE;
    g_debug("analysing %d x %d pixels of %s", canvas->input->area.width, canvas->input->area.height,
            babl_get_name(canvas->input->stored));
    g_clear_pointer(&canvas->analysis, sd_analysis_unref);
    canvas->analysis = sd_analyse(&canvas->input->image, preset, job, error);
    return canvas->analysis != NULL;
}

/* `blocks` counts in blocks. */
static gboolean denoise(SdCanvas *canvas, const SdPreset *preset, const GeglRectangle *blocks,
                        GError **error)
{
    SdJob job = {0};
    g_object_get(gegl_config(), "threads", &job.threads, NULL);
    const GeglRectangle *area = &canvas->input->area;
    GeglRectangle rect = {area->x + blocks->x * BLOCK, area->y + blocks->y * BLOCK,
                          blocks->width * BLOCK, blocks->height * BLOCK};
    gegl_rectangle_intersect(&rect, &rect, area);
    if (!analyse(canvas, preset, &job, error))
        return FALSE;
    g_debug("denoising %d x %d pixels at %d, %d", rect.width, rect.height, rect.x, rect.y);
    return sd_bridge_apply(canvas->input, canvas->analysis, &preset->settings, &rect,
                           canvas->denoised, &job, error);
}

/* Unfinished neighbours in a row are denoised together, which spares the margins between them. */
static gboolean finish(SdCanvas *canvas, const SdPreset *preset, const GeglRectangle *rect,
                       GError **error)
{
    const int left = rect->x - canvas->input->area.x, top = rect->y - canvas->input->area.y;
    for (int row = top / BLOCK; row * BLOCK < top + rect->height; row++) {
        gboolean *finished = canvas->finished + (gsize)row * canvas->columns;
        for (int first = left / BLOCK; first * BLOCK < left + rect->width; first++) {
            int end = first;
            while (end * BLOCK < left + rect->width && !finished[end])
                end++;
            if (end > first &&
                !denoise(canvas, preset, GEGL_RECTANGLE(first, row, end - first, 1), error))
                return FALSE;
            for (int column = first; column < end; column++)
                finished[column] = TRUE;
        }
    }
    return TRUE;
}

gboolean sd_canvas_draw(SdCanvas *canvas, const SdPreset *preset, const GeglRectangle *rect,
                        GeglBuffer *output, GError **error)
{
    GeglRectangle inside;
    if (!gegl_rectangle_intersect(&inside, rect, &canvas->input->area))
        return TRUE;
    const gboolean idle =
        !preset || sd_settings_change_nothing(&preset->settings, canvas->input->image.channels);
    const gboolean denoised = !idle && finish(canvas, preset, &inside, error);
    gegl_buffer_copy(denoised ? canvas->denoised : canvas->input->buffer, &inside, GEGL_ABYSS_NONE,
                     output, &inside);
    return idle || denoised;
}
