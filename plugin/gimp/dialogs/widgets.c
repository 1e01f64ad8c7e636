#include "widgets.h"

#include <glib/gi18n-lib.h>

GtkWidget *row_new(void)
{
    return gtk_box_new(GTK_ORIENTATION_HORIZONTAL, SPACING);
}

GtkWidget *column_new(void)
{
    return gtk_box_new(GTK_ORIENTATION_VERTICAL, SPACING);
}

GtkWidget *pack(GtkWidget *box, GtkWidget *child)
{
    gtk_box_pack_start(GTK_BOX(box), child, FALSE, FALSE, 0);
    return child;
}

GtkWidget *pack_growing(GtkWidget *box, GtkWidget *child)
{
    gtk_box_pack_start(GTK_BOX(box), child, TRUE, TRUE, 0);
    return child;
}

GtkWidget *add_row(GtkWidget *column, GtkSizeGroup *labels, const char *label, const char *help,
                   GtkWidget *target)
{
    GtkWidget *row = pack(column, row_new());
    GtkWidget *text = pack(row, gtk_label_new_with_mnemonic(label));
    gtk_label_set_xalign(GTK_LABEL(text), 0);
    gtk_label_set_mnemonic_widget(GTK_LABEL(text), target);
    gtk_widget_set_tooltip_text(row, help);
    if (labels)
        gtk_size_group_add_widget(labels, text);
    return row;
}

GtkWidget *add_button(GtkWidget *box, const char *label, const char *help, GCallback clicked,
                      gpointer data)
{
    GtkWidget *button = pack(box, gtk_button_new_with_mnemonic(label));
    gtk_widget_set_tooltip_text(button, help);
    g_signal_connect_swapped(button, "clicked", clicked, data);
    return button;
}

GtkWidget *add_check(GtkWidget *box, const char *label, const char *help, gboolean on)
{
    GtkWidget *check = pack(box, gtk_check_button_new_with_mnemonic(label));
    gtk_widget_set_tooltip_text(check, help);
    gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(check), on);
    return check;
}

gboolean is_checked(GtkWidget *check)
{
    return gtk_toggle_button_get_active(GTK_TOGGLE_BUTTON(check));
}

GtkWidget *add_section(GtkWidget *column, const char *title)
{
    GtkWidget *inside = column_new();
    gtk_container_add(GTK_CONTAINER(pack(column, gimp_frame_new(title))), inside);
    return inside;
}

GtkWidget *note_new(const char *text)
{
    GtkWidget *note = gtk_label_new(text);
    gtk_label_set_line_wrap(GTK_LABEL(note), TRUE);
    gtk_label_set_width_chars(GTK_LABEL(note), 44);
    gtk_label_set_max_width_chars(GTK_LABEL(note), 44);
    gtk_label_set_xalign(GTK_LABEL(note), 0);
    gtk_label_set_yalign(GTK_LABEL(note), 0);
    return note;
}

static gboolean pass_wheel_on(GtkWidget *control)
{
    g_signal_stop_emission_by_name(control, "scroll-event");
    return FALSE;
}

GtkWidget *ignore_wheel(GtkWidget *control)
{
    g_signal_connect(control, "scroll-event", G_CALLBACK(pass_wheel_on), NULL);
    return control;
}

static gboolean write_auto(GtkSpinButton *spin)
{
    const gboolean automatic = gtk_spin_button_get_value(spin) == 0;
    if (automatic)
        gtk_entry_set_text(GTK_ENTRY(spin), _("Auto"));
    return automatic;
}

static int read_auto(GtkEntry *entry, double *value)
{
    g_autofree char *typed = g_utf8_casefold(gtk_entry_get_text(entry), -1);
    g_autofree char *word = g_utf8_casefold(_("Auto"), -1);
    if (!g_str_equal(typed, word))
        return FALSE;
    /* Otherwise GIMP's own reader of numbers would have the last word. */
    g_signal_stop_emission_by_name(entry, "input");
    *value = 0;
    return TRUE;
}

GtkWidget *spin_new(GtkAdjustment *value, int decimals, gboolean zero_is_auto)
{
    GtkWidget *spin = ignore_wheel(
        gimp_spin_button_new(value, gtk_adjustment_get_step_increment(value), decimals));
    gtk_entry_set_width_chars(GTK_ENTRY(spin), 5);
    gtk_spin_button_set_numeric(GTK_SPIN_BUTTON(spin), !zero_is_auto);
    if (zero_is_auto) {
        gtk_spin_button_set_update_policy(GTK_SPIN_BUTTON(spin), GTK_UPDATE_IF_VALID);
        g_signal_connect(spin, "output", G_CALLBACK(write_auto), NULL);
        g_signal_connect(spin, "input", G_CALLBACK(read_auto), NULL);
    }
    return spin;
}

GtkWidget *picture_area_new(void)
{
    GtkWidget *area = gimp_preview_area_new();
    g_autoptr(GObject) colours = G_OBJECT(gimp_get_color_configuration());
    gimp_preview_area_set_color_config(GIMP_PREVIEW_AREA(area), GIMP_COLOR_CONFIG(colours));
    return area;
}

GtkWidget *combo_new(void)
{
    GtkWidget *combo = ignore_wheel(gtk_combo_box_text_new());
    g_autoptr(GList) cells = gtk_cell_layout_get_cells(GTK_CELL_LAYOUT(combo));
    g_object_set(cells->data, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
    return combo;
}

void combo_clear(GtkWidget *combo)
{
    gtk_list_store_clear(GTK_LIST_STORE(gtk_combo_box_get_model(GTK_COMBO_BOX(combo))));
}

static void strip_clicked(GtkWidget *button, GtkAdjustment *choice)
{
    g_autoptr(GList) buttons =
        gtk_container_get_children(GTK_CONTAINER(gtk_widget_get_parent(button)));
    if (is_checked(button))
        gtk_adjustment_set_value(choice, g_list_index(buttons, button));
}

static void strip_follow(GtkAdjustment *choice, GtkContainer *strip)
{
    g_autoptr(GList) buttons = gtk_container_get_children(strip);
    gtk_toggle_button_set_active(g_list_nth_data(buttons, (guint)gtk_adjustment_get_value(choice)),
                                 TRUE);
}

static gboolean strip_step(GtkAdjustment *choice)
{
    const double next = gtk_adjustment_get_value(choice) + 1;
    gtk_adjustment_set_value(choice, next > gtk_adjustment_get_upper(choice) ? 0 : next);
    return TRUE;
}

GtkAdjustment *add_strip(GtkWidget *box, GtkSizeGroup *labels, const char *label, const char *help,
                         const char *const *names, int chosen)
{
    GtkAdjustment *choice = g_object_ref_sink(
        GTK_ADJUSTMENT(gtk_adjustment_new(chosen, 0, g_strv_length((char **)names) - 1, 1, 1, 0)));
    GtkWidget *strip = row_new();
    g_object_set_data_full(G_OBJECT(strip), "choice", choice, g_object_unref);
    pack(add_row(box, labels, label, help, strip), strip);

    GtkWidget *button = NULL;
    for (; *names; names++) {
        button = pack(strip, gtk_radio_button_new_with_label_from_widget(GTK_RADIO_BUTTON(button),
                                                                         _(*names)));
        g_signal_connect(button, "toggled", G_CALLBACK(strip_clicked), choice);
    }
    strip_follow(choice, GTK_CONTAINER(strip));
    g_signal_connect(choice, "value-changed", G_CALLBACK(strip_follow), strip);
    g_signal_connect_swapped(strip, "mnemonic-activate", G_CALLBACK(strip_step), choice);
    return choice;
}

Status add_status(GtkWidget *column)
{
    Status status = {.bar = pack(column, gtk_progress_bar_new())};
    status.text = pack(column, gtk_label_new(""));
    gtk_label_set_xalign(GTK_LABEL(status.text), 0);
    gtk_label_set_ellipsize(GTK_LABEL(status.text), PANGO_ELLIPSIZE_END);
    gtk_label_set_max_width_chars(GTK_LABEL(status.text), 30);
    return status;
}

void status_show(const Status *status, const char *text, double fraction)
{
    if (!status->bar)
        return;
    if (!g_str_equal(text, gtk_label_get_text(GTK_LABEL(status->text)))) {
        gtk_label_set_text(GTK_LABEL(status->text), text);
        gtk_widget_set_tooltip_text(status->text, text);
    }
    gtk_progress_bar_set_fraction(GTK_PROGRESS_BAR(status->bar), CLAMP(fraction, 0, 1));
}
