#include "samples.h"

#include <math.h>
#include <string.h>

static guint32 bits_of(float value)
{
    guint32 bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* NaN becomes 0. */
static float clamp_unit(float value)
{
    const float positive = value > 0 ? value : 0;
    return positive < 1 ? positive : 1;
}

/* C has no portable half type: it has a sign, 5 bits of exponent and 10 of fraction. */
static float float_of_half(guint16 half)
{
    const guint32 exponent = half >> 10 & 31, fraction = half & 1023;
    float value = (float)fraction * 0x1p-24f;
    if (exponent > 0) {
        const guint32 bits = (exponent == 31 ? 255 : exponent + 112) << 23 | fraction << 13;
        memcpy(&value, &bits, sizeof value);
    }
    return half & 0x8000 ? -value : value;
}

/* Rounds to the nearest, ties to even. A finite value stays finite. */
static guint16 half_of_float(float value)
{
    const guint32 sign = bits_of(value) >> 16 & 0x8000, bits = bits_of(fabsf(value));
    if (!isfinite(value))
        return sign | 0x7C00 | MAX(bits >> 13 & 1023, (guint32)(isnan(value) != 0));
    if (fabsf(value) < 0x1p-14f)
        return sign | (guint32)lrintf(fabsf(value) * 0x1p24f);
    return sign | MIN((bits - (112u << 23) + 0xFFF + (bits >> 13 & 1)) >> 13, 0x7BFF);
}

/* DECODE is the float for `sample`, and ENCODE the sample for `value`. */
#define SAMPLE_TYPE(name, Type, KIND, FINER, DECODE, ENCODE)                                       \
    static float value_of_##name(Type sample)                                                      \
    {                                                                                              \
        return DECODE;                                                                             \
    }                                                                                              \
    static void decode_##name(const void *samples, float *values, gsize count)                     \
    {                                                                                              \
        for (gsize i = 0; i < count; i++)                                                          \
            values[i] = value_of_##name(((const Type *)samples)[i]);                               \
    }                                                                                              \
    static void encode_##name(const float *values, void *samples, gsize count)                     \
    {                                                                                              \
        for (gsize i = 0; i < count; i++) {                                                        \
            const float value = values[i];                                                         \
            if (!(FINER) || bits_of(value) != bits_of(value_of_##name(((Type *)samples)[i])))      \
                ((Type *)samples)[i] = (Type)(ENCODE);                                             \
        }                                                                                          \
    }                                                                                              \
    static const SdSampleType type_##name = {#name, sizeof(Type),  SD_SAMPLE_##KIND,               \
                                             FINER, decode_##name, encode_##name}

SAMPLE_TYPE(u8, guint8, UNSIGNED, FALSE, sample / 255.0f, clamp_unit(value) * 255.0f + 0.5f);
SAMPLE_TYPE(u16, guint16, UNSIGNED, FALSE, sample / 65535.0f, clamp_unit(value) * 65535.0f + 0.5f);
SAMPLE_TYPE(u32, guint32, UNSIGNED, TRUE, (float)(sample / 4294967295.0),
            clamp_unit(value) * 4294967295.0 + 0.5);
SAMPLE_TYPE(float, float, FLOAT, FALSE, sample, value);
SAMPLE_TYPE(double, double, FLOAT, TRUE, (float)sample, value);
SAMPLE_TYPE(half, guint16, FLOAT, FALSE, float_of_half(sample), half_of_float(value));
SAMPLE_TYPE(s16, gint16, SIGNED, FALSE, sample / 32767.0f,
            lrintf(fminf(fmaxf(value * 32767.0f, G_MININT16), G_MAXINT16)));
SAMPLE_TYPE(s32, gint32, SIGNED, TRUE, (float)(sample / 2147483647.0),
            lrint(fmin(fmax((double)value *G_MAXINT32, G_MININT32), G_MAXINT32)));

static const SdSampleType *const types[] = {&type_u8,    &type_u16,    &type_u32,
                                            &type_s16,   &type_s32,    &type_half,
                                            &type_float, &type_double, NULL};

const SdSampleType *sd_sample_type(const char *name)
{
    const SdSampleType *const *type = types;
    while (*type && !g_str_equal((*type)->name, name))
        type++;
    return *type;
}

const SdSampleType *sd_sample_type_of(SdSampleKind kind, int bytes)
{
    const SdSampleType *const *type = types;
    while (*type && ((*type)->kind != kind || (*type)->bytes != bytes))
        type++;
    return *type;
}

float sd_sample_step(const SdSampleType *type)
{
    return type == sd_sample_type("u8") ? 1.0f / 255 : 0;
}
