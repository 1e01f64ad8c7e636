/* Learns a transform for denoising: chooses the patches, and runs SVR on them. */
#include "base/pool.h"
#include "transform/svr/svr.h"
#include "transform/transform.h"

#include <glib/gi18n-lib.h>
#include <math.h>

static const int MOST_PATCHES = 16384;
/* Patches looked at for each that may be taken. */
static const int CANDIDATES_A_PATCH = 4;
/* A patch whose variance is under this many times the noise's teaches nothing. */
static const float LEAST_CONTRAST = 1.3f;
/* In standard deviations. */
static const float CODING_THRESHOLD = 3.8f;
/* On a clean image, code as if it had noise of about 2 in 255. */
static const float LEAST_NOISE_VARIANCE = 6e-5f;
/* A model to keep is fitted for noise of about 8 in 255. */
static const float DENOISED_VARIANCE = 1e-3f;

/* Copies a patch without its mean, and returns its variance. */
static float take_patch(const SdPlanes *window, int x, int y, int side, float *patch)
{
    const int area = side * side;
    float mean = 0, energy = 0;
    for (int row = 0; row < side; row++)
        memcpy(patch + row * side, sd_planes_at(window, 0, x, y + row), sizeof(float) * side);
    for (int i = 0; i < area; i++)
        mean += patch[i];
    mean /= (float)area;
    for (int i = 0; i < area; i++) {
        patch[i] -= mean;
        energy += patch[i] * patch[i];
    }
    return energy / (float)(area - 1);
}

/* Patches that hold NaN, which marks invalid pixels, fail the test of contrast. */
static int choose_patches(const GPtrArray *windows, int side, float least_variance, float *patches)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int count = 0;
    for (int i = 0; windows->len && i < MOST_PATCHES * CANDIDATES_A_PATCH && count < MOST_PATCHES;
         i++) {
        const SdPlanes *window = windows->pdata[i % windows->len];
        const SdRect rect = window->rect;
        if (rect.width < side || rect.height < side)
            continue;
        const int x = rect.x + g_rand_int_range(random, 0, rect.width - side + 1);
        const int y = rect.y + g_rand_int_range(random, 0, rect.height - side + 1);
        count +=
            take_patch(window, x, y, side, patches + (gsize)count * side * side) > least_variance;
    }
    return count;
}

static SdModel *snapshot(const SdSvr *svr, int side)
{
    SdModel *model = sd_model_new(SD_MODEL_TRANSFORM, side, side * side);
    memcpy(model->atoms, sd_svr_transform(svr), sizeof(float) * model->count * model->count);
    model->cost = sd_svr_error(svr);
    model->condition = sd_svr_condition(svr);
    return model;
}

SdModel *sd_transform_fit(const GPtrArray *windows, const SdSpectrum *noise, const SdModel *start,
                          const SdSettings *settings, SdWatchFunc watch, const SdJob *job,
                          GError **error)
{
    const int side = start ? start->size : settings->patch_size, area = side * side;
    g_autoptr(SdModel) model = sd_transform_dct(side);
    if (start)
        memcpy(model->atoms, start->atoms, sizeof(float) * area * area);
    g_autoptr(SdFloats) patches = sd_floats_new((gsize)MOST_PATCHES * area, error);
    if (!patches)
        return NULL;

    /* The threshold clears the noise where it is strongest, so that none of it is learned. */
    float strongest = noise ? LEAST_NOISE_VARIANCE : DENOISED_VARIANCE, mean = 0;
    for (int bin = 1; noise && bin < SD_SPECTRUM_BINS; bin++) {
        strongest = MAX(strongest, noise->variance[bin]);
        mean += noise->variance[bin] / (SD_SPECTRUM_BINS - 1);
    }
    const float least_variance = MAX(LEAST_CONTRAST * mean, LEAST_NOISE_VARIANCE);
    const SdSvrProblem problem = {
        .dimension = area,
        .count = choose_patches(windows, side, least_variance, patches),
        .signals = patches,
        .alpha = settings->alpha,
        .sparsity = MIN(settings->sparsity, area),
        .threshold = CODING_THRESHOLD * sqrtf(strongest),
        .hold_first_row = TRUE,
    };
    if (problem.count == 0)
        return g_steal_pointer(&model);
    g_autoptr(SdSvr) svr = sd_svr_new(&problem, model->atoms, job, error);
    if (!svr)
        return NULL;

    for (int done = 0; done < settings->learn_iterations; done++) {
        if (!sd_job_step(job, _("Learning the transform"),
                         (double)done / settings->learn_iterations, error))
            return NULL;
        sd_svr_iterate(svr);
        sd_model_unref(model);
        model = snapshot(svr, side);
        if (watch && !watch(model, done + 1, job->data))
            break;
    }
    return g_steal_pointer(&model);
}
