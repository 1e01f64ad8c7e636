#include <lapacke.h>
#include <math.h>

#include "base/pool.h"
#include "dictionary/sparsity.h"
#include "planted.h"

typedef struct {
    GRand *random;
    SdModel *model;
    SdFourier *fourier;
    SdBank *bank;
    SdCbpdn *solver;
    float *planted, *image;
    int side, area, unknowns;
} Problem;

/* An image made of a few planted coefficients in each map, and a little noise. */
static Problem problem_new(int side, int size, int count, float lambda, double noise)
{
    Problem p = {.random = g_rand_new_with_seed(side + size + count),
                 .fourier = sd_fourier_new(side),
                 .side = side,
                 .area = side * side,
                 .unknowns = count * side * side};
    p.model = random_filters(p.random, size, count);
    p.bank = sd_bank_new(p.fourier, p.model, NULL);
    p.solver = sd_cbpdn_new(p.bank, lambda, NULL);
    p.planted = sparse_maps(p.random, count, side, 3);
    p.image = g_new(float, p.area);
    synthesise(p.model, p.planted, side, p.image);
    for (int i = 0; i < p.area; i++)
        p.image[i] += (float)(noise * random_normal(p.random));
    sd_fourier_from_pixels(p.fourier, p.image, p.solver->signal, p.solver->scratch);
    return p;
}

static void problem_clear(Problem *p)
{
    sd_cbpdn_free(p->solver);
    sd_bank_free(p->bank);
    sd_fourier_free(p->fourier);
    sd_model_unref(p->model);
    g_rand_free(p->random);
    g_free(p->planted);
    g_free(p->image);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Problem, problem_clear)

static float dense_entry(const Problem *p, int pixel, int unknown)
{
    return tap_between(p->model, unknown / p->area, p->side, pixel, unknown % p->area);
}

/* Solves (DᴴD + ρI) x = Dᴴs + ρv in double precision, and leaves x in v. */
static void dense_linear_step(const Problem *p, double rho, double *v)
{
    SD_SERIAL_BLAS;
    const int n = p->unknowns;
    g_autofree double *matrix = g_new0(double, (gsize)n *n);
    g_autofree float *row = g_new(float, n);
    for (int i = 0; i < n; i++) {
        matrix[i * n + i] = rho;
        v[i] *= rho;
    }
    for (int pixel = 0; pixel < p->area; pixel++) {
        for (int i = 0; i < n; i++)
            row[i] = dense_entry(p, pixel, i);
        for (int i = 0; i < n; i++) {
            v[i] += (double)row[i] * p->image[pixel];
            for (int j = 0; row[i] != 0 && j < n; j++)
                matrix[i * n + j] += (double)row[i] * row[j];
        }
    }
    g_assert_cmpint(LAPACKE_dposv(LAPACK_COL_MAJOR, 'U', n, 1, matrix, n, v, n), ==, 0);
}

static void test_dense_start(void)
{
    g_auto(Problem) p = problem_new(16, 4, 2, 0.1f, 0.1);
    g_autofree double *expected = g_new0(double, p.unknowns);
    dense_linear_step(&p, p.solver->rho, expected);
    sd_cbpdn_start_dense(p.solver);
    g_autofree float *maps = maps_of(p.solver);
    for (int i = 0; i < p.unknowns; i++)
        g_assert_cmpfloat_with_epsilon(maps[i], expected[i], 1e-5);
}

static void change_filters(Problem *p)
{
    g_autoptr(SdModel) last = p->model;
    p->model = random_filters(p->random, last->size, last->count);
    sd_bank_set_model(p->bank, p->model);
    for (int pair = 0; pair < p->bank->pairs; pair++)
        sd_bank_put_pair(p->bank, pair, p->solver->scratch);
    sd_bank_sum_power(p->bank);
    sd_cbpdn_follow_bank(p->solver);
}

/* Whole iterations with dense matrices, across a change of ρ and one of the filters, and with an
 * odd filter out. */
static void test_iterations_match_dense_solve(void)
{
    g_auto(Problem) p = problem_new(16, 5, 3, 0.1f, 0.1);
    g_autofree double *y = g_new0(double, 3 * (gsize)p.unknowns);
    double *u = y + p.unknowns, *x = u + p.unknowns;
    const double rhos[] = {2, 2, 5, 5, 5}, relaxation = p.solver->relaxation;
    for (gsize step = 0; step < G_N_ELEMENTS(rhos); step++) {
        if (step == 3)
            change_filters(&p);
        for (int i = 0; i < p.unknowns; i++) {
            u[i] *= p.solver->rho / rhos[step];
            x[i] = y[i] - u[i];
        }
        dense_linear_step(&p, rhos[step], x);
        sd_cbpdn_set_rho(p.solver, (float)rhos[step]);
        sd_cbpdn_iterate(p.solver);
        g_autofree float *maps = maps_of(p.solver);
        for (int i = 0; i < p.unknowns; i++) {
            const double sum = relaxation * x[i] + (1 - relaxation) * y[i] + u[i];
            y[i] = copysign(fmax(fabs(sum) - p.solver->lambda / rhos[step], 0), sum);
            u[i] = sum - y[i];
            g_assert_cmpfloat_with_epsilon(maps[i], y[i], 1e-5);
        }
    }
}

static void test_planted_code(void)
{
    g_auto(Problem) p = problem_new(48, 8, 5, 0.01f, 0);
    g_assert_cmpint(sd_cbpdn_solve(p.solver, 1000, 1e-4), <, 1000);
    g_autofree float *maps = maps_of(p.solver);
    for (int i = 0; i < p.unknowns; i++)
        g_assert_cmpfloat_with_epsilon(maps[i], p.planted[i], p.planted[i] != 0 ? 0.03 : 0.003);
}

/* At the optimum, Dᴴ(s − Dy) is λw sign(y) on the support and no larger than λw off it. */
static void test_weighted_optimum(void)
{
    g_auto(Problem) p = problem_new(32, 6, 4, 0.1f, 0.1);
    g_autofree float *weights = g_new(float, p.unknowns), *image = g_new(float, p.area);
    for (int i = 0; i < p.unknowns; i++)
        weights[i] = (float)g_rand_double_range(p.random, 0.5, 3);
    p.solver->weights = weights;
    g_assert_cmpint(sd_cbpdn_solve(p.solver, 2000, 1e-4), <, 2000);

    g_autofree float *maps = maps_of(p.solver);
    synthesise(p.model, maps, p.side, image);
    double objective = 0;
    for (int i = 0; i < p.unknowns; i++) {
        const int filter = i / p.area, in_pair = 2 * (i % p.area) + filter % 2;
        const double bound = p.solver->lambda * weights[filter / 2 * 2 * p.area + in_pair];
        double pull = 0;
        for (int pixel = 0; pixel < p.area; pixel++)
            pull += dense_entry(&p, pixel, i) * (p.image[pixel] - image[pixel]);
        if (fabsf(maps[i]) > 1e-5)
            g_assert_cmpfloat_with_epsilon(pull, copysign(bound, maps[i]), 1e-3);
        g_assert_cmpfloat(fabs(pull), <, bound + 1e-3);
        objective += bound * fabsf(maps[i]);
    }
    for (int pixel = 0; pixel < p.area; pixel++)
        objective += pow(p.image[pixel] - image[pixel], 2) / 2;
    g_assert_cmpfloat_with_epsilon(sd_cbpdn_objective(p.solver) / objective, 1, 1e-4);
}

static void test_forgetting_one_filter(void)
{
    g_auto(Problem) p = problem_new(16, 4, 4, 0.1f, 0.1);
    sd_cbpdn_solve(p.solver, 5, 0);
    g_autofree float *before = maps_of(p.solver);
    sd_cbpdn_forget(p.solver, 1);
    sd_cbpdn_forget(p.solver, 2);
    g_autofree float *after = maps_of(p.solver);
    for (int i = 0; i < p.unknowns; i++)
        g_assert_cmpfloat_with_epsilon(after[i], i / p.area % 3 ? 0 : before[i], 1e-5);
}

/* Against sums in space, the misfit's spectrum and energy, and each filter's gradient. */
static void check_convolutions(Problem *p)
{
    SdCbpdn *solver = p->solver;
    const int size = p->model->size;
    g_autofree float *maps = maps_of(solver), *misfit = g_new(float, p->area);
    synthesise(p->model, maps, p->side, misfit);
    double energy = 0;
    for (int pixel = 0; pixel < p->area; pixel++) {
        misfit[pixel] -= p->image[pixel];
        energy += pow(misfit[pixel], 2);
    }
    sd_cbpdn_misfit(solver, solver->scratch);
    g_assert_cmpfloat_with_epsilon(sd_fourier_energy(p->fourier, solver->scratch) / energy, 1,
                                   1e-4);
    sd_code_draw_misfit(solver->code, p->bank, p->image, solver->scratch);
    g_assert_cmpfloat_with_epsilon(sd_code_canvas_energy(solver->code) / energy, 1, 1e-4);

    g_autoptr(SdModel) gradient = sd_model_new(SD_MODEL_DICTIONARY, size, p->model->count);
    g_autoptr(SdBank) sum = sd_bank_new(p->fourier, gradient, NULL);
    for (int pair = 0; pair < sum->pairs; pair++) {
        sd_code_correlate(solver->code, pair, solver->scratch, sum);
        sd_bank_take_pair(sum, pair, (float)p->area, sum->power);
    }
    for (int tap = 0; tap < gradient->count * size * size; tap++) {
        const int right = tap % size - size / 2 + p->side;
        const int down = tap / size % size - size / 2 + p->side;
        double expected = 0;
        for (int i = 0; i < p->area; i++)
            expected += maps[tap / (size * size) * p->area + i] *
                        misfit[(i / p->side + down) % p->side * p->side + (i + right) % p->side];
        g_assert_cmpfloat_with_epsilon(gradient->atoms[tap], expected, 1e-4);
    }
}

/* The weights decide which pairs are sparse: none, the first, the first two, or all three. */
static void test_lists_and_spectra(void)
{
    const int sizes[] = {7, 24, 32};
    for (int trial = 0; trial < 12; trial++) {
        const int listed = trial % 4;
        g_auto(Problem) p = problem_new(32, sizes[trial / 4], 5, 0.1f, 0.05);
        g_autofree float *weights = g_new(float, 6 * (gsize)p.area);
        for (int i = 0; i < 6 * p.area; i++)
            weights[i] = i / (2 * p.area) >= listed ? 0.01f : i % 127 ? 1000 : 0.01f;
        p.solver->weights = weights;
        sd_cbpdn_solve(p.solver, 4, 0);
        for (int pair = 0; pair < 3; pair++) {
            g_assert_cmpint(p.solver->code->counts[pair], >, 0);
            g_assert_cmpint(sd_code_is_listed(p.solver->code, pair), ==, pair < listed);
        }
        check_convolutions(&p);
    }
}

static int brute_l0_infinity(const Problem *p, const float *maps)
{
    const int window = 2 * p->model->size - 1;
    int most = 0;
    for (int corner = 0; corner < p->area; corner++) {
        int count = 0;
        for (int i = 0; i < p->unknowns; i++) {
            const int x = (i % p->side - corner % p->side + p->side) % p->side;
            const int y = (i % p->area / p->side - corner / p->side + p->side) % p->side;
            count += x < window && y < window && maps[i] != 0;
        }
        most = MAX(most, count);
    }
    return most;
}

static void test_l0_infinity(void)
{
    for (int size = 2; size < 20; size += 5) { /* the last window is wider than the grid */
        g_auto(Problem) p = problem_new(32, size, 3, 0.1f, 0.05);
        sd_cbpdn_solve(p.solver, 20, 0);
        g_autofree float *maps = maps_of(p.solver);
        const int expected = brute_l0_infinity(&p, maps);
        g_assert_cmpint(expected, >, 3);
        g_assert_cmpint(sd_l0_infinity(p.solver), ==, expected);
    }
}

static void test_instruction_sets_agree(void)
{
    const SdIsa best = sd_isa();
    g_autofree float *baseline = NULL;
    for (SdIsa isa = SD_ISA_BASELINE; isa <= best; isa++) {
        sd_isa_limit(isa);
        g_auto(Problem) p = problem_new(80, 9, 7, 0.05f, 0.1);
        sd_cbpdn_start_dense(p.solver);
        sd_cbpdn_solve(p.solver, 15, 0);
        g_autofree float *maps = maps_of(p.solver);
        if (!baseline)
            baseline = g_steal_pointer(&maps);
        for (int i = 0; maps && i < p.unknowns; i++)
            g_assert_cmpfloat_with_epsilon(maps[i], baseline[i], 1e-4);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/cbpdn/dense-start", test_dense_start);
    g_test_add_func("/cbpdn/iterations-match-dense-solve", test_iterations_match_dense_solve);
    g_test_add_func("/cbpdn/planted-code", test_planted_code);
    g_test_add_func("/cbpdn/weighted-optimum", test_weighted_optimum);
    g_test_add_func("/cbpdn/forgetting-one-filter", test_forgetting_one_filter);
    g_test_add_func("/cbpdn/lists-and-spectra", test_lists_and_spectra);
    g_test_add_func("/cbpdn/l0-infinity", test_l0_infinity);
    g_test_add_func("/cbpdn/instruction-sets-agree", test_instruction_sets_agree);
    return g_test_run();
}
