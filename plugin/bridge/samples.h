/* Samples of each precision, to and from floats. babl picks among slightly different conversions by
 * timing them, so its last bits can change from run to run; these cannot. */
#pragma once

#include <babl/babl.h>
#include <glib.h>

typedef struct {
    const char *type; /* babl's name for it */
    gboolean finer;   /* holds values that a float does not */
    void (*decode)(const void *samples, float *values, gsize count);
    /* Integers are rounded and clamped. Where `finer` is set, `samples` must hold the originals:
     * those that decode to their value stay as they are. */
    void (*encode)(const float *values, void *samples, gsize count);
} SdSampleType;

/* NULL for a format whose samples are of none of GIMP's six precisions. */
const SdSampleType *sd_sample_type(const Babl *format);
