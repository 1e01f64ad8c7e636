/* Worker threads, and the other things that an SdJob asks for. */
#pragma once

#include "sparse.h"

typedef struct SdPool SdPool;
typedef void (*SdTaskFunc)(gpointer task);

/* With one thread, or if none can be started, tasks run inside sd_pool_push(). */
SdPool *sd_pool_new(const SdJob *job, SdTaskFunc run);
void sd_pool_push(SdPool *pool, gpointer task);
/* Returns a finished task. Without `wait`, returns NULL if none is finished yet. */
gpointer sd_pool_pop(SdPool *pool, gboolean wait);
/* Every task must have been popped. */
void sd_pool_free(SdPool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SdPool, sd_pool_free)

/* A pool for sd_parallel_for(), which may serve any number of loops, one after another. */
SdPool *sd_pool_new_for_loops(const SdJob *job);
/* Calls run(index, data) for each index below `count`, in any order, and waits for them all. */
void sd_parallel_for(SdPool *pool, int count, void (*run)(int index, gpointer data), gpointer data);

int sd_job_threads(const SdJob *job);
/* The same job with no progress, for a part whose own fractions would mislead. */
SdJob sd_job_quiet(const SdJob *job);
/* Reports progress. Returns FALSE, with the error, once the job has been cancelled, or if there is
 * no room for OpenBLAS to work in. So a job takes a step before it first uses OpenBLAS. */
gboolean sd_job_step(const SdJob *job, const char *stage, double fraction, GError **error);

/* Holds OpenBLAS to one thread for the rest of the scope: SD_SERIAL_BLAS; Its own threads slow our
 * workers many times over and make the last bits depend on their number. The host may share the
 * library, so its setting comes back afterwards.
 *
 * Every use of OpenBLAS lies in such a scope, or in a task that one waits for. Where only one
 * thread may use it at a time, the scopes take turns and start no workers. */
#define SD_SERIAL_BLAS                                                                             \
    __attribute__((cleanup(sd_blas_release), unused)) int serial_blas = sd_blas_hold()
int sd_blas_hold(void);
void sd_blas_release(const int *scope);
