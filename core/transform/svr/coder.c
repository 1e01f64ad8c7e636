#include "transform/svr/coder.h"

#include "base/planes.h"
#include "base/pool.h"

#include <cblas.h>
#include <math.h>

/* The signals are split into parts by their number alone, and the parts' sums are added in order,
 * so the threads leave no mark on the bits. A part is worked through a chunk at a time. */
#define CHUNK 128
#define MAX_PARTS 16

struct SdCoder {
    const SdSvrProblem *problem;
    SdPool *pool;
    int stride, parts, sparsity;
    float *columns; /* Wᵀ */
    float *limits;
    float *coefficients[MAX_PARTS];
    SdCodeSums sums[MAX_PARTS];
};

SdCoder *sd_coder_new(const SdSvrProblem *problem, const SdJob *job, GError **error)
{
    const gsize m = problem->dimension, stride = sd_round_up(problem->dimension, SD_MAX_LANES);
    const int parts = CLAMP(problem->count / (2 * CHUNK), 1, MAX_PARTS);
    const gsize floats = (m + 1 + parts * (CHUNK + m)) * stride;
    float *next = sd_floats_new(floats, error);
    if (!next)
        return NULL;
    memset(next, 0, floats * sizeof(float));

    SdCoder *coder = g_new(SdCoder, 1);
    *coder = (SdCoder){problem, sd_pool_new_for_loops(job), (int)stride, parts, .columns = next};
    next += m * stride;
    coder->limits = next;
    next += stride;
    for (int part = 0; part < parts; part++, next += (CHUNK + m) * stride) {
        coder->coefficients[part] = next;
        coder->sums[part].cross = next + CHUNK * stride;
    }
    return coder;
}

void sd_coder_free(SdCoder *coder)
{
    if (coder) {
        sd_pool_free(coder->pool);
        sd_floats_free(coder->columns);
    }
    g_free(coder);
}

static void code_part(int part, gpointer data)
{
    SdCoder *coder = data;
    const SdSvrProblem *problem = coder->problem;
    const int m = problem->dimension, stride = coder->stride;
    const int begin = (int)((gint64)problem->count * part / coder->parts);
    const int end = (int)((gint64)problem->count * (part + 1) / coder->parts);

    SdCodeSums sums = {.cross = coder->sums[part].cross};
    memset(sums.cross, 0, sizeof(float) * m * stride);
    for (int first = begin; first < end; first += CHUNK) {
        const SdCodeChunk chunk = {
            .dimension = m,
            .count = MIN(CHUNK, end - first),
            .stride = stride,
            .signals = problem->signals + (gsize)first * m,
            .coefficients = coder->coefficients[part],
            .sparsity = coder->sparsity,
            .limits = coder->limits,
        };
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, chunk.count, m, m, 1, chunk.signals,
                    m, coder->columns, stride, 0, coder->coefficients[part], stride);
        sd_coder_kernels()->add_codes(&chunk, &sums);
    }
    coder->sums[part] = sums;
}

double sd_coder_run(SdCoder *coder, const float *transform, int sparsity, double *cross)
{
    const int m = coder->problem->dimension, stride = coder->stride;
    coder->sparsity = sparsity;
    for (int i = coder->problem->hold_first_row ? 1 : 0; i < m; i++) {
        const float *row = transform + (gsize)i * m;
        cblas_scopy(m, row, 1, coder->columns + i, stride);
        coder->limits[i] = coder->problem->threshold * cblas_snrm2(m, row, 1);
    }
    sd_parallel_for(coder->pool, coder->parts, code_part, coder);

    double dropped = 0, total = 0;
    memset(cross, 0, sizeof(double) * m * m);
    for (const SdCodeSums *sums = coder->sums; sums < coder->sums + coder->parts; sums++) {
        for (int i = 0; i < m; i++)
            for (int j = 0; j < m; j++)
                cross[i * m + j] += sums->cross[i * stride + j];
        dropped += sums->dropped;
        total += sums->total;
    }
    return isnormal(total) ? dropped / total : 0;
}

/* In double precision, since step (ii) inverts it. */
void sd_coder_gram(const SdCoder *coder, double *gram)
{
    const SdSvrProblem *problem = coder->problem;
    const int m = problem->dimension;
    g_autofree double *chunk = g_malloc_n(CHUNK, sizeof(double) * m);
    memset(gram, 0, sizeof(double) * m * m);
    for (int first = 0; first < problem->count; first += CHUNK) {
        const int count = MIN(CHUNK, problem->count - first);
        for (int i = 0; i < count * m; i++)
            chunk[i] = problem->signals[(gsize)first * m + i];
        cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, m, m, count, 1, chunk, m, chunk, m, 1,
                    gram, m);
    }
}
