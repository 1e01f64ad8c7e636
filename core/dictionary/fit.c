/* From windows of the pilot to a learned dictionary. */
#include "dictionary/dictionary.h"
#include "dictionary/fourier.h"
#include "dictionary/learn.h"
#include "dictionary/lowpass.h"
#include "dictionary/motifs.h"

#define WINDOW_SIDE 128
/* Each pixel of the sample takes 8 bytes for each filter, so these bound the memory as well. */
#define PIXELS_TO_KEEP (32 * WINDOW_SIDE * WINDOW_SIDE)
#define PIXELS_FOR_ONE_RUN (8 * WINDOW_SIDE * WINDOW_SIDE)

SdWindowPlan sd_dictionary_plan(const SdSettings *settings, gboolean to_keep)
{
    const int side = sd_fourier_side(MAX(WINDOW_SIDE, 2 * settings->filter_size));
    return (SdWindowPlan){side, (to_keep ? PIXELS_TO_KEEP : PIXELS_FOR_ONE_RUN) / (side * side)};
}

/* Each of the windows without its smooth part, in the corner of a square of zeros
 * that holds a filter of `size`. The pixels are NULL after an error. */
static SdSquares high_pass_squares(const GPtrArray *windows, int size, GError **error)
{
    const int count = (int)windows->len;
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

SdModel *sd_dictionary_fit(const GPtrArray *windows, SdModel *start, gboolean plant_motifs,
                           const SdSettings *settings, SdWatchFunc watch, const SdJob *job,
                           GError **error)
{
    if (!settings->learn_iterations || !windows->len)
        return sd_model_ref(start);
    const SdSquares squares = high_pass_squares(windows, start->size, error);
    g_autoptr(SdFloats) pixels = squares.pixels;
    if (!pixels || (plant_motifs && !sd_motifs_plant(start, &squares, error)))
        return NULL;
    const SdTraining training = {.pixels = pixels,
                                 .side = squares.side,
                                 .count = squares.count,
                                 .lambda = (float)settings->lambda,
                                 .iterations = settings->learn_iterations,
                                 .watch = watch,
                                 .warm_start = TRUE};
    return sd_learn_dictionary(&training, start, job, error);
}

gboolean sd_dictionary_keep_motifs(SdModel *model, const GPtrArray *windows, GError **error)
{
    const SdSquares squares = high_pass_squares(windows, SD_MOTIF_SIDE, error);
    g_autoptr(SdFloats) pixels = squares.pixels;
    return pixels && sd_motifs_keep(model, &squares, windows, error);
}
