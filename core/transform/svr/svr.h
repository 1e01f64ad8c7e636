/* Learning a square sparsifying transform by singular value relaxation (Mukherjee and
 * Seelamantula): minimise ‖WY − X‖² for sparse X, with ‖W‖_F = 1 and κ(W) ≤ α. */
#pragma once

#include "sparse.h"

typedef struct {
    int dimension;        /* m: W is m × m */
    int count;            /* N */
    const float *signals; /* N × m, a signal to a row; must outlive the learner */
    double alpha;
    /* Keep this many coefficients of each signal, or if 0 those that exceed `threshold` times the
     * norm of their row of W. */
    int sparsity;
    float threshold;
    /* The first row keeps its direction (constant, without a start) and the others stay orthogonal
     * to it. Its coefficient counts towards neither the sparsity nor the error. */
    gboolean hold_first_row;
} SdSvrProblem;

typedef struct SdSvr SdSvr;

/* `start` is m × m, an atom to a row, of any scale; it is first brought within κ ≤ α. NULL asks
 * for a start worked out from the signals, which avoids the local minima that the identity leads
 * to, at the cost of 40 iterations for each of the sparsities 1, 2, 3, 5, 8… below the problem's.
 */
SdSvr *sd_svr_new(const SdSvrProblem *problem, const float *start, const SdJob *job,
                  GError **error);
void sd_svr_free(SdSvr *svr);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SdSvr, sd_svr_free)

/* One round of the five steps. The result does not depend on the thread count. */
void sd_svr_iterate(SdSvr *svr);

/* W, an atom to a row. */
const float *sd_svr_transform(const SdSvr *svr);
/* ‖WY − X‖²/‖WY‖² at the last sparse coding. */
double sd_svr_error(const SdSvr *svr);
double sd_svr_condition(const SdSvr *svr);
