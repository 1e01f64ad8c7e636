#include "dictionary/learn.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "base/pool.h"
#include "dictionary/filters.h"
#include "dictionary/renew.h"
#include "dictionary/sparsity.h"

/* Filters are renewed after every this many iterations, if as many remain to train the new ones. */
#define RENEWAL_PERIOD 25
/* The solver's usual ρ is scaled by one of these. */
#define BOLD_RHO 0.5f
#define GENTLE_RHO 2.0f
#define SETTLING_ITERATIONS 3

/* What one image adds to the sums. They are added in order, whichever thread finished first. */
typedef struct {
    double curvature; /* ‖Xg‖² */
    double objective;
    int l0_infinity;
} Share;

typedef struct {
    const SdLessons *lessons;
    const SdJob *job;
    SdFourier *fourier;
    SdBank *bank;      /* the dictionary */
    SdBank *probe;     /* the point that momentum leads to, and then the gradient there */
    SdModel *model;    /* the dictionary in space */
    SdModel *ahead;    /* that point in space */
    SdModel *gradient; /* cropped to the filters' support */
    SdCbpdn **solvers; /* one for each image */
    Share *shares;     /* likewise */
    float *non_zeros;  /* one grid for each image */
    float *scratch;    /* one grid for each pair */
    double nesterov;   /* the t of Nesterov's sequence */
    int iteration;
} Learner;

static void learner_clear(Learner *learner)
{
    for (int r = 0; r < learner->lessons->count; r++)
        sd_cbpdn_free(learner->solvers[r]);
    g_free(learner->solvers);
    g_free(learner->shares);
    sd_floats_free(learner->non_zeros);
    sd_floats_free(learner->scratch);
    sd_bank_free(learner->bank);
    sd_bank_free(learner->probe);
    sd_fourier_free(learner->fourier);
    sd_model_unref(learner->model);
    sd_model_unref(learner->ahead);
    sd_model_unref(learner->gradient);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Learner, learner_clear)

static SdModel *copy_of(const SdModel *model)
{
    return sd_filters_resize(model, model->size, model->count);
}

static gboolean allocate(Learner *learner, GError **error)
{
    const SdLessons *lessons = learner->lessons;
    const SdFourier *fourier = learner->fourier;
    const int size = learner->model->size, count = learner->model->count;
    learner->bank = sd_bank_new(fourier, size, count, error);
    learner->probe = learner->bank ? sd_bank_new(fourier, size, count, error) : NULL;
    learner->scratch = learner->probe ? sd_grids_new(fourier, learner->bank->pairs, error) : NULL;
    learner->non_zeros = learner->scratch ? sd_grids_new(fourier, lessons->count, error) : NULL;
    if (!learner->non_zeros)
        return FALSE;
    for (int r = 0; r < lessons->count; r++) {
        SdCbpdn *solver = learner->solvers[r] = sd_cbpdn_new(learner->bank, lessons->lambda, error);
        if (!solver)
            return FALSE;
        solver->non_zeros = learner->non_zeros + r * fourier->grid;
        solver->rho *= lessons->gentle ? GENTLE_RHO : BOLD_RHO;
        sd_fourier_from_pixels(fourier, lessons->pixels + r * fourier->grid / 2, solver->signal,
                               solver->scratch[0]);
    }
    return TRUE;
}

static void transform_pair(int pair, gpointer data)
{
    Learner *learner = data;
    float *scratch = learner->scratch + pair * learner->fourier->grid;
    sd_bank_put_pair(learner->bank, pair, learner->model->atoms, scratch);
    sd_bank_put_pair(learner->probe, pair, learner->ahead->atoms, scratch);
}

static void transform_filters(Learner *learner)
{
    sd_parallel_for(learner->job, learner->bank->pairs, transform_pair, learner);
    sd_bank_sum_power(learner->bank);
}

static void assess_image(int image, gpointer data)
{
    Learner *learner = data;
    SdCbpdn *solver = learner->solvers[image];
    sd_cbpdn_follow_bank(solver);
    learner->shares[image].objective = sd_cbpdn_objective(solver);
    learner->shares[image].l0_infinity =
        sd_l0_infinity(solver->non_zeros, learner->fourier->side, learner->model->size);
}

/* Notes in the model how well its filters serve the present codes. */
static void assess(Learner *learner)
{
    sd_parallel_for(learner->job, learner->lessons->count, assess_image, learner);
    SdModel *model = learner->model;
    model->cost = model->measure = 0;
    for (int r = 0; r < learner->lessons->count; r++) {
        model->cost += learner->shares[r].objective;
        model->measure = MAX(model->measure, learner->shares[r].l0_infinity);
    }
}

/* Leaves the misfit Xd − s of the dictionary ahead in the solver's first scratch grid. */
static void code_image(int image, gpointer data)
{
    Learner *learner = data;
    SdCbpdn *solver = learner->solvers[image];
    if (g_cancellable_is_cancelled(learner->job->cancellable))
        return;
    sd_cbpdn_follow_bank(solver);
    const gboolean settling = learner->iteration == 1 && learner->lessons->gentle;
    for (int i = 0; i <= (settling ? SETTLING_ITERATIONS : 0); i++)
        sd_cbpdn_iterate(solver);
    float *misfit = solver->scratch[0];
    sd_bank_synthesise(learner->probe, solver->y, 1, misfit);
    for (gsize i = 0; i < learner->fourier->grid; i++)
        misfit[i] -= solver->signal[i];
}

/* g = Σ Xᴴ(Xd − s). With one step size for all images, the consensus of their gradient steps is
 * one step along this sum. */
static void find_gradient(int pair, gpointer data)
{
    Learner *learner = data;
    const gsize grid = learner->fourier->grid;
    float *sum = sd_bank_pair(learner->probe, pair), *scratch = learner->scratch + pair * grid;
    memset(sum, 0, grid * sizeof(float));
    for (int r = 0; r < learner->lessons->count; r++) {
        const SdCbpdn *solver = learner->solvers[r];
        sd_dictionary_kernels()->add_correlation(sum, solver->y + pair * grid, solver->scratch[0],
                                                 grid);
    }
    sd_bank_take_pair(learner->probe, pair, learner->gradient->atoms, scratch);
    sd_bank_put_pair(learner->probe, pair, learner->gradient->atoms, scratch);
}

static void find_curvature(int image, gpointer data)
{
    Learner *learner = data;
    const SdCbpdn *solver = learner->solvers[image];
    sd_bank_synthesise(learner->probe, solver->y, 1, solver->scratch[0]);
    learner->shares[image].curvature = sd_fourier_energy(learner->fourier, solver->scratch[0]);
}

/* The exact step along g: ‖g‖² / ‖Xg‖². */
static float step_size(const Learner *learner)
{
    const SdModel *gradient = learner->gradient;
    double slope = 0, curvature = 0;
    for (int i = 0; i < gradient->count * gradient->size * gradient->size; i++)
        slope += (double)gradient->atoms[i] * gradient->atoms[i];
    for (int r = 0; r < learner->lessons->count; r++)
        curvature += learner->shares[r].curvature;
    /* The spectra of maps and misfits are each divided by the area, so g is too. */
    const double area = (double)learner->fourier->grid / 2;
    return curvature > 0 ? (float)(area * slope / curvature) : 0;
}

/* Steps, projects to unit norm, and adds momentum. The model is new, since a watcher may have kept
 * the last one. */
static void update_filters(Learner *learner)
{
    g_autoptr(SdModel) last = learner->model;
    SdModel *next = learner->model = sd_model_new(SD_MODEL_DICTIONARY, last->size, last->count);
    const int taps = last->count * last->size * last->size;
    const float step = step_size(learner);
    for (int i = 0; i < taps; i++)
        next->atoms[i] = learner->ahead->atoms[i] - step * learner->gradient->atoms[i];
    for (int k = 0; k < next->count; k++)
        sd_filter_normalise(sd_filter_at(next, k), next->size);

    const double t = learner->nesterov;
    learner->nesterov = (1 + sqrt(1 + 4 * t * t)) / 2;
    const float momentum = (float)((t - 1) / learner->nesterov);
    for (int i = 0; i < taps; i++)
        learner->ahead->atoms[i] = next->atoms[i] + momentum * (next->atoms[i] - last->atoms[i]);
}

static gboolean renew_filters(Learner *learner, GError **error)
{
    const SdLessons *lessons = learner->lessons;
    if (learner->iteration % RENEWAL_PERIOD ||
        lessons->iterations - learner->iteration < RENEWAL_PERIOD)
        return TRUE;
    assess(learner);
    const int replaced = sd_renew_filters(learner->model, learner->solvers, lessons->count, error);
    if (replaced > 0) {
        sd_model_unref(learner->ahead);
        learner->ahead = copy_of(learner->model);
        learner->nesterov = 1;
        transform_filters(learner);
    }
    return replaced >= 0;
}

SdModel *sd_learn_dictionary(const SdLessons *lessons, const SdModel *start, const SdJob *job,
                             GError **error)
{
    g_auto(Learner) learner = {
        .lessons = lessons,
        .job = job,
        .fourier = sd_fourier_new(lessons->side),
        .model = copy_of(start),
        .ahead = copy_of(start),
        .gradient = copy_of(start),
        .solvers = g_new0(SdCbpdn *, lessons->count),
        .shares = g_new0(Share, lessons->count),
        .nesterov = 1,
    };
    if (!allocate(&learner, error))
        return NULL;
    transform_filters(&learner);

    for (learner.iteration = 1; learner.iteration <= lessons->iterations; learner.iteration++) {
        sd_parallel_for(job, lessons->count, code_image, &learner);
        if (!sd_job_step(job, _("Learning the dictionary"),
                         (double)learner.iteration / lessons->iterations, error))
            return NULL;
        sd_parallel_for(job, learner.bank->pairs, find_gradient, &learner);
        sd_parallel_for(job, lessons->count, find_curvature, &learner);
        update_filters(&learner);
        transform_filters(&learner);
        if (!renew_filters(&learner, error))
            return NULL;
        if (lessons->watch || learner.iteration == lessons->iterations)
            assess(&learner);
        if (lessons->watch && !lessons->watch(learner.model, learner.iteration, job->data))
            break;
    }
    return sd_model_ref(learner.model);
}
