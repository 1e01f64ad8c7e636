#include "samples.h"

#include <string.h>

void samples_to_floats(VipsBandFormat type, const void *samples, float *floats, gsize count)
{
    if (type == VIPS_FORMAT_UCHAR)
        for (gsize i = 0; i < count; i++)
            floats[i] = (float)((const guint8 *)samples)[i] / G_MAXUINT8;
    else if (type == VIPS_FORMAT_USHORT)
        for (gsize i = 0; i < count; i++)
            floats[i] = (float)((const guint16 *)samples)[i] / G_MAXUINT16;
    else
        memcpy(floats, samples, count * sizeof(float));
}

/* Comparisons, since fminf() and lroundf() would keep the loops from being vectorised. */
static inline int quantise(float value, float white)
{
    const float rounded = value * white + 0.5f;
    const float positive = rounded > 0 ? rounded : 0;
    return (int)(positive < white ? positive : white);
}

void samples_from_floats(VipsBandFormat type, const float *floats, void *samples, gsize count)
{
    if (type == VIPS_FORMAT_UCHAR)
        for (gsize i = 0; i < count; i++)
            ((guint8 *)samples)[i] = quantise(floats[i], G_MAXUINT8);
    else if (type == VIPS_FORMAT_USHORT)
        for (gsize i = 0; i < count; i++)
            ((guint16 *)samples)[i] = quantise(floats[i], G_MAXUINT16);
    else
        memcpy(samples, floats, count * sizeof(float));
}
