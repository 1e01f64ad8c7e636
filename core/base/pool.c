#include "base/pool.h"

#include <cblas.h>

/* ThreadSanitizer cannot see GLib's locks. Every hand-off between threads goes through here. */
#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#define HAND_OVER(object) __tsan_release(object)
#define TAKE_OVER(object) __tsan_acquire(object)
#else
#define HAND_OVER(object) (void)(object)
#define TAKE_OVER(object) (void)(object)
#endif

struct SdPool {
    SdTaskFunc run;
    GThreadPool *workers; /* NULL for one thread */
    GAsyncQueue *finished;
};

static void work(gpointer task, gpointer data)
{
    TAKE_OVER(task);
    const SdPool *pool = data;
    GAsyncQueue *finished = pool->finished;
    pool->run(task);
    HAND_OVER(task);
    g_async_queue_push(finished, task);
}

SdPool *sd_pool_new(const SdJob *job, SdTaskFunc run)
{
    const int threads = sd_job_threads(job);
    SdPool *pool = g_new0(SdPool, 1);
    pool->run = run;
    pool->finished = g_async_queue_new();
    if (threads > 1)
        pool->workers = g_thread_pool_new(work, pool, threads, FALSE, NULL);
    return pool;
}

void sd_pool_push(SdPool *pool, gpointer task)
{
    HAND_OVER(task);
    if (pool->workers)
        g_thread_pool_push(pool->workers, task, NULL);
    else
        work(task, pool);
}

gpointer sd_pool_pop(SdPool *pool, gboolean wait)
{
    gpointer task =
        wait ? g_async_queue_pop(pool->finished) : g_async_queue_try_pop(pool->finished);
    if (task)
        TAKE_OVER(task);
    return task;
}

void sd_pool_free(SdPool *pool)
{
    if (pool->workers)
        g_thread_pool_free(pool->workers, FALSE, TRUE);
    g_async_queue_unref(pool->finished);
    g_free(pool);
}

typedef struct {
    void (*run)(int index, gpointer data);
    gpointer data;
    int count, next;
} Loop;

static void run_loop(gpointer task)
{
    Loop *loop = task;
    for (int index; (index = g_atomic_int_add(&loop->next, 1)) < loop->count;)
        loop->run(index, loop->data);
}

void sd_parallel_for(const SdJob *job, int count, void (*run)(int index, gpointer data),
                     gpointer data)
{
    Loop loop = {run, data, count, 0};
    const int helpers = MIN(sd_job_threads(job), count) - 1;
    SdPool *pool = sd_pool_new(job, run_loop);
    for (int i = 0; i < helpers; i++)
        sd_pool_push(pool, &loop);
    run_loop(&loop);
    for (int i = 0; i < helpers; i++)
        sd_pool_pop(pool, TRUE);
    sd_pool_free(pool);
}

int sd_job_threads(const SdJob *job)
{
    return job->threads > 0 ? job->threads : (int)g_get_num_processors();
}

SdJob sd_job_quiet(const SdJob *job)
{
    return (SdJob){.threads = job->threads, .cancellable = job->cancellable};
}

gboolean sd_job_step(const SdJob *job, const char *stage, double fraction, GError **error)
{
    if (job->progress)
        job->progress(stage, fraction, job->data);
    return !g_cancellable_set_error_if_cancelled(job->cancellable, error);
}

static GMutex blas_lock;
static int blas_holders, blas_host_threads;

int sd_blas_hold(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&blas_lock);
    if (blas_holders++ == 0) {
        blas_host_threads = openblas_get_num_threads();
        openblas_set_num_threads(1);
    }
    return 0;
}

void sd_blas_release(G_GNUC_UNUSED const int *scope)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&blas_lock);
    if (--blas_holders == 0)
        openblas_set_num_threads(blas_host_threads);
}
