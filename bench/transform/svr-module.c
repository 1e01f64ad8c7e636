/* The core's SVR learner, for Python's ctypes. */
#include "transform/svr/svr.h"

/* Fills `history` with the start and then W after each iteration. `start` may be NULL. */
gboolean svr_history(int dimension, int count, const float *signals, double alpha, int sparsity,
                     const float *start, int iterations, float *history);

gboolean svr_history(int dimension, int count, const float *signals, double alpha, int sparsity,
                     const float *start, int iterations, float *history)
{
    const SdSvrProblem problem = {dimension, count, signals, alpha, .sparsity = sparsity};
    const gsize size = (gsize)dimension * dimension;
    g_autoptr(SdSvr) svr = sd_svr_new(&problem, start, &(SdJob){.threads = 1}, NULL);
    for (int i = 0; svr && i <= iterations; i++) {
        if (i > 0)
            sd_svr_iterate(svr);
        memcpy(history + i * size, sd_svr_transform(svr), size * sizeof(float));
    }
    return svr != NULL;
}
