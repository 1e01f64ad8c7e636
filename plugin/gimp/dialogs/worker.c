#include "worker.h"

#define PROGRESS_INTERVAL (G_USEC_PER_SEC / 20)

typedef struct {
    void (*function)(gpointer data);
    gpointer data;
    GAsyncQueue *reply;
} Errand;

static gboolean run_errand(gpointer data)
{
    Errand *errand = data;
    errand->function(errand->data);
    /* The errand and its reference are gone as soon as the reply is in. */
    g_autoptr(GAsyncQueue) reply = g_async_queue_ref(errand->reply);
    g_async_queue_push(reply, errand);
    return G_SOURCE_REMOVE;
}

void worker_call_main(void (*function)(gpointer data), gpointer data)
{
    g_autoptr(GAsyncQueue) reply = g_async_queue_new();
    Errand errand = {function, data, reply};
    /* At the priority of redrawing, so that neither starves the other. */
    g_idle_add_full(GDK_PRIORITY_REDRAW, run_errand, &errand, NULL);
    g_async_queue_pop(reply);
}

typedef struct {
    const SdImage *image;
    const SdRect *rect;
    float *pixels;
    GError **error;
    gboolean done;
} Reading;

static void read_on_main(gpointer data)
{
    Reading *reading = data;
    reading->done =
        reading->image->read(reading->rect, reading->pixels, reading->image->data, reading->error);
}

static gboolean read_through_main(const SdRect *rect, float *pixels, gpointer data, GError **error)
{
    Reading reading = {data, rect, pixels, error, FALSE};
    worker_call_main(read_on_main, &reading);
    return reading.done;
}

SdImage worker_image(const SdImage *image)
{
    SdImage proxy = *image;
    proxy.read = read_through_main;
    proxy.data = (gpointer)image;
    return proxy;
}

typedef struct {
    const SdBridge *bridge; /* NULL for the noise map */
    GeglBuffer *target;
    TileFunc stored;
    const Worker *worker;
    const SdRect *rect;
    const float *pixels;
} Writing;

static void write_on_main(gpointer data)
{
    const Writing *writing = data;
    const SdRect *rect = writing->rect;
    const GeglRectangle tile = {rect->x, rect->y, rect->width, rect->height};
    if (writing->bridge)
        sd_bridge_store(writing->bridge, rect, writing->pixels, writing->target);
    else
        gegl_buffer_set(writing->target, &tile, 0, NULL, writing->pixels, GEGL_AUTO_ROWSTRIDE);
    if (writing->stored)
        writing->stored(&tile, writing->worker->data);
}

static gboolean write_through_main(const SdRect *rect, const float *pixels, gpointer data,
                                   G_GNUC_UNUSED GError **error)
{
    Writing *writing = data;
    writing->rect = rect;
    writing->pixels = pixels;
    worker_call_main(write_on_main, writing);
    return TRUE;
}

gboolean worker_apply(const SdBridge *bridge, const SdAnalysis *analysis,
                      const SdSettings *settings, const GeglRectangle *rect, GeglBuffer *target,
                      TileFunc stored, const SdJob *job, GError **error)
{
    const SdImage image = worker_image(&bridge->image);
    return sd_apply(&image, analysis, settings,
                    &(SdRect){rect->x, rect->y, rect->width, rect->height}, write_through_main,
                    &(Writing){bridge, target, stored, job->data}, job, error);
}

gboolean worker_map_noise(const SdBridge *bridge, const SdAnalysis *analysis,
                          const GeglRectangle *rect, GeglBuffer *target, TileFunc stored,
                          const SdJob *job, GError **error)
{
    const SdImage image = worker_image(&bridge->image);
    return sd_map_noise(&image, analysis, &(SdRect){rect->x, rect->y, rect->width, rect->height},
                        write_through_main, &(Writing){NULL, target, stored, job->data}, job,
                        error);
}

typedef struct {
    const Status *status;
    const char *stage;
    double fraction;
} Progress;

static void show_on_main(gpointer data)
{
    const Progress *progress = data;
    status_show(progress->status, progress->stage, progress->fraction);
}

static void show_progress(const char *stage, double fraction, gpointer data)
{
    Worker *worker = data;
    if (g_get_monotonic_time() - worker->last_shown < PROGRESS_INTERVAL)
        return;
    worker_call_main(show_on_main, &(Progress){&worker->status, stage, fraction});
    worker->last_shown = g_get_monotonic_time();
}

static void run_work(GTask *task, G_GNUC_UNUSED gpointer owner, gpointer data,
                     G_GNUC_UNUSED GCancellable *unused)
{
    Worker *worker = data;
    const SdJob job = {worker->threads, worker->cancellable, show_progress, worker};
    GError *error = NULL;
    if (worker->work(worker->data, &job, &error))
        g_task_return_boolean(task, TRUE);
    else
        g_task_return_error(task, error);
}

static void finish_work(G_GNUC_UNUSED GObject *owner, GAsyncResult *result, gpointer data)
{
    Worker *worker = data;
    g_autoptr(GError) error = NULL;
    g_task_propagate_boolean(G_TASK(result), &error);
    g_clear_object(&worker->cancellable);
    const gboolean failed = error && !g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    status_show(&worker->status, failed ? error->message : "", 0);
    worker->done(worker->data, error);
}

void worker_start(Worker *worker, WorkFunc work, DoneFunc done)
{
    worker->cancellable = g_cancellable_new();
    worker->work = work;
    worker->done = done;
    worker->last_shown = 0;
    g_autoptr(GTask) task = g_task_new(NULL, NULL, finish_work, worker);
    g_task_set_task_data(task, worker, NULL);
    g_task_run_in_thread(task, run_work);
}

gboolean worker_is_busy(const Worker *worker)
{
    return worker->cancellable != NULL;
}

void worker_cancel(const Worker *worker)
{
    if (worker->cancellable)
        g_cancellable_cancel(worker->cancellable);
}

void worker_wait(const Worker *worker)
{
    while (worker_is_busy(worker))
        g_main_context_iteration(NULL, TRUE);
}
