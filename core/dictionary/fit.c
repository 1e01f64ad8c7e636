/* From windows of the pilot to a learned dictionary. */
#include <glib/gi18n-lib.h>
#include <math.h>

#include "base/pool.h"
#include "dictionary/dictionary.h"
#include "dictionary/filters.h"
#include "dictionary/fourier.h"
#include "dictionary/learn.h"
#include "dictionary/lowpass.h"
#include "dictionary/motifs.h"
#include "store/store.h"

#define WINDOW_SIDE 128
/* Each pixel of the sample takes 8 bytes for each filter, so these bound the memory as well. */
#define PIXELS_TO_KEEP (32 * WINDOW_SIDE * WINDOW_SIDE)
#define PIXELS_FOR_ONE_RUN (8 * WINDOW_SIDE * WINDOW_SIDE)

/* The filter count is suggested from a short run at each of a few counts. */
#define SUGGESTION_ITERATIONS 30
#define SUGGESTION_WINDOWS 8
/* A count is enough once its ℓ0,∞ is at most this share above that of the most filters. After a
 * short run that norm is a noisy guide, so the objective must have levelled off too. */
#define NORM_SLACK 0.15
#define OBJECTIVE_SLACK 0.08

SdWindowPlan sd_dictionary_plan(const SdSettings *settings, gboolean to_keep)
{
    const int side = sd_fourier_side(MAX(WINDOW_SIDE, 2 * settings->filter_size));
    return (SdWindowPlan){side, (to_keep ? PIXELS_TO_KEEP : PIXELS_FOR_ONE_RUN) / (side * side)};
}

/* Each of the first `count` windows without its smooth part, in the corner of a square of zeros
 * that holds a filter of `size`. The pixels are NULL after an error. */
static SdSquares high_pass_squares(const GPtrArray *windows, int count, int size, GError **error)
{
    int side = size;
    for (int r = 0; r < count; r++) {
        const SdRect *rect = &((const SdPlanes *)windows->pdata[r])->rect;
        side = MAX(side, MAX(rect->width, rect->height));
    }
    side = sd_fourier_side(side);
    const gsize area = (gsize)side * side;
    float *squares = sd_floats_new((count + 1) * area, error);
    if (!squares)
        return (SdSquares){0};
    memset(squares, 0, count * area * sizeof(float));
    float *smooth = squares + count * area;
    for (int r = 0; r < count; r++) {
        const SdPlanes *window = windows->pdata[r];
        const int width = window->rect.width, height = window->rect.height;
        for (gsize y = 0; y < (gsize)height; y++)
            memcpy(smooth + y * width, window->data + y * window->stride, width * sizeof(float));
        sd_lowpass(smooth, width, height, SD_LOWPASS_WEIGHT);
        for (gsize y = 0; y < (gsize)height; y++)
            for (int x = 0; x < width; x++)
                squares[r * area + y * side + x] =
                    window->data[y * window->stride + x] - smooth[y * width + x];
    }
    return (SdSquares){squares, side, count};
}

/* Fills in the training images from the first `training.count` windows. With `plant`, the
 * start takes their motifs in first. */
static SdModel *learn_from(const GPtrArray *windows, SdTraining training, SdModel *start,
                           gboolean plant, const SdJob *job, GError **error)
{
    const SdSquares squares = high_pass_squares(windows, training.count, start->size, error);
    g_autoptr(SdFloats) pixels = squares.pixels;
    if (!pixels || (plant && !sd_motifs_plant(start, &squares, error)))
        return NULL;
    training.pixels = pixels;
    training.side = squares.side;
    training.warm_start = TRUE;
    return sd_learn_dictionary(&training, start, job, error);
}

static SdModel *shipped_start(int size, int count, GError **error)
{
    g_autoptr(SdModel) shipped = sd_shipped_dictionary(count, error);
    return shipped ? sd_filters_resize(shipped, size, count) : NULL;
}

SdModel *sd_dictionary_fit(const GPtrArray *windows, const SdModel *start,
                           const SdSettings *settings, SdWatchFunc watch, const SdJob *job,
                           GError **error)
{
    g_autoptr(SdModel) first =
        start ? sd_filters_resize(start, start->size, start->count)
              : shipped_start(settings->filter_size, settings->filter_count, error);
    if (!first || !settings->learn_iterations || !windows->len)
        return g_steal_pointer(&first);
    const SdTraining training = {.count = (int)windows->len,
                                 .lambda = (float)settings->lambda,
                                 .iterations = settings->learn_iterations,
                                 .watch = watch};
    return learn_from(windows, training, first, !start, job, error);
}

gboolean sd_dictionary_keep_motifs(SdModel *model, const GPtrArray *windows, GError **error)
{
    const SdSquares squares = high_pass_squares(windows, (int)windows->len, SD_MOTIF_SIDE, error);
    g_autoptr(SdFloats) pixels = squares.pixels;
    return pixels && sd_motifs_keep(model, &squares, windows, error);
}

int sd_dictionary_suggest_count(const GPtrArray *windows, const SdSettings *settings,
                                const SdJob *job, GError **error)
{
    static const int counts[] = {6, 12, 18, 24, 30, 48};
    const int runs = G_N_ELEMENTS(counts);
    const SdTraining training = {.count = MIN((int)windows->len, SUGGESTION_WINDOWS),
                                 .lambda = (float)settings->lambda,
                                 .iterations = SUGGESTION_ITERATIONS};
    const SdJob quiet = sd_job_quiet(job);
    double norms[G_N_ELEMENTS(counts)], objectives[G_N_ELEMENTS(counts)];
    for (int run = 0; run < runs; run++) {
        g_autoptr(SdModel) start = shipped_start(settings->filter_size, counts[run], error);
        g_autoptr(SdModel) model =
            start ? learn_from(windows, training, start, FALSE, &quiet, error) : NULL;
        if (!model || !sd_job_step(job, _("Trying filter counts"), (run + 1.0) / runs, error))
            return 0;
        norms[run] = model->measure;
        objectives[run] = model->cost;
    }
    const int last = runs - 1;
    int run = 0;
    while (run < last && (norms[run] > (1 + NORM_SLACK) * norms[last] ||
                          objectives[run] > (1 + OBJECTIVE_SLACK) * objectives[last]))
        run++;
    return counts[run];
}
