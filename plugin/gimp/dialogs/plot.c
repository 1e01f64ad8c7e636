#include "plot.h"

#include "widgets.h"

typedef struct {
    const char *title;
    GArray *values;
} Curve;

static Curve *curve_of(GtkWidget *plot)
{
    return g_object_get_data(G_OBJECT(plot), "curve");
}

/* Scaled to fill the box, whose corner is the origin. */
static void trace(cairo_t *cr, const GArray *values, double width, double height)
{
    double lowest = INFINITY, highest = -INFINITY;
    for (guint i = 0; i < values->len; i++) {
        lowest = fmin(lowest, g_array_index(values, double, i));
        highest = fmax(highest, g_array_index(values, double, i));
    }
    /* A change in the last digits, as of an orthonormal transform's κ, is no change. */
    const double span = fmax(highest - lowest, 1e-3 * fabs(highest) + DBL_MIN);
    for (guint i = 0; i < values->len; i++)
        cairo_line_to(
            cr, width * i / MAX(values->len - 1, 1),
            height * (0.5 - (g_array_index(values, double, i) - (lowest + highest) / 2) / span));
}

static gboolean draw(GtkWidget *plot, gpointer argument)
{
    const Curve *curve = curve_of(plot);
    const GArray *values = curve->values;
    GtkAllocation room;
    gtk_widget_get_allocation(plot, &room);
    g_autofree char *heading = values->len
                                   ? g_strdup_printf("%s: %.4g", curve->title,
                                                     g_array_index(values, double, values->len - 1))
                                   : g_strdup(curve->title);
    g_autoptr(PangoLayout) text = gtk_widget_create_pango_layout(plot, heading);
    int top;
    pango_layout_get_pixel_size(text, NULL, &top);
    top += SPACING;

    cairo_t *cr = host_begin_drawing(plot, argument);
    host_use_text_colour(plot, cr, 1);
    pango_cairo_show_layout(cr, text);
    cairo_new_path(cr);
    host_use_text_colour(plot, cr, 0.08);
    cairo_rectangle(cr, 0, top, room.width, room.height - top);
    cairo_fill(cr);
    cairo_translate(cr, SPACING, top + SPACING);
    trace(cr, values, room.width - 2 * SPACING, room.height - top - 2 * SPACING);
    cairo_set_source_rgb(cr, 0.25, 0.6, 0.95);
    cairo_set_line_join(cr, CAIRO_LINE_JOIN_ROUND);
    cairo_stroke(cr);
    cairo_destroy(cr);
    return TRUE;
}

static void curve_free(Curve *curve)
{
    g_array_unref(curve->values);
    g_free(curve);
}

GtkWidget *plot_new(void)
{
    GtkWidget *plot = gtk_drawing_area_new();
    Curve *curve = g_new(Curve, 1);
    *curve = (Curve){"", g_array_new(FALSE, FALSE, sizeof(double))};
    g_object_set_data_full(G_OBJECT(plot), "curve", curve, (GDestroyNotify)curve_free);
    gtk_widget_set_size_request(plot, 220, 110);
    g_signal_connect(plot, DRAW_SIGNAL, G_CALLBACK(draw), NULL);
    return plot;
}

void plot_restart(GtkWidget *plot, const char *title)
{
    curve_of(plot)->title = title;
    g_array_set_size(curve_of(plot)->values, 0);
    gtk_widget_queue_draw(plot);
}

void plot_append(GtkWidget *plot, double value)
{
    if (isfinite(value))
        g_array_append_val(curve_of(plot)->values, value);
    gtk_widget_queue_draw(plot);
}
