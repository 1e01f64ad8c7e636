#include "dictionary/renew.h"

#include <math.h>

#include "dictionary/filters.h"

#define DUPLICATE_CORRELATION 0.97f

static void mark_dead(const SdModel *model, SdCbpdn *const *solvers, int count, gboolean *wasted)
{
    for (int k = 0; k < model->count; k += 2) {
        double l1[2] = {0};
        for (int r = 0; r < count; r++)
            sd_cbpdn_maps(solvers[r], k / 2, l1);
        for (int i = 0; i < MIN(2, model->count - k); i++)
            wasted[k + i] = l1[i] == 0;
    }
}

static gboolean mark_duplicates(SdModel *model, gboolean *wasted, GError **error)
{
    g_autoptr(SdFourier) fourier = sd_fourier_new(sd_fourier_side(2 * model->size));
    g_autoptr(SdBank) bank = sd_bank_new(fourier, model, error);
    g_autoptr(SdFloats) grids = bank ? sd_grids_new(fourier, 3, error) : NULL;
    if (!grids)
        return FALSE;
    const gsize grid = fourier->grid;
    float *filter = grids, *correlations = grids + grid, *scratch = grids + 2 * grid;
    const float limit = DUPLICATE_CORRELATION * (float)grid / 2;

    for (int k = 1; k < model->count; k++) {
        SdModel alone = {model->kind, model->size, 1, sd_filter_at(model, k)};
        sd_bank_put_pair(&(SdBank){fourier, &alone, 1, filter}, 0, scratch);
        for (int pair = 0; 2 * pair < k && !wasted[k]; pair++) {
            sd_dictionary_kernels()->correlate(correlations, sd_bank_pair(bank, pair), filter,
                                               grid);
            sd_fourier_grid(fourier, SD_TO_SPACE, correlations, correlations, scratch);
            for (gsize i = 0; i < grid; i++)
                if (fabsf(correlations[i]) > limit) {
                    const int other = 2 * pair + (int)(i % 2);
                    wasted[k] |= other < k && !wasted[other];
                }
        }
    }
    return TRUE;
}

/* Cuts the patch about the largest misfit out of a solver's misfit grid, tapered to its edges. */
static void cut_worst_patch(float *const *misfits, int count, int side, float *patch, int size)
{
    float *grid = misfits[0], largest = 0;
    int worst = 0;
    for (int r = 0; r < count; r++)
        for (int i = 0; i < side * side; i++)
            if (fabsf(misfits[r][2 * (gsize)i]) > largest) {
                grid = misfits[r];
                worst = i;
                largest = fabsf(grid[2 * (gsize)i]);
            }
    const int left = worst % side - size / 2 + side, top = worst / side - size / 2 + side;
    for (int y = 0; y < size; y++)
        for (int x = 0; x < size; x++) {
            float *pixel = grid + 2 * (gsize)((top + y) % side * side + (left + x) % side);
            const double taper = sin(G_PI * (x + 0.5) / size) * sin(G_PI * (y + 0.5) / size);
            patch[y * size + x] = (float)taper * *pixel;
            *pixel = 0;
        }
}

int sd_renew_filters(SdModel *model, SdCbpdn *const *solvers, int count, GError **error)
{
    g_autofree gboolean *wasted = g_new(gboolean, model->count);
    mark_dead(model, solvers, count, wasted);
    if (!mark_duplicates(model, wasted, error))
        return -1;

    const SdFourier *fourier = solvers[0]->bank->fourier;
    g_autofree float **misfits = g_new(float *, count);
    for (int r = 0; r < count; r++) {
        misfits[r] = solvers[r]->scratch + fourier->grid;
        sd_cbpdn_misfit(solvers[r], misfits[r]);
        sd_fourier_grid(fourier, SD_TO_SPACE, misfits[r], misfits[r], solvers[r]->scratch);
    }

    const gsize taps = (gsize)model->size * model->size;
    g_autofree float *patch = g_new(float, taps);
    int replaced = 0;
    for (int k = 0; k < model->count; k++) {
        if (!wasted[k])
            continue;
        cut_worst_patch(misfits, count, fourier->side, patch, model->size);
        if (sd_filter_normalise(patch, model->size) <= solvers[0]->lambda)
            break;
        memcpy(sd_filter_at(model, k), patch, taps * sizeof(float));
        for (int r = 0; r < count; r++)
            sd_cbpdn_forget(solvers[r], k);
        replaced++;
    }
    return replaced;
}
