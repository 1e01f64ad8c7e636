/* Denoising by a few iterations of weighted CBPDN, a tile at a time.
 *
 * The pilot's dense code is both the start and the source of the ℓ1 weights, which fall where it
 * has energy. The solver then codes the pilot together with a share of what the pilot removed, and
 * the change in the reconstruction corrects the pilot. What the filters cannot express, the smooth
 * part above all, so stays as the pilot had it, and the change fades with the noise. */
#include <math.h>

#include "dictionary/cbpdn.h"
#include "dictionary/dictionary.h"
#include "dictionary/filters.h"
#include "dictionary/lowpass.h"

#define TILE_SIDE 128 /* margins included */
#define LEAST_MARGIN 6
#define LOWPASS_WEIGHT 3.0f /* more than this rings beside a hard edge */
#define DENSE_RHO_A_FILTER 0.06f
#define RELAXATION 1.25f
#define RHO 45.0f
#define LAMBDA 2.0f /* in deviations of the noise, where the pilot's code is empty */
/* ρ and λ grow for a dictionary whose typical power is above this, as a transform's is. */
#define USUAL_POWER 12.0f
/* A pilot that has been refined needs less of the change, and its chroma needs none. */
#define CHANGE_SHARE 0.4f
#define REFINED_CHANGE_SHARE 0.22f

typedef struct {
    float relief;        /* how fast a weight falls with the code's energy over the noise's */
    float removed_share; /* of what the pilot removed, offered to the solver again */
} PlaneFactors;

static const PlaneFactors LUMA = {9, 0.6f}, CHROMA = {22, 0.45f};

enum {
    NOISY,
    PILOT,
    GAIN
};

typedef struct {
    SdFourier *fourier;
    SdBank *bank;
    int planes; /* that are coded; the others stay the pilot's */
    int margin, iterations, gain_shift;
    float rho, lambda, change_share;
    float *deviation;  /* of the noise on each filter of each plane */
    float *dense_gain; /* the variance that white noise of 1 has in each map of the dense code */
} Denoiser;

/* One tile's working memory. */
typedef struct {
    SdCbpdn *solver;
    float *weights;            /* one grid for each pair */
    float *gain_root, *change; /* grids */
    float *pilot, *pixels;     /* real squares */
} Tile;

static void denoiser_free(gpointer data)
{
    Denoiser *denoiser = data;
    sd_bank_free(denoiser->bank);
    sd_fourier_free(denoiser->fourier);
    g_free(denoiser->deviation);
    g_free(denoiser->dense_gain);
    g_free(denoiser);
}

/* A tile that the image's edge has cut is filled out with its last row and column. */
static void copy_to_square(const SdPlanes *planes, int plane, int side, float *square)
{
    const SdRect rect = planes->rect;
    for (int y = 0; y < side; y++) {
        float *row = square + (gsize)y * side;
        memcpy(row, sd_planes_at(planes, plane, rect.x, rect.y + MIN(y, rect.height - 1)),
               rect.width * sizeof(float));
        for (int x = rect.width; x < side; x++)
            row[x] = row[x - 1];
    }
}

/* Fills a grid, in both its parts, with the root of the gain over `rect`. */
static void set_gain_root(const Denoiser *denoiser, const SdPlanes *gain, int plane, SdRect rect,
                          float *grid)
{
    const int side = denoiser->fourier->side;
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++, grid += 2)
            grid[0] = grid[1] =
                sqrtf(sd_gain_at(gain, denoiser->gain_shift, plane, rect.x + MIN(x, rect.width - 1),
                                 rect.y + MIN(y, rect.height - 1)));
}

static void code_densely(SdCbpdn *solver, const float *pixels)
{
    sd_fourier_from_pixels(solver->bank->fourier, pixels, solver->signal, solver->scratch);
    sd_cbpdn_set_rho(solver, DENSE_RHO_A_FILTER * (float)solver->bank->model->count);
    sd_cbpdn_start_dense(solver);
}

static void start_from_pilot(const Denoiser *denoiser, const Tile *tile, int plane)
{
    const SdFourier *fourier = denoiser->fourier;
    const gsize area = fourier->grid / 2, maps = 2 * (gsize)denoiser->bank->pairs;
    memcpy(tile->pixels, tile->pilot, area * sizeof(float));
    sd_lowpass(tile->pixels, fourier->side, fourier->side, LOWPASS_WEIGHT);
    for (gsize i = 0; i < area; i++)
        tile->pixels[i] = tile->pilot[i] - tile->pixels[i];
    code_densely(tile->solver, tile->pixels);

    for (int pair = 0; pair < denoiser->bank->pairs; pair++) {
        SdWeighing weighing = {.side = fourier->side,
                               .maps = tile->solver->v + pair * fourier->grid,
                               .gain_root = tile->gain_root,
                               .weights = tile->weights + pair * fourier->grid};
        for (int k = 2 * pair; k < MIN(2 * pair + 2, denoiser->bank->model->count); k++) {
            const float deviation = denoiser->deviation[plane * maps + k];
            weighing.deviation[k % 2] = deviation;
            weighing.relief[k % 2] =
                (plane ? CHROMA : LUMA).relief / (deviation * deviation * denoiser->dense_gain[k]);
        }
        sd_dictionary_kernels()->weigh(&weighing);
    }
}

/* Leaves the change in the reconstruction in the real part of tile->change. */
static void code_sparsely(const Denoiser *denoiser, const Tile *tile, const SdPlanes *noisy,
                          int plane)
{
    const SdFourier *fourier = denoiser->fourier;
    SdCbpdn *solver = tile->solver;
    copy_to_square(noisy, plane, fourier->side, tile->pixels);
    const float share = (plane ? CHROMA : LUMA).removed_share;
    for (gsize i = 0; i < fourier->grid / 2; i++)
        tile->pixels[i] = share * (tile->pixels[i] - tile->pilot[i]);
    sd_fourier_from_pixels(fourier, tile->pixels, solver->signal, solver->scratch);
    for (gsize i = 0; i < fourier->grid; i++) {
        solver->signal[i] += solver->dy[i];
        tile->change[i] = -solver->dy[i];
    }

    sd_cbpdn_set_rho(solver, denoiser->rho);
    for (int i = 0; i < denoiser->iterations; i++)
        sd_cbpdn_iterate(solver);
    for (gsize i = 0; i < fourier->grid; i++)
        tile->change[i] += solver->dy[i];
    sd_fourier_grid(fourier, SD_TO_SPACE, tile->change, tile->change, solver->scratch);
}

static void write_result(const Denoiser *denoiser, const Tile *tile, SdPlanes *out, int plane)
{
    const gsize side = denoiser->fourier->side, margin = denoiser->margin;
    for (int y = 0; y < out->rect.height; y++) {
        float *row = sd_planes_at(out, plane, out->rect.x, out->rect.y + y);
        const gsize first = (y + margin) * side + margin;
        for (int x = 0; x < out->rect.width; x++)
            row[x] =
                tile->pilot[first + x] + denoiser->change_share * tile->change[2 * (first + x)];
    }
}

static gboolean denoise_tile(const void *data, SdPlanes *const *in, SdPlanes *out, GError **error)
{
    const Denoiser *denoiser = data;
    const int side = denoiser->fourier->side;
    const gsize grid = denoiser->fourier->grid, area = grid / 2;
    g_autoptr(SdCbpdn) solver = sd_cbpdn_new(denoiser->bank, denoiser->lambda, error);
    g_autoptr(SdFloats) grids =
        solver ? sd_floats_new((denoiser->bank->pairs + 3) * grid, error) : NULL;
    if (!grids)
        return FALSE;
    const Tile tile = {.solver = solver,
                       .gain_root = grids,
                       .change = grids + grid,
                       .pilot = grids + 2 * grid,
                       .pixels = grids + 2 * grid + area,
                       .weights = grids + 3 * grid};
    solver->weights = tile.weights;
    solver->relaxation = RELAXATION;

    for (int plane = denoiser->planes; plane < out->count; plane++)
        sd_planes_copy(out, plane, in[PILOT], plane);
    for (int plane = 0; plane < denoiser->planes; plane++) {
        if (plane < in[GAIN]->count)
            set_gain_root(denoiser, in[GAIN], plane, in[PILOT]->rect, tile.gain_root);
        copy_to_square(in[PILOT], plane, side, tile.pilot);
        start_from_pilot(denoiser, &tile, plane);
        code_sparsely(denoiser, &tile, in[NOISY], plane);
        write_result(denoiser, &tile, out, plane);
    }
    return TRUE;
}

/* The dense code is linear, so each map's gain is the energy of its response to an impulse. */
static gboolean find_dense_gains(Denoiser *denoiser, GError **error)
{
    const SdFourier *fourier = denoiser->fourier;
    g_autoptr(SdCbpdn) solver = sd_cbpdn_new(denoiser->bank, 0, error);
    g_autoptr(SdFloats) impulse = solver ? sd_grids_new(fourier, 1, error) : NULL;
    if (!impulse)
        return FALSE;
    impulse[0] = 1;
    code_densely(solver, impulse);
    for (int pair = 0; pair < denoiser->bank->pairs; pair++) {
        const float *maps = solver->v + pair * fourier->grid;
        for (gsize i = 0; i < fourier->grid; i++)
            denoiser->dense_gain[2 * (gsize)pair + i % 2] += maps[i] * maps[i];
    }
    return TRUE;
}

/* The geometric mean of Σ|Dₖ|² over the frequencies. */
static float typical_power(const SdBank *bank)
{
    double sum = 0;
    for (gsize i = 0; i < bank->fourier->grid; i += 2)
        sum += logf(bank->power[i]);
    return (float)exp(2 * sum / (double)bank->fourier->grid);
}

gboolean sd_dictionary_stage(SdStage *stage, const SdNoisyImage *image, SdStage *pilot,
                             SdModel *dictionary, const SdSettings *settings, GError **error)
{
    const gboolean refined = settings->refinements > 0;
    const int planes = refined ? 1 : image->noisy->planes, maps = sd_round_up(dictionary->count, 2);
    const int side = sd_fourier_side(MAX(TILE_SIDE, 2 * dictionary->size));
    const int margin = MAX(LEAST_MARGIN, dictionary->size / 3);
    Denoiser *denoiser = g_new(Denoiser, 1);
    *denoiser = (Denoiser){.fourier = sd_fourier_new(side),
                           .planes = planes,
                           .change_share = refined ? REFINED_CHANGE_SHARE : CHANGE_SHARE,
                           .margin = margin,
                           .iterations = settings->iterations,
                           .gain_shift = sd_gain_shift(image),
                           .deviation = g_new(float, (gsize)planes *maps),
                           .dense_gain = g_new0(float, maps)};
    denoiser->bank = sd_bank_new(denoiser->fourier, dictionary, error);
    if (!denoiser->bank || !find_dense_gains(denoiser, error)) {
        denoiser_free(denoiser);
        return FALSE;
    }
    const float excess = MAX(1, typical_power(denoiser->bank) / USUAL_POWER);
    denoiser->rho = RHO * powf(excess, 0.8f);
    denoiser->lambda = LAMBDA * powf(excess, 0.6f);
    for (int plane = 0; plane < planes; plane++)
        for (int k = 0; k < dictionary->count; k++)
            denoiser->deviation[plane * maps + k] = sqrtf(sd_spectrum_on_filter(
                &image->spectra[plane], sd_filter_at(dictionary, k), dictionary->size));

    *stage = (SdStage){.level = image->noisy->level,
                       .planes = pilot->planes,
                       .inputs = {[NOISY] = {image->noisy, margin, planes},
                                  [PILOT] = {pilot, margin},
                                  [GAIN] = sd_gain_input(image, margin)},
                       .fixed_tile = side - 2 * margin,
                       .run = denoise_tile,
                       .data = denoiser,
                       .free_data = denoiser_free};
    return TRUE;
}
