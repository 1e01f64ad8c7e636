/* What is drawn over the preview's picture. Each function is given the area's context. */
#pragma once

#include "compose.h"

/* `side` is -1 for a caption left of x, and 1 for one right of it. */
void overlay_caption(GtkWidget *area, cairo_t *cr, const char *text, int x, int side);
/* Light on dark, so that it shows on any picture. With no width it is a line. */
void overlay_frame(cairo_t *cr, const GeglRectangle *rect, gboolean coloured);
/* The scale of the noise map, at the bottom left. */
void overlay_legend(GtkWidget *area, cairo_t *cr, const Layout *layout);
