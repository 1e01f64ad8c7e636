/* The plug-in as GIMP 3 sees it. */
#include "procedures.h"

#include <glib/gi18n-lib.h>

G_DECLARE_FINAL_TYPE(SdPlugIn, sd_plug_in, SD, PLUG_IN, GimpPlugIn)

struct _SdPlugIn {
    GimpPlugIn parent;
};

G_DEFINE_TYPE(SdPlugIn, sd_plug_in, GIMP_TYPE_PLUG_IN)

static void read_arguments(const Argument *arguments, GimpProcedureConfig *config, Call *call)
{
    for (int i = 0; arguments[i].name; i++) {
        g_autofree char *text = NULL;
        gboolean on = FALSE;
        switch (arguments[i].type) {
        case ARGUMENT_TEXT:
            g_object_get(config, arguments[i].name, &text, NULL);
            call_set_text(call, i, text);
            break;
        case ARGUMENT_NUMBER:
            g_object_get(config, arguments[i].name, &call->number[i], NULL);
            break;
        case ARGUMENT_SWITCH:
            g_object_get(config, arguments[i].name, &on, NULL);
            call->number[i] = on;
            break;
        }
    }
}

/* GIMP keeps what an interactive run leaves in the config as the last values. */
static void keep_arguments(const Argument *arguments, GimpProcedureConfig *config, const Call *call)
{
    for (int i = 0; arguments[i].name; i++) {
        if (arguments[i].type == ARGUMENT_TEXT)
            g_object_set(config, arguments[i].name, call->text[i], NULL);
        else if (arguments[i].type == ARGUMENT_NUMBER)
            g_object_set(config, arguments[i].name, call->number[i], NULL);
        else
            g_object_set(config, arguments[i].name, call->number[i] != 0, NULL);
    }
}

static GimpValueArray *run_on_image(GimpProcedure *registered, GimpRunMode mode, GimpImage *image,
                                    GimpDrawable **drawables, GimpProcedureConfig *config,
                                    gpointer data)
{
    const Procedure *procedure = data;
    g_auto(Call) call = {
        .image = image,
        .drawables = drawables,
        .count = drawables ? (int)gimp_core_object_array_get_length((GObject **)drawables) : 0,
    };
    read_arguments(procedure->arguments, config, &call);
    gimp_plug_in_set_pdb_error_handler(gimp_get_plug_in(), GIMP_PDB_ERROR_HANDLER_PLUGIN);

    GError *error = NULL;
    const GimpPDBStatusType status = procedure_run(procedure, mode, &call, &error);
    GimpValueArray *values = gimp_procedure_new_return_values(registered, status, error);
    if (status == GIMP_PDB_SUCCESS) {
        keep_arguments(procedure->arguments, config, &call);
        if (procedure->result)
            GIMP_VALUES_SET_IMAGE(values, 1, call.result);
    }
    return values;
}

static GimpValueArray *run_alone(GimpProcedure *registered, GimpProcedureConfig *config,
                                 gpointer data)
{
    GimpRunMode mode;
    g_object_get(config, "run-mode", &mode, NULL);
    return run_on_image(registered, mode, NULL, NULL, config, data);
}

static void add_argument(GimpProcedure *registered, const Argument *argument)
{
    const char *name = argument->name, *help = argument->help;
    if (argument->type == ARGUMENT_TEXT)
        gimp_procedure_add_string_argument(registered, name, name, help, argument->text,
                                           G_PARAM_READWRITE);
    else if (argument->type == ARGUMENT_NUMBER)
        gimp_procedure_add_double_argument(registered, name, name, help, -G_MAXDOUBLE, G_MAXDOUBLE,
                                           argument->number, G_PARAM_READWRITE);
    else
        gimp_procedure_add_boolean_argument(registered, name, name, help, argument->number != 0,
                                            G_PARAM_READWRITE);
}

static GimpProcedure *create_procedure(GimpPlugIn *plug_in, const char *name)
{
    const Procedure *procedure = procedure_find(name);
    GimpProcedure *registered;
    if (procedure->takes_drawables) {
        registered = gimp_image_procedure_new(plug_in, name, GIMP_PDB_PROC_TYPE_PLUGIN,
                                              run_on_image, (gpointer)procedure, NULL);
        gimp_procedure_set_image_types(registered, IMAGE_TYPES);
        gimp_procedure_set_sensitivity_mask(registered, GIMP_PROCEDURE_SENSITIVE_DRAWABLE |
                                                            GIMP_PROCEDURE_SENSITIVE_DRAWABLES);
    } else {
        registered = gimp_procedure_new(plug_in, name, GIMP_PDB_PROC_TYPE_PLUGIN, run_alone,
                                        (gpointer)procedure, NULL);
        gimp_procedure_set_sensitivity_mask(registered, GIMP_PROCEDURE_SENSITIVE_ALWAYS);
        gimp_procedure_add_enum_argument(registered, "run-mode", "run-mode", "The run mode",
                                         GIMP_TYPE_RUN_MODE, GIMP_RUN_NONINTERACTIVE,
                                         G_PARAM_READWRITE);
    }
    for (const Argument *argument = procedure->arguments; argument->name; argument++)
        add_argument(registered, argument);
    if (procedure->result)
        gimp_procedure_add_image_return_value(registered, "result", "result", procedure->result,
                                              TRUE, G_PARAM_READWRITE);
    if (procedure->label) {
        gimp_procedure_set_menu_label(registered, _(procedure->label));
        /* GIMP sorts by path. A section that sorts last puts these beside the layer effect, which
         * it adds after all plug-ins. */
        gimp_procedure_add_menu_path(registered, MENU_PATH "/[zz-sparse-denoise]");
    }
    gimp_procedure_set_documentation(registered, _(procedure->blurb), procedure->help, name);
    gimp_procedure_set_attribution(registered, AUTHORS, COPYRIGHT, YEAR);
    return registered;
}

static GList *query_procedures(G_GNUC_UNUSED GimpPlugIn *plug_in)
{
    GList *names = NULL;
    for (int i = 0; procedures[i]; i++)
        names = g_list_append(names, g_strdup(procedures[i]->name));
    return names;
}

/* The default for translations is ours: the domain is the folder's name, and locale/ lies in it. */
static void sd_plug_in_class_init(SdPlugInClass *class)
{
    GIMP_PLUG_IN_CLASS(class)->query_procedures = query_procedures;
    GIMP_PLUG_IN_CLASS(class)->create_procedure = create_procedure;
}

static void sd_plug_in_init(G_GNUC_UNUSED SdPlugIn *plug_in)
{
}

GIMP_MAIN(sd_plug_in_get_type())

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
