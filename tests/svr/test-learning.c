/* The learner as a whole: its invariants, and planted transforms. */
#include "matrices.h"
#include "transform/svr/svr.h"

static const SdJob one_thread = {.threads = 1};

static double *transform_of(const SdSvr *svr, int m)
{
    double *w = g_malloc0_n((gsize)m * m, sizeof(double));
    for (int i = 0; i < m * m; i++)
        w[i] = sd_svr_transform(svr)[i];
    return w;
}

static float *to_floats(const double *values, int count)
{
    float *floats = g_new(float, count);
    for (int i = 0; i < count; i++)
        floats[i] = (float)values[i];
    return floats;
}

static float *dct_new(int m)
{
    float *dct = g_malloc0_n((gsize)m * m, sizeof(float));
    for (int k = 0; k < m; k++)
        for (int j = 0; j < m; j++)
            dct[k * m + j] = (float)(sqrt((k ? 2.0 : 1.0) / m) * cos(G_PI * k * (j + 0.5) / m));
    return dct;
}

typedef enum {
    WALKS,
    MEAN_FREE,
    ONE_DIRECTION,
    FLAT,
    ZEROS,
    OVERFLOWING,
    SIGNAL_KINDS,
} SignalKind;

static float *signals_new(GRand *random, SignalKind kind, int m, int count)
{
    float *signals = g_malloc0_n((gsize)m * count + 1, sizeof(float));
    for (float *y = signals; y < signals + (gsize)m * count; y += m) {
        const double level = gaussian(random);
        double walk = level, mean = 0;
        for (int j = 0; j < m; j++) {
            walk += 0.1 * gaussian(random);
            const double values[] = {walk, walk, level * sin(j + 1), level, 0, 1e30 * walk};
            y[j] = (float)values[kind];
            mean += walk / m;
        }
        for (int j = 0; kind == MEAN_FREE && j < m; j++)
            y[j] -= (float)mean;
    }
    return signals;
}

static void assert_feasible(const SdSvr *svr, const SdSvrProblem *problem)
{
    const int m = problem->dimension;
    g_autofree double *w = transform_of(svr, m), *products = times_transpose(m, m, w, w);
    double squares = 0;
    for (int i = 0; i < m; i++)
        squares += products[i * m + i];
    g_assert_cmpfloat_with_epsilon(squares, 1, 1e-6);
    const double kappa = condition_number(m, w);
    g_assert_cmpfloat(kappa, <=, problem->alpha * (1 + 1e-4));
    g_assert_cmpfloat_with_epsilon(sd_svr_condition(svr), kappa, 1e-4 * kappa);
    g_assert_cmpfloat(sd_svr_error(svr), >=, 0);
    g_assert_cmpfloat(sd_svr_error(svr), <=, 1);
    for (int j = 1; problem->hold_first_row && j < m; j++) {
        g_assert_cmpfloat(w[0], >, 0);
        g_assert_cmpfloat_with_epsilon(w[j], w[0], 1e-7);
        g_assert_cmpfloat_with_epsilon(products[j], 0, 1e-7);
    }
}

static void test_every_iteration_is_feasible(void)
{
    static const double alphas[] = {1, 1.1, 10, 100};
    static const int counts[] = {0, 1, 7, 300};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 40 * SIGNAL_KINDS; trial++) {
        const int m = g_rand_int_range(random, 4, 26);
        const int count = counts[g_rand_int_range(random, 0, 4)];
        g_autofree float *signals = signals_new(random, trial % SIGNAL_KINDS, m, count);
        g_autofree float *start = g_rand_int_range(random, 0, 4) ? dct_new(m) : NULL;
        SdSvrProblem problem = {m, count, signals, .threshold = 0.2F};
        problem.alpha = alphas[g_rand_int_range(random, 0, 4)];
        problem.sparsity = g_rand_boolean(random) ? g_rand_int_range(random, 1, m + 2) : 0;
        problem.hold_first_row = g_rand_boolean(random);
        g_autoptr(SdSvr) svr = sd_svr_new(&problem, start, &one_thread, NULL);
        for (int i = 0; i < 8; i++) {
            assert_feasible(svr, &problem);
            sd_svr_iterate(svr);
        }
    }
}

static void test_empty_signals_keep_the_start(void)
{
    enum {
        M = 16,
        N = 200
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autofree float *dct = dct_new(M);
    for (int trial = 0; trial < 8; trial++) {
        g_autofree float *signals = signals_new(random, trial & 1 ? FLAT : ZEROS, M, N);
        const SdSvrProblem problem = {M, N, signals, trial & 2 ? 5 : 1, trial & 4, 0.01F, TRUE};
        g_autoptr(SdSvr) svr = sd_svr_new(&problem, dct, &one_thread, NULL);
        for (int i = 0; i < 10; i++)
            sd_svr_iterate(svr);
        for (int i = 0; i < M * M; i++)
            g_assert_cmpfloat_with_epsilon(sd_svr_transform(svr)[i] * sqrt(M), dct[i], 0.01);
    }
}

/* Learns from signals with four non-zeros in a random transform of this condition number, and
 * returns the cosine between the worst-found of its rows and the learned row nearest to it. */
static double recover(guint32 seed, double alpha, int sparsity)
{
    enum {
        M = 20,
        N = 600
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autofree double *left = random_rotation(random, M), *right = random_rotation(random, M);
    double scaled[M * M], inverse[M * M];
    for (int i = 0; i < M * M; i++) {
        const double sigma = pow(alpha, i % M / (M - 1.0));
        scaled[i] = left[i] * sigma;
        inverse[i] = left[i] / sigma;
    }
    g_autofree double *truth = times_transpose(M, M, scaled, right);
    g_autofree double *atoms = times_transpose(M, M, inverse, right);
    g_autofree float *signals = g_malloc0_n((gsize)M * N, sizeof(float));
    for (int k = 0; k < 4 * N; k++) {
        const int atom = g_rand_int_range(random, 0, M);
        const double amplitude = gaussian(random);
        for (int j = 0; j < M; j++)
            signals[k / 4 * M + j] += (float)(amplitude * atoms[atom * M + j]);
    }

    const SdSvrProblem problem = {M, N, signals, alpha, sparsity, 0.3F, FALSE};
    g_autoptr(SdSvr) svr = sd_svr_new(&problem, NULL, &one_thread, NULL);
    for (int i = 0; i < 200; i++)
        sd_svr_iterate(svr);
    g_autofree double *w = transform_of(svr, M), *products = times_transpose(M, M, truth, w);
    g_autofree double *truth_norms = times_transpose(M, M, truth, truth);
    g_autofree double *norms = times_transpose(M, M, w, w);
    double worst = 1;
    for (int i = 0; i < M; i++) {
        double best = 0;
        for (int j = 0; j < M; j++) {
            const double lengths = sqrt(truth_norms[i * M + i] * norms[j * M + j]);
            best = MAX(best, fabs(products[i * M + j]) / lengths);
        }
        worst = MIN(worst, best);
    }
    return worst;
}

static void test_planted_transform_is_recovered(void)
{
    for (guint32 seed = 0; seed < 3; seed++) {
        g_assert_cmpfloat(recover(seed, 1, 4), >, 0.9999);
        g_assert_cmpfloat(recover(seed, 10, 4), >, 0.999);
        g_assert_cmpfloat(recover(seed, 1, 0), >, 0.999);
    }
}

static void test_threads_leave_no_mark(void)
{
    enum {
        M = 64,
        N = 3001
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_autofree float *signals = signals_new(random, WALKS, M, N), *dct = dct_new(M);
    for (int alpha = 1; alpha <= 2; alpha++) {
        const SdSvrProblem problem = {M, N, signals, alpha, 0, 0.2F, TRUE};
        g_autoptr(SdSvr) one = sd_svr_new(&problem, dct, &one_thread, NULL);
        g_autoptr(SdSvr) five = sd_svr_new(&problem, dct, &(SdJob){.threads = 5}, NULL);
        for (int i = 0; i < 5; i++) {
            sd_svr_iterate(one);
            sd_svr_iterate(five);
        }
        g_assert_cmpmem(sd_svr_transform(one), sizeof(float) * M * M, sd_svr_transform(five),
                        sizeof(float) * M * M);
    }
}

/* With α = 1 both halves of an iteration are exact minimisers. */
static void test_orthonormal_error_never_rises(void)
{
    enum {
        M = 25,
        N = 500
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    g_autofree double *rotation = random_rotation(random, M);
    g_autofree float *signals = signals_new(random, MEAN_FREE, M, N);
    g_autofree float *start = to_floats(rotation, M * M);
    const SdSvrProblem problem = {M, N, signals, .alpha = 1, .sparsity = 5};
    g_autoptr(SdSvr) svr = sd_svr_new(&problem, start, &one_thread, NULL);
    sd_svr_iterate(svr);
    const double first = sd_svr_error(svr);
    for (int i = 0; i < 50; i++) {
        const double before = sd_svr_error(svr);
        sd_svr_iterate(svr);
        g_assert_cmpfloat(sd_svr_error(svr), <=, before * (1 + 1e-5));
    }
    g_assert_cmpfloat(sd_svr_error(svr), <, first / 3);
}

static void test_refusals(void)
{
    float signals[4] = {1, 2, 3, 4};
    const SdSvrProblem problem = {2, 2, signals, .alpha = 1, .sparsity = 1};
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(GError) cancelled = NULL, not_finite = NULL;
    g_cancellable_cancel(cancellable);
    g_assert_null(sd_svr_new(&problem, NULL, &(SdJob){.cancellable = cancellable}, &cancelled));
    g_assert_error(cancelled, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    signals[1] = NAN;
    g_assert_null(sd_svr_new(&problem, NULL, &one_thread, &not_finite));
    g_assert_error(not_finite, SD_ERROR, SD_ERROR_INVALID);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/svr/planted-transform-is-recovered", test_planted_transform_is_recovered);
    g_test_add_func("/svr/threads-leave-no-mark", test_threads_leave_no_mark);
    g_test_add_func("/svr/orthonormal-error-never-rises", test_orthonormal_error_never_rises);
    g_test_add_func("/svr/empty-signals-keep-the-start", test_empty_signals_keep_the_start);
    g_test_add_func("/svr/every-iteration-is-feasible", test_every_iteration_is_feasible);
    g_test_add_func("/svr/refusals", test_refusals);
    return g_test_run();
}
