/* A drawable and the selection on it, as the library reads them. */
#pragma once

#include "bridge.h"
#include "host.h"

typedef struct {
    Drawable drawable;
    SdBridge *bridge;       /* all of the drawable */
    GeglRectangle selected; /* the selection's bounds in the drawable; empty if they do not meet */
    GeglBuffer *selection;  /* NULL if nothing is selected, which stands for everything */
    gboolean covers_all;    /* the selection is only a sample, and limits nothing */
    GeglRectangle bounds;   /* of what is to be worked on */
    int x, y;               /* the drawable's corner in the image */
} Source;

/* Refuses an indexed drawable. */
Source *source_new(Drawable drawable, GError **error);
void source_free(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)

void source_cover_all(Source *source, gboolean on);

/* Opens one or more drawables, as an array of Source. */
GPtrArray *source_open_all(const Drawable *drawables, int count, GError **error);

/* The nearest pixels to `rect`, which lies in the buffer as seen from x and y at this scale. */
gpointer source_read_scaled(GeglBuffer *buffer, const GeglRectangle *rect, double scale, int x,
                            int y, const Babl *format);
/* How far each pixel of `rect` is selected, from 0 to 255, with the drawable at this scale. */
guint8 *source_read_selection(const Source *source, const GeglRectangle *rect, double scale);
/* What lies in `bounds`, transparent where it is not selected. It borrows the source. */
SdImage source_selected_image(const Source *source);

/* Sets an error from a format with one %s, for the drawable's name, and returns FALSE. */
gboolean source_refuse(Drawable drawable, const char *format, GError **error);
