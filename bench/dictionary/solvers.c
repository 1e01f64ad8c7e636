/* The core's textbook solvers for the Python scripts beside this file.
 *
 *   dictionary-solvers code|learn|smooth SIDE IMAGES SIZE FILTERS LAMBDA ITERATIONS TOLERANCE
 *
 * Standard input holds the filters and then the images, as floats. Standard output gets floats too:
 * the CPU seconds, the peak memory in MB, the objective, the ℓ0,∞ norm or the iterations used, and
 * then the reconstructions, the learned filters or the images' smooth parts. */
#include <stdio.h>
#include <time.h>

#include "dictionary/cbpdn.h"
#include "dictionary/learn.h"
#include "dictionary/lowpass.h"

typedef struct {
    SdTraining training;
    SdModel *model;
    float *pixels;
    double tolerance;
} Problem;

static gsize pixel_count(const SdTraining *training)
{
    return (gsize)training->count * training->side * training->side;
}

static gsize tap_count(const SdModel *model)
{
    return (gsize)model->count * model->size * model->size;
}

/* getrusage() would count the Python process that this one was forked from. */
static double peak_megabytes(void)
{
    g_autofree char *status = NULL;
    g_file_get_contents("/proc/self/status", &status, NULL, NULL);
    const char *line = status ? strstr(status, "VmHWM:") : NULL;
    return line ? g_ascii_strtod(line + strlen("VmHWM:"), NULL) / 1024 : 0;
}

static gboolean report(clock_t start, double objective, double measure, const float *values,
                       gsize count)
{
    const float figures[] = {(float)(clock() - start) / CLOCKS_PER_SEC, (float)peak_megabytes(),
                             (float)objective, (float)measure};
    return fwrite(figures, sizeof figures, 1, stdout) == 1 &&
           fwrite(values, sizeof(float), count, stdout) == count;
}

static gboolean code(const Problem *problem, GError **error)
{
    const SdTraining *training = &problem->training;
    const clock_t start = clock();
    g_autoptr(SdFourier) fourier = sd_fourier_new(training->side);
    g_autoptr(SdBank) bank = sd_bank_new(fourier, problem->model, error);
    const gsize area = fourier->grid / 2;
    double objective = 0, iterations = 0;
    for (int r = 0; r < training->count; r++) {
        g_autoptr(SdCbpdn) solver = bank ? sd_cbpdn_new(bank, training->lambda, error) : NULL;
        if (!solver)
            return FALSE;
        float *image = problem->pixels + r * area;
        sd_fourier_from_pixels(fourier, image, solver->signal, solver->scratch);
        iterations += sd_cbpdn_solve(solver, training->iterations, problem->tolerance);
        objective += sd_cbpdn_objective(solver);
        sd_fourier_grid(fourier, SD_TO_SPACE, solver->dy, solver->dy, solver->scratch);
        for (gsize i = 0; i < area; i++)
            image[i] = solver->dy[2 * i];
    }
    return report(start, objective, iterations, problem->pixels, pixel_count(training));
}

static gboolean learn(const Problem *problem, GError **error)
{
    const clock_t start = clock();
    g_autoptr(SdModel) model =
        sd_learn_dictionary(&problem->training, problem->model, &(SdJob){.threads = 1}, error);
    return model && report(start, model->cost, model->l0_infinity, model->atoms, tap_count(model));
}

static gboolean smooth(const Problem *problem)
{
    const int side = problem->training.side;
    const clock_t start = clock();
    for (gsize r = 0; r < (gsize)problem->training.count; r++)
        sd_lowpass(problem->pixels + r * side * side, side, side, SD_LOWPASS_WEIGHT);
    return report(start, 0, 0, problem->pixels, pixel_count(&problem->training));
}

static int whole(const char *text)
{
    return (int)g_ascii_strtoll(text, NULL, 10);
}

int main(int argc, char **argv)
{
    if (argc != 9 || whole(argv[2]) != sd_fourier_side(MAX(whole(argv[2]), whole(argv[4])))) {
        g_printerr("This program is for the scripts in bench/dictionary. Images must be square, "
                   "with a side such as 64, 96, 128 or 256 that holds a filter.\n");
        return 2;
    }
    g_autoptr(GError) error = NULL;
    SdTraining training = {.side = whole(argv[2]),
                           .count = whole(argv[3]),
                           .lambda = (float)g_ascii_strtod(argv[6], NULL),
                           .iterations = whole(argv[7])};
    g_autoptr(SdModel) model = sd_model_new(SD_MODEL_DICTIONARY, whole(argv[4]), whole(argv[5]));
    g_autofree float *pixels = g_new(float, pixel_count(&training));
    training.pixels = pixels;
    const Problem problem = {training, model, pixels, g_ascii_strtod(argv[8], NULL)};

    if (fread(model->atoms, sizeof(float), tap_count(model), stdin) == tap_count(model) &&
        fread(pixels, sizeof(float), pixel_count(&training), stdin) == pixel_count(&training) &&
        (g_str_equal(argv[1], "code")    ? code(&problem, &error)
         : g_str_equal(argv[1], "learn") ? learn(&problem, &error)
                                         : smooth(&problem)))
        return 0;
    g_printerr("%s\n", error ? error->message : "The input or the output ended early.");
    return 1;
}
