/* The first stage: leaves nothing in the planes that could spread to a neighbour. */
#include "pipeline/stages.h"

#include <math.h>

enum {
    PAINT_REACH = 4,
    /* Stripes are not removed from the outermost pixels. */
    MARGIN = SD_SPECK_MARGIN + 1,
};

/* An invalid pixel takes the nearest valid one's mirror image, or else that pixel itself, so that
 * the edge of a hole is no edge and has noise like the rest. Far from any it is mid-grey. */
static void paint_over(const SdPlanes *in, SdPlanes *out, int x, int y)
{
    static const int directions[][2] = {{-1, 0},  {1, 0},  {0, -1}, {0, 1},
                                        {-1, -1}, {1, -1}, {-1, 1}, {1, 1}};
    for (int distance = 1; distance <= PAINT_REACH; distance++)
        for (gsize i = 0; i < G_N_ELEMENTS(directions); i++) {
            const int dx = directions[i][0], dy = directions[i][1];
            if (isnan(*sd_planes_at(in, 0, x + distance * dx, y + distance * dy)))
                continue;
            int reach = MIN(2 * distance - 1, PAINT_REACH);
            if (isnan(*sd_planes_at(in, 0, x + reach * dx, y + reach * dy)))
                reach = distance;
            for (int c = 0; c < out->count; c++)
                *sd_planes_at(out, c, x, y) = *sd_planes_at(in, c, x + reach * dx, y + reach * dy);
            return;
        }
    for (int c = 0; c < out->count; c++)
        *sd_planes_at(out, c, x, y) = 0.5f;
}

static gboolean prepare(const void *data, SdPlanes *const *in, SdPlanes *out, GError **error)
{
    const SdPreparation *preparation = data;
    const SdEncoding *encoding = preparation->encoding;
    const SdEncodingKernels *encoder = sd_encoding_kernels();
    const gboolean has_invalid =
        preparation->perceptual ? encoder->has_invalid(&(SdEncoding){out->count, .scale = 1}, in[0])
                                : encoder->to_perceptual(encoding, in[0]);
    if (preparation->stripes)
        sd_stripes_remove(preparation->stripes, out->count, in[0]);
    for (int c = 0; c < out->count; c++)
        sd_planes_copy(out, c, in[0], c);
    if (preparation->specks && !sd_specks_mend(preparation->specks, in[0], out, error))
        return FALSE;

    const SdRect rect = out->rect;
    for (int y = rect.y; has_invalid && y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++)
            if (isnan(*sd_planes_at(in[0], 0, x, y)))
                paint_over(in[0], out, x, y);
    encoder->to_opponent(encoding, preparation->tilt, out);
    return TRUE;
}

SdStage sd_prepare_stage(SdStage *source, const SdPreparation *preparation)
{
    return (SdStage){.planes = preparation->encoding->channels,
                     .inputs = {{source, MARGIN}},
                     .run = prepare,
                     .data = g_memdup2(preparation, sizeof *preparation),
                     .free_data = g_free};
}
