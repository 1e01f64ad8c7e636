/* host.h for GIMP 3. */
#include "host.h"

GArray *host_open_drawables(void)
{
    GArray *drawables = g_array_new(FALSE, FALSE, sizeof(Drawable));
    g_autofree GimpImage **images = gimp_get_images();
    for (int i = 0; images[i]; i++) {
        g_autofree GimpDrawable **selected = gimp_image_get_selected_drawables(images[i]);
        if (selected && selected[0])
            g_array_append_val(drawables, selected[0]);
    }
    return drawables;
}

Drawable host_top_layer(Image image, int *count)
{
    g_autofree GimpLayer **layers = gimp_image_get_layers(image);
    *count = (int)gimp_core_object_array_get_length((GObject **)layers);
    return GIMP_DRAWABLE(layers[0]);
}

gboolean host_has_effects(Drawable layer)
{
    g_autofree GimpDrawableFilter **effects = gimp_drawable_get_filters(layer);
    return effects && effects[0];
}

gboolean host_has_channels_or_paths(Image image)
{
    g_autofree GimpChannel **channels = gimp_image_get_channels(image);
    g_autofree GimpPath **paths = gimp_image_get_paths(image);
    return channels[0] || paths[0];
}

Image host_load(const char *path)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    return gimp_file_load(GIMP_RUN_NONINTERACTIVE, file);
}

gboolean host_export(Image image, const char *path, const Format *format, int quality)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    const char *name = format == &webp_format                    ? "file-webp-export"
                       : format == &jxl_format                   ? "file-jpegxl-export"
                       : g_str_equal(format->suffixes[0], "bmp") ? "file-bmp-export"
                                                                 : NULL;
    if (!name)
        return gimp_file_save(GIMP_RUN_NONINTERACTIVE, image, file, NULL);

    GimpProcedure *exporter = gimp_pdb_lookup_procedure(gimp_get_pdb(), name);
    if (!exporter)
        return FALSE;
    Drawable layer = host_top_layer(image, &(int){0});
    g_autoptr(GimpColorProfile) profile = gimp_image_get_color_profile(image);
    g_autoptr(GimpProcedureConfig) config = gimp_procedure_create_config(exporter);
    g_object_set(config, "run-mode", GIMP_RUN_NONINTERACTIVE, "image", image, "file", file, NULL);
    if (format == &webp_format)
        g_object_set(config, "lossless", quality == 0, "quality", quality ? (double)quality : 90,
                     "include-color-profile", profile != NULL, "include-thumbnail", FALSE, NULL);
    else if (format == &jxl_format)
        g_object_set(config, "lossless", TRUE, "save-bit-depth",
                     gimp_image_get_precision(image) < GIMP_PRECISION_U16_LINEAR ? 8 : 16, NULL);
    else
        g_object_set(config, "rgb-format", gimp_drawable_has_alpha(layer) ? "rgba-8888" : "rgb-888",
                     NULL);

    GimpValueArray *values = gimp_procedure_run_config(exporter, config);
    const gboolean done = GIMP_VALUES_GET_ENUM(values, 0) == GIMP_PDB_SUCCESS;
    gimp_value_array_unref(values);
    return done;
}

const char *host_last_error(void)
{
    return gimp_pdb_get_last_error(gimp_get_pdb());
}

cairo_t *host_begin_drawing(G_GNUC_UNUSED GtkWidget *widget, gpointer argument)
{
    return cairo_reference(argument);
}

void host_use_text_colour(GtkWidget *widget, cairo_t *cr, double opacity)
{
    GtkStyleContext *style = gtk_widget_get_style_context(widget);
    GdkRGBA colour;
    gtk_style_context_get_color(style, gtk_style_context_get_state(style), &colour);
    cairo_set_source_rgba(cr, colour.red, colour.green, colour.blue, opacity);
}

void host_set_cursor(GtkWidget *widget, GdkCursorType type)
{
    g_autoptr(GdkCursor) cursor = gdk_cursor_new_for_display(gtk_widget_get_display(widget), type);
    gdk_window_set_cursor(gtk_widget_get_window(widget), cursor);
}

void host_pop_up(GtkMenu *menu, GtkWidget *button)
{
    gtk_menu_popup_at_widget(menu, button, GDK_GRAVITY_SOUTH_EAST, GDK_GRAVITY_NORTH_EAST, NULL);
}

GdkRectangle host_work_area(void)
{
    GdkRectangle area;
    gdk_monitor_get_workarea(gimp_get_monitor_at_pointer(), &area);
    return area;
}

void host_show_scrollbars(GtkScrolledWindow *window)
{
    gtk_scrolled_window_set_overlay_scrolling(window, FALSE);
}
