/* The stages that go down the scales and come back up. */
#include "base/pixels.h"
#include "base/vector.h"
#include "pipeline/stages.h"

/* Of a pixel's two neighbours each way, in the blur that picks the low frequencies. */
static const float MERGE_BLUR = 0.2f;

static gboolean halve(G_GNUC_UNUSED const void *data, SdPlanes *const *in, SdPlanes *out,
                      G_GNUC_UNUSED GError **error)
{
    sd_pixel_kernels()->halve(in[0], out);
    return TRUE;
}

/* Blurring and then doubling by linear interpolation, as one filter: the value a quarter of a pixel
 * from `at` towards `at + step`. */
INLINE Vec between(const float *at, int step)
{
    const float side = MERGE_BLUR, centre = 1 - 2 * MERGE_BLUR;
    return 0.75f * side * vec_load(at - step) + (0.75f * centre + 0.25f * side) * vec_load(at) +
           (0.75f * side + 0.25f * centre) * vec_load(at + step) +
           0.25f * side * vec_load(at + 2 * step);
}

static gboolean subtract(G_GNUC_UNUSED const void *data, SdPlanes *const *in, SdPlanes *out,
                         G_GNUC_UNUSED GError **error)
{
    for (int at = 0; at < out->count * out->rect.height * out->stride; at += LANES)
        vec_store(out->data + at, vec_load(in[0]->data + at) - vec_load(in[1]->data + at));
    return TRUE;
}

/* out = fine + double(blur(missing)) */
static gboolean merge(G_GNUC_UNUSED const void *data, SdPlanes *const *in, SdPlanes *out,
                      GError **error)
{
    const SdPlanes *fine = in[0], *missing = in[1];
    const SdRect rect = out->rect, small = missing->rect;
    const int length = missing->stride + 2 * LANES;
    g_autoptr(SdFloats) row = sd_floats_new(3 * (gsize)length, error);
    if (!row)
        return FALSE;
    float *doubled = row + length;

    for (int plane = 0; plane < out->count; plane++)
        for (int y = rect.y; y < rect.y + rect.height; y++) {
            const float *centres = sd_planes_at(missing, plane, small.x, y / 2);
            for (int x = 0; x < small.width; x += LANES)
                vec_store(row + x,
                          between(centres + x, y % 2 ? missing->stride : -missing->stride));
            for (int x = 0; x < small.width - 2 * SD_MERGE_MARGIN; x += LANES) {
                const float *at = row + SD_MERGE_MARGIN + x;
                const Vec even = between(at, -1), odd = between(at, 1);
                vec_store(doubled + 2 * x, vec_zip_low(even, odd));
                vec_store(doubled + 2 * x + LANES, vec_zip_high(even, odd));
            }
            for (int x = 0; x < rect.width; x += LANES)
                vec_store(sd_planes_at(out, plane, rect.x + x, y),
                          vec_load(sd_planes_at(fine, plane, rect.x + x, y)) +
                              vec_load(doubled + rect.x % 2 + x));
        }
    return TRUE;
}

SD_DEFINE_KERNELS(SdScaleKernels, sd_scale_kernels) = {halve, subtract, merge};
