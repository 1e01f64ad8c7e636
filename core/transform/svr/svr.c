#include "transform/svr/svr.h"

#include "base/pool.h"
#include "transform/svr/coder.h"
#include "transform/svr/steps.h"

#include <cblas.h>
#include <glib/gi18n-lib.h>
#include <math.h>

/* In place of the paper's pseudoinverse, each update also pays damping·‖W − W_before‖². Fixed
 * points stay what they were, and directions that the signals say nothing about stay where they
 * are. The damping is these shares of the mean energy in a direction, without and with the held
 * one: just above the rounding in XYᵀ. */
#define DAMPING 1e-5
#define DAMPING_FLOOR 1e-10

#define WARM_UP_ITERATIONS 40

struct SdSvr {
    SdSvrProblem problem;
    SdJob job;
    SdCoder *coder;
    double *w, *next, *cross;
    double *gram; /* without the held direction; NULL where no step needs it */
    double *held; /* the first row's unit direction, or NULL */
    float *rounded;
    double damping, error;
};

static double *matrix_new(int m)
{
    return g_malloc0_n((gsize)m * m, sizeof(double));
}

/* Takes the held direction out of `count` vectors whose entries are `step` apart. */
static void drop_held(const SdSvr *svr, double *vectors, int count, int pitch, int step)
{
    const int m = svr->problem.dimension;
    for (int i = 0; i < count; i++, vectors += pitch)
        cblas_daxpy(m, -cblas_ddot(m, vectors, step, svr->held, 1), svr->held, 1, vectors, step);
}

/* Lays the first row along the held direction, and the others across it. Every step keeps that
 * form. The first row is as long as the others' root mean square, so it never decides κ. */
static void hold_first_row(const SdSvr *svr, double *a)
{
    const int m = svr->problem.dimension;
    if (!svr->held)
        return;
    drop_held(svr, a + m, m - 1, m, 1);
    const double length = cblas_dnrm2((m - 1) * m, a + m, 1) / sqrt(m - 1);
    for (int j = 0; j < m; j++)
        a[j] = length * svr->held[j];
}

/* Step (v), after which `next` becomes W. If a step failed, W stays as it was. */
static void accept_next(SdSvr *svr, gboolean solved)
{
    const int m = svr->problem.dimension;
    hold_first_row(svr, svr->next);
    if (!solved || !isnormal(cblas_dnrm2(m * m, svr->next, 1)))
        return;
    sd_svr_normalise(m, svr->next);
    for (int i = 0; i < m * m; i++) {
        svr->w[i] = svr->next[i];
        svr->rounded[i] = (float)svr->next[i];
    }
}

/* Step (i). Returns FALSE if the signals are too large for single precision. */
static gboolean code_signals(SdSvr *svr, int sparsity)
{
    const int m = svr->problem.dimension;
    svr->error = sd_coder_run(svr->coder, svr->rounded, sparsity, svr->cross);
    cblas_daxpy(m * m, svr->damping, svr->w, 1, svr->cross, 1);
    hold_first_row(svr, svr->cross);
    return isfinite(cblas_dasum(m * m, svr->cross, 1));
}

static gboolean update(SdSvr *svr)
{
    const int m = svr->problem.dimension;
    if (svr->problem.alpha == 1)
        return sd_svr_orthonormal(m, svr->cross, svr->next);
    if (!sd_svr_estimate(m, svr->cross, svr->gram, svr->damping, svr->next))
        return FALSE;
    hold_first_row(svr, svr->next);
    return sd_svr_relax(m, svr->problem.alpha, svr->next) &&
           sd_svr_rotate(m, svr->cross, svr->next);
}

void sd_svr_iterate(SdSvr *svr)
{
    SD_SERIAL_BLAS;
    accept_next(svr, code_signals(svr, svr->problem.sparsity) && update(svr));
}

static void choose_held(SdSvr *svr, const float *start)
{
    const int m = svr->problem.dimension;
    svr->held = g_new(double, m);
    for (int j = 0; j < m; j++)
        svr->held[j] = start ? start[j] : 1;
    cblas_dscal(m, 1 / cblas_dnrm2(m, svr->held, 1), svr->held, 1);
}

static void choose_damping(SdSvr *svr)
{
    const int m = svr->problem.dimension;
    g_autofree double *signal = g_new(double, m);
    double energy = 0, held_energy = 0;
    for (int n = 0; n < svr->problem.count; n++) {
        for (int j = 0; j < m; j++)
            signal[j] = svr->problem.signals[(gsize)n * m + j];
        energy += cblas_ddot(m, signal, 1, signal, 1);
        if (svr->held)
            held_energy += pow(cblas_ddot(m, signal, 1, svr->held, 1), 2);
    }
    svr->damping =
        energy == 0 ? 1 : (DAMPING * (energy - held_energy) + DAMPING_FLOOR * energy) / m;
}

static void measure_gram(SdSvr *svr)
{
    const int m = svr->problem.dimension;
    svr->gram = matrix_new(m);
    sd_coder_gram(svr->coder, svr->gram);
    if (svr->held) {
        drop_held(svr, svr->gram, m, m, 1);
        drop_held(svr, svr->gram, m, 1, m);
    }
}

static void start_from(SdSvr *svr, const float *start)
{
    const int m = svr->problem.dimension;
    for (int i = 0; i < m * m; i++)
        svr->next[i] = start[i];
    hold_first_row(svr, svr->next);
    accept_next(svr, sd_svr_relax(m, svr->problem.alpha, svr->next));
}

static void start_whitened(SdSvr *svr)
{
    const int m = svr->problem.dimension;
    g_autofree double *gram = g_memdup2(svr->gram, sizeof(double) * m * m);
    /* Just above the strongest direction, the held one comes out as the first row. */
    if (svr->held)
        cblas_dger(CblasRowMajor, m, m, 1.01 * cblas_dnrm2(m * m, gram, 1) + svr->damping,
                   svr->held, 1, svr->held, 1, gram, m);
    accept_next(svr, sd_svr_whiten(m, gram, svr->problem.alpha, svr->next));
}

/* Rotates W alone, at sparsities 1, 2, 3, 5, 8… below the problem's. Rows settle on the strongest
 * structure first, and with the scales fixed no two of them can merge. */
static gboolean warm_up(SdSvr *svr, GError **error)
{
    const int m = svr->problem.dimension;
    const int goal = svr->problem.sparsity ? MIN(svr->problem.sparsity, m / 2) : m / 8;
    for (int sparsity = 1; sparsity < MAX(goal, 2); sparsity += (sparsity + 1) / 2) {
        for (int i = 0; i < WARM_UP_ITERATIONS; i++) {
            if (g_cancellable_set_error_if_cancelled(svr->job.cancellable, error))
                return FALSE;
            cblas_dcopy(m * m, svr->w, 1, svr->next, 1);
            accept_next(svr,
                        code_signals(svr, sparsity) && sd_svr_rotate(m, svr->cross, svr->next));
        }
    }
    return TRUE;
}

SdSvr *sd_svr_new(const SdSvrProblem *problem, const float *start, const SdJob *job, GError **error)
{
    SD_SERIAL_BLAS;
    const int m = problem->dimension;
    g_autoptr(SdSvr) svr = g_new(SdSvr, 1);
    *svr = (SdSvr){*problem, *job, .w = matrix_new(m), matrix_new(m), matrix_new(m)};
    svr->rounded = g_malloc0_n((gsize)m * m, sizeof(float));
    svr->coder = sd_coder_new(&svr->problem, &svr->job, error);
    if (!svr->coder)
        return NULL;
    if (problem->hold_first_row)
        choose_held(svr, start);
    choose_damping(svr);
    if (!isfinite(svr->damping)) {
        g_set_error_literal(error, SD_ERROR, SD_ERROR_INVALID,
                            _("A transform cannot be learned from this start and these pixels"));
        return NULL;
    }
    if (!start || problem->alpha > 1)
        measure_gram(svr);
    if (start)
        start_from(svr, start);
    else
        start_whitened(svr);
    return start || warm_up(svr, error) ? g_steal_pointer(&svr) : NULL;
}

void sd_svr_free(SdSvr *svr)
{
    if (!svr)
        return;
    sd_coder_free(svr->coder);
    g_free(svr->w);
    g_free(svr->next);
    g_free(svr->cross);
    g_free(svr->gram);
    g_free(svr->held);
    g_free(svr->rounded);
    g_free(svr);
}

const float *sd_svr_transform(const SdSvr *svr)
{
    return svr->rounded;
}

double sd_svr_error(const SdSvr *svr)
{
    return svr->error;
}

double sd_svr_condition(const SdSvr *svr)
{
    SD_SERIAL_BLAS;
    return sd_svr_condition_of(svr->problem.dimension, svr->w);
}
