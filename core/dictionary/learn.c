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
#define COLD_START_RHO 0.5f
#define WARM_START_RHO 2.0f
#define SETTLING_ITERATIONS 3

/* What one image adds to the sums. They are added in order, whichever thread finished first. */
typedef struct {
    double curvature; /* ‖Xg‖² */
    double objective;
    int l0_infinity;
} Share;

typedef struct {
    const SdTraining *training;
    const SdJob *job;
    SdPool *pool;
    SdFourier *fourier;
    SdBank *bank;      /* the dictionary */
    SdBank *probe;     /* the point that momentum leads to, and then the gradient there */
    SdModel *model;    /* the dictionary in space */
    SdModel *ahead;    /* that point in space */
    SdModel *gradient; /* cropped to the filters' support */
    SdCbpdn **solvers; /* one for each image */
    Share *shares;     /* likewise */
    float *scratch;    /* one grid for each pair */
    double nesterov;   /* the t of Nesterov's sequence */
    int iteration;
} Learner;

static void learner_clear(Learner *learner)
{
    for (int r = 0; r < learner->training->count; r++)
        sd_cbpdn_free(learner->solvers[r]);
    g_free(learner->solvers);
    g_free(learner->shares);
    sd_pool_free(learner->pool);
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

static const float *image_at(const Learner *learner, int image)
{
    return learner->training->pixels + image * learner->fourier->grid / 2;
}

static float *scratch_at(const Learner *learner, int pair)
{
    return learner->scratch + pair * learner->fourier->grid;
}

static gboolean allocate(Learner *learner, GError **error)
{
    const SdTraining *training = learner->training;
    const SdFourier *fourier = learner->fourier;
    learner->bank = sd_bank_new(fourier, learner->model, error);
    learner->probe = learner->bank ? sd_bank_new(fourier, learner->model, error) : NULL;
    learner->scratch = learner->probe ? sd_grids_new(fourier, learner->bank->pairs, error) : NULL;
    if (!learner->scratch)
        return FALSE;
    for (int r = 0; r < training->count; r++) {
        SdCbpdn *solver = learner->solvers[r] =
            sd_cbpdn_new(learner->bank, training->lambda, error);
        if (!solver)
            return FALSE;
        solver->rho *= training->warm_start ? WARM_START_RHO : COLD_START_RHO;
        sd_fourier_from_pixels(fourier, image_at(learner, r), solver->signal, solver->scratch);
    }
    return TRUE;
}

static void transform_pair(int pair, gpointer data)
{
    Learner *learner = data;
    sd_bank_put_pair(learner->bank, pair, scratch_at(learner, pair));
}

static void transform_filters(Learner *learner)
{
    sd_bank_set_model(learner->bank, learner->model);
    sd_parallel_for(learner->pool, learner->bank->pairs, transform_pair, learner);
    sd_bank_sum_power(learner->bank);
}

static void assess_image(int image, gpointer data)
{
    Learner *learner = data;
    SdCbpdn *solver = learner->solvers[image];
    sd_code_synthesise(solver->code, solver->bank, solver->dy, solver->scratch);
    learner->shares[image].objective = sd_cbpdn_objective(solver);
    learner->shares[image].l0_infinity = sd_l0_infinity(solver);
}

/* Notes in the model how well its filters serve the present codes. */
static void assess(Learner *learner)
{
    sd_parallel_for(learner->pool, learner->training->count, assess_image, learner);
    SdModel *model = learner->model;
    model->cost = model->l0_infinity = 0;
    for (int r = 0; r < learner->training->count; r++) {
        model->cost += learner->shares[r].objective;
        model->l0_infinity = MAX(model->l0_infinity, learner->shares[r].l0_infinity);
    }
}

static void code_image(int image, gpointer data)
{
    Learner *learner = data;
    SdCbpdn *solver = learner->solvers[image];
    if (g_cancellable_is_cancelled(learner->job->cancellable))
        return;
    sd_cbpdn_follow_bank(solver);
    const gboolean settling = learner->iteration == 1 && learner->training->warm_start;
    for (int i = 0; i <= (settling ? SETTLING_ITERATIONS : 0); i++)
        sd_cbpdn_iterate(solver);
}

/* Whether any image holds this pair of maps as a spectrum. */
static gboolean needs_spectrum(const Learner *learner, int pair)
{
    for (int r = 0; r < learner->training->count; r++)
        if (!sd_code_is_listed(learner->solvers[r]->code, pair))
            return TRUE;
    return FALSE;
}

static void transform_probe(int pair, gpointer data)
{
    Learner *learner = data;
    if (needs_spectrum(learner, pair))
        sd_bank_put_pair(learner->probe, pair, scratch_at(learner, pair));
}

static void find_misfit(int image, gpointer data)
{
    Learner *learner = data;
    SdCbpdn *solver = learner->solvers[image];
    sd_code_draw_misfit(solver->code, learner->probe, image_at(learner, image), solver->scratch);
}

/* g = Σ Xᴴ(Xd − s). With one step size for all images, the consensus of their gradient steps is
 * one step along this sum. */
static void sum_gradients(int pair, gpointer data)
{
    Learner *learner = data;
    const gsize grid = learner->fourier->grid;
    const gboolean spectral = needs_spectrum(learner, pair);
    if (spectral)
        memset(sd_bank_pair(learner->probe, pair), 0, grid * sizeof(float));
    for (int r = 0; r < learner->training->count; r++)
        sd_code_correlate(learner->solvers[r]->code, pair, learner->solvers[r]->scratch,
                          learner->probe);
    /* The spectra of maps and of misfits have each been divided by the area. */
    if (spectral)
        sd_bank_take_pair(learner->probe, pair, (float)grid / 2, scratch_at(learner, pair));
    transform_probe(pair, learner);
}

static void find_curvature(int image, gpointer data)
{
    Learner *learner = data;
    const SdCbpdn *solver = learner->solvers[image];
    sd_code_draw(solver->code, learner->probe, solver->scratch);
    learner->shares[image].curvature = sd_code_canvas_energy(solver->code);
}

/* Finds the gradient at the point that momentum leads to, and the curvature along it. */
static void find_gradient(Learner *learner)
{
    const int images = learner->training->count, pairs = learner->bank->pairs;
    SdModel *gradient = learner->gradient;
    sd_bank_set_model(learner->probe, learner->ahead);
    sd_parallel_for(learner->pool, pairs, transform_probe, learner);
    sd_parallel_for(learner->pool, images, find_misfit, learner);
    memset(gradient->atoms, 0, sizeof(float) * gradient->count * gradient->size * gradient->size);
    sd_bank_set_model(learner->probe, gradient);
    sd_parallel_for(learner->pool, pairs, sum_gradients, learner);
    sd_parallel_for(learner->pool, images, find_curvature, learner);
}

/* The exact step along g: ‖g‖² / ‖Xg‖². */
static float step_size(const Learner *learner)
{
    const SdModel *gradient = learner->gradient;
    double slope = 0, curvature = 0;
    for (int i = 0; i < gradient->count * gradient->size * gradient->size; i++)
        slope += (double)gradient->atoms[i] * gradient->atoms[i];
    for (int r = 0; r < learner->training->count; r++)
        curvature += learner->shares[r].curvature;
    return curvature > 0 ? (float)(slope / curvature) : 0;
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
    const SdTraining *training = learner->training;
    if (learner->iteration % RENEWAL_PERIOD ||
        training->iterations - learner->iteration < RENEWAL_PERIOD)
        return TRUE;
    assess(learner);
    const int replaced = sd_renew_filters(learner->model, learner->solvers, training->count, error);
    if (replaced > 0) {
        sd_model_unref(learner->ahead);
        learner->ahead = copy_of(learner->model);
        learner->nesterov = 1;
        transform_filters(learner);
    }
    return replaced >= 0;
}

SdModel *sd_learn_dictionary(const SdTraining *training, const SdModel *start, const SdJob *job,
                             GError **error)
{
    g_auto(Learner) learner = {
        .training = training,
        .job = job,
        .pool = sd_pool_new_for_loops(job),
        .fourier = sd_fourier_new(training->side),
        .model = copy_of(start),
        .ahead = copy_of(start),
        .gradient = copy_of(start),
        .solvers = g_new0(SdCbpdn *, training->count),
        .shares = g_new0(Share, training->count),
        .nesterov = 1,
    };
    if (!allocate(&learner, error))
        return NULL;

    for (learner.iteration = 1; learner.iteration <= training->iterations; learner.iteration++) {
        sd_parallel_for(learner.pool, training->count, code_image, &learner);
        if (!sd_job_step(job, _("Learning the dictionary"),
                         (double)learner.iteration / training->iterations, error))
            return NULL;
        find_gradient(&learner);
        update_filters(&learner);
        transform_filters(&learner);
        if (!renew_filters(&learner, error))
            return NULL;
        if (training->watch || learner.iteration == training->iterations)
            assess(&learner);
        if (training->watch && !training->watch(learner.model, learner.iteration, job->data))
            break;
    }
    return sd_model_ref(learner.model);
}
