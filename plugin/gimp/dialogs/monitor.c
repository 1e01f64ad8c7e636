#include "monitor.h"

#include "plot.h"

#include <glib/gi18n-lib.h>

static void draw_model(cairo_t *cr, const SdModel *model, const GtkAllocation *room)
{
    int width, height;
    g_autofree guint8 *grey = sd_model_draw(model, &width, &height);
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height);
    guint32 *pixels = (guint32 *)cairo_image_surface_get_data(surface);
    for (int i = 0; i < width * height; i++)
        pixels[i] = grey[i] * 0x010101u;
    cairo_surface_mark_dirty(surface);

    const double fit = MIN((double)room->width / width, (double)room->height / height);
    const double scale = fit >= 2 ? floor(fit) : fit;
    cairo_translate(cr, floor((room->width - width * scale) / 2),
                    floor((room->height - height * scale) / 2));
    cairo_scale(cr, scale, scale);
    cairo_set_source_surface(cr, surface, 0, 0);
    cairo_pattern_set_filter(cairo_get_source(cr),
                             fit >= 2 ? CAIRO_FILTER_NEAREST : CAIRO_FILTER_GOOD);
    cairo_paint(cr);
    cairo_surface_destroy(surface);
}

static void draw_invitation(GtkWidget *area, cairo_t *cr, const GtkAllocation *room)
{
    g_autoptr(PangoLayout) text =
        gtk_widget_create_pango_layout(area, _("Press Learn to watch the filters form."));
    int width, height;
    pango_layout_get_pixel_size(text, &width, &height);
    host_use_text_colour(area, cr, 0.7);
    cairo_move_to(cr, floor((room->width - width) / 2.0), floor((room->height - height) / 2.0));
    pango_cairo_show_layout(cr, text);
}

static gboolean draw_filters(GtkWidget *area, gpointer argument, const Monitor *monitor)
{
    GtkAllocation room;
    gtk_widget_get_allocation(area, &room);
    cairo_t *cr = host_begin_drawing(area, argument);
    host_use_text_colour(area, cr, 0.08);
    cairo_paint(cr);
    if (monitor->model)
        draw_model(cr, monitor->model, &room);
    else
        draw_invitation(area, cr, &room);
    cairo_destroy(cr);
    return TRUE;
}

void monitor_add(Monitor *monitor, GtkWidget *column)
{
    monitor->filters = pack_growing(column, gtk_drawing_area_new());
    gtk_widget_set_size_request(monitor->filters, 480, 160);
    g_signal_connect(monitor->filters, DRAW_SIGNAL, G_CALLBACK(draw_filters), monitor);
    GtkWidget *plots = pack(column, row_new());
    monitor->cost_plot = pack_growing(plots, plot_new());
    monitor->second_plot = pack_growing(plots, plot_new());
}

void monitor_restart(Monitor *monitor, SdModelKind kind)
{
    const gboolean dictionary = kind == SD_MODEL_DICTIONARY;
    plot_restart(monitor->cost_plot,
                 dictionary ? _("Misfit (objective)") : _("Misfit (sparsification error)"));
    plot_restart(monitor->second_plot,
                 dictionary ? _("Crowding (local sparsity ℓ0,∞)") : _("Skew (condition number κ)"));
}

void monitor_show(Monitor *monitor, SdModel *model, gboolean plotted)
{
    sd_model_ref(model);
    monitor_clear(monitor);
    monitor->model = model;
    gtk_widget_queue_draw(monitor->filters);
    if (plotted) {
        plot_append(monitor->cost_plot, model->cost);
        plot_append(monitor->second_plot,
                    model->kind == SD_MODEL_DICTIONARY ? model->l0_infinity : model->condition);
    }
}

void monitor_clear(Monitor *monitor)
{
    g_clear_pointer(&monitor->model, sd_model_unref);
}
