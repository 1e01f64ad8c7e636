/* Learning a dictionary from the shipped ones, and choosing its number of filters. */
#include "dictionary/dictionary.h"
#include "base/pool.h"
#include "pipeline/analysis.h"
#include "store/store.h"

#include <glib/gi18n-lib.h>

/* The filter count is suggested from a short run at each of a few counts. */
#define SUGGESTION_ITERATIONS 30
#define SUGGESTION_WINDOWS 8
/* A count is enough once its ℓ0,∞ is at most this share above that of the most filters. After a
 * short run that norm is a noisy guide, so the objective must have levelled off too. */
#define NORM_SLACK 0.15
#define OBJECTIVE_SLACK 0.08

static SdModel *shipped_start(int size, int count, GError **error)
{
    g_autoptr(SdModel) shipped = sd_shipped_dictionary(count, error);
    return shipped ? sd_filters_resize(shipped, size, count) : NULL;
}

SdModel *sd_learn_filters(const GPtrArray *windows, const SdPreset *preset, SdWatchFunc watch,
                          const SdJob *job, GError **error)
{
    const SdSettings *settings = &preset->settings;
    const SdModel *own = preset->model;
    g_autoptr(SdModel) start =
        own ? sd_filters_resize(own, own->size, own->count)
            : shipped_start(settings->filter_size, settings->filter_count, error);
    return start ? sd_dictionary_fit(windows, start, !own, settings, watch, job, error) : NULL;
}

int sd_suggest_from_windows(GPtrArray *windows, SdSettings settings, const SdJob *job,
                            GError **error)
{
    static const int counts[] = {6, 12, 18, 24, 30, 48};
    const int runs = G_N_ELEMENTS(counts);
    g_ptr_array_set_size(windows, MIN((int)windows->len, SUGGESTION_WINDOWS));
    settings.learn_iterations = SUGGESTION_ITERATIONS;
    const SdJob quiet = sd_job_quiet(job);
    double norms[G_N_ELEMENTS(counts)], objectives[G_N_ELEMENTS(counts)];
    for (int run = 0; run < runs; run++) {
        g_autoptr(SdModel) start = shipped_start(settings.filter_size, counts[run], error);
        g_autoptr(SdModel) model =
            start ? sd_dictionary_fit(windows, start, FALSE, &settings, NULL, &quiet, error) : NULL;
        if (!model || !sd_job_step(job, _("Trying filter counts"), (run + 1.0) / runs, error))
            return 0;
        norms[run] = model->l0_infinity;
        objectives[run] = model->cost;
    }
    const int last = runs - 1;
    int run = 0;
    while (run < last && (norms[run] > (1 + NORM_SLACK) * norms[last] ||
                          objectives[run] > (1 + OBJECTIVE_SLACK) * objectives[last]))
        run++;
    return counts[run];
}
