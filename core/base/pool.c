#include "base/pool.h"

#include <cblas.h>
#include <glib/gi18n-lib.h>

#ifdef G_OS_UNIX
#include <sys/resource.h>
#endif

#define BLAS_BUFFER_BYTES (130 << 20) /* OpenBLAS's largest on a 64-bit CPU, and a little more */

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

/* The threads all start here, so that a pool goes on with however many of them could. */
static SdPool *new_pool(int threads, SdTaskFunc run)
{
    SdPool *pool = g_new0(SdPool, 1);
    pool->run = run;
    pool->finished = g_async_queue_new();
    if (threads > 0)
        pool->workers = g_thread_pool_new(work, pool, threads, TRUE, NULL);
    if (pool->workers && g_thread_pool_get_num_threads(pool->workers) == 0)
        g_thread_pool_free(g_steal_pointer(&pool->workers), TRUE, FALSE);
    return pool;
}

SdPool *sd_pool_new(const SdJob *job, SdTaskFunc run)
{
    const int threads = sd_job_threads(job);
    return new_pool(threads > 1 ? threads : 0, run);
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

/* The calling thread takes its share of a loop too. */
SdPool *sd_pool_new_for_loops(const SdJob *job)
{
    return new_pool(sd_job_threads(job) - 1, run_loop);
}

void sd_parallel_for(SdPool *pool, int count, void (*run)(int index, gpointer data), gpointer data)
{
    Loop loop = {run, data, count, 0};
    const int workers = pool->workers ? (int)g_thread_pool_get_num_threads(pool->workers) : 0;
    const int helpers = MIN(workers, count - 1);
    for (int i = 0; i < helpers; i++)
        sd_pool_push(pool, &loop);
    run_loop(&loop);
    for (int i = 0; i < helpers; i++)
        sd_pool_pop(pool, TRUE);
}

/* OpenBLAS takes a buffer for each thread that is inside it, and tries for ever if it cannot. */
static gboolean is_address_space_limited(void)
{
#ifdef G_OS_UNIX
    struct rlimit space, data;
    return getrlimit(RLIMIT_AS, &space) == 0 && getrlimit(RLIMIT_DATA, &data) == 0 &&
           (space.rlim_cur != RLIM_INFINITY || data.rlim_cur != RLIM_INFINITY);
#else
    return FALSE;
#endif
}

/* Whether only one thread at a time may be inside OpenBLAS. Its serial build has no locks. */
static gboolean blas_takes_turns(void)
{
    static gsize answer;
    if (g_once_init_enter(&answer))
        g_once_init_leave(&answer, 1 + (openblas_get_parallel() == OPENBLAS_SEQUENTIAL ||
                                        is_address_space_limited()));
    return answer == 2;
}

static GRecMutex blas_turn;
static _Thread_local int blas_turns_held;

/* Has OpenBLAS take the one buffer that it then keeps, while a lack of room can still be told. */
static gboolean blas_reserve(GError **error)
{
    static int reserved;
    if (g_atomic_int_get(&reserved) || !is_address_space_limited())
        return TRUE;
    void *room = g_try_malloc(BLAS_BUFFER_BYTES);
    if (!room) {
        g_autofree char *size = g_format_size(BLAS_BUFFER_BYTES);
        g_set_error(error, SD_ERROR, SD_ERROR_MEMORY, _("Not enough memory for a buffer of %s"),
                    size);
        return FALSE;
    }
    g_free(room);
    SD_SERIAL_BLAS;
    float one = 1, square = 0;
    cblas_ssyrk(CblasRowMajor, CblasUpper, CblasNoTrans, 1, 1, 1, &one, 1, 0, &square, 1);
    g_atomic_int_set(&reserved, TRUE);
    return TRUE;
}

int sd_job_threads(const SdJob *job)
{
    if (blas_turns_held > 0)
        return 1; /* workers would use OpenBLAS in this thread's turn */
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
    return !g_cancellable_set_error_if_cancelled(job->cancellable, error) && blas_reserve(error);
}

static GMutex blas_lock;
static int blas_holders, blas_host_threads;

int sd_blas_hold(void)
{
    if (blas_takes_turns()) {
        g_rec_mutex_lock(&blas_turn);
        blas_turns_held++;
    }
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
    if (blas_takes_turns()) {
        blas_turns_held--;
        g_rec_mutex_unlock(&blas_turn);
    }
}
