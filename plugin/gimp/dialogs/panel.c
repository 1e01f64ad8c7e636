#include "panel.h"

#include <glib/gi18n-lib.h>

static gboolean has_control(const SdSetting *setting, gboolean basic)
{
    return !(setting->flags & SD_SETTING_EFFORT) && setting->type != SD_SETTING_BOX &&
           ((setting->flags & SD_SETTING_BASIC) != 0) == basic;
}

static gboolean is_advanced_modified(const Recipe *recipe)
{
    for (const SdSetting *setting = sd_settings_list(); setting->key; setting++)
        if (has_control(setting, FALSE) && recipe_is_modified(recipe, setting))
            return TRUE;
    return FALSE;
}

/* What lies behind a closed Advanced is told outside it. */
static void show_changes(Panel *panel)
{
    const Recipe *recipe = panel->recipe;
    chooser_refresh(&panel->chooser);
    g_autofree char *modified = g_strdup_printf(_("%s (modified)"), _("_Advanced"));
    gtk_label_set_text_with_mnemonic(
        GTK_LABEL(gtk_expander_get_label_widget(GTK_EXPANDER(panel->advanced))),
        is_advanced_modified(recipe) ? modified : _("_Advanced"));
    g_autofree char *model =
        recipe->model ? g_strdup_printf(_("The saved model “%s” is in use."), recipe->model)
                      : g_strdup(_("The model stored in the preset is in use."));
    gtk_label_set_text(GTK_LABEL(panel->model_note), model);
    gtk_widget_set_visible(panel->model_note, recipe->preset->model != NULL);
}

void panel_announce(Panel *panel, const SdSetting *setting)
{
    show_changes(panel);
    if (panel->changed)
        panel->changed(!setting || setting->type == SD_SETTING_LEVEL ||
                           (setting->flags & SD_SETTING_ANALYSED),
                       panel->data);
}

static void setting_changed(const SdSetting *setting, gpointer data)
{
    panel_announce(data, setting);
}

static void preset_changed(gpointer data)
{
    Panel *panel = data;
    controls_refresh(panel->controls);
    panel_announce(panel, NULL);
}

static void add_settings(const Panel *panel, GtkWidget *column, GtkSizeGroup *labels,
                         gboolean basic)
{
    for (const SdSetting *setting = sd_settings_list(); setting->key; setting++)
        if (has_control(setting, basic))
            controls_add(panel->controls, column, labels, setting);
}

static GtkAdjustment *scroll_of(const Panel *panel)
{
    return gtk_scrolled_window_get_vadjustment(GTK_SCROLLED_WINDOW(panel->window));
}

static GtkWidget *add_scrolling_column(Panel *panel, GtkWidget *box)
{
    panel->window = pack(box, gtk_scrolled_window_new(NULL, NULL));
    GtkWidget *viewport = gtk_viewport_new(NULL, NULL);
    GtkWidget *column = column_new();
    gtk_scrolled_window_set_policy(GTK_SCROLLED_WINDOW(panel->window), GTK_POLICY_NEVER,
                                   GTK_POLICY_AUTOMATIC);
    host_show_scrollbars(GTK_SCROLLED_WINDOW(panel->window));
    gtk_viewport_set_shadow_type(GTK_VIEWPORT(viewport), GTK_SHADOW_NONE);
    gtk_container_set_border_width(GTK_CONTAINER(column), SPACING);
    gtk_container_add(GTK_CONTAINER(panel->window), viewport);
    gtk_container_add(GTK_CONTAINER(viewport), column);
    gtk_container_set_focus_vadjustment(GTK_CONTAINER(column), scroll_of(panel));
    return column;
}

/* Once the column has its new length, so that opening Advanced brings it into sight. */
static void scroll_to_advanced(const Panel *panel)
{
    if (!gtk_widget_get_mapped(gtk_bin_get_child(GTK_BIN(panel->advanced))))
        return;
    g_signal_handlers_disconnect_by_func(scroll_of(panel), scroll_to_advanced, (gpointer)panel);
    GtkAllocation place;
    gtk_widget_get_allocation(panel->advanced, &place);
    gtk_adjustment_clamp_page(scroll_of(panel), place.y,
                              gtk_adjustment_get_upper(scroll_of(panel)));
}

static void advanced_toggled(const Panel *panel)
{
    if (gtk_expander_get_expanded(GTK_EXPANDER(panel->advanced)))
        g_signal_connect_swapped(scroll_of(panel), "changed", G_CALLBACK(scroll_to_advanced),
                                 (gpointer)panel);
}

static void add_advanced(Panel *panel, GtkWidget *column)
{
    panel->model_note = pack(column, note_new(""));
    gtk_widget_set_no_show_all(panel->model_note, TRUE);
    panel->advanced = pack(column, gtk_expander_new_with_mnemonic(_("_Advanced")));
    gtk_widget_set_tooltip_text(gtk_expander_get_label_widget(GTK_EXPANDER(panel->advanced)),
                                _("The model, the solver and their parameters."));
    g_signal_connect_swapped(panel->advanced, "notify::expanded", G_CALLBACK(advanced_toggled),
                             panel);
    GtkWidget *inside = column_new();
    gtk_container_set_border_width(GTK_CONTAINER(inside), SPACING);
    gtk_container_add(GTK_CONTAINER(panel->advanced), inside);
    g_autoptr(GObject) labels = G_OBJECT(gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL));
    add_settings(panel, inside, GTK_SIZE_GROUP(labels), FALSE);
    /* In GTK 3, a closed expander's controls would still answer to their mnemonics. */
    gtk_widget_show_all(inside);
    gtk_widget_set_no_show_all(inside, TRUE);
    g_object_bind_property(panel->advanced, "expanded", inside, "visible", G_BINDING_SYNC_CREATE);
}

void panel_add(Panel *panel, GtkWidget *box, int channels)
{
    panel->controls = controls_new(panel->recipe, channels, TRUE, setting_changed, panel);
    panel->chooser = (Chooser){panel->recipe, preset_changed, panel};
    GtkWidget *column = add_scrolling_column(panel, box);
    chooser_add(&panel->chooser, column, NULL);
    g_autoptr(GObject) labels = G_OBJECT(gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL));
    add_settings(panel, pack(column, gtk_box_new(GTK_ORIENTATION_VERTICAL, SPACING / 3)),
                 GTK_SIZE_GROUP(labels), TRUE);
    panel->extras = pack(column, column_new());
    add_advanced(panel, column);
    controls_refresh(panel->controls);
    show_changes(panel);
}

void panel_clear(Panel *panel)
{
    chooser_clear(&panel->chooser);
    g_clear_pointer(&panel->controls, controls_free);
}
