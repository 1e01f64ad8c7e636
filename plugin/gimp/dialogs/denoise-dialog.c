/* Sparse Denoise…: the preview beside the preset and its settings. */
#include "controls.h"
#include "denoise.h"
#include "dialogs.h"
#include "preset-menu.h"

#include <glib/gi18n-lib.h>

#define RESPONSE_RESET 1

typedef struct {
    Recipe *recipe;
    Chooser chooser;
    Controls *controls;
    Preview *preview;
    GtkWidget *noise, *new_layer;
} Dialog;

static void show_noise(gpointer data)
{
    const Dialog *dialog = data;
    const SdAnalysis *analysis = preview_analysis(dialog->preview);
    g_autofree char *summary = analysis ? sd_noise_summary(sd_analysis_noise(analysis)) : NULL;
    /* Two lines either way, so that the controls below keep still. */
    g_autofree char *waiting = g_strconcat(_("Measuring…"), "\n", NULL);
    gtk_label_set_text(GTK_LABEL(dialog->noise), summary ? summary : waiting);
}

static void setting_changed(const SdSetting *setting, gpointer data)
{
    const Dialog *dialog = data;
    preview_set_preset(dialog->preview, dialog->recipe->preset,
                       (setting->flags & SD_SETTING_ANALYSED) != 0);
}

/* Two strengths are enough for the eye, so the one that scales both is worked into them. */
static void fold_strength(SdSettings *settings)
{
    settings->luminance =
        MIN(settings->luminance * settings->strength, sd_setting_find("luminance")->highest);
    settings->colour =
        MIN(settings->colour * settings->strength, sd_setting_find("colour")->highest);
    settings->strength = 1;
}

static void preset_changed(gpointer data)
{
    const Dialog *dialog = data;
    fold_strength(&dialog->recipe->preset->settings);
    controls_refresh(dialog->controls);
    preview_set_preset(dialog->preview, dialog->recipe->preset, TRUE);
}

static void add_settings(Dialog *dialog, GtkWidget *column, gboolean basic)
{
    g_autoptr(GObject) labels = G_OBJECT(gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL));
    for (const SdSetting *setting = sd_settings_list(); setting->key; setting++)
        if (!(setting->flags & SD_SETTING_EFFORT) && setting != sd_setting_find("strength") &&
            ((setting->flags & SD_SETTING_BASIC) != 0) == basic)
            controls_add(dialog->controls, column, GTK_SIZE_GROUP(labels), setting);
}

/* A column that scrolls when Advanced is open on a small screen. */
static GtkWidget *add_scrolling_column(GtkWidget *content)
{
    GtkWidget *window = pack(content, gtk_scrolled_window_new(NULL, NULL));
    GtkWidget *viewport = gtk_viewport_new(NULL, NULL);
    GtkWidget *column = gtk_box_new(GTK_ORIENTATION_VERTICAL, MARGIN);
    gtk_scrolled_window_set_policy(GTK_SCROLLED_WINDOW(window), GTK_POLICY_NEVER,
                                   GTK_POLICY_AUTOMATIC);
    gtk_viewport_set_shadow_type(GTK_VIEWPORT(viewport), GTK_SHADOW_NONE);
    gtk_container_set_border_width(GTK_CONTAINER(column), SPACING);
    gtk_container_add(GTK_CONTAINER(window), viewport);
    gtk_container_add(GTK_CONTAINER(viewport), column);
    return column;
}

static void add_panel(Dialog *dialog, GtkWidget *content, const Source *source)
{
    GtkWidget *panel = add_scrolling_column(content);
    chooser_add(&dialog->chooser, pack(panel, column_new()), NULL);
    preset_menu_add(&dialog->chooser, dialog->preview);
    add_settings(dialog, pack(panel, column_new()), TRUE);
    dialog->noise = pack(add_section(panel, _("Noise in this picture")), note_new(""));

    const gboolean possible = denoise_can_make_layer(source->drawable);
    dialog->new_layer = add_check(panel, _("_Denoise into a new layer"),
                                  _("Keep the original, and put the result above it."),
                                  possible && dialog->recipe->new_layer);
    gtk_widget_set_sensitive(dialog->new_layer, possible);

    GtkWidget *expander = pack(panel, gtk_expander_new_with_mnemonic(_("_Advanced")));
    GtkWidget *advanced = column_new();
    gtk_widget_set_tooltip_text(gtk_expander_get_label_widget(GTK_EXPANDER(expander)),
                                _("The model, the solver and their parameters."));
    gtk_container_set_border_width(GTK_CONTAINER(advanced), SPACING);
    gtk_container_add(GTK_CONTAINER(expander), advanced);
    add_settings(dialog, advanced, FALSE);
}

gboolean denoise_dialog_run(const Source *source, Recipe *recipe, SdAnalysis **analysis)
{
    GtkWidget *content;
    GtkWidget *window = dialog_new(_("Sparse Denoise"), NULL, GTK_ORIENTATION_HORIZONTAL, &content);
    gtk_widget_set_tooltip_text(
        gimp_dialog_add_button(GIMP_DIALOG(window), _("_Reset"), RESPONSE_RESET),
        _("Go back to the preset's own settings."));
    dialog_add_answers(window, _("_Cancel"), _("_OK"));
    gtk_window_set_default_size(GTK_WINDOW(window), 1120, 700);

    Dialog dialog = {.recipe = recipe};
    g_autoptr(Controls) controls =
        controls_new(recipe, source->bridge->image.channels, TRUE, setting_changed, &dialog);
    dialog.controls = controls;
    dialog.chooser = (Chooser){.recipe = recipe, .changed = preset_changed, .data = &dialog};
    dialog.preview = preview_add(pack_growing(content, column_new()), source, show_noise, &dialog);
    add_panel(&dialog, content, source);
    preset_changed(&dialog);
    gtk_widget_grab_focus(gtk_dialog_get_widget_for_response(GTK_DIALOG(window), GTK_RESPONSE_OK));
    gtk_widget_show_all(window);

    int response;
    while ((response = dialog_run(window)) == RESPONSE_RESET)
        chooser_select(&dialog.chooser, recipe->name);
    recipe->new_layer = is_checked(dialog.new_layer);
    gtk_widget_set_sensitive(window, FALSE);
    preview_stop(dialog.preview, response == GTK_RESPONSE_OK);
    if (preview_analysis(dialog.preview))
        *analysis = sd_analysis_ref(preview_analysis(dialog.preview));

    dialog_destroy(window);
    preview_free(dialog.preview);
    chooser_clear(&dialog.chooser);
    return response == GTK_RESPONSE_OK;
}
