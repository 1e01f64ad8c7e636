#include "transform/svr/steps.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>

/* A = U·diag(σ)·Vᵀ, with σ falling. */
typedef struct {
    double *u, *sigma, *vt;
} Svd;

static void svd_clear(Svd *svd)
{
    g_free(svd->u);
    g_free(svd->sigma);
    g_free(svd->vt);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Svd, svd_clear)

static double *copy_of(int m, const double *a)
{
    return g_memdup2(a, sizeof(double) * m * m);
}

/* LAPACK reads by columns, so it sees Aᵀ = VΣUᵀ and no matrix needs transposing. */
static gboolean decompose(int m, const double *a, Svd *svd)
{
    g_autofree double *work = copy_of(m, a);
    *svd = (Svd){copy_of(m, a), g_new0(double, m), copy_of(m, a)};
    return !LAPACKE_dgesdd(LAPACK_COL_MAJOR, 'A', m, m, work, m, svd->sigma, svd->vt, m, svd->u, m);
}

/* out = A·B, or A·Bᵀ */
static void multiply(int m, const double *a, const double *b, CBLAS_TRANSPOSE b_form, double *out)
{
    cblas_dgemm(CblasRowMajor, CblasNoTrans, b_form, m, m, m, 1, a, m, b, m, 0, out, m);
}

static void scale_rows(int m, const double *factors, double *a)
{
    for (int i = 0; i < m; i++)
        cblas_dscal(m, factors[i], a + (gsize)i * m, 1);
}

gboolean sd_svr_estimate(int m, const double *cross, const double *gram, double damping, double *w)
{
    g_autofree double *system = copy_of(m, gram);
    for (int i = 0; i < m; i++)
        system[i * m + i] += damping;
    cblas_dcopy(m * m, cross, 1, w, 1);
    return !LAPACKE_dposv(LAPACK_COL_MAJOR, 'L', m, m, system, m, w, m);
}

/* The answer clamps every value to [t, αt]. If the `high` largest are lowered and the `low`
 * smallest raised, the best t is (α·Σ high + Σ low)/(α²·high + low). The cost is convex in t, so
 * raise t through the points σⱼ and σⱼ/α where those sets change, until the best t is passed. */
void sd_svr_clamp_spectrum(int m, double alpha, double *sigma)
{
    if (sigma[0] <= alpha * sigma[m - 1])
        return;
    int high = m, low = 0;
    double t = 0;
    while (high > 0 && low < m) {
        const double sum =
            alpha * cblas_dasum(high, sigma, 1) + cblas_dasum(low, sigma + m - low, 1);
        t = sum / (alpha * alpha * high + low);
        const double next_raised = sigma[m - 1 - low], next_freed = sigma[high - 1] / alpha;
        if (t <= MIN(next_raised, next_freed))
            break;
        if (next_raised < next_freed)
            low++;
        else
            high--;
    }
    for (int j = 0; j < m; j++)
        sigma[j] = CLAMP(sigma[j], t, alpha * t);
}

gboolean sd_svr_relax(int m, double alpha, double *w)
{
    g_auto(Svd) svd = {0};
    if (!decompose(m, w, &svd))
        return FALSE;
    sd_svr_clamp_spectrum(m, alpha, svd.sigma);
    scale_rows(m, svd.sigma, svd.vt);
    multiply(m, svd.u, svd.vt, CblasNoTrans, w);
    return TRUE;
}

gboolean sd_svr_orthonormal(int m, const double *cross, double *w)
{
    g_auto(Svd) svd = {0};
    if (!decompose(m, cross, &svd))
        return FALSE;
    multiply(m, svd.u, svd.vt, CblasNoTrans, w);
    return TRUE;
}

/* This is equation (4) for the signals WY. */
gboolean sd_svr_rotate(int m, const double *cross, double *w)
{
    g_autofree double *before = copy_of(m, w), *rotation = copy_of(m, w);
    multiply(m, cross, before, CblasTrans, w);
    if (!sd_svr_orthonormal(m, w, rotation))
        return FALSE;
    multiply(m, rotation, before, CblasNoTrans, w);
    return TRUE;
}

void sd_svr_normalise(int m, double *w)
{
    cblas_dscal(m * m, 1 / cblas_dnrm2(m * m, w, 1), w, 1);
}

gboolean sd_svr_whiten(int m, const double *gram, double alpha, double *w)
{
    g_auto(Svd) svd = {0};
    if (!decompose(m, gram, &svd))
        return FALSE;
    const double strongest = svd.sigma[0];
    for (int i = 0; i < m; i++)
        svd.sigma[i] = fmin(sqrt(strongest / svd.sigma[i]), alpha); /* fmin() drops a 0/0 */
    cblas_dcopy(m * m, svd.vt, 1, w, 1);
    scale_rows(m, svd.sigma, w);
    return TRUE;
}

double sd_svr_condition_of(int m, const double *w)
{
    g_auto(Svd) svd = {0};
    return decompose(m, w, &svd) ? svd.sigma[0] / svd.sigma[m - 1] : NAN;
}
