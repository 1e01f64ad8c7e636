/* Sparse Denoise…: the preview beside the preset and its settings. */
#include "denoise.h"
#include "dialogs.h"
#include "noise-section.h"
#include "preset-menu.h"

#include <glib/gi18n-lib.h>

#define RESPONSE_RESET 1

typedef struct {
    Source *source;
    Panel panel;
    NoiseSection noise;
    Preview *preview;
    GtkWidget *only_selection, *new_layer;
} Dialog;

static void show_noise(gpointer data)
{
    noise_section_refresh(&((Dialog *)data)->noise);
}

static void take_box(const GeglRectangle *box, gpointer data)
{
    noise_section_take_box(&((Dialog *)data)->noise, box);
}

static void recipe_changed(gboolean reanalyse, gpointer data)
{
    const Dialog *dialog = data;
    preview_set_preset(dialog->preview, dialog->panel.recipe->preset, reanalyse);
}

static void area_changed(Dialog *dialog)
{
    source_cover_all(dialog->source, !is_checked(dialog->only_selection));
    recipe_changed(FALSE, dialog);
}

static void add_panel(Dialog *dialog, GtkWidget *content, Recipe *recipe)
{
    const Source *source = dialog->source;
    dialog->panel = (Panel){recipe, recipe_changed, dialog};
    panel_add(&dialog->panel, content, source->bridge->image.channels);
    preset_menu_add(&dialog->panel.chooser, dialog->preview);
    dialog->noise = (NoiseSection){&dialog->panel, dialog->preview, source};
    noise_section_add(&dialog->noise);

    if (source->selection) {
        dialog->only_selection =
            add_check(dialog->panel.extras, _("Denoise onl_y the selection"),
                      _("Turn this off if the selection is just a sample of the noise."), TRUE);
        g_signal_connect_swapped(dialog->only_selection, "toggled", G_CALLBACK(area_changed),
                                 dialog);
    }
    const gboolean possible = denoise_can_make_layer(source->drawable);
    dialog->new_layer = add_check(dialog->panel.extras, _("_Denoise into a new layer"),
                                  _("Keep the original, and put the result above it."),
                                  possible && recipe->new_layer);
    gtk_widget_set_sensitive(dialog->new_layer, possible);
}

gboolean denoise_dialog_run(Source *source, Recipe *recipe, SdAnalysis **analysis)
{
    GtkWidget *content;
    GtkWidget *window = dialog_new(_("Sparse Denoise"), NULL, GTK_ORIENTATION_HORIZONTAL, &content);
    gtk_widget_set_tooltip_text(
        gimp_dialog_add_button(GIMP_DIALOG(window), _("_Reset"), RESPONSE_RESET),
        _("Go back to the preset's own settings."));
    dialog_add_answers(window, _("_Cancel"), _("_OK"));
    dialog_add_help(window, "using");
    dialog_remember_size(window, "denoise-size", 1240, 700);

    Dialog dialog = {source};
    dialog.preview =
        preview_add(pack_growing(content, column_new()), source, show_noise, take_box, &dialog);
    add_panel(&dialog, content, recipe);
    recipe_changed(TRUE, &dialog);
    view_grab_focus(preview_view(dialog.preview));
    gtk_widget_show_all(window);

    int response;
    while ((response = dialog_run(window)) == RESPONSE_RESET)
        chooser_reset(&dialog.panel.chooser);
    recipe->new_layer = is_checked(dialog.new_layer);
    gtk_widget_set_sensitive(window, FALSE);
    preview_stop(dialog.preview, response == GTK_RESPONSE_OK);
    if (preview_analysis(dialog.preview))
        *analysis = sd_analysis_ref(preview_analysis(dialog.preview));

    dialog_destroy(window);
    preview_free(dialog.preview);
    panel_clear(&dialog.panel);
    return response == GTK_RESPONSE_OK;
}
