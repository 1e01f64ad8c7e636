#include "dictionary/cbpdn.h"

#include <math.h>

#define RELAXATION 1.8f
#define SINGLE_GRIDS 8 /* dy, du, signal, correction, two of scratch, old_y and old_u */
/* Residuals take a pass of their own, so they are not measured at every iteration. */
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
    float *grids = sd_grids_new(bank->fourier, 2 * bank->pairs + SINGLE_GRIDS, error);
    if (!grids)
        return NULL;
    float *single = grids + 2 * grid * bank->pairs;
    const SdCbpdn solver = {
        .bank = bank,
        .lambda = lambda,
        .relaxation = RELAXATION,
        .rho = 50 * lambda + 1,
        .u_scale = 1,
        .l1 = g_new0(double, 2 * (gsize)bank->pairs),
        .y = grids,
        .u = grids + grid * bank->pairs,
        .dy = single,
        .du = single + grid,
        .signal = single + 2 * grid,
        .correction = single + 3 * grid,
        .scratch = {single + 4 * grid, single + 5 * grid},
        .old_y = single + 6 * grid,
        .old_u = single + 7 * grid,
    };
    return g_memdup2(&solver, sizeof solver);
}

void sd_cbpdn_free(SdCbpdn *solver)
{
    if (solver) {
        sd_floats_free(solver->y);
        g_free(solver->l1);
    }
    g_free(solver);
}

void sd_cbpdn_forget(SdCbpdn *solver, int filter)
{
    const SdFourier *fourier = solver->bank->fourier;
    float *const variables[] = {solver->y, solver->u}, *first = solver->scratch[0];
    for (gsize v = 0; v < G_N_ELEMENTS(variables); v++) {
        float *pair = variables[v] + filter / 2 * fourier->grid;
        memcpy(first, pair, fourier->grid * sizeof(float));
        sd_fourier_keep_real(fourier, first);
        for (gsize i = 0; i < fourier->grid; i++)
            pair[i] = filter % 2 ? first[i] : pair[i] - first[i];
    }
    solver->l1[filter] = 0;
}

void sd_cbpdn_follow_bank(SdCbpdn *solver)
{
    sd_bank_synthesise(solver->bank, solver->y, 2, solver->dy); /* u and du follow them */
}

void sd_cbpdn_set_rho(SdCbpdn *solver, float rho)
{
    solver->u_scale *= solver->rho / rho;
    solver->rho = rho;
}

/* At each frequency DᴴD has rank one, so by Sherman and Morrison the linear step is
 * x = y − u + Dᴴr with r = (s − D(y − u)) / (DDᴴ + ρ). */
static void find_correction(SdCbpdn *solver)
{
    sd_dictionary_kernels()->correct(&(SdCorrectionGrids){
        .length = solver->bank->fourier->grid,
        .correction = solver->correction,
        .signal = solver->signal,
        .dy = solver->dy,
        .du = solver->du,
        .power = solver->bank->power,
        .rho = solver->rho,
        .relaxation = solver->relaxation,
        .u_scale = solver->u_scale,
    });
}

void sd_cbpdn_start_dense(SdCbpdn *solver)
{
    const SdBank *bank = solver->bank;
    const gsize grid = bank->fourier->grid;
    /* y, u, dy and du lie one after another, before the signal. */
    memset(solver->y, 0, (solver->signal - solver->y) * sizeof(float));
    find_correction(solver);
    for (int pair = 0; pair < bank->pairs; pair++)
        sd_dictionary_kernels()->add_correlation(solver->y + pair * grid, sd_bank_pair(bank, pair),
                                                 solver->correction, grid);
    for (gsize i = 0; i < grid; i++) {
        solver->dy[i] = bank->power[i] * solver->correction[i];
        solver->du[i] = 0;
    }
}

static SdAdmmRows strip_at(const SdCbpdn *solver, int pair, gsize at)
{
    const SdFourier *fourier = solver->bank->fourier;
    const gsize in_pair = pair * fourier->grid + at;
    return (SdAdmmRows){
        .length = fourier->strip,
        .filters = solver->bank->spectra + in_pair,
        .correction = solver->correction + at,
        .y = solver->y + in_pair,
        .u = solver->u + in_pair,
        .dy = solver->dy + at,
        .relaxation = solver->relaxation,
        .u_scale = solver->u_scale,
    };
}

/* Leaves relaxed x + u in u, and half-way to space in scratch[0]. */
static void relax_pair(SdCbpdn *solver, int pair)
{
    const SdFourier *fourier = solver->bank->fourier;
    for (gsize at = 0; at < fourier->grid; at += fourier->strip) {
        const SdAdmmRows strip = strip_at(solver, pair, at);
        sd_dictionary_kernels()->relax(&strip);
        sd_fourier_rows(fourier, SD_TO_SPACE, strip.u, solver->scratch[0] + at);
    }
}

/* y = soft-threshold(x + u, λw/ρ), left in scratch[1] half-way back to frequency. */
static void shrink_pair(SdCbpdn *solver, int pair)
{
    const SdFourier *fourier = solver->bank->fourier;
    SD_STRIP(maps, fourier);
    for (gsize at = 0; at < fourier->grid; at += fourier->strip) {
        const SdShrinkStrip strip = {
            .length = fourier->strip,
            .maps = maps,
            .weights = solver->weights ? solver->weights + pair * fourier->grid + at : NULL,
            .non_zeros = solver->non_zeros ? solver->non_zeros + at : NULL,
            .threshold = solver->lambda / solver->rho,
            .scale = 2.0f / (float)fourier->grid,
        };
        sd_fourier_columns(fourier, SD_TO_SPACE, solver->scratch[0], at, maps);
        sd_dictionary_kernels()->shrink(&strip, solver->l1 + 2 * (gsize)pair);
        sd_fourier_rows(fourier, SD_TO_FREQUENCY, maps, solver->scratch[1] + at);
    }
}

/* u = u + x − y. `norms` may be NULL. */
static void advance_pair(SdCbpdn *solver, int pair, SdAdmmNorms *norms)
{
    const SdFourier *fourier = solver->bank->fourier;
    for (gsize at = 0; at < fourier->grid; at += fourier->strip) {
        const SdAdmmRows strip = strip_at(solver, pair, at);
        sd_fourier_columns(fourier, SD_TO_FREQUENCY, solver->scratch[1], at, strip.y);
        sd_dictionary_kernels()->advance(&strip);
        if (norms)
            sd_dictionary_kernels()->measure(&strip, solver->old_y + at, solver->old_u + at, norms);
    }
}

static void iterate(SdCbpdn *solver, SdAdmmNorms *norms)
{
    const gsize grid = solver->bank->fourier->grid;
    find_correction(solver);
    memset(solver->l1, 0, 2 * sizeof(double) * solver->bank->pairs);
    if (solver->non_zeros)
        memset(solver->non_zeros, 0, grid * sizeof(float));

    for (int pair = 0; pair < solver->bank->pairs; pair++) {
        if (norms) {
            memcpy(solver->old_y, solver->y + pair * grid, grid * sizeof(float));
            memcpy(solver->old_u, solver->u + pair * grid, grid * sizeof(float));
        }
        relax_pair(solver, pair);
        shrink_pair(solver, pair);
        advance_pair(solver, pair, norms);
    }
    sd_fourier_keep_real(solver->bank->fourier, solver->dy);
    for (gsize i = 0; i < grid; i++)
        solver->du[i] -= solver->dy[i];
    solver->u_scale = 1;
}

void sd_cbpdn_iterate(SdCbpdn *solver)
{
    iterate(solver, NULL);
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

float *sd_cbpdn_maps(SdCbpdn *solver, int pair)
{
    const SdFourier *fourier = solver->bank->fourier;
    sd_fourier_grid(fourier, SD_TO_SPACE, solver->y + pair * fourier->grid, solver->scratch[0],
                    solver->scratch[1]);
    return solver->scratch[0];
}

void sd_cbpdn_misfit(const SdCbpdn *solver, float *out)
{
    for (gsize i = 0; i < solver->bank->fourier->grid; i++)
        out[i] = solver->dy[i] - solver->signal[i];
}

double sd_cbpdn_objective(SdCbpdn *solver)
{
    double l1 = 0;
    for (int k = 0; k < solver->bank->count; k++)
        l1 += solver->l1[k];
    sd_cbpdn_misfit(solver, solver->scratch[0]);
    return sd_fourier_energy(solver->bank->fourier, solver->scratch[0]) / 2 + solver->lambda * l1;
}
