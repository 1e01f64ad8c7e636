/* Times the hottest kernels on one core, each beside the library call that bounds it, and prints a
 * Markdown table. */
#include "dictionary/cbpdn.h"
#include "patches/kernels.h"
#include "patches/patches.h"

#include <cblas.h>
#include <fftw3.h>
#include <math.h>
#include <time.h>

enum {
    TILE = 256,
    FFT_SIDE = 128,
    FILTERS = 30,
    MATRIX = 768,
    AREA = SD_SPECTRUM_BINS
};

/* Sets `best` to the least CPU time of a few runs of the statement. */
#define TIME(best, statement)                                                                      \
    double best = G_MAXDOUBLE;                                                                     \
    for (int run = 0; run < 9; run++) {                                                            \
        const clock_t start = clock();                                                             \
        statement;                                                                                 \
        best = MIN(best, (double)(clock() - start) / CLOCKS_PER_SEC);                              \
    }

static void print_row(const char *kernel, double rate, const char *bound, double limit,
                      const char *unit)
{
    g_print("| %s | %.3g %s | %s, %.3g | %.0f%% |\n", kernel, rate, unit, bound, limit,
            100 * rate / limit);
}

static SdPlanes *noise_planes(SdRect rect, int count)
{
    SdPlanes *planes = sd_planes_new(rect, count, NULL);
    for (int i = 0; i < count * rect.height * planes->stride; i++)
        planes->data[i] = (float)g_random_double_range(1, 2);
    return planes;
}

/* The input is so rough that no group is skipped. */
static double time_stage(SdStage stage)
{
    const SdRect tile = {TILE, TILE, TILE, TILE};
    g_autoptr(SdPlanes) pixels = noise_planes(sd_rect_grow(tile, stage.inputs[0].margin), 1);
    g_autoptr(SdPlanes) out = noise_planes(sd_rect_grow(tile, stage.spill), stage.planes);
    TIME(seconds, stage.run(stage.data, (SdPlanes *[]){pixels, pixels, pixels}, out, NULL));
    stage.free_data(stage.data);
    return seconds;
}

/* Counts the distances, the matrix products and the DCTs, at 56 operations for 8 points. */
static void time_transform(void)
{
    g_autoptr(SdPlanes) matrices = noise_planes((SdRect){0, 0, MATRIX, MATRIX}, 2);
    float *a = matrices->data, *c = sd_planes_at(matrices, 1, 0, 0);
    TIME(product, cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, MATRIX, MATRIX, MATRIX, 1,
                              a, MATRIX, a, MATRIX, 0, c, MATRIX));
    const double limit = 2e-9 * MATRIX * MATRIX * MATRIX / product, dct = 16 * 56;

    SdStage input = {.planes = 1};
    SdNoisyImage image = {&input, &input};
    for (int bin = 0; bin < AREA; bin++)
        image.spectra[0].variance[bin] = 1e-4f;
    const SdPass pass = {&image, {0, 0, 3 * TILE, 3 * TILE}, .estimate = &input, .refinement = 1};
    SdSettings settings = sd_settings_default();
    print_row("Refining single patches",
              3e-9 * dct * TILE * TILE / settings.spacing /
                  time_stage(sd_sliding_stage(&pass, settings.spacing)),
              "`sgemm`", limit, "GFLOP/s");
    for (settings.large_groups = 0; settings.large_groups <= 1; settings.large_groups++) {
        const double size = settings.large_groups ? SD_MAX_GROUP : SD_MAX_GROUP >> 1;
        const double span = 2 * settings.search_radius,
                     across = TILE / (G_SQRT2 * round(settings.group_step / G_SQRT2));
        const double operations =
            1.5 * AREA * span * span + size * (3 * dct + size * (3.5 * AREA + 3.5 * size));
        g_autofree char *name = g_strdup_printf("Matching and refining groups of %g", size);
        print_row(name,
                  1e-9 * operations * across * across /
                      time_stage(sd_group_stage(&pass, &settings)),
                  "`sgemm`", limit, "GFLOP/s");
    }
}

/* An iteration takes one complex transform for each filter. */
static void time_cbpdn(void)
{
    enum {
        POINTS = FFT_SIDE * FFT_SIDE
    };
    fftwf_complex *grid = fftwf_alloc_complex(2 * (gsize)POINTS);
    fftwf_plan plan =
        fftwf_plan_dft_2d(FFT_SIDE, FFT_SIDE, grid, grid + POINTS, FFTW_FORWARD, FFTW_MEASURE);
    memset(grid, 0, sizeof *grid * POINTS);
    TIME(transforms, for (int i = 0; i < FILTERS; i++) fftwf_execute(plan));
    fftwf_destroy_plan(plan);
    fftwf_free(grid);

    g_autoptr(SdModel) model = sd_model_new(SD_MODEL_DICTIONARY, 24, FILTERS);
    for (int i = 0; i < FILTERS * 24 * 24; i++)
        model->atoms[i] = (float)g_random_double_range(-0.07, 0.07);
    g_autoptr(SdFourier) fourier = sd_fourier_new(FFT_SIDE);
    g_autoptr(SdBank) bank = sd_bank_new(fourier, model, NULL);
    g_autoptr(SdCbpdn) solver = sd_cbpdn_new(bank, 0.1f, NULL);
    g_autoptr(SdPlanes) pixels = noise_planes((SdRect){0, 0, FFT_SIDE, FFT_SIDE}, 1);
    sd_fourier_from_pixels(fourier, pixels->data, solver->signal, solver->scratch);
    TIME(iteration, sd_cbpdn_iterate(solver));
    print_row("An ADMM iteration on a tile", 1e-3 * FILTERS / iteration, "FFTW",
              1e-3 * FILTERS / transforms, "thousand FFTs/s");
}

int main(void)
{
    openblas_set_num_threads(1);
    g_print("| Kernel | Rate | Bound | Share |\n| --- | --- | --- | --- |\n");
    time_transform();
    time_cbpdn();
    return 0;
}
