/* Between GEGL's buffers and the core: shared by the plug-in and the GEGL operation. */
#pragma once

#include "samples.h"
#include "sparse.h"

#include <gegl.h>

typedef struct {
    SdImage image; /* for the core; its (0, 0) is the corner of `area` */
    GeglBuffer *buffer;
    GeglRectangle area;
    const Babl *stored; /* sd_bridge_format() of the buffer's format */
    const Babl *floats; /* what the core's floats are, should a caller want to show them */
} SdBridge;

/* NULL for a format whose samples are of none of GIMP's precisions. */
const SdSampleType *sd_bridge_sample_type(const Babl *format);

/* The format in which pixels of `format` are denoised: that very one if it is grey or RGB with no
 * alpha or straight alpha, otherwise the nearest floats. */
const Babl *sd_bridge_format(const Babl *format);

/* Shows `area` of the buffer, or all of it for NULL, to the core, in the buffer's own colour space
 * and encoding. Holds a reference to the buffer. */
SdBridge *sd_bridge_new(GeglBuffer *buffer, const GeglRectangle *area);
void sd_bridge_free(SdBridge *bridge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SdBridge, sd_bridge_free)

/* Denoises `rect`, given in the buffer's coordinates and inside the area, into the same place of
 * `target`, which must be another buffer. Alpha, and each sample that the core leaves as it was,
 * keep their bits at every precision. `analysis` may be NULL if the settings change nothing. */
gboolean sd_bridge_apply(const SdBridge *bridge, const SdAnalysis *analysis,
                         const SdSettings *settings, const GeglRectangle *rect, GeglBuffer *target,
                         const SdJob *job, GError **error);

/* The last step of sd_bridge_apply(), for a caller that has run the core on `rect` itself. */
void sd_bridge_store(const SdBridge *bridge, const SdRect *rect, const float *pixels,
                     GeglBuffer *target);
