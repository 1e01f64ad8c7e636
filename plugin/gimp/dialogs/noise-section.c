#include "noise-section.h"

#include <glib/gi18n-lib.h>

/* In the order in which the library lets one overrule another. */
static char *describe_origin(const SdPreset *preset)
{
    const SdRect box = preset->settings.noise_from;
    if (preset->settings.sigma > 0)
        return g_strdup(_("As stated under Advanced, not measured:"));
    if (box.width)
        return g_strdup_printf(_("Measured in the box %d,%d,%d,%d:"), box.x, box.y, box.width,
                               box.height);
    return g_strdup(preset->noise ? _("Stored in the preset, not from this picture:")
                                  : _("Measured in the whole picture:"));
}

void noise_section_refresh(const NoiseSection *section)
{
    const SdPreset *preset = section->panel->recipe->preset;
    const SdAnalysis *analysis = preview_analysis(section->preview);
    g_autofree char *origin = describe_origin(preset);
    g_autofree char *summary =
        analysis ? sd_noise_summary(sd_analysis_noise(analysis))
                 : g_strdup(preview_has_failed(section->preview) ? "—" : _("Measuring…"));
    /* Three lines either way, so that the controls below keep still. */
    g_autofree char *text =
        g_strconcat(origin, "\n", summary, strchr(summary, '\n') ? "" : "\n", NULL);
    gtk_label_set_text(GTK_LABEL(section->figures), text);

    const gboolean measured = preset->settings.sigma == 0;
    const SdRect box = measured ? preset->settings.noise_from : (SdRect){0};
    gtk_widget_set_sensitive(section->buttons, measured);
    gtk_widget_set_sensitive(section->clear, box.width > 0);
    view_set_box(preview_view(section->preview),
                 GEGL_RECTANGLE(box.x, box.y, box.width, box.height));
}

static void set_box(const NoiseSection *section, SdRect box)
{
    gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(section->draw), FALSE);
    section->panel->recipe->preset->settings.noise_from = box;
    panel_announce(section->panel, sd_setting_find("noise-from"));
}

/* A box too small to measure grows about its middle. */
static void fit_side(int *start, int *length, int extent)
{
    const int wanted = MIN(MAX(*length, SD_SMALLEST_BOX), extent);
    *start = CLAMP(*start - (wanted - *length) / 2, 0, extent - wanted);
    *length = wanted;
}

void noise_section_take_box(const NoiseSection *section, const GeglRectangle *box)
{
    const GeglRectangle *area = &section->source->bridge->area;
    SdRect fitted = {box->x, box->y, box->width, box->height};
    fit_side(&fitted.x, &fitted.width, area->width);
    fit_side(&fitted.y, &fitted.height, area->height);
    set_box(section, fitted);
}

static void take_selection(const NoiseSection *section)
{
    noise_section_take_box(section, &section->source->selected);
}

static void clear_box(const NoiseSection *section)
{
    set_box(section, (SdRect){0});
}

static void draw_toggled(const NoiseSection *section)
{
    view_set_sampling(preview_view(section->preview), is_checked(section->draw));
}

void noise_section_add(NoiseSection *section)
{
    GtkWidget *column = add_section(section->panel->extras, _("Noise"));
    section->figures = pack(column, note_new(""));
    section->buttons = pack(column, row_new());
    section->draw = pack(section->buttons, gtk_toggle_button_new_with_mnemonic(_("Sample a _Box")));
    gtk_widget_set_tooltip_text(
        section->draw, _("Then drag a box over a plain area of the preview, such as sky or a wall. "
                         "Shift and drag does the same."));
    g_signal_connect_swapped(section->draw, "toggled", G_CALLBACK(draw_toggled), section);
    GtkWidget *selection = add_button(section->buttons, _("Use the S_election"),
                                      _("Measure the noise in the box around the selection."),
                                      G_CALLBACK(take_selection), section);
    gtk_widget_set_sensitive(selection, section->source->selection &&
                                            !gegl_rectangle_is_empty(&section->source->selected));
    section->clear = add_button(section->buttons, _("No Bo_x"), _("Take the box away."),
                                G_CALLBACK(clear_box), section);
}
