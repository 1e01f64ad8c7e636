/* Gives back part of what was removed from luma, where there is texture for it to belong to.
 *
 * Faint texture shows in two ways: some of it is still in the result, and what was removed holds
 * more than the noise. A flat area shows neither, and stays clean. */
#include "pipeline/stages.h"

enum {
    NOISY,
    RESULT,
    GAIN,
    /* Texture is judged over a square that reaches this far. */
    REACH = 4,
    SIDE = 2 * REACH + 1,
};

/* Against the noise's variance: what chance alone lets the removed part hold, and the texture at
 * which half as much as can be is given back. */
static const float CHANCE = 1.15f;
static const float HALF_TEXTURE = 0.2f;
static const float MOST_GIVEN = 0.7f;

typedef struct {
    float detail, variance;
    int gain_shift;
} Detail;

/* Fills two planes: the square of what was removed, and that of the result's Laplacian. */
static void find_energies(SdPlanes *const *in, SdPlanes *energies)
{
    const SdRect rect = energies->rect;
    const int stride = in[RESULT]->stride;
    for (int y = rect.y; y < rect.y + rect.height; y++) {
        const float *noisy = sd_planes_at(in[NOISY], 0, rect.x, y);
        const float *result = sd_planes_at(in[RESULT], 0, rect.x, y);
        float *restrict removed = sd_planes_at(energies, 0, rect.x, y);
        float *restrict kept = sd_planes_at(energies, 1, rect.x, y);
        for (int x = 0; x < rect.width; x++) {
            const float bend =
                result[x] - 0.25f * (result[x - 2] + result[x + 2] + result[x - 2 * stride] +
                                     result[x + 2 * stride]);
            removed[x] = (noisy[x] - result[x]) * (noisy[x] - result[x]);
            kept[x] = bend * bend;
        }
    }
}

/* The means over the squares along one row. `columns` is scratch. */
static void box_means(const SdPlanes *energies, int plane, int y, float *restrict columns,
                      float *restrict means)
{
    const int width = energies->rect.width;
    const float *top = sd_planes_at(energies, plane, energies->rect.x, y - REACH);
    for (int x = 0; x < width; x++) {
        columns[x] = 0;
        for (int i = 0; i < SIDE; i++)
            columns[x] += top[i * energies->stride + x];
    }
    for (int x = 0; x + SIDE <= width; x++) {
        means[x] = 0;
        for (int i = 0; i < SIDE; i++)
            means[x] += columns[x + i] * (1.0f / (SIDE * SIDE));
    }
}

static gboolean give_back(const void *data, SdPlanes *const *in, SdPlanes *out, GError **error)
{
    const Detail *detail = data;
    const SdRect rect = out->rect;
    g_autoptr(SdPlanes) energies = sd_planes_new(sd_rect_grow(rect, REACH), 2, error);
    if (!energies)
        return FALSE;
    find_energies(in, energies);
    for (int plane = 0; plane < out->count; plane++)
        sd_planes_copy(out, plane, in[RESULT], plane);

    g_autofree float *columns = g_new(float, 3 * (gsize)energies->stride);
    float *removed = columns + energies->stride, *kept = removed + energies->stride;
    for (int y = rect.y; y < rect.y + rect.height; y++) {
        box_means(energies, 0, y, columns, removed);
        box_means(energies, 1, y, columns, kept);
        const float *noisy = sd_planes_at(in[NOISY], 0, rect.x, y);
        float *luma = sd_planes_at(out, 0, rect.x, y);
        for (int x = 0; x < rect.width; x++) {
            const float noise =
                detail->variance * sd_gain_at(in[GAIN], detail->gain_shift, 0, rect.x + x, y);
            const float texture = kept[x] + MAX(removed[x] - CHANCE * noise, 0);
            const float share = texture / (texture + HALF_TEXTURE * noise + 1e-30f);
            luma[x] += detail->detail * MOST_GIVEN * share * (noisy[x] - luma[x]);
        }
    }
    return TRUE;
}

SdStage sd_detail_stage(const SdNoisyImage *image, SdStage *result, const SdNoise *noise,
                        float amount)
{
    const Detail detail = {amount, sd_noise_variance(noise, 0, 0), sd_gain_shift(image)};
    return (SdStage){.planes = result->planes,
                     .inputs = {[NOISY] = {image->noisy, REACH, 1},
                                [RESULT] = {result, REACH + 2},
                                [GAIN] = sd_gain_input(image, 0)},
                     .run = give_back,
                     .data = g_memdup2(&detail, sizeof detail),
                     .free_data = g_free};
}
