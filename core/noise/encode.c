#include "base/vector.h"
#include "noise/encoding.h"

#include <math.h>

/* Past this many times the image's range, squares of sums would leave single precision. */
#define LARGEST_VALUE 1e6f

/* Noise all but never leaves this many equal pixels in a line; the edge of a border does. */
#define RUN 12
#define RUN_MARK 16.0f

#define INVERSE_SQRT6 0.40824829f
#define INVERSE_SQRT18 0.23570226f

/* The sRGB curve, continued above 1 and mirrored below 0. */
static float encode(float light)
{
    const float size = fabsf(light);
    return size <= 0.0031308f ? 12.92f * light
                              : copysignf(1.055f * powf(size, 1 / 2.4f) - 0.055f, light);
}

static float decode(float value)
{
    const float size = fabsf(value);
    return size <= 0.04045f ? value / 12.92f
                            : copysignf(powf((size + 0.055f) / 1.055f, 2.4f), value);
}

INLINE void map_values(const SdEncoding *encoding, SdPlanes *planes, float (*curve)(float))
{
    for (int row = 0; row < encoding->channels * planes->rect.height; row++)
        for (int x = 0; x < planes->rect.width; x++)
            planes->data[row * planes->stride + x] = curve(planes->data[row * planes->stride + x]);
}

INLINE IntVec is_valid(const SdEncoding *encoding, const SdPlanes *planes, const float *pixels)
{
    const int channels = encoding->channels, plane_size = planes->rect.height * planes->stride;
    IntVec valid = ~(IntVec){0};
    if (planes->count > channels)
        valid = vec_load(pixels + channels * plane_size) > 0;
    for (int c = 0; c < channels; c++)
        valid &= vec_abs(vec_load(pixels + c * plane_size)) < LARGEST_VALUE * encoding->scale;
    return valid;
}

static gboolean has_invalid(const SdEncoding *encoding, const SdPlanes *planes)
{
    IntVec found = {0};
    for (int y = 0; y < planes->rect.height; y++)
        for (int x = 0; x < planes->rect.width; x += LANES)
            found |= ~is_valid(encoding, planes, planes->data + y * planes->stride + x) &
                     ((IntVec){LANE_NUMBERS} + x < planes->rect.width);
    return vec_sum(__builtin_convertvector(found, Vec)) != 0;
}

static gboolean to_perceptual(const SdEncoding *encoding, SdPlanes *planes)
{
    const gboolean found = has_invalid(encoding, planes);
    const int size = planes->rect.height * planes->stride;
    const float factor = 1 / encoding->scale;
    for (float *at = planes->data; (found || factor != 1) && at < planes->data + size;
         at += LANES) {
        const IntVec valid = is_valid(encoding, planes, at);
        for (int c = 0; c < encoding->channels; c++)
            vec_store(at + c * size,
                      vec_select(valid, factor * vec_load(at + c * size), vec_fill(NAN)));
    }
    if (encoding->linear)
        map_values(encoding, planes, encode);
    return found;
}

static void from_perceptual(const SdEncoding *encoding, SdPlanes *planes)
{
    if (encoding->linear)
        map_values(encoding, planes, decode);
    if (encoding->scale == 1)
        return;
    for (int at = 0; at < encoding->channels * planes->rect.height * planes->stride; at += LANES)
        vec_store(planes->data + at, encoding->scale * vec_load(planes->data + at));
}

/* Written in differences from green, so that grey has no chroma at all and comes back as grey. */
static void to_opponent(const SdEncoding *encoding, SdPlanes *planes)
{
    const int size = encoding->channels == 3 ? planes->rect.height * planes->stride : 0;
    for (float *at = planes->data; at < planes->data + size; at += LANES) {
        const Vec green = vec_load(at + size);
        const Vec red = vec_load(at) - green, blue = vec_load(at + 2 * size) - green;
        vec_store(at, green + (red + blue) * (1.0f / 3 - encoding->tilt * INVERSE_SQRT18));
        vec_store(at + size, (red - blue) * INVERSE_SQRT6);
        vec_store(at + 2 * size, (red + blue) * INVERSE_SQRT18);
    }
}

static void from_opponent(const SdEncoding *encoding, SdPlanes *planes)
{
    const int size = encoding->channels == 3 ? planes->rect.height * planes->stride : 0;
    for (float *at = planes->data; at < planes->data + size; at += LANES) {
        const Vec half_difference = vec_load(at + size) * (0.5f / INVERSE_SQRT6);
        const Vec half_sum = vec_load(at + 2 * size) * (0.5f / INVERSE_SQRT18);
        const Vec green =
            vec_load(at) - half_sum * (2.0f / 3 - 2 * encoding->tilt * INVERSE_SQRT18);
        vec_store(at, green + (half_sum + half_difference));
        vec_store(at + size, green);
        vec_store(at + 2 * size, green + (half_sum - half_difference));
    }
}

/* Where the pixel `step` floats away has the same value in every channel. */
INLINE IntVec repeats(const float *pixels, int step, int channels, int plane_size)
{
    IntVec same = ~(IntVec){0};
    for (int c = 0; c < channels; c++)
        same &= vec_load(pixels + c * plane_size) == vec_load(pixels + c * plane_size + step);
    return same;
}

/* Where a run of RUN equal pixels begins, given those whose next pixel repeats them. */
INLINE IntVec starts_run(IntVec same, const float *pixels, int step, int channels, int plane_size)
{
    for (int i = 2; i < RUN && vec_less_bits(__builtin_convertvector(same, Vec), (Vec){0}); i++)
        same &= repeats(pixels, i * step, channels, plane_size);
    return same;
}

static void mark(const SdEncoding *encoding, SdPlanes *planes)
{
    const int channels = encoding->channels, stride = planes->stride;
    const int width = planes->rect.width, height = planes->rect.height, size = height * stride;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x += LANES) {
            float *pixels = planes->data + y * stride + x;
            IntVec clipped = {0};
            for (int c = 0; c < channels; c++) {
                const Vec value = vec_load(pixels + c * size);
                clipped -= (value <= encoding->floor) | (value >= encoding->ceiling);
            }
            vec_store(pixels + channels * size,
                      __builtin_convertvector(clipped, Vec) / (float)channels);

            const IntVec room = width - x - (IntVec){LANE_NUMBERS};
            const IntVec right = (room > 1) & repeats(pixels, 1, channels, size);
            const IntVec below =
                y + 1 < height ? repeats(pixels, stride, channels, size) : (IntVec){0};
            IntVec run = starts_run(right & (room >= RUN), pixels, 1, channels, size);
            if (y + RUN <= height)
                run |= starts_run(below, pixels, stride, channels, size);
            vec_store(pixels + (channels + 1) * size,
                      vec_select(run, vec_fill(RUN_MARK),
                                 -0.5f * __builtin_convertvector(right + below, Vec)));
        }
}

SD_DEFINE_KERNELS(SdEncodingKernels, sd_encoding_kernels) = {
    has_invalid, to_perceptual, from_perceptual, to_opponent, from_opponent, mark};
