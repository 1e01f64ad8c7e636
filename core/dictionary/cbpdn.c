#include "dictionary/cbpdn.h"

#include <math.h>

#define RELAXATION 1.8f
#define SINGLE_GRIDS 6 /* dy, du, the signal, the residual and two of scratch */
/* Measuring the residuals slows an iteration, so only one in this many does it. */
#define MEASURE_PERIOD 5
/* Balancing at every iteration can make ρ swing, and the iterates diverge. */
#define BALANCE_PERIOD 10
/* ρ stays while the residuals are within this factor of balance, and never leaves its range. */
#define BALANCE_SLACK 1.2
#define LOWEST_RHO 1e-3
#define HIGHEST_RHO 1e4

SdCbpdn *sd_cbpdn_new(const SdBank *bank, float lambda, GError **error)
{
    const gsize grid = bank->fourier->grid;
    g_autoptr(SdFloats) grids = sd_grids_new(bank->fourier, bank->pairs + SINGLE_GRIDS, error);
    SdCode *code = grids ? sd_code_new(bank, error) : NULL;
    if (!code)
        return NULL;
    float *single = grids + grid * bank->pairs;
    const SdCbpdn solver = {
        .bank = bank,
        .lambda = lambda,
        .relaxation = RELAXATION,
        .rho = 50 * lambda + 1,
        .u_scale = 1,
        .v = g_steal_pointer(&grids),
        .code = code,
        .dy = single,
        .du = single + grid,
        .signal = single + 2 * grid,
        .residual = single + 3 * grid,
        .scratch = single + 4 * grid,
    };
    return g_memdup2(&solver, sizeof solver);
}

void sd_cbpdn_free(SdCbpdn *solver)
{
    if (solver) {
        sd_floats_free(solver->v);
        sd_code_free(solver->code);
    }
    g_free(solver);
}

void sd_cbpdn_set_rho(SdCbpdn *solver, float rho)
{
    solver->u_scale *= solver->rho / rho;
    solver->rho = rho;
}

/* The strip of one pair of v that begins `at` floats into its grid. */
static SdMapStrip strip_at(const SdCbpdn *solver, int pair, gsize at)
{
    const SdFourier *fourier = solver->bank->fourier;
    const gsize offset = pair * fourier->grid + at;
    return (SdMapStrip){fourier->strip, solver->v + offset,
                        solver->weights ? solver->weights + offset : NULL, solver->threshold};
}

/* Step 1 begins here. At each frequency DᴴD has rank one, so by Sherman and Morrison
 * x = y − u + Dᴴr, with r = (s − Dy + Du) / (DDᴴ + ρ). This also leaves the next Dv in `du`. */
static void find_residual(SdCbpdn *solver)
{
    sd_dictionary_kernels()->find_residual(&(SdLinearStep){
        .length = solver->bank->fourier->grid,
        .residual = solver->residual,
        .signal = solver->signal,
        .dy = solver->dy,
        .du = solver->du,
        .power = solver->bank->power,
        .rho = solver->rho,
        .relaxation = solver->relaxation,
        .u_scale = solver->u_scale,
    });
}

/* Leaves one pair of Dᴴr in the scratch grid, where only its columns are still to be transformed.
 */
static void correlate_residual(SdCbpdn *solver, int pair)
{
    const SdFourier *fourier = solver->bank->fourier;
    SD_STRIP(product, fourier);
    for (gsize at = 0; at < fourier->grid; at += fourier->strip) {
        sd_dictionary_kernels()->correlate(product, sd_bank_pair(solver->bank, pair) + at,
                                           solver->residual + at, fourier->strip);
        sd_fourier_rows(fourier, SD_TO_SPACE, product, solver->scratch + at);
    }
}

/* Step 3 for a strip: lists the non-zeros of y, for as long as the list has room. */
static void list_non_zeros(SdCode *code, int pair, const SdMapStrip *strip, gsize at)
{
    if (at == 0)
        code->counts[pair] = 0;
    if (sd_code_is_listed(code, pair))
        code->counts[pair] = sd_dictionary_kernels()->list(
            strip, (int)at, code->lists + (gsize)pair * code->capacity, code->counts[pair],
            code->capacity);
}

/* The spectrum of one pair of soft(v, threshold). This overwrites the first scratch grid. */
static void transform_shrunk(SdCbpdn *solver, int pair, float threshold, float *spectrum)
{
    const SdFourier *fourier = solver->bank->fourier;
    SD_STRIP(maps, fourier);
    double l1[2] = {0};
    for (gsize at = 0; at < fourier->grid; at += fourier->strip) {
        SdMapStrip strip = strip_at(solver, pair, at);
        strip.threshold = threshold;
        sd_dictionary_kernels()->shrink(&strip, 2.0f / (float)fourier->grid, maps, l1);
        sd_fourier_rows(fourier, SD_TO_FREQUENCY, maps, solver->scratch + at);
    }
    for (gsize at = 0; at < fourier->grid; at += fourier->strip)
        sd_fourier_columns(fourier, SD_TO_FREQUENCY, solver->scratch, at, spectrum + at);
}

/* Step 3 for a pair that has too many non-zeros to list: finds the spectrum of its y. */
static void transform_maps(SdCbpdn *solver, int pair)
{
    transform_shrunk(solver, pair, solver->threshold, sd_code_spectrum(solver->code, pair));
}

/* Finds Dy from the code, and Du = Dv − Dy, where `du` holds Dv. */
static void split_synthesis(SdCbpdn *solver)
{
    sd_code_synthesise(solver->code, solver->bank, solver->dy, solver->scratch);
    for (gsize i = 0; i < solver->bank->fourier->grid; i++)
        solver->du[i] -= solver->dy[i];
}

/* Takes one pair through all three steps, a strip at a time so that it stays in the cache. */
static void update_pair(SdCbpdn *solver, int pair, const SdRelaxation *relaxation)
{
    const SdFourier *fourier = solver->bank->fourier;
    SD_STRIP(correlation, fourier);
    correlate_residual(solver, pair);
    for (gsize at = 0; at < fourier->grid; at += fourier->strip) {
        const SdMapStrip strip = strip_at(solver, pair, at);
        sd_fourier_columns(fourier, SD_TO_SPACE, solver->scratch, at, correlation);
        sd_dictionary_kernels()->relax(&strip, correlation, relaxation);
        list_non_zeros(solver->code, pair, &strip, at);
    }
    if (!sd_code_is_listed(solver->code, pair))
        transform_maps(solver, pair);
}

/* `norms` may be NULL. */
static void iterate(SdCbpdn *solver, SdAdmmNorms *norms)
{
    const SdRelaxation relaxation = {solver->threshold, solver->u_scale, solver->relaxation, norms};
    find_residual(solver);
    solver->threshold = solver->lambda / solver->rho;
    solver->u_scale = 1;
    for (int pair = 0; pair < solver->bank->pairs; pair++)
        update_pair(solver, pair, &relaxation);
    split_synthesis(solver);
}

void sd_cbpdn_iterate(SdCbpdn *solver)
{
    iterate(solver, NULL);
}

void sd_cbpdn_start_dense(SdCbpdn *solver)
{
    const SdBank *bank = solver->bank;
    const SdFourier *fourier = bank->fourier;
    for (gsize i = 0; i < fourier->grid; i++) {
        solver->residual[i] = solver->signal[i] / (bank->power[i] + solver->rho);
        solver->dy[i] = bank->power[i] * solver->residual[i];
        solver->du[i] = 0;
    }
    solver->threshold = 0;
    for (int pair = 0; pair < bank->pairs; pair++) {
        correlate_residual(solver, pair);
        for (gsize at = 0; at < fourier->grid; at += fourier->strip)
            sd_fourier_columns(fourier, SD_TO_SPACE, solver->scratch, at,
                               strip_at(solver, pair, at).v);
    }
}

void sd_cbpdn_forget(SdCbpdn *solver, int filter)
{
    const SdFourier *fourier = solver->bank->fourier;
    const int pair = filter / 2;
    for (gsize at = 0; at < fourier->grid; at += fourier->strip) {
        const SdMapStrip strip = strip_at(solver, pair, at);
        for (gsize i = filter % 2; i < strip.length; i += 2)
            strip.v[i] = 0;
        list_non_zeros(solver->code, pair, &strip, at);
    }
    if (!sd_code_is_listed(solver->code, pair))
        transform_maps(solver, pair);
}

/* Du costs an FFT for each pair, but a stale one makes a long run of learning diverge. */
void sd_cbpdn_follow_bank(SdCbpdn *solver)
{
    const SdBank *bank = solver->bank;
    const gsize grid = bank->fourier->grid;
    float *v = solver->scratch + grid;
    memset(solver->du, 0, grid * sizeof(float));
    for (int pair = 0; pair < bank->pairs; pair++) {
        transform_shrunk(solver, pair, 0, v);
        sd_dictionary_kernels()->add_product(solver->du, sd_bank_pair(bank, pair), v, grid);
    }
    sd_fourier_keep_real(bank->fourier, solver->du);
    split_synthesis(solver);
}

static double norm_ratio(double squared, double squared_whole)
{
    return squared_whole > 0 ? sqrt(squared / squared_whole) : 0;
}

/* Residual balancing, with the target ratio of Wohlberg, "ADMM penalty parameter selection by
 * residual balancing" (2017). */
static void adapt_rho(SdCbpdn *solver, double primal, double dual)
{
    const double target = 1 + pow(18.3, log10f(solver->lambda) + 1);
    const double imbalance = primal > 0 && dual > 0 ? primal / (target * dual) : 1;
    if (imbalance > BALANCE_SLACK || imbalance < 1 / BALANCE_SLACK)
        sd_cbpdn_set_rho(solver,
                         (float)CLAMP(solver->rho * sqrt(imbalance), LOWEST_RHO, HIGHEST_RHO));
}

int sd_cbpdn_solve(SdCbpdn *solver, int most_iterations, double tolerance)
{
    for (int done = 1; done <= most_iterations; done++) {
        SdAdmmNorms norms = {0};
        iterate(solver, done % MEASURE_PERIOD ? NULL : &norms);
        if (done % MEASURE_PERIOD)
            continue;
        const double primal = norm_ratio(norms.x_minus_y, MAX(norms.x, norms.y));
        const double dual = norm_ratio(norms.y_change, norms.u);
        if (primal < tolerance && dual < tolerance)
            return done;
        if (done % BALANCE_PERIOD == 0)
            adapt_rho(solver, primal, dual);
    }
    return most_iterations;
}

float *sd_cbpdn_maps(SdCbpdn *solver, int pair, double l1[2])
{
    const SdFourier *fourier = solver->bank->fourier;
    for (gsize at = 0; at < fourier->grid; at += fourier->strip) {
        const SdMapStrip strip = strip_at(solver, pair, at);
        sd_dictionary_kernels()->shrink(&strip, 1, solver->scratch + at, l1);
    }
    return solver->scratch;
}

void sd_cbpdn_misfit(const SdCbpdn *solver, float *out)
{
    for (gsize i = 0; i < solver->bank->fourier->grid; i++)
        out[i] = solver->dy[i] - solver->signal[i];
}

double sd_cbpdn_objective(SdCbpdn *solver)
{
    double l1[2] = {0};
    for (int pair = 0; pair < solver->bank->pairs; pair++)
        sd_cbpdn_maps(solver, pair, l1);
    sd_cbpdn_misfit(solver, solver->scratch);
    return sd_fourier_energy(solver->bank->fourier, solver->scratch) / 2 +
           solver->lambda * (l1[0] + l1[1]);
}
