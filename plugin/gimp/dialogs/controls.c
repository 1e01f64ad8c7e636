#include "controls.h"

#include <glib/gi18n-lib.h>

#define SLIDER_WIDTH 160

struct Controls {
    Recipe *recipe;
    int channels;
    GStrv models; /* the user's saved models, or NULL to list none */
    ControlsFunc changed;
    gpointer data;
    GPtrArray *all;
    gboolean refreshing;
};

typedef struct {
    Controls *owner;
    const SdSetting *setting;
    GtkWidget *row, *widget;
} Control;

Controls *controls_new(Recipe *recipe, int channels, gboolean saved_models, ControlsFunc changed,
                       gpointer data)
{
    Controls *controls = g_new(Controls, 1);
    *controls = (Controls){recipe,  channels, saved_models ? sd_model_names() : NULL,
                           changed, data,     .all = g_ptr_array_new_with_free_func(g_free)};
    return controls;
}

void controls_free(Controls *controls)
{
    g_strfreev(controls->models);
    g_ptr_array_unref(controls->all);
    g_free(controls);
}

static gboolean is_model(const Control *control)
{
    return control->setting == sd_setting_find("model");
}

/* Lists the setting's words. For the model, the saved ones follow. Last comes any other in use. */
static void show_choice(const Control *control, int chosen)
{
    const Recipe *recipe = control->owner->recipe;
    GtkComboBoxText *combo = GTK_COMBO_BOX_TEXT(control->widget);
    g_auto(GStrv) words = g_strsplit(control->setting->choices, "|", -1);
    int count = 0;
    combo_clear(control->widget);
    for (; words[count]; count++)
        gtk_combo_box_text_append_text(combo, sd_choice_label(words[count]));

    if (is_model(control) && control->owner->models) {
        gboolean listed = !recipe->preset->model;
        for (char **name = control->owner->models; *name; name++, count++) {
            g_autofree char *label = g_strdup_printf(_("Saved: %s"), *name);
            gtk_combo_box_text_append_text(combo, label);
            if (g_strcmp0(*name, recipe->model) == 0) {
                chosen = count;
                listed = TRUE;
            }
        }
        if (!listed) {
            gtk_combo_box_text_append_text(combo, _("The preset's own"));
            chosen = count;
        }
    }
    if (control->setting->type == SD_SETTING_LEVEL && chosen == SD_OWN_EFFORT) {
        gtk_combo_box_text_append_text(combo, _("Custom"));
        chosen = count;
    }
    gtk_combo_box_set_active(GTK_COMBO_BOX(combo), chosen);
}

static void update_sensitivity(const Controls *controls)
{
    for (guint i = 0; i < controls->all->len; i++) {
        const Control *control = controls->all->pdata[i];
        gtk_widget_set_sensitive(
            control->row,
            sd_preset_uses(controls->recipe->preset, control->setting, controls->channels));
    }
}

static void show_value(const Control *control)
{
    const double value =
        sd_setting_get(control->setting, &control->owner->recipe->preset->settings);
    if (control->setting->choices)
        show_choice(control, (int)value);
    else if (control->setting->type == SD_SETTING_SWITCH)
        gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(control->widget), value != 0);
    else
        gtk_spin_button_set_value(GTK_SPIN_BUTTON(control->widget), value);
}

static gboolean bears_on_effort(const SdSetting *setting)
{
    return setting->type == SD_SETTING_LEVEL || sd_setting_follows_effort(setting);
}

/* Shows all values or, after a change, those others that it may have moved. */
static void refresh(Controls *controls, const Control *changed)
{
    controls->refreshing = TRUE;
    for (guint i = 0; i < controls->all->len; i++) {
        const Control *control = controls->all->pdata[i];
        if (!changed || (control != changed && bears_on_effort(changed->setting) &&
                         bears_on_effort(control->setting)))
            show_value(control);
    }
    controls->refreshing = FALSE;
    update_sensitivity(controls);
}

void controls_refresh(Controls *controls)
{
    refresh(controls, NULL);
}

static void announce(const Control *control)
{
    refresh(control->owner, control);
    control->owner->changed(control->setting, control->owner->data);
}

static void put(const Control *control, double value)
{
    if (control->owner->refreshing)
        return;
    sd_setting_put(control->setting, &control->owner->recipe->preset->settings, value);
    announce(control);
}

static void choose_model(const Control *control, guint index)
{
    Controls *controls = control->owner;
    g_auto(GStrv) words = g_strsplit(control->setting->choices, "|", -1);
    const guint kinds = g_strv_length(words);
    const char *model = index < kinds ? words[index] : controls->models[index - kinds];
    const gboolean had_own = controls->recipe->preset->model && !controls->recipe->model;
    g_autoptr(GError) error = NULL;
    if (!model)
        return;
    if (!recipe_set_model(controls->recipe, model, &error))
        show_error(control->widget, error);
    if (error || had_own)
        controls_refresh(controls);
    announce(control);
}

/* "Custom" cannot be gone back to, so it leaves the list. */
static void choose_effort(const Control *control, guint index)
{
    g_auto(GStrv) words = g_strsplit(control->setting->choices, "|", -1);
    GtkTreeModel *list = gtk_combo_box_get_model(GTK_COMBO_BOX(control->widget));
    recipe_set_effort(control->owner->recipe, (int)index);
    if (gtk_tree_model_iter_n_children(list, NULL) > (int)g_strv_length(words))
        gtk_combo_box_text_remove(GTK_COMBO_BOX_TEXT(control->widget), (int)g_strv_length(words));
    announce(control);
}

static void choice_changed(GtkComboBox *combo, const Control *control)
{
    const int index = gtk_combo_box_get_active(combo);
    if (control->owner->refreshing || index < 0)
        return;
    if (is_model(control))
        choose_model(control, index);
    else if (control->setting->type == SD_SETTING_LEVEL)
        choose_effort(control, index);
    else
        put(control, index);
}

static void switch_changed(GtkWidget *check, const Control *control)
{
    put(control, is_checked(check));
}

static void number_changed(GtkSpinButton *spin, const Control *control)
{
    put(control, gtk_spin_button_get_value(spin));
}

/* Enough decimals to show the lowest value, and to cross the range in a few hundred steps. */
static int decimals_for(const SdSetting *setting)
{
    if (setting->type == SD_SETTING_WHOLE)
        return 0;
    if (setting->lowest > 0 && setting->lowest < 0.01)
        return 3;
    return setting->highest > 100 ? 1 : 2;
}

static void add_number(Control *control, GtkWidget *column, GtkSizeGroup *labels)
{
    const SdSetting *setting = control->setting;
    const int decimals = decimals_for(setting);
    const double step = decimals == 0 ? 1 : 5 * pow(10, -decimals);
    GtkAdjustment *value = GTK_ADJUSTMENT(gtk_adjustment_new(setting->fallback, setting->lowest,
                                                             setting->highest, step, 5 * step, 0));
    control->widget = spin_new(value, decimals, setting->flags & SD_SETTING_ZERO_IS_AUTO);
    control->row = add_row(column, labels, _(setting->label), _(setting->help), control->widget);
    if (setting->flags & SD_SETTING_BASIC) {
        GtkWidget *slider = pack_growing(
            control->row, ignore_wheel(gtk_scale_new(GTK_ORIENTATION_HORIZONTAL, value)));
        gtk_scale_set_draw_value(GTK_SCALE(slider), FALSE);
        gtk_range_set_round_digits(GTK_RANGE(slider), decimals);
        gtk_widget_set_size_request(slider, SLIDER_WIDTH, -1);
        pack(control->row, control->widget);
    } else {
        pack_growing(control->row, control->widget);
    }
    g_signal_connect(control->widget, "value-changed", G_CALLBACK(number_changed), control);
}

GtkWidget *controls_add(Controls *controls, GtkWidget *column, GtkSizeGroup *labels,
                        const SdSetting *setting)
{
    Control *control = g_new(Control, 1);
    *control = (Control){.owner = controls, .setting = setting};
    g_ptr_array_add(controls->all, control);
    if (setting->choices) {
        control->widget = combo_new();
        control->row =
            add_row(column, labels, _(setting->label), _(setting->help), control->widget);
        pack_growing(control->row, control->widget);
        g_signal_connect(control->widget, "changed", G_CALLBACK(choice_changed), control);
    } else if (setting->type == SD_SETTING_SWITCH) {
        control->row = add_check(column, _(setting->label), _(setting->help), FALSE);
        control->widget = control->row;
        g_signal_connect(control->widget, "toggled", G_CALLBACK(switch_changed), control);
    } else {
        add_number(control, column, labels);
    }
    return control->row;
}
