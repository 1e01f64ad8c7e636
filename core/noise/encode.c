/* Takes planes to the space of an encoding, and back. */
#include "noise/encoding.h"
#include "noise/opponent.h"

#include <math.h>

/* Past this many times the image's range, a value marks a pixel with no data. */
#define LARGEST_VALUE 1e6f
/* Perceptual values past this grow as a logarithm. A window or a lamp that is thousands of times
 * brighter than the rest would otherwise swamp its neighbours in single precision. */
#define KNEE 2.0f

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

static float compress(float value)
{
    return fabsf(value) > KNEE ? copysignf(KNEE + log1pf(fabsf(value) - KNEE), value) : value;
}

static float expand(float value)
{
    return fabsf(value) > KNEE ? copysignf(KNEE + expm1f(fabsf(value) - KNEE), value) : value;
}

static gboolean passes_knee(const SdEncoding *encoding, const SdPlanes *planes)
{
    IntVec found = {0};
    for (int row = 0; row < encoding->channels * planes->rect.height; row++)
        for (int x = 0; x < planes->rect.width; x += LANES)
            found |= (vec_abs(vec_load(planes->data + row * planes->stride + x)) > KNEE) &
                     ((IntVec){LANE_NUMBERS} + x < planes->rect.width);
    return vec_sum(__builtin_convertvector(found, Vec)) != 0;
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
    if (passes_knee(encoding, planes))
        map_values(encoding, planes, compress);
    return found;
}

static void from_perceptual(const SdEncoding *encoding, SdPlanes *planes)
{
    if (passes_knee(encoding, planes))
        map_values(encoding, planes, expand);
    if (encoding->linear)
        map_values(encoding, planes, decode);
    if (encoding->scale == 1)
        return;
    for (int at = 0; at < encoding->channels * planes->rect.height * planes->stride; at += LANES)
        vec_store(planes->data + at, encoding->scale * vec_load(planes->data + at));
}

INLINE void mix_planes(const SdEncoding *encoding, float tilt, SdPlanes *planes,
                       void (*mix)(Vec planes[3], float tilt))
{
    const int size = encoding->channels == 3 ? planes->rect.height * planes->stride : 0;
    for (float *at = planes->data; at < planes->data + size; at += LANES) {
        Vec values[3] = {vec_load(at), vec_load(at + size), vec_load(at + 2 * size)};
        mix(values, tilt);
        UNROLL
        for (int plane = 0; plane < 3; plane++)
            vec_store(at + plane * size, values[plane]);
    }
}

static void to_opponent(const SdEncoding *encoding, float tilt, SdPlanes *planes)
{
    const int lone = tilt == 0 ? sd_lone_channel(encoding) : -1;
    for (int c = 0; lone >= 0 && c < 3; c++)
        if (c != lone)
            sd_planes_copy(planes, c, planes, lone);
    mix_planes(encoding, tilt, planes, to_opponent_vectors);
}

static void from_opponent(const SdEncoding *encoding, float tilt, SdPlanes *planes)
{
    mix_planes(encoding, tilt, planes, from_opponent_vectors);
    const int lone = tilt == 0 ? sd_lone_channel(encoding) : -1;
    const gsize size = (gsize)planes->rect.height * planes->stride;
    for (int c = 0; lone >= 0 && c < 3; c++)
        if (c != lone)
            memset(planes->data + c * size, 0, size * sizeof(float));
}

SD_DEFINE_KERNELS(SdEncodingKernels, sd_encoding_kernels) = {
    has_invalid, to_perceptual, from_perceptual, to_opponent, from_opponent};
