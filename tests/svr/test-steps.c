/* Each step of SVR against the conditions that define its answer. */
#include "matrices.h"
#include "transform/svr/coder.h"
#include "transform/svr/steps.h"

#include <stdlib.h>

static int falling(const void *a, const void *b)
{
    return (*(const double *)a < *(const double *)b) - (*(const double *)a > *(const double *)b);
}

/* The constraints are sⱼ₊₁ − sⱼ ≤ 0, with multipliers μⱼ, and s₁ − α·sₘ ≤ 0, with ν. Stationarity
 * fixes them all: its sum over j gives ν, and its partial sums give each μⱼ. */
static void assert_kkt(int m, double alpha, const double *sigma, const double *s)
{
    const double tolerance = 1e-9 * sigma[0];
    double moved = 0;
    for (int j = 0; j < m; j++)
        moved += s[j] - sigma[j];
    const double nu = moved / (alpha - 1), slack = alpha * s[m - 1] - s[0];
    g_assert_cmpfloat(slack, >=, -tolerance);
    g_assert_cmpfloat(nu, >=, -tolerance);
    g_assert_cmpfloat(MIN(nu, slack), <=, tolerance);
    double mu = nu;
    for (int j = 0; j < m - 1; j++) {
        mu += s[j] - sigma[j];
        g_assert_cmpfloat(s[j], >=, s[j + 1]);
        g_assert_cmpfloat(mu, >=, -tolerance);
        g_assert_cmpfloat(MIN(mu, s[j] - s[j + 1]), <=, tolerance);
    }
}

static void test_program_meets_kkt(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 3000; trial++) {
        const int m = g_rand_int_range(random, 2, 65);
        const double alpha = exp(g_rand_double_range(random, 0.01, 4.6));
        const double spread = g_rand_double_range(random, 0.1, 3);
        double sigma[64], s[64];
        for (int j = 0; j < m; j++) {
            sigma[j] = exp(spread * gaussian(random));
            if (trial % 3 == 0 && j > 0) /* ties and zeros */
                sigma[j] = floor(sigma[j]);
        }
        qsort(sigma, m, sizeof(double), falling);
        memcpy(s, sigma, m * sizeof(double));
        sd_svr_clamp_spectrum(m, alpha, s);
        assert_kkt(m, alpha, sigma, s);
    }
}

static void test_alpha_one_gives_the_mean(void)
{
    double sigma[] = {9, 4, 4, 3, 0};
    sd_svr_clamp_spectrum(5, 1, sigma);
    assert_close(5, sigma, (double[]){4, 4, 4, 4, 4}, 1e-12);
}

static void test_estimate_finds_an_exact_map(void)
{
    enum {
        M = 12,
        N = 50
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autofree double *y = gaussians(random, M * N), *truth = gaussians(random, M * M);
    g_autofree double *gram = times_transpose(M, N, y, y);
    g_autofree double *cross = times_transpose(M, M, truth, gram);
    double w[M * M];
    g_assert_true(sd_svr_estimate(M, cross, gram, 0, w));
    assert_close(M * M, w, truth, 1e-10);
}

static void test_rotate_undoes_a_rotation(void)
{
    enum {
        M = 12,
        N = 50
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_autofree double *y = gaussians(random, M * N), *gram = times_transpose(M, N, y, y);
    g_autofree double *columns = gaussians(random, M * M);
    g_autofree double *first = random_rotation(random, M), *second = random_rotation(random, M);
    g_autofree double *truth = times_transpose(M, M, first, columns);
    g_autofree double *w = times_transpose(M, M, second, columns);
    g_autofree double *cross = times_transpose(M, M, truth, gram);
    g_assert_true(sd_svr_rotate(M, cross, w));
    assert_close(M * M, w, truth, 1e-8);
}

static void test_alpha_one_is_the_direct_update(void)
{
    enum {
        M = 16,
        N = 100
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    g_autofree double *y = gaussians(random, M * N), *x = gaussians(random, M * N);
    g_autofree double *gram = times_transpose(M, N, y, y), *cross = times_transpose(M, N, x, y);
    double stepwise[M * M], direct[M * M];
    g_assert_true(sd_svr_estimate(M, cross, gram, 0, stepwise));
    g_assert_true(sd_svr_relax(M, 1, stepwise));
    g_assert_true(sd_svr_rotate(M, cross, stepwise));
    g_assert_true(sd_svr_orthonormal(M, cross, direct));
    sd_svr_normalise(M, stepwise);
    sd_svr_normalise(M, direct);
    assert_close(M * M, stepwise, direct, 1e-10);
    g_assert_cmpfloat_with_epsilon(condition_number(M, direct), 1, 1e-10);
}

/* Adds one signal's xyᵀ to `cross`, and its dropped and total energy to `energies`. */
static void code_by_definition(const SdSvrProblem *problem, const float *w, const float *y,
                               double *cross, double energies[2])
{
    const int m = problem->dimension;
    double z[100] = {0}, norms[100] = {0};
    for (int i = problem->hold_first_row ? m : 0; i < m * m; i++) {
        z[i / m] += w[i] * y[i % m];
        norms[i / m] += w[i] * w[i];
    }
    for (int i = 0; i < m; i++) {
        int rank = 0;
        for (int j = 0; j < m; j++)
            rank += fabs(z[j]) > fabs(z[i]) || (fabs(z[j]) == fabs(z[i]) && j < i);
        const gboolean kept = problem->sparsity ? rank < problem->sparsity
                                                : fabs(z[i]) > problem->threshold * sqrt(norms[i]);
        for (int j = 0; kept && j < m; j++)
            cross[i * m + j] += z[i] * y[j];
        energies[0] += kept ? 0 : z[i] * z[i];
        energies[1] += z[i] * z[i];
    }
}

/* Small whole numbers make every sum exact, and ties common. */
static void test_coding_matches_its_definition(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (int trial = 0; trial < 12; trial++) {
        const int m = g_rand_int_range(random, 2, 101), count = g_rand_int_range(random, 1, 700);
        g_autofree float *w = g_malloc0_n((gsize)(m + count) * m, sizeof(float));
        for (int i = 0; i < (m + count) * m; i++)
            w[i] = (float)g_rand_int_range(random, -2, 3);
        const int sparsity = trial % 2 ? g_rand_int_range(random, 1, m + 2) : 0;
        const SdSvrProblem problem = {m, count, w + (gsize)m * m, 1, sparsity, 1.2345F, trial % 3};

        g_autofree double *expected = g_malloc0_n((gsize)m * m, sizeof(double));
        g_autofree double *cross = g_malloc0_n((gsize)m * m, sizeof(double));
        double energies[2] = {0};
        for (int n = 0; n < count; n++)
            code_by_definition(&problem, w, problem.signals + (gsize)n * m, expected, energies);

        const SdJob job = {.threads = 1};
        SdCoder *coder = sd_coder_new(&problem, &job, NULL);
        for (SdIsa isa = SD_ISA_BASELINE; isa <= SD_ISA_AVX512; isa++) {
            sd_isa_limit(isa);
            const double error = sd_coder_run(coder, w, sparsity, cross);
            g_assert_cmpfloat_with_epsilon(error, energies[0] / energies[1], 1e-6);
            assert_close(m * m, cross, expected, 1e-9);
        }
        sd_coder_free(coder);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/svr/coding-matches-its-definition", test_coding_matches_its_definition);
    g_test_add_func("/svr/estimate-finds-an-exact-map", test_estimate_finds_an_exact_map);
    g_test_add_func("/svr/program-meets-kkt", test_program_meets_kkt);
    g_test_add_func("/svr/alpha-one-gives-the-mean", test_alpha_one_gives_the_mean);
    g_test_add_func("/svr/rotate-undoes-a-rotation", test_rotate_undoes_a_rotation);
    g_test_add_func("/svr/alpha-one-is-the-direct-update", test_alpha_one_is_the_direct_update);
    return g_test_run();
}
