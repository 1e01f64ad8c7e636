/* Samples of each precision, to and from floats. babl picks among slightly different conversions by
 * timing them, so its last bits can change from run to run; these cannot. */
#pragma once

#include <glib.h>

typedef enum {
    SD_SAMPLE_UNSIGNED,
    SD_SAMPLE_SIGNED,
    SD_SAMPLE_FLOAT,
} SdSampleKind;

typedef struct {
    const char *name; /* as babl has it */
    int bytes;
    SdSampleKind kind;
    gboolean finer; /* holds values that a float does not */
    void (*decode)(const void *samples, float *values, gsize count);
    /* Integers are rounded and clamped. Where `finer` is set, `samples` must hold the originals:
     * those that decode to their value stay as they are. */
    void (*encode)(const float *values, void *samples, gsize count);
} SdSampleType;

/* GIMP's six precisions, and the signed integers of scientific files. NULL for any other. */
const SdSampleType *sd_sample_type(const char *name);
const SdSampleType *sd_sample_type_of(SdSampleKind kind, int bytes);
/* The core's SdImage.step for a result that is stored in these samples. */
float sd_sample_step(const SdSampleType *type);
