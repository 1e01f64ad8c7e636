#include "preset-menu.h"

#include <glib/gi18n-lib.h>

typedef struct {
    Chooser *chooser;
    const Preview *preview;
    GtkWidget *button, *menu, *rename, *delete;
} PresetMenu;

/* What a saved preset carries besides its settings. */
typedef struct {
    GtkWidget *model, *noise, *box;
} Extras;

static Extras add_extras(GtkWidget *column, const PresetMenu *menu)
{
    const SdPreset *preset = menu->chooser->recipe->preset;
    Extras extras;
    extras.model =
        add_check(column, _("Include the learned _model"),
                  _("Use this picture's model on every picture, instead of learning from each."),
                  preset->model != NULL);
    extras.noise = add_check(column, _("Include the measured no_ise"),
                             _("Treat a series of frames alike, instead of measuring each."),
                             preset->noise != NULL);
    extras.box = add_check(column, _("Include the _box"),
                           _("Measure the noise in this same place of every picture."),
                           menu->chooser->recipe->base->settings.noise_from.width > 0);
    gtk_widget_set_sensitive(extras.box, preset->settings.noise_from.width > 0);
    const gboolean analysed = preview_analysis(menu->preview) != NULL;
    gtk_widget_set_sensitive(extras.model, analysed || preset->model);
    gtk_widget_set_sensitive(extras.noise, analysed || preset->noise);
    return extras;
}

static SdPreset *preset_with_extras(const PresetMenu *menu, const Extras *extras)
{
    SdPreset *preset = sd_preset_copy(menu->chooser->recipe->preset);
    const SdAnalysis *analysis = preview_analysis(menu->preview);
    if (!is_checked(extras->model))
        g_clear_pointer(&preset->model, sd_model_unref);
    else if (!preset->model)
        preset->model = sd_model_ref(sd_analysis_model(analysis));
    if (!is_checked(extras->noise))
        g_clear_pointer(&preset->noise, sd_noise_unref);
    else if (analysis && (!preset->noise || preset->settings.noise_from.width))
        sd_preset_keep_noise(preset, sd_analysis_noise(analysis));
    if (!is_checked(extras->box))
        preset->settings.noise_from = (SdRect){0};
    return preset;
}

/* A small dialog that asks for a preset's name until its action takes it. */
typedef struct {
    GtkWidget *dialog, *content, *entry;
    GtkSizeGroup *labels;
} Question;

static GtkWidget *add_entry(const Question *question, const char *label, const char *help,
                            const char *text)
{
    GtkWidget *entry = gtk_entry_new();
    gtk_entry_set_text(GTK_ENTRY(entry), text);
    gtk_entry_set_width_chars(GTK_ENTRY(entry), 36);
    gtk_entry_set_activates_default(GTK_ENTRY(entry), TRUE);
    return pack_growing(add_row(question->content, question->labels, label, help, entry), entry);
}

static Question question_new(const PresetMenu *menu, const char *title, const char *name)
{
    Question question = {.labels = gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL)};
    question.dialog = dialog_new(title, menu->button, GTK_ORIENTATION_VERTICAL, &question.content);
    dialog_add_answers(question.dialog, _("_Cancel"), _("_Save"));
    question.entry =
        add_entry(&question, _("_Name"), _("Scripts and the command use this name too."), name);
    return question;
}

/* NULL if the user backs out. */
static char *question_ask(const Question *question)
{
    gtk_widget_show_all(question->dialog);
    gtk_widget_grab_focus(question->entry);
    if (gtk_dialog_run(GTK_DIALOG(question->dialog)) != GTK_RESPONSE_OK)
        return NULL;
    return g_strstrip(g_strdup(gtk_entry_get_text(GTK_ENTRY(question->entry))));
}

static void question_clear(Question *question)
{
    gtk_widget_destroy(question->dialog);
    g_object_unref(question->labels);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Question, question_clear)

static gboolean try_saving(const PresetMenu *menu, const Question *question, const SdPreset *preset,
                           const char *name)
{
    g_autoptr(SdPreset) old = *name ? sd_preset_load(name, NULL) : NULL;
    if (old && !old->shipped &&
        !confirm(question->dialog, _("_Replace"), _("Replace the preset “%s”?"), old->name))
        return FALSE;
    g_autoptr(GError) error = NULL;
    if (!sd_preset_save(preset, name, &error)) {
        show_error(question->dialog, error);
        return FALSE;
    }
    chooser_select(menu->chooser, name);
    return TRUE;
}

static void save_preset(const PresetMenu *menu)
{
    const SdPreset *current = menu->chooser->recipe->base;
    g_auto(Question) question =
        question_new(menu, _("Save Preset"), current->shipped ? "" : current->name);
    GtkWidget *description =
        add_entry(&question, _("_Description"), _("One line on what it is for."),
                  current->shipped ? "" : current->description);
    const Extras extras = add_extras(question.content, menu);
    for (;;) {
        g_autofree char *name = question_ask(&question);
        if (!name)
            return;
        g_autoptr(SdPreset) preset = preset_with_extras(menu, &extras);
        g_free(preset->description);
        preset->description = g_strdup(gtk_entry_get_text(GTK_ENTRY(description)));
        if (try_saving(menu, &question, preset, name))
            return;
    }
}

static void rename_preset(const PresetMenu *menu)
{
    const char *old_name = menu->chooser->recipe->base->name;
    g_auto(Question) question = question_new(menu, _("Rename Preset"), old_name);
    for (;;) {
        g_autofree char *name = question_ask(&question);
        g_autoptr(GError) error = NULL;
        if (!name || g_str_equal(name, old_name))
            return;
        if (sd_preset_rename(old_name, name, &error)) {
            chooser_select(menu->chooser, name);
            return;
        }
        show_error(question.dialog, error);
    }
}

static void delete_preset(const PresetMenu *menu)
{
    const char *name = menu->chooser->recipe->base->name;
    g_autoptr(GError) error = NULL;
    if (!confirm(menu->button, _("_Delete"), _("Delete the preset “%s”?"), name))
        return;
    if (sd_preset_delete(name, &error))
        chooser_select(menu->chooser, SD_DEFAULT_PRESET);
    else
        show_error(menu->button, error);
}

static void import_preset(const PresetMenu *menu)
{
    g_autofree char *path = choose_file(menu->button, _("Import Preset"));
    if (!path)
        return;
    g_autoptr(GError) error = NULL;
    g_autoptr(SdPreset) preset = sd_preset_load(path, &error);
    if (!preset) {
        show_error(menu->button, error);
        return;
    }
    g_auto(Question) question = question_new(menu, _("Name the Preset"), preset->name);
    for (;;) {
        g_autofree char *name = question_ask(&question);
        if (!name || try_saving(menu, &question, preset, name))
            return;
    }
}

static void export_preset(const PresetMenu *menu)
{
    g_autofree char *suggestion = sd_file_name(menu->chooser->recipe->base->name, ".preset");
    GtkWidget *column = column_new();
    const Extras extras = add_extras(column, menu);
    /* They are read after the file chooser that holds them has gone. */
    g_autoptr(GObject) model = g_object_ref(G_OBJECT(extras.model));
    g_autoptr(GObject) noise = g_object_ref(G_OBJECT(extras.noise));
    g_autoptr(GObject) box = g_object_ref(G_OBJECT(extras.box));
    g_autofree char *path = choose_new_file(menu->button, _("Export Preset"), suggestion, column);
    if (!path)
        return;
    g_autoptr(SdPreset) preset = preset_with_extras(menu, &extras);
    g_autoptr(GError) error = NULL;
    if (!sd_preset_export(preset, path, &error))
        show_error(menu->button, error);
}

static gboolean pop_up(const PresetMenu *menu)
{
    const gboolean own = !menu->chooser->recipe->preset->shipped;
    gtk_widget_set_sensitive(menu->rename, own);
    gtk_widget_set_sensitive(menu->delete, own);
    host_pop_up(GTK_MENU(menu->menu), menu->button);
    return TRUE;
}

static GtkWidget *add_item(PresetMenu *menu, const char *label, void (*action)(const PresetMenu *))
{
    GtkWidget *item = gtk_menu_item_new_with_mnemonic(label);
    gtk_menu_shell_append(GTK_MENU_SHELL(menu->menu), item);
    g_signal_connect_swapped(item, "activate", G_CALLBACK(action), menu);
    gtk_widget_show(item);
    return item;
}

void preset_menu_add(Chooser *chooser, const Preview *preview)
{
    PresetMenu *menu = g_new(PresetMenu, 1);
    *menu = (PresetMenu){chooser, preview, .menu = gtk_menu_new()};
    menu->button =
        add_button(chooser->row, _("Pre_sets…"),
                   _("Save, rename, delete, import or export a preset."), G_CALLBACK(pop_up), menu);
    /* A click by mnemonic comes late, and without the event that a menu needs. */
    g_signal_connect_swapped(menu->button, "mnemonic-activate", G_CALLBACK(pop_up), menu);
    g_object_set_data_full(G_OBJECT(menu->button), "menu", menu, g_free);
    gtk_menu_attach_to_widget(GTK_MENU(menu->menu), menu->button, NULL);
    add_item(menu, _("_Save These Settings…"), save_preset);
    menu->rename = add_item(menu, _("_Rename…"), rename_preset);
    menu->delete = add_item(menu, _("_Delete"), delete_preset);
    add_item(menu, _("_Import…"), import_preset);
    add_item(menu, _("_Export…"), export_preset);
}
