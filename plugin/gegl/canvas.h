/* One input image and as much of its denoised form as has been asked for. GIMP asks in chunks far
 * smaller than the margins that denoising needs, so the work is done in large blocks and kept. */
#pragma once

#include "bridge.h"

typedef struct SdCanvas SdCanvas;

/* Keeps a copy-on-write snapshot of `area` of the input. */
SdCanvas *sd_canvas_new(GeglBuffer *input, const GeglRectangle *area);
void sd_canvas_free(SdCanvas *canvas);

/* Fills `rect` of the output. Without a preset, or on failure, it gets the input's own pixels. */
gboolean sd_canvas_draw(SdCanvas *canvas, const SdPreset *preset, const GeglRectangle *rect,
                        GeglBuffer *output, GError **error);
/* For when the preset has changed. The analysis stays for as long as it serves. */
void sd_canvas_clear(SdCanvas *canvas);
