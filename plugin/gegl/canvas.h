/* One input image, one preset, and as much of the result as has been asked for. GIMP asks in chunks
 * far smaller than the margins that denoising needs, so the work is done in large blocks and kept.
 * It also makes a new operation for each export and duplicate, so equal canvases are shared. */
#pragma once

#include "bridge.h"

typedef struct SdCanvas SdCanvas;

/* The canvas for a copy-on-write snapshot of `area` of the input. Without a preset it shows the
 * input as it is. Release an older canvas only afterwards: its analysis may still serve. */
SdCanvas *sd_canvas_get(GeglBuffer *input, const GeglRectangle *area, const SdPreset *preset);
void sd_canvas_release(SdCanvas *canvas);

/* The snapshot, borrowed. */
GeglBuffer *sd_canvas_input(const SdCanvas *canvas);

/* Fills `rect` of the output, in which the canvas lies moved by x and y. A failure is reported
 * once; from then on the input is shown. */
gboolean sd_canvas_draw(SdCanvas *canvas, const GeglRectangle *rect, int x, int y,
                        GeglBuffer *output, GError **error);
/* The share of the input that has been denoised. */
double sd_canvas_progress(const SdCanvas *canvas);
