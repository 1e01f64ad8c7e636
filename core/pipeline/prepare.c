/* The first stage: leaves nothing in the planes that could spread to a neighbour. */
#include "base/vector.h"
#include "pipeline/stages.h"

#include <math.h>

/* A hot pixel stands this many standard deviations above all around it, and at least this high. */
static const float HOT_SIGMAS = 5;
static const float HOT_LEAST = 0.18f;
/* The quick first test: this many typical standard deviations above four pixels nearby. */
static const float FIRST_SIGMAS = 3.5f;
/* A lens gives a star's neighbours more than this share of its height. */
static const float STAR_SKIRT = 0.12f;
/* Demosaicing spreads a hot pixel over 3×3, but leaves the other colours under this share. */
static const float HOT_OTHER_COLOURS = 0.25f;

/* An invalid pixel takes the nearest valid one's mirror image, or else that pixel itself, so that
 * the edge of a hole is no edge and has noise like the rest. Far from any it is mid-grey. */
static void paint_over(const SdPlanes *in, SdPlanes *out, int x, int y)
{
    static const int directions[][2] = {{-1, 0},  {1, 0},  {0, -1}, {0, 1},
                                        {-1, -1}, {1, -1}, {-1, 1}, {1, 1}};
    for (int distance = 1; distance <= SD_PREPARE_MARGIN; distance++)
        for (gsize i = 0; i < G_N_ELEMENTS(directions); i++) {
            const int dx = directions[i][0], dy = directions[i][1];
            if (isnan(*sd_planes_at(in, 0, x + distance * dx, y + distance * dy)))
                continue;
            int reach = MIN(2 * distance - 1, SD_PREPARE_MARGIN);
            if (isnan(*sd_planes_at(in, 0, x + reach * dx, y + reach * dy)))
                reach = distance;
            for (int c = 0; c < out->count; c++)
                *sd_planes_at(out, c, x, y) = *sd_planes_at(in, c, x + reach * dx, y + reach * dy);
            return;
        }
    for (int c = 0; c < out->count; c++)
        *sd_planes_at(out, c, x, y) = 0.5f;
}

typedef struct {
    float mean, highest;
} Ring;

/* The pixels at exactly this distance. The mean is NaN if one of them is. */
static Ring ring_around(const float *centre, int stride, int distance)
{
    Ring ring = {0, -INFINITY};
    for (int i = -distance; i < distance; i++) {
        const int top = -distance * stride + i, right = i * stride + distance;
        const float sides[] = {centre[top], centre[right], centre[-top], centre[-right]};
        for (int side = 0; side < 4; side++) {
            ring.mean += sides[side] / (float)(8 * distance);
            ring.highest = MAX(ring.highest, sides[side]);
        }
    }
    return ring;
}

/* Looks closely at a pixel that is far above the ring two pixels away. */
static void mend_if_hot(const SdNoise *noise, const SdPlanes *in, SdPlanes *out, int channel, int x,
                        int y)
{
    Ring outer[SD_MAX_PLANES] = {0};
    float luma = 0, other_heights = -INFINITY;
    for (int c = 0; c < out->count; c++) {
        const float *centre = sd_planes_at(in, c, x, y);
        outer[c] = ring_around(centre, in->stride, 2);
        luma += outer[c].mean / (float)out->count;
        if (c != channel)
            other_heights = MAX(other_heights, *centre - outer[c].mean);
    }
    if (isnan(luma))
        return;
    const float *centre = sd_planes_at(in, channel, x, y);
    const Ring near = ring_around(centre, in->stride, 1), far = outer[channel];
    const float sigma = sqrtf(sd_noise_channel_variance(noise) * sd_noise_gain(noise, luma));
    const float height = *centre - far.mean;
    /* Among real detail, a bright point is taken to be more of it. */
    if (!(*centre > near.highest && height > HOT_SIGMAS * sigma &&
          far.highest - far.mean < MAX(FIRST_SIGMAS * sigma, STAR_SKIRT * height)))
        return;

    const gboolean lone =
        near.mean - far.mean<STAR_SKIRT * height && * centre - near.highest> height / 2;
    const gboolean one_colour = out->count > 1 && other_heights < HOT_OTHER_COLOURS * height;
    const SdRect spot =
        sd_rect_intersect(sd_rect_grow((SdRect){x, y, 1, 1}, lone ? 0 : 1), out->rect);
    for (int row = spot.y; (lone || one_colour) && row < spot.y + spot.height; row++)
        for (int column = spot.x; column < spot.x + spot.width; column++)
            *sd_planes_at(out, channel, column, row) = lone ? near.mean : far.mean;
}

static void mend_hot_pixels(const SdNoise *noise, const SdPlanes *in, SdPlanes *out)
{
    const Vec least =
        vec_fill(MAX(HOT_LEAST, FIRST_SIGMAS * sqrtf(sd_noise_channel_variance(noise))));

    const SdRect area = sd_rect_grow(out->rect, 1);
    const int down = 2 * in->stride, right = area.x + area.width;
    for (int c = 0; c < out->count; c++)
        for (int y = area.y; y < area.y + area.height; y++)
            for (int x = area.x; x < right; x += LANES) {
                const float *at = sd_planes_at(in, c, x, y);
                const Vec around = vec_max(vec_max(vec_load(at - 2), vec_load(at + 2)),
                                           vec_max(vec_load(at - down), vec_load(at + down)));
                for (unsigned bits = vec_less_bits(least, vec_load(at) - around); bits;
                     bits &= bits - 1)
                    if (x + __builtin_ctz(bits) < right)
                        mend_if_hot(noise, in, out, c, x + __builtin_ctz(bits), y);
            }
}

static gboolean run(const void *data, SdPlanes *const *in, SdPlanes *out,
                    G_GNUC_UNUSED GError **error)
{
    const SdTreatment *treatment = data;
    const SdEncoding *encoding = &treatment->noise->encoding;
    const SdRect rect = out->rect;
    const gboolean has_invalid = sd_encoding_kernels()->to_perceptual(encoding, in[0]);
    for (int c = 0; c < out->count; c++)
        sd_planes_copy(out, c, in[0], c);

    if (treatment->hot_pixels)
        mend_hot_pixels(treatment->noise, in[0], out);
    for (int y = rect.y; has_invalid && y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++)
            if (isnan(*sd_planes_at(in[0], 0, x, y)))
                paint_over(in[0], out, x, y);
    sd_encoding_kernels()->to_opponent(encoding, out);
    return TRUE;
}

SD_DEFINE_KERNELS(SdPrepareKernels, sd_prepare_kernels) = {run};
