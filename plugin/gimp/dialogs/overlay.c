#include "overlay.h"

#include "widgets.h"

#include <glib/gi18n-lib.h>

#define LEGEND_STEP 36 /* between its numbers, in pixels */
#define LEGEND_BAR 10

static void shade(cairo_t *cr, int x, int y, int width, int height)
{
    cairo_set_source_rgba(cr, 0, 0, 0, 0.6);
    cairo_rectangle(cr, x, y, width, height);
    cairo_fill(cr);
}

static void write_text(cairo_t *cr, PangoLayout *text, double x, double y)
{
    cairo_set_source_rgb(cr, 1, 1, 1);
    cairo_move_to(cr, x, y);
    pango_cairo_show_layout(cr, text);
}

void overlay_caption(GtkWidget *area, cairo_t *cr, const char *text, int x, int side)
{
    g_autoptr(PangoLayout) caption = gtk_widget_create_pango_layout(area, text);
    int width, height;
    pango_layout_get_pixel_size(caption, &width, &height);
    const int left = side > 0 ? x + MARGIN : x - MARGIN - width;
    shade(cr, left - SPACING, SPACING, width + 2 * SPACING, height + SPACING);
    write_text(cr, caption, left, 1.5 * SPACING);
}

void overlay_frame(cairo_t *cr, const GeglRectangle *rect, gboolean coloured)
{
    cairo_new_path(cr);
    cairo_rectangle(cr, rect->x + 0.5, rect->y + 0.5, rect->width, rect->height);
    cairo_set_source_rgba(cr, 0, 0, 0, 0.5);
    cairo_set_line_width(cr, 3);
    cairo_stroke_preserve(cr);
    cairo_set_source_rgb(cr, 1, 1, coloured ? 0 : 1);
    cairo_set_line_width(cr, 1);
    cairo_stroke(cr);
}

void overlay_legend(GtkWidget *area, cairo_t *cr, const Layout *layout)
{
    g_autoptr(PangoLayout) text = gtk_widget_create_pango_layout(area, _("Noise level, of 255"));
    int width, line;
    pango_layout_get_pixel_size(text, &width, &line);
    const int length = MAP_ROOT_TOP * LEGEND_STEP, left = MARGIN + SPACING;
    const int top = layout->height - MARGIN - 2 * line - LEGEND_BAR - SPACING;
    shade(cr, SPACING, top - SPACING, MAX(length, width) + 2 * MARGIN,
          2 * line + LEGEND_BAR + 3 * SPACING);
    write_text(cr, text, left, top);
    for (int x = 0; x < length; x++) {
        guint8 rgb[3];
        compose_map_colour((double)x / length, rgb);
        cairo_set_source_rgb(cr, rgb[0] / 255.0, rgb[1] / 255.0, rgb[2] / 255.0);
        cairo_rectangle(cr, left + x, top + line + SPACING / 2.0, 1, LEGEND_BAR);
        cairo_fill(cr);
    }
    for (int root = 0; root <= MAP_ROOT_TOP; root++) {
        g_autofree char *number = g_strdup_printf("%d", root * root);
        pango_layout_set_text(text, number, -1);
        pango_layout_get_pixel_size(text, &width, NULL);
        write_text(cr, text, left + root * LEGEND_STEP - width / 2.0,
                   top + line + LEGEND_BAR + SPACING);
    }
}
