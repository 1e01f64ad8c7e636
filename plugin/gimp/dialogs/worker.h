/* Runs the library off the main thread, one piece of work at a time.
 *
 * GTK and the pipe to GIMP belong to the main thread. So work never touches a drawable itself: it
 * reads through worker_image(), which has the main thread fetch each rectangle. */
#pragma once

#include "bridge.h"
#include "widgets.h"

typedef struct Worker Worker;

/* Runs on the other thread. job->data is the worker. */
typedef gboolean (*WorkFunc)(gpointer data, const SdJob *job, GError **error);
/* Runs on the main thread afterwards, and may start more work. `error` is NULL after success. */
typedef void (*DoneFunc)(gpointer data, const GError *error);

/* Is given the worker's data. */
typedef void (*TileFunc)(const GeglRectangle *tile, gpointer data);

struct Worker {
    Status status; /* shows the progress */
    int threads;
    gpointer data;

    /* Set while work runs. */
    GCancellable *cancellable;
    WorkFunc work;
    DoneFunc done;
    gint64 last_shown;
};

void worker_start(Worker *worker, WorkFunc work, DoneFunc done);
gboolean worker_is_busy(const Worker *worker);
void worker_cancel(const Worker *worker);
/* Runs the main loop until there is no more work. */
void worker_wait(const Worker *worker);

/* For work to call: runs a function on the main thread, and waits for it. */
void worker_call_main(void (*function)(gpointer data), gpointer data);
/* For work to call: as sd_apply() on the bridge's image, with each tile stored into `target` by the
 * main thread, at the drawable's precision. `stored` is then called there, and may be NULL. */
gboolean worker_apply(const SdBridge *bridge, const SdAnalysis *analysis,
                      const SdSettings *settings, const GeglRectangle *rect, GeglBuffer *target,
                      TileFunc stored, const SdJob *job, GError **error);
/* The same for sd_map_noise(), into a buffer of one float a pixel. */
gboolean worker_map_noise(const SdBridge *bridge, const SdAnalysis *analysis,
                          const GeglRectangle *rect, GeglBuffer *target, TileFunc stored,
                          const SdJob *job, GError **error);
/* The same pixels, for work to read. It borrows the image. */
SdImage worker_image(const SdImage *image);
