#include "samples.h"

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

/* DECODE is the float for `sample`, and ENCODE the sample for `value`. */
#define SAMPLE_TYPE(name, Type, FINER, DECODE, ENCODE)                                             \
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
    static const SdSampleType type_##name = {#name, FINER, decode_##name, encode_##name}

SAMPLE_TYPE(u8, guint8, FALSE, sample / 255.0f, clamp_unit(value) * 255.0f + 0.5f);
SAMPLE_TYPE(u16, guint16, FALSE, sample / 65535.0f, clamp_unit(value) * 65535.0f + 0.5f);
SAMPLE_TYPE(u32, guint32, TRUE, (float)(sample / 4294967295.0),
            clamp_unit(value) * 4294967295.0 + 0.5);
SAMPLE_TYPE(float, float, FALSE, sample, value);
SAMPLE_TYPE(double, double, TRUE, (float)sample, value);

/* C has no portable half type. With no colour model in play, babl only changes the type. */
static void convert(const char *from, const char *to, const void *in, void *out, gsize count)
{
    const Babl *fish =
        babl_fish(babl_format_n(babl_type(from), 1), babl_format_n(babl_type(to), 1));
    babl_process(fish, in, out, (long)count);
}

static void decode_half(const void *samples, float *values, gsize count)
{
    convert("half", "float", samples, values, count);
}

static void encode_half(const float *values, void *samples, gsize count)
{
    convert("float", "half", values, samples, count);
}

static const SdSampleType type_half = {"half", FALSE, decode_half, encode_half};

const SdSampleType *sd_sample_type(const Babl *format)
{
    static const SdSampleType *const types[] = {&type_u8,   &type_u16,   &type_u32,
                                                &type_half, &type_float, &type_double};
    for (gsize i = 0; i < G_N_ELEMENTS(types); i++)
        if (babl_format_get_type(format, 0) == babl_type(types[i]->type))
            return types[i];
    return NULL;
}
