/* A picture of a model's atoms. */
#include "sparse.h"

#include <math.h>

#define GAP 1 /* black pixels around each atom */

static void draw_atom(const float *atom, int size, guint8 *corner, int stride)
{
    float peak = G_MINFLOAT;
    for (int i = 0; i < size * size; i++)
        peak = fmaxf(peak, fabsf(atom[i]));
    for (int y = 0; y < size; y++)
        for (int x = 0; x < size; x++)
            corner[y * stride + x] = (guint8)lroundf(128 + 127 * (atom[y * size + x] / peak));
}

guint8 *sd_model_draw(const SdModel *model, int *width, int *height)
{
    /* Near a square, and with a full last row if a little more width allows it. */
    const int fewest = (int)ceil(sqrt(model->count));
    const int columns =
        model->count % fewest != 0 && model->count % (fewest + 1) == 0 ? fewest + 1 : fewest;
    const int rows = (model->count + columns - 1) / columns;
    const int cell = model->size + GAP;
    *width = columns * cell + GAP;
    *height = rows * cell + GAP;

    guint8 *pixels = g_malloc0_n(*height, *width);
    for (int atom = 0; atom < model->count; atom++) {
        const gsize x = GAP + atom % columns * cell;
        const gsize y = GAP + atom / columns * cell;
        draw_atom(model->atoms + (gsize)atom * model->size * model->size, model->size,
                  pixels + y * *width + x, *width);
    }
    return pixels;
}
