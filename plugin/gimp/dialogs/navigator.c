#include "navigator.h"

#include "overlay.h"
#include "thumbnail.h"

#include <glib/gi18n-lib.h>

#define WIDTH 156
#define HEIGHT 104

typedef struct {
    NavigatorFunc chosen;
    gpointer data;
    GdkPixbuf *picture;
    int x, y;            /* its corner in the widget */
    double across, down; /* its pixels to each of the drawable's */
    GeglRectangle visible;
} Navigator;

static void navigator_free(Navigator *navigator)
{
    g_object_unref(navigator->picture);
    g_free(navigator);
}

static gboolean draw(GtkWidget *widget, gpointer argument, const Navigator *navigator)
{
    const GeglRectangle *visible = &navigator->visible;
    cairo_t *cr = host_begin_drawing(widget, argument);
    host_use_text_colour(widget, cr, 0.08);
    cairo_paint(cr);
    cairo_translate(cr, navigator->x, navigator->y);
    gdk_cairo_set_source_pixbuf(cr, navigator->picture, 0, 0);
    cairo_paint(cr);
    overlay_frame(cr,
                  GEGL_RECTANGLE((int)(visible->x * navigator->across),
                                 (int)(visible->y * navigator->down),
                                 MAX(1, (int)lround(visible->width * navigator->across) - 1),
                                 MAX(1, (int)lround(visible->height * navigator->down) - 1)),
                  FALSE);
    cairo_destroy(cr);
    return TRUE;
}

static gboolean pointed(const Navigator *navigator, GdkEvent *event)
{
    double x, y;
    /* The tooltip asks for every motion, also with no button down. */
    if (event->type == GDK_MOTION_NOTIFY && !(event->motion.state & GDK_BUTTON1_MASK))
        return FALSE;
    gdk_event_get_coords(event, &x, &y);
    navigator->chosen((x - navigator->x) / navigator->across, (y - navigator->y) / navigator->down,
                      navigator->data);
    return TRUE;
}

GtkWidget *navigator_new(const Source *source, NavigatorFunc chosen, gpointer data)
{
    GdkPixbuf *picture = thumbnail_new(source, WIDTH, HEIGHT, GIMP_PIXBUF_SMALL_CHECKS);
    const int width = gdk_pixbuf_get_width(picture), height = gdk_pixbuf_get_height(picture);
    Navigator *navigator = g_new(Navigator, 1);
    *navigator = (Navigator){chosen,
                             data,
                             picture,
                             (WIDTH - width) / 2,
                             (HEIGHT - height) / 2,
                             (double)width / source->bridge->area.width,
                             (double)height / source->bridge->area.height};

    GtkWidget *widget = gtk_drawing_area_new();
    gtk_widget_set_size_request(widget, WIDTH, HEIGHT);
    gtk_widget_set_tooltip_text(widget, _("Click or drag to go to another part of the picture."));
    gtk_widget_add_events(widget, GDK_BUTTON_PRESS_MASK | GDK_BUTTON1_MOTION_MASK);
    g_object_set_data_full(G_OBJECT(widget), "navigator", navigator,
                           (GDestroyNotify)navigator_free);
    g_signal_connect(widget, DRAW_SIGNAL, G_CALLBACK(draw), navigator);
    g_signal_connect_swapped(widget, "button-press-event", G_CALLBACK(pointed), navigator);
    g_signal_connect_swapped(widget, "motion-notify-event", G_CALLBACK(pointed), navigator);
    return widget;
}

void navigator_show(GtkWidget *widget, const GeglRectangle *visible)
{
    ((Navigator *)g_object_get_data(G_OBJECT(widget), "navigator"))->visible = *visible;
    gtk_widget_queue_draw(widget);
}
