/* What GIMP 3 and GIMP 2.10 do differently: host3.c and host2.c each provide it, and gimp3.c and
 * gimp2.c register the procedures. All other files keep to the calls that both versions share.
 *
 * libgimp talks to GIMP over one unguarded pipe, and so does a drawable's GeglBuffer. Both belong
 * to the main thread: see dialogs/worker.h. */
#pragma once

#include "format.h"

#include <libgimp/gimp.h>
#include <libgimp/gimpui.h>

#if GIMP_MAJOR_VERSION >= 3
typedef GimpImage *Image;
typedef GimpDrawable *Drawable;
#define NO_OBJECT NULL
#define DRAW_SIGNAL "draw"
#else
/* Objects are plain numbers here, so GIMP 3's casts have nothing to do. */
typedef gint32 Image;
typedef gint32 Drawable;
#define NO_OBJECT (-1)
#define DRAW_SIGNAL "expose-event"
#define GIMP_ITEM(id) (id)
#define GIMP_DRAWABLE(id) (id)
#define GIMP_CHANNEL(id) (id)
#define GIMP_LAYER(id) (id)
#define GIMP_LAYER_MASK(id) (id)
#define gimp_drawable_get_offsets gimp_drawable_offsets
#define gimp_drawable_get_width gimp_drawable_width
#define gimp_drawable_get_height gimp_drawable_height
#define gimp_image_get_width gimp_image_width
#define gimp_image_get_height gimp_image_height
#define gimp_ui_init(name) gimp_ui_init(name, TRUE)
#endif

/* The drawable in hand in each open image, as an array of Drawable. */
GArray *host_open_drawables(void);
/* An image's topmost layer, and how many it has. */
Drawable host_top_layer(Image image, int *count);
gboolean host_has_effects(Drawable layer);
gboolean host_has_channels_or_paths(Image image);

/* On failure these two leave the cause in host_last_error(). */
Image host_load(const char *path);
/* A quality above 0 makes a WebP lossy. */
gboolean host_export(Image image, const char *path, const Format *format, int quality);
const char *host_last_error(void);

/* For a handler of DRAW_SIGNAL, given its second argument. The caller destroys the context. */
cairo_t *host_begin_drawing(GtkWidget *widget, gpointer argument);
/* Paints with the theme's colour for text. */
void host_use_text_colour(GtkWidget *widget, cairo_t *cr, double opacity);
void host_set_cursor(GtkWidget *widget, GdkCursorType type);
void host_pop_up(GtkMenu *menu, GtkWidget *button);
/* The room that windows have on the screen. */
GdkRectangle host_work_area(void);
/* Keeps a scrollbar in sight for as long as there is something to scroll to. */
void host_show_scrollbars(GtkScrolledWindow *window);
