#include "preview.h"

#include "job.h"
#include "worker.h"

#define ANALYSES_KEPT 8    /* so that going back to a preset costs nothing */
#define SETTLE_MS 40       /* a dragged slider or picture starts no work until it rests this long */
#define QUICK_PIXELS 1.5e5 /* at the default effort, this many need no draft to go before them */

typedef enum {
    TASK_NONE,
    TASK_ANALYSE,
    TASK_DRAFT, /* the result at the least effort, to look at until the real one is there */
    TASK_RESULT,
    TASK_MAP,
    TASKS,
} Task;

/* The other thread owns it while it runs. */
typedef struct {
    Task task;
    SdPreset *preset;
    SdAnalysis *analysis;
    GeglRectangle rect;
    guint version;
} Work;

struct Preview {
    const Source *source;
    void (*analysed)(gpointer data);
    void (*sampled)(const GeglRectangle *box, gpointer data);
    gpointer data;
    View *view;
    Sheet result, map;
    SdPreset *preset, *draft;
    guint version;             /* counts the presets */
    GQueue analyses;           /* the latest first */
    GeglRectangle done[TASKS]; /* what the sheets have for this version */
    Worker worker;
    Work work;
    gboolean failed, stopped;
    guint timer;
    guint64 usual_cache; /* the size of GEGL's tile cache, to be put back */
};

static SdAnalysis *analysis_for(const Preview *preview, const SdPreset *preset)
{
    for (const GList *link = preview->analyses.head; link; link = link->next)
        if (sd_analysis_serves(link->data, preset))
            return link->data;
    return NULL;
}

SdAnalysis *preview_analysis(const Preview *preview)
{
    return analysis_for(preview, preview->preset);
}

static const Sheet *sheet_in_work(const Preview *preview)
{
    return preview->work.task == TASK_MAP ? &preview->map : &preview->result;
}

static void show_tile(const GeglRectangle *tile, gpointer data)
{
    const Preview *preview = data;
    sheet_mark_known(sheet_in_work(preview), tile);
    view_update(preview->view);
}

static gboolean run_work(gpointer data, const SdJob *job, GError **error)
{
    Preview *preview = data;
    Work *work = &preview->work;
    const SdBridge *bridge = preview->source->bridge;
    GeglBuffer *target = sheet_in_work(preview)->pixels;
    if (work->task == TASK_MAP)
        return worker_map_noise(bridge, work->analysis, &work->rect, target, show_tile, job, error);
    if (work->task != TASK_ANALYSE)
        return worker_apply(bridge, work->analysis, &work->preset->settings, &work->rect, target,
                            show_tile, job, error);
    const SdImage image = worker_image(&bridge->image);
    work->analysis = sd_analyse(&image, work->preset, job, error);
    return work->analysis != NULL;
}

static void keep_analysis(Preview *preview)
{
    g_queue_push_head(&preview->analyses, sd_analysis_ref(preview->work.analysis));
    if (preview->analyses.length > ANALYSES_KEPT)
        sd_analysis_unref(g_queue_pop_tail(&preview->analyses));
    preview->analysed(preview->data);
}

static void advance(Preview *preview);

static void work_done(gpointer data, const GError *error)
{
    Preview *preview = data;
    Work *work = &preview->work;
    const gboolean current = work->version == preview->version;
    if (!error && work->task == TASK_ANALYSE)
        keep_analysis(preview);
    else if (!error && current)
        preview->done[work->task] = work->rect;
    sd_preset_free(work->preset);
    g_clear_pointer(&work->analysis, sd_analysis_unref);
    *work = (Work){0};

    /* After a failure, only a change is worth another try. */
    if (error && !g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED) && current) {
        preview->failed = TRUE;
        sheet_forget(&preview->result);
        sheet_forget(&preview->map);
        preview->analysed(preview->data);
    }
    if (!preview->timer)
        advance(preview);
}

static GeglRectangle wanted(const Preview *preview)
{
    GeglRectangle rect = view_visible(preview->view);
    if (!view_shows_map(preview->view))
        gegl_rectangle_intersect(&rect, &rect, &preview->source->bounds);
    return rect;
}

static gboolean is_slow(const SdSettings *settings, const GeglRectangle *rect)
{
    g_autofree char *effort = sd_setting_text(sd_setting_find("effort"), settings);
    const gboolean coded =
        settings->model == SD_MODEL_DICTIONARY || settings->solver == SD_SOLVER_CBPDN;
    if (!coded && g_strcmp0(effort, "fast") == 0)
        return FALSE;
    return coded || g_strcmp0(effort, "balanced") != 0 ||
           (double)rect->width * rect->height > QUICK_PIXELS;
}

/* What is missing next, whether or not the analysis that it needs is there. */
static Task next_task(const Preview *preview)
{
    const GeglRectangle rect = wanted(preview);
    const Task last = view_shows_map(preview->view) ? TASK_MAP : TASK_RESULT;
    if (preview->failed)
        return TASK_NONE;
    if (gegl_rectangle_is_empty(&rect) || gegl_rectangle_contains(&preview->done[last], &rect))
        return preview_analysis(preview) ? TASK_NONE : TASK_ANALYSE;
    return last == TASK_RESULT && is_slow(&preview->preset->settings, &rect) &&
                   !gegl_rectangle_contains(&preview->done[TASK_DRAFT], &rect)
               ? TASK_DRAFT
               : last;
}

/* Starts whatever is missing next. */
static void advance(Preview *preview)
{
    if (preview->stopped || worker_is_busy(&preview->worker))
        return;
    const Task task = next_task(preview);
    view_set_finished(preview->view, task == TASK_NONE);
    if (task == TASK_NONE)
        return;
    const SdPreset *preset = task == TASK_DRAFT ? preview->draft : preview->preset;
    SdAnalysis *analysis = analysis_for(preview, preset);
    preview->work =
        (Work){analysis ? task : TASK_ANALYSE, sd_preset_copy(preset),
               analysis ? sd_analysis_ref(analysis) : NULL, wanted(preview), preview->version};
    if (task == TASK_DRAFT)
        preview->done[TASK_RESULT] = (GeglRectangle){0}; /* the draft may be laid over it */
    worker_start(&preview->worker, run_work, work_done);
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
    if (preview->stopped)
        return;
    view_set_finished(preview->view, next_task(preview) == TASK_NONE);
    preview->timer = g_timeout_add(SETTLE_MS, settled, preview);
}

/* Work on another part, or on far more than is now in sight, would only hold the view up. */
static void view_moved(gpointer data)
{
    Preview *preview = data;
    const GeglRectangle rect = wanted(preview);
    const Work *work = &preview->work;
    if (work->task != TASK_ANALYSE && (!gegl_rectangle_equal(&work->rect, &rect) ||
                                       (work->task == TASK_MAP) != view_shows_map(preview->view)))
        worker_cancel(&preview->worker);
    advance_soon(preview);
}

static void pass_box_on(const GeglRectangle *box, gpointer data)
{
    const Preview *preview = data;
    preview->sampled(box, preview->data);
}

void preview_set_preset(Preview *preview, const SdPreset *preset, gboolean analyse_again)
{
    sd_preset_free(preview->preset);
    preview->preset = sd_preset_copy(preset);
    sd_preset_free(preview->draft);
    preview->draft = sd_preset_copy(preset);
    sd_preset_override(preview->draft, "effort=fast model=transform solver=shrink", NULL);
    preview->version++;
    preview->failed = FALSE;
    memset(preview->done, 0, sizeof preview->done);
    if (analyse_again || preview->work.task != TASK_ANALYSE)
        worker_cancel(&preview->worker);
    preview->analysed(preview->data);
    advance_soon(preview);
}

Preview *preview_add(GtkWidget *column, const Source *source, void (*analysed)(gpointer data),
                     void (*sampled)(const GeglRectangle *box, gpointer data), gpointer data)
{
    const SdBridge *bridge = source->bridge;
    Preview *preview = g_new(Preview, 1);
    *preview = (Preview){source,
                         analysed,
                         sampled,
                         data,
                         .result = sheet_new(&bridge->area, bridge->stored),
                         .map = sheet_new(&bridge->area, babl_format("Y float")),
                         .worker = {.threads = job_threads(), .data = preview}};
    /* Zoomed out, each repaint reads all of the layer, which must not have to come from GIMP anew.
     */
    g_object_get(gegl_config(), "tile-cache-size", &preview->usual_cache, NULL);
    g_object_set(gegl_config(), "tile-cache-size", (guint64)G_MAXINT64, NULL);
    const ViewOwner owner = {source,     &preview->result, &preview->map,
                             view_moved, pass_box_on,      preview};
    preview->view = view_add(column, &owner, &preview->worker.status);
    view_connect_input(preview->view);
    return preview;
}

View *preview_view(const Preview *preview)
{
    return preview->view;
}

gboolean preview_has_failed(const Preview *preview)
{
    return preview->failed;
}

void preview_stop(Preview *preview, gboolean finish_analysis)
{
    preview->stopped = TRUE;
    g_clear_handle_id(&preview->timer, g_source_remove);
    if (!finish_analysis || preview->work.task != TASK_ANALYSE)
        worker_cancel(&preview->worker);
    worker_wait(&preview->worker);
}

void preview_free(Preview *preview)
{
    g_queue_clear_full(&preview->analyses, (GDestroyNotify)sd_analysis_unref);
    sd_preset_free(preview->preset);
    sd_preset_free(preview->draft);
    sheet_clear(&preview->result);
    sheet_clear(&preview->map);
    g_object_set(gegl_config(), "tile-cache-size", preview->usual_cache, NULL);
    g_free(preview);
}
