#include "base/pixels.h"
#include "base/vector.h"

/* With a constant count, the compiler makes shuffles of these loops. */
INLINE void move_rows(float *restrict pixels, float *restrict data, const SdPlanes *planes,
                      int count, gboolean split)
{
    const gssize width = planes->rect.width, height = planes->rect.height, stride = planes->stride;
    for (gssize y = 0; y < height; y++, pixels += width * count, data += stride)
#pragma GCC ivdep
        for (gssize x = 0; x < width; x++)
            for (int c = 0; c < count; c++)
                if (split)
                    data[c * height * stride + x] = pixels[x * count + c];
                else
                    pixels[x * count + c] = data[c * height * stride + x];
}

INLINE void move(float *pixels, const SdPlanes *planes, gboolean split)
{
    UNROLL
    for (int count = 1; count <= 4; count++)
        if (planes->count == count)
            move_rows(pixels, planes->data, planes, count, split);
    if (planes->count > 4)
        move_rows(pixels, planes->data, planes, planes->count, split);
}

static void split(const float *pixels, SdPlanes *planes)
{
    move((float *)pixels, planes, TRUE);
}

static void interleave(const SdPlanes *planes, float *pixels)
{
    move(pixels, planes, FALSE);
}

static void add(SdPlanes *to, int to_plane, const SdPlanes *from, int from_plane)
{
    const SdRect both = sd_rect_intersect(to->rect, from->rect);
    for (int y = both.y; y < both.y + both.height; y++) {
        float *restrict sums = sd_planes_at(to, to_plane, both.x, y);
        const float *restrict values = sd_planes_at(from, from_plane, both.x, y);
        for (int x = 0; x < both.width; x++)
            sums[x] += values[x];
    }
}

static void halve(const SdPlanes *fine, SdPlanes *coarse)
{
    const SdRect rect = coarse->rect;
    for (int plane = 0; plane < coarse->count; plane++)
        for (int y = rect.y; y < rect.y + rect.height; y++) {
            const float *restrict upper = sd_planes_at(fine, plane, 2 * rect.x, 2 * y);
            const float *restrict lower = upper + fine->stride;
            float *restrict means = sd_planes_at(coarse, plane, rect.x, y);
            for (gssize x = 0; x < rect.width; x++)
                means[x] =
                    0.25f * ((upper[2 * x] + lower[2 * x]) + (upper[2 * x + 1] + lower[2 * x + 1]));
        }
}

SD_DEFINE_KERNELS(SdPixelKernels, sd_pixel_kernels) = {split, interleave, add, halve};
