/* host.h for GIMP 2.10. */
#include "host.h"

GArray *host_open_drawables(void)
{
    GArray *drawables = g_array_new(FALSE, FALSE, sizeof(Drawable));
    int count = 0;
    g_autofree Image *images = gimp_image_list(&count);
    for (int i = 0; i < count; i++) {
        const Drawable active = gimp_image_get_active_drawable(images[i]);
        if (active != NO_OBJECT)
            g_array_append_val(drawables, active);
    }
    return drawables;
}

Drawable host_top_layer(Image image, int *count)
{
    g_autofree Drawable *layers = gimp_image_get_layers(image, count);
    return *count > 0 ? layers[0] : NO_OBJECT;
}

gboolean host_has_effects(G_GNUC_UNUSED Drawable layer)
{
    return FALSE;
}

gboolean host_has_channels_or_paths(Image image)
{
    int channels = 0, paths = 0;
    g_free(gimp_image_get_channels(image, &channels));
    g_free(gimp_image_get_vectors(image, &paths));
    return channels + paths > 0;
}

Image host_load(const char *path)
{
    return gimp_file_load(GIMP_RUN_NONINTERACTIVE, path, path);
}

#define INT(value) GIMP_PDB_INT32, (int)(value)
#define REAL(value) GIMP_PDB_FLOAT, (double)(value)
#define EXPORT(name, file, ...)                                                                    \
    gimp_run_procedure(name, &count, INT(GIMP_RUN_NONINTERACTIVE), GIMP_PDB_IMAGE, image,          \
                       GIMP_PDB_DRAWABLE, layer, GIMP_PDB_STRING, file, GIMP_PDB_STRING, file,     \
                       __VA_ARGS__)

/* The procedure browser names the arguments. */
gboolean host_export(Image image, const char *path, const Format *format, int quality)
{
    int count = 0;
    const Drawable layer = host_top_layer(image, &count);
    GimpParam *values;
    if (format == &webp_format)
        values =
            EXPORT("file-webp-save", path, INT(0), INT(quality == 0), REAL(quality ? quality : 90),
                   REAL(100), INT(FALSE), INT(FALSE), INT(FALSE), INT(0), INT(FALSE), INT(FALSE),
                   INT(FALSE), INT(0), INT(FALSE), GIMP_PDB_END);
    else
        values = EXPORT("gimp-file-save", path, GIMP_PDB_END);
    const gboolean done = values[0].data.d_status == GIMP_PDB_SUCCESS;
    gimp_destroy_params(values, count);
    return done;
}

const char *host_last_error(void)
{
    return gimp_get_pdb_error();
}

cairo_t *host_begin_drawing(GtkWidget *widget, G_GNUC_UNUSED gpointer argument)
{
    return gdk_cairo_create(gtk_widget_get_window(widget));
}

void host_use_text_colour(GtkWidget *widget, cairo_t *cr, double opacity)
{
    const GdkColor *colour = &gtk_widget_get_style(widget)->fg[GTK_STATE_NORMAL];
    cairo_set_source_rgba(cr, colour->red / 65535.0, colour->green / 65535.0,
                          colour->blue / 65535.0, opacity);
}

void host_set_cursor(GtkWidget *widget, GdkCursorType type)
{
    GdkCursor *cursor = gdk_cursor_new_for_display(gtk_widget_get_display(widget), type);
    gdk_window_set_cursor(gtk_widget_get_window(widget), cursor);
    gdk_cursor_unref(cursor);
}

void host_pop_up(GtkMenu *menu, G_GNUC_UNUSED GtkWidget *button)
{
    gtk_menu_popup(menu, NULL, NULL, NULL, NULL, 0, gtk_get_current_event_time());
}

GdkRectangle host_work_area(void)
{
    GdkScreen *screen;
    GdkRectangle area;
    const int monitor = gimp_get_monitor_at_pointer(&screen);
    gdk_screen_get_monitor_geometry(screen, monitor, &area);
    return area;
}

/* GTK 2 never hides them. */
void host_show_scrollbars(G_GNUC_UNUSED GtkScrolledWindow *window)
{
}
