/* Learn Sparse Model…: learns on another thread while the filters form, then keeps the model. */
#include "comparison.h"
#include "controls.h"
#include "dialogs.h"
#include "job.h"
#include "monitor.h"
#include "worker.h"

#include <glib/gi18n-lib.h>

#define RESPONSE_USE 1

typedef struct {
    const Drawable *drawables;
    int count;
    Recipe *recipe;
    Controls *controls;
    Monitor monitor;
    Comparison *comparison; /* NULL if there is no drawable to show */
    GtkWidget *window, *settings, *from, *learn, *stop, *name, *import, *export, *open;

    /* The other thread has these, and the recipe, while it is busy. */
    Worker worker;
    Examples *examples;
    SdImage *images;
    SdModel *latest;
    int iterations, suggestion;
} Dialog;

static void update_buttons(Dialog *dialog)
{
    const gboolean idle = !worker_is_busy(&dialog->worker);
    const gboolean ready = idle && dialog->monitor.model;
    gtk_widget_set_sensitive(dialog->settings, idle);
    gtk_widget_set_sensitive(dialog->learn, idle);
    gtk_widget_set_sensitive(dialog->stop, !idle);
    gtk_widget_set_sensitive(dialog->import, idle);
    gtk_widget_set_sensitive(dialog->export, ready);
    gtk_widget_set_sensitive(dialog->open, ready);
    gtk_dialog_set_response_sensitive(GTK_DIALOG(dialog->window), RESPONSE_USE,
                                      ready && dialog->comparison);
    gtk_dialog_set_response_sensitive(GTK_DIALOG(dialog->window), GTK_RESPONSE_OK,
                                      ready &&
                                          gtk_entry_get_text_length(GTK_ENTRY(dialog->name)) > 0);
}

static void setting_changed(G_GNUC_UNUSED const SdSetting *setting, gpointer data)
{
    Dialog *dialog = data;
    if (!dialog->monitor.model)
        monitor_restart(&dialog->monitor, dialog->recipe->preset->settings.model);
}

static void start(Dialog *dialog, WorkFunc work, DoneFunc done)
{
    g_autoptr(GError) error = NULL;
    dialog_commit(dialog->window);
    dialog->examples = examples_open(dialog->drawables, dialog->count,
                                     gtk_combo_box_get_active(GTK_COMBO_BOX(dialog->from)), &error);
    if (!dialog->examples) {
        show_error(dialog->window, error);
        return;
    }
    dialog->images = g_new(SdImage, dialog->examples->count);
    for (int i = 0; i < dialog->examples->count; i++)
        dialog->images[i] = worker_image(&dialog->examples->images[i]);
    dialog->iterations = 0;
    worker_start(&dialog->worker, work, done);
    update_buttons(dialog);
}

static void finish(Dialog *dialog, const char *news)
{
    g_clear_pointer(&dialog->examples, examples_free);
    g_clear_pointer(&dialog->images, g_free);
    if (news)
        status_show(&dialog->worker.status, news, 0);
    update_buttons(dialog);
}

static void show_model(Dialog *dialog, SdModel *model, gboolean plotted)
{
    monitor_show(&dialog->monitor, model, plotted);
    if (dialog->comparison)
        comparison_show(dialog->comparison, model);
}

static void show_iteration(gpointer data)
{
    Dialog *dialog = data;
    if (dialog->iterations == 1)
        monitor_restart(&dialog->monitor, dialog->latest->kind);
    show_model(dialog, dialog->latest, TRUE);
}

static gboolean watch(SdModel *model, int iteration, gpointer data)
{
    Dialog *dialog = ((Worker *)data)->data;
    dialog->latest = model;
    dialog->iterations = iteration;
    worker_call_main(show_iteration, dialog);
    return TRUE;
}

static gboolean learn(gpointer data, const SdJob *job, GError **error)
{
    Dialog *dialog = data;
    dialog->latest = sd_learn(dialog->images, dialog->examples->count, dialog->recipe->preset,
                              watch, job, error);
    return dialog->latest != NULL;
}

/* Stop cancels, which is at once. The monitor still holds the last iteration's model. */
static void learned(gpointer data, const GError *error)
{
    Dialog *dialog = data;
    g_autoptr(SdModel) model = g_steal_pointer(&dialog->latest);
    if (model)
        show_model(dialog, model, FALSE);
    const gboolean stopped = g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    g_autofree char *news = g_strdup_printf(
        g_dngettext(GETTEXT_PACKAGE, "Learned in %d round. Give the model a name to save it.",
                    "Learned in %d rounds. Give the model a name to save it.", dialog->iterations),
        dialog->iterations);
    finish(dialog, model || (stopped && dialog->iterations > 0) ? news : NULL);
}

static void start_learning(Dialog *dialog)
{
    start(dialog, learn, learned);
}

static gboolean suggest(gpointer data, const SdJob *job, GError **error)
{
    Dialog *dialog = data;
    dialog->suggestion = sd_suggest_filter_count(dialog->images, dialog->examples->count,
                                                 dialog->recipe->preset, job, error);
    return dialog->suggestion > 0;
}

static void suggested(gpointer data, const GError *error)
{
    Dialog *dialog = data;
    g_autofree char *news = g_strdup_printf(
        g_dngettext(GETTEXT_PACKAGE, "%d filter is enough: ℓ0,∞ levels off there.",
                    "%d filters are enough: ℓ0,∞ levels off there.", dialog->suggestion),
        dialog->suggestion);
    if (!error) {
        dialog->recipe->preset->settings.filter_count = dialog->suggestion;
        controls_refresh(dialog->controls);
    }
    finish(dialog, error ? NULL : news);
}

static void start_suggesting(Dialog *dialog)
{
    start(dialog, suggest, suggested);
}

static void import_model(Dialog *dialog)
{
    g_autofree char *path = choose_file(dialog->window, _("Import Model"));
    g_autoptr(GError) error = NULL;
    g_autoptr(SdModel) model = path ? sd_model_load(path, &error) : NULL;
    if (error)
        show_error(dialog->window, error);
    if (!model)
        return;
    monitor_restart(&dialog->monitor, model->kind);
    show_model(dialog, model, FALSE);
    status_show(&dialog->worker.status, _("Imported. Give the model a name to save it."), 0);
    update_buttons(dialog);
}

static void export_model(const Dialog *dialog)
{
    const SdModel *model = dialog->monitor.model;
    g_autofree char *path = choose_new_file(
        dialog->window, _("Export Model"),
        model->kind == SD_MODEL_DICTIONARY ? "dictionary.npy" : "transform.model",
        note_new(_("A name that ends in .npy gives a NumPy array; any other, a model file.")));
    g_autoptr(GError) error = NULL;
    if (path && !sd_model_export(model, path, &error))
        show_error(dialog->window, error);
}

static void open_as_image(const Dialog *dialog)
{
    gimp_display_new(learn_draw_filters(dialog->monitor.model));
    gimp_displays_flush();
}

/* The name that was typed, or else one that is free. */
static char *name_to_save(const Dialog *dialog)
{
    g_auto(GStrv) taken = sd_model_names();
    char *name = g_strstrip(g_strdup(gtk_entry_get_text(GTK_ENTRY(dialog->name))));
    const gboolean typed = *name != '\0';
    for (int i = 1; !typed && (!*name || g_strv_contains((const char *const *)taken, name)); i++) {
        g_free(name);
        name = g_strdup_printf(_("Model %d"), i);
    }
    return name;
}

static gboolean save(const Dialog *dialog, const char *name)
{
    g_autoptr(GError) error = NULL;
    if (sd_model_check_name(name, &error)) {
        g_autoptr(SdModel) old = sd_model_load(name, NULL);
        if (old && !confirm(dialog->window, _("_Replace"), _("Replace the model “%s”?"), name))
            return FALSE;
        if (sd_model_save(dialog->monitor.model, name, &error))
            return TRUE;
    }
    show_error(dialog->window, error);
    return FALSE;
}

static void add_settings(Dialog *dialog, GtkWidget *panel, GtkSizeGroup *labels, LearnFrom from)
{
    dialog->settings = pack(panel, column_new());
    dialog->from = combo_new();
    pack_growing(add_row(dialog->settings, labels, _("Learn f_rom"),
                         _("From all open images, the active layer of each is read."),
                         dialog->from),
                 dialog->from);
    gtk_combo_box_text_append_text(GTK_COMBO_BOX_TEXT(dialog->from), _("This layer"));
    gtk_combo_box_text_append_text(GTK_COMBO_BOX_TEXT(dialog->from), _("The selection"));
    gtk_combo_box_text_append_text(GTK_COMBO_BOX_TEXT(dialog->from), _("All open images"));
    gtk_combo_box_set_active(GTK_COMBO_BOX(dialog->from), (int)from);

    for (const SdSetting *setting = sd_settings_list(); setting->key; setting++) {
        if (!(setting->flags & SD_SETTING_LEARNED) && setting != sd_setting_find("model"))
            continue;
        GtkWidget *row = controls_add(dialog->controls, dialog->settings, labels, setting);
        if (setting == sd_setting_find("filter-count"))
            add_button(
                row, _("Su_ggest"),
                _("Find, in a few short runs, the count at which more filters stop helping."),
                G_CALLBACK(start_suggesting), dialog);
    }
    GtkWidget *buttons = pack(panel, row_new());
    gtk_box_set_homogeneous(GTK_BOX(buttons), TRUE);
    dialog->learn = add_button(buttons, _("_Learn"), _("Start learning with these settings."),
                               G_CALLBACK(start_learning), dialog);
    dialog->stop = add_button(buttons, _("Sto_p"), _("Stop, and keep what has been learned."),
                              G_CALLBACK(worker_cancel), &dialog->worker);
    gtk_box_set_child_packing(GTK_BOX(buttons), dialog->learn, TRUE, TRUE, 0, GTK_PACK_START);
    gtk_box_set_child_packing(GTK_BOX(buttons), dialog->stop, TRUE, TRUE, 0, GTK_PACK_START);
}

static void add_keeping(Dialog *dialog, GtkWidget *panel)
{
    GtkWidget *section = add_section(panel, _("Keep the model"));
    dialog->name = gtk_entry_new();
    gtk_entry_set_activates_default(GTK_ENTRY(dialog->name), TRUE);
    g_signal_connect_swapped(dialog->name, "changed", G_CALLBACK(update_buttons), dialog);
    pack_growing(add_row(section, NULL, _("_Name"),
                         _("Sparse Denoise, scripts and the command find the model by this name."),
                         dialog->name),
                 dialog->name);
    GtkWidget *buttons = pack(section, row_new());
    dialog->open = add_button(buttons, _("_Open as Image"), _("Show the filters in a new image."),
                              G_CALLBACK(open_as_image), dialog);
    dialog->import =
        add_button(buttons, _("_Import…"), _("Read a model file or a .npy dictionary."),
                   G_CALLBACK(import_model), dialog);
    dialog->export =
        add_button(buttons, _("E_xport…"), _("Write a model file or a .npy dictionary."),
                   G_CALLBACK(export_model), dialog);
}

/* Returns the model's name if the user wants to denoise with it now. */
static char *run_until_saved(const Dialog *dialog)
{
    for (;;) {
        const int response = dialog_run(dialog->window);
        if (response != GTK_RESPONSE_OK && response != RESPONSE_USE)
            return NULL;
        g_autofree char *name = name_to_save(dialog);
        if (save(dialog, name))
            return response == RESPONSE_USE ? g_steal_pointer(&name) : NULL;
    }
}

gboolean learn_dialog_run(const Drawable *drawables, int count, LearnFrom *from, Recipe *recipe,
                          char **to_use)
{
    GtkWidget *content;
    Dialog dialog = {drawables, count, .recipe = recipe};
    dialog.window = dialog_new(_("Learn Sparse Model"), NULL, GTK_ORIENTATION_HORIZONTAL, &content);
    dialog_add_answers(dialog.window, _("_Close"), _("_Save"));
    gtk_widget_set_tooltip_text(
        gimp_dialog_add_button(GIMP_DIALOG(dialog.window), _("_Use This Model"), RESPONSE_USE),
        _("Save the model, and open Sparse Denoise with it."));
    dialog_add_help(dialog.window, "using");
    dialog_remember_size(dialog.window, "learn-size", 1080, 680);
    /* The dialog learns afresh: a model in the preset would fix the sizes. */
    g_clear_pointer(&recipe->preset->model, sd_model_unref);
    g_clear_pointer(&recipe->model, g_free);
    g_autoptr(Controls) controls = controls_new(recipe, 3, FALSE, setting_changed, &dialog);
    dialog.controls = controls;

    GtkWidget *left = pack_growing(content, column_new());
    GtkWidget *panel = pack(content, gtk_box_new(GTK_ORIENTATION_VERTICAL, MARGIN));
    g_autoptr(GObject) labels = G_OBJECT(gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL));
    monitor_add(&dialog.monitor, left);
    Source *shown = count > 0 ? source_new(drawables[0], NULL) : NULL;
    dialog.comparison = shown ? comparison_add(left, shown) : NULL;
    dialog.worker = (Worker){add_status(left), job_threads(), .data = &dialog};
    add_settings(&dialog, panel, GTK_SIZE_GROUP(labels), *from);
    add_keeping(&dialog, panel);
    controls_refresh(controls);
    setting_changed(NULL, &dialog);
    update_buttons(&dialog);
    gtk_widget_grab_focus(dialog.learn);
    gtk_widget_show_all(dialog.window);

    *to_use = run_until_saved(&dialog);
    gtk_widget_set_sensitive(dialog.window, FALSE);
    worker_cancel(&dialog.worker);
    worker_wait(&dialog.worker);
    g_clear_pointer(&dialog.comparison, comparison_free);
    *from = gtk_combo_box_get_active(GTK_COMBO_BOX(dialog.from));
    const gboolean used = dialog.monitor.model != NULL;
    dialog_destroy(dialog.window);
    monitor_clear(&dialog.monitor);
    return used;
}
