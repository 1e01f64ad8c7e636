/* Runs a chain. The calling thread reads, writes and keeps the books, so nothing needs a lock and
 * a front end's callbacks stay on one thread; the workers compute. */
#include "base/pool.h"
#include "tiles/plan.h"
#include "tiles/tiles.h"

#include <glib/gi18n-lib.h>

enum {
    /* A wider rectangle is run as several strips, which is what keeps memory flat. Each border
     * between strips costs the work of about 400 more columns. */
    STRIP_WIDTH = 4224,
    /* This many unfinished tiles for each thread keep it busy while the caller reads or writes. */
    TILES_A_THREAD = 24,
};

typedef struct {
    const SdChain *chain;
    SdRect rect;
    SdWriteFunc write;
    gpointer write_data;
    const SdJob *job;

    SdPool *pool;
    int strips, strips_planned;
    GQueue waiting;   /* planned, not yet admitted */
    GHashTable *live; /* admitted and still needed; owns them */
    int in_hand;      /* admitted, not yet finished */
    int in_pool;
    double written; /* pixels */
} Run;

/* Tiles still queued when the run is cancelled are passed over, so that it ends promptly. */
static void compute(gpointer data)
{
    SdTile *tile = data;
    if (!g_cancellable_set_error_if_cancelled(tile->cancellable, &tile->error))
        sd_tile_compute(tile);
}

static void start(Run *run, SdTile *tile)
{
    run->in_pool++;
    tile->cancellable = run->job->cancellable;
    sd_pool_push(run->pool, tile);
}

static gboolean has_more(Run *run)
{
    if (g_queue_is_empty(&run->waiting) && run->strips_planned < run->strips) {
        const gint64 width = run->rect.width;
        const int left = (int)(width * run->strips_planned / run->strips);
        const int right = (int)(width * ++run->strips_planned / run->strips);
        sd_tiles_plan(run->chain,
                      (SdRect){run->rect.x + left, run->rect.y, right - left, run->rect.height},
                      &run->waiting);
    }
    return !g_queue_is_empty(&run->waiting);
}

static gboolean admit(Run *run, SdTile *tile, GError **error)
{
    g_hash_table_add(run->live, tile);
    tile->admitted = TRUE;
    run->in_hand++;
    if (tile->stage == sd_chain_source(run->chain)) {
        const SdImage *image = &run->chain->image;
        tile->pixels =
            sd_floats_new((gsize)tile->rect.width * tile->rect.height * tile->stage->planes, error);
        if (!tile->pixels || !image->read(&tile->rect, tile->pixels, image->data, error))
            return FALSE;
    }
    if (tile->unmet_needs == 0)
        start(run, tile);
    return TRUE;
}

static gboolean retire(Run *run, SdTile *tile, GError **error)
{
    run->in_pool--;
    run->in_hand--;
    if (tile->error) {
        g_propagate_error(error, g_steal_pointer(&tile->error));
        return FALSE;
    }
    for (guint i = 0; i < tile->needs->len; i++) {
        SdTile *need = tile->needs->pdata[i];
        if (--need->unfinished_readers == 0)
            g_hash_table_remove(run->live, need);
    }
    for (guint i = 0; i < tile->readers->len; i++) {
        SdTile *reader = tile->readers->pdata[i];
        if (--reader->unmet_needs == 0 && reader->admitted)
            start(run, reader);
    }
    if (tile->readers->len > 0)
        return !g_cancellable_set_error_if_cancelled(run->job->cancellable, error);

    run->written += (double)tile->rect.width * tile->rect.height;
    const gboolean ok = run->write(&tile->rect, tile->pixels, run->write_data, error);
    g_hash_table_remove(run->live, tile);
    return ok && sd_job_step(run->job, _("Denoising"),
                             run->written / run->rect.width / run->rect.height, error);
}

gboolean sd_chain_run(const SdChain *chain, SdRect rect, SdWriteFunc write, gpointer write_data,
                      const SdJob *job, GError **error)
{
    if (rect.width == 0 || rect.height == 0)
        return TRUE;
    Run run = {chain,
               rect,
               write,
               write_data,
               job,
               .pool = sd_pool_new(job, compute),
               .strips = (rect.width + STRIP_WIDTH - 1) / STRIP_WIDTH,
               .live = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)sd_tile_free, NULL)};
    const int most_in_hand = TILES_A_THREAD * sd_job_threads(job);

    gboolean ok = TRUE;
    while (ok && (run.in_hand > 0 || has_more(&run))) {
        const gboolean has_room = run.in_hand < most_in_hand && has_more(&run);
        SdTile *finished = sd_pool_pop(run.pool, !has_room);
        ok = finished ? retire(&run, finished, error)
                      : admit(&run, g_queue_pop_head(&run.waiting), error);
    }

    for (; run.in_pool > 0; run.in_pool--)
        sd_pool_pop(run.pool, TRUE);
    sd_pool_free(run.pool);
    g_queue_clear_full(&run.waiting, (GDestroyNotify)sd_tile_free);
    g_hash_table_unref(run.live);
    return ok;
}

static gboolean write_planes(const SdRect *rect, const float *pixels, gpointer data,
                             G_GNUC_UNUSED GError **error)
{
    SdPlanes *planes = data;
    for (int y = rect->y; y < rect->y + rect->height; y++)
        for (int x = rect->x; x < rect->x + rect->width; x++)
            for (int plane = 0; plane < planes->count; plane++)
                *sd_planes_at(planes, plane, x, y) = *pixels++;
    return TRUE;
}

gboolean sd_chain_fill(const SdChain *chain, SdPlanes *planes, const SdJob *job, GError **error)
{
    return sd_chain_run(chain, planes->rect, write_planes, planes, job, error);
}
