#include "preview.h"

#include "job.h"
#include "view.h"
#include "worker.h"

#define ANALYSES_KEPT 8 /* so that going back to a preset costs nothing */
#define SETTLE_MS 40    /* a dragged slider or picture starts no work until it rests this long */

/* One piece of work: an analysis if it starts with none, or else a rectangle denoised. The other
 * thread owns it while it runs. */
typedef struct {
    SdPreset *preset;
    SdAnalysis *analysis;
    GeglRectangle rect;
    float *pixels;
    guint version;
} Work;

struct Preview {
    const Source *source;
    void (*analysed)(gpointer data);
    gpointer data;
    View *view;
    SdPreset *preset;
    guint version;      /* counts the presets */
    GQueue analyses;    /* the latest first */
    GeglRectangle done; /* what the view has for this version */
    Worker worker;
    Work work;
    gboolean analysing, stopped;
    guint timer;
};

SdAnalysis *preview_analysis(const Preview *preview)
{
    for (const GList *link = preview->analyses.head; link; link = link->next)
        if (sd_analysis_serves(link->data, preview->preset))
            return link->data;
    return NULL;
}

static gboolean analyse(gpointer data, const SdJob *job, GError **error)
{
    Preview *preview = data;
    const SdImage image = worker_image(&preview->source->bridge->image);
    preview->work.analysis = sd_analyse(&image, preview->work.preset, job, error);
    return preview->work.analysis != NULL;
}

static int floats_per_pixel(const Preview *preview)
{
    return babl_format_get_n_components(preview->source->bridge->floats);
}

static gboolean collect(const SdRect *tile, const float *pixels, gpointer data,
                        G_GNUC_UNUSED GError **error)
{
    const Preview *preview = data;
    const GeglRectangle *rect = &preview->work.rect;
    const gsize step = floats_per_pixel(preview);
    for (int y = tile->y; y < tile->y + tile->height; y++, pixels += tile->width * step)
        memcpy(preview->work.pixels +
                   ((gsize)(y - rect->y) * rect->width + tile->x - rect->x) * step,
               pixels, tile->width * step * sizeof(float));
    return TRUE;
}

static gboolean denoise(gpointer data, const SdJob *job, GError **error)
{
    Preview *preview = data;
    Work *work = &preview->work;
    const SdImage image = worker_image(&preview->source->bridge->image);
    const SdRect rect = {work->rect.x, work->rect.y, work->rect.width, work->rect.height};
    work->pixels =
        g_malloc_n((gsize)rect.width * rect.height, floats_per_pixel(preview) * sizeof(float));
    return sd_apply(&image, work->analysis, &work->preset->settings, &rect, collect, preview, job,
                    error);
}

static void keep_analysis(Preview *preview)
{
    g_queue_push_head(&preview->analyses, sd_analysis_ref(preview->work.analysis));
    if (preview->analyses.length > ANALYSES_KEPT)
        sd_analysis_unref(g_queue_pop_tail(&preview->analyses));
    preview->analysed(preview->data);
}

/* Stored at the drawable's precision, as OK would store it. */
static void keep_result(Preview *preview)
{
    const Work *work = &preview->work;
    const SdRect rect = {work->rect.x, work->rect.y, work->rect.width, work->rect.height};
    g_autoptr(GeglBuffer) result = gegl_buffer_new(&work->rect, preview->source->bridge->stored);
    sd_bridge_store(preview->source->bridge, &rect, work->pixels, result);
    view_set_result(preview->view, result);
    if (work->version == preview->version)
        preview->done = work->rect;
}

static void advance(Preview *preview);

static void work_done(gpointer data, const GError *error)
{
    Preview *preview = data;
    Work *work = &preview->work;
    if (!error && preview->analysing)
        keep_analysis(preview);
    else if (!error)
        keep_result(preview);
    /* After a failure, only a change is worth another try. */
    const gboolean failed = error && !g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED) &&
                            work->version == preview->version;
    sd_preset_free(work->preset);
    g_clear_pointer(&work->analysis, sd_analysis_unref);
    g_free(work->pixels);
    *work = (Work){0};
    if (failed)
        view_set_result(preview->view, NULL);
    else if (!preview->timer)
        advance(preview);
}

static GeglRectangle wanted(const Preview *preview)
{
    GeglRectangle rect = view_visible(preview->view);
    gegl_rectangle_intersect(&rect, &rect, &preview->source->bounds);
    return rect;
}

/* Starts whatever is missing next. */
static void advance(Preview *preview)
{
    if (preview->stopped || worker_is_busy(&preview->worker))
        return;
    SdAnalysis *analysis = preview_analysis(preview);
    const GeglRectangle rect = wanted(preview);
    if (analysis &&
        (gegl_rectangle_is_empty(&rect) || gegl_rectangle_contains(&preview->done, &rect)))
        return;
    preview->analysing = !analysis;
    preview->work =
        (Work){sd_preset_copy(preview->preset), analysis ? sd_analysis_ref(analysis) : NULL, rect,
               NULL, preview->version};
    worker_start(&preview->worker, analysis ? denoise : analyse, work_done);
}

static gboolean settled(gpointer data)
{
    Preview *preview = data;
    preview->timer = 0;
    advance(preview);
    return G_SOURCE_REMOVE;
}

static void advance_soon(Preview *preview)
{
    g_clear_handle_id(&preview->timer, g_source_remove);
    if (!preview->stopped)
        preview->timer = g_timeout_add(SETTLE_MS, settled, preview);
}

static void view_moved(gpointer data)
{
    Preview *preview = data;
    const GeglRectangle rect = wanted(preview);
    if (!preview->analysing && !gegl_rectangle_contains(&preview->work.rect, &rect))
        worker_cancel(&preview->worker);
    advance_soon(preview);
}

void preview_set_preset(Preview *preview, const SdPreset *preset, gboolean analyse_again)
{
    sd_preset_free(preview->preset);
    preview->preset = sd_preset_copy(preset);
    preview->version++;
    preview->done = (GeglRectangle){0};
    if (analyse_again || !preview->analysing)
        worker_cancel(&preview->worker);
    if (analyse_again)
        preview->analysed(preview->data);
    advance_soon(preview);
}

Preview *preview_add(GtkWidget *column, const Source *source, void (*analysed)(gpointer data),
                     gpointer data)
{
    Preview *preview = g_new(Preview, 1);
    *preview = (Preview){.source = source, .analysed = analysed, .data = data};
    preview->view = view_add(column, source, view_moved, preview);
    preview->worker = (Worker){add_status(column), job_threads(), .data = preview};
    return preview;
}

void preview_stop(Preview *preview, gboolean finish_analysis)
{
    preview->stopped = TRUE;
    g_clear_handle_id(&preview->timer, g_source_remove);
    if (!finish_analysis || !preview->analysing)
        worker_cancel(&preview->worker);
    worker_wait(&preview->worker);
}

void preview_free(Preview *preview)
{
    g_queue_clear_full(&preview->analyses, (GDestroyNotify)sd_analysis_unref);
    sd_preset_free(preview->preset);
    g_free(preview);
}
