/* Sparse Denoise Files…: a folder run, with its progress and a line for each file left out. */
#include "chooser.h"
#include "dialogs.h"
#include "files.h"
#include "job.h"

#include <glib/gi18n-lib.h>

typedef struct {
    Chooser chooser;
    GtkWidget *window, *form, *photos, *names, *results, *format, *log;
    Status status;
    GCancellable *cancellable; /* while a run is under way */
} Dialog;

/* An entry's text as a path. ~ stands for the home folder, as it does in a shell. */
static char *path_in(GtkWidget *entry)
{
    g_autofree char *text = g_strstrip(g_strdup(gtk_entry_get_text(GTK_ENTRY(entry))));
    if (!*text)
        return g_strdup("");
    g_autoptr(GFile) file = g_file_parse_name(text);
    char *path = g_file_get_path(file);
    return path ? path : g_steal_pointer(&text);
}

static char *pattern_in(const Dialog *dialog)
{
    g_autofree char *folder = path_in(dialog->photos);
    return g_build_filename(folder, gtk_entry_get_text(GTK_ENTRY(dialog->names)), NULL);
}

static void count_files(const Dialog *dialog)
{
    g_autofree char *pattern = pattern_in(dialog);
    g_autoptr(GError) error = NULL;
    const gboolean named = gtk_entry_get_text_length(GTK_ENTRY(dialog->photos)) > 0;
    g_auto(GStrv) paths = named ? files_matching(pattern, &error) : NULL;
    const int count = paths ? (int)g_strv_length(paths) : 0;
    g_autofree char *found = g_strdup_printf(
        g_dngettext(GETTEXT_PACKAGE, "%d file matches.", "%d files match.", count), count);
    status_show(&dialog->status,
                error   ? error->message
                : named ? found
                        : _("Choose the folder that holds the photos."),
                0);
    gtk_dialog_set_response_sensitive(
        GTK_DIALOG(dialog->window), GTK_RESPONSE_OK,
        count > 0 && gtk_entry_get_text_length(GTK_ENTRY(dialog->results)) > 0);
}

static void browse(GtkWidget *entry)
{
    g_autofree char *path = choose_folder(entry);
    if (path) {
        g_autofree char *shown = g_filename_display_name(path);
        gtk_entry_set_text(GTK_ENTRY(entry), shown);
    }
}

static GtkWidget *add_entry(Dialog *dialog, GtkSizeGroup *labels, const char *label,
                            const char *help, const char *path, const char *browse_label)
{
    GtkWidget *entry = gtk_entry_new();
    g_autofree char *text = g_filename_display_name(path);
    gtk_entry_set_text(GTK_ENTRY(entry), text);
    GtkWidget *row = add_row(dialog->form, labels, label, help, entry);
    pack_growing(row, entry);
    if (browse_label)
        add_button(row, browse_label, help, G_CALLBACK(browse), entry);
    g_signal_connect_swapped(entry, "changed", G_CALLBACK(count_files), dialog);
    return entry;
}

static void add_form(Dialog *dialog, GtkWidget *content, const char *pattern, const char *folder,
                     const char *format)
{
    g_autoptr(GObject) group = G_OBJECT(gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL));
    GtkSizeGroup *labels = GTK_SIZE_GROUP(group);
    g_autofree char *photos = *pattern ? g_path_get_dirname(pattern) : g_strdup("");
    g_autofree char *names = *pattern ? g_path_get_basename(pattern) : g_strdup("*.jpg");
    dialog->form = pack(content, column_new());
    dialog->photos = add_entry(dialog, labels, _("P_hotos in"),
                               _("The folder that holds the photos. They are never changed."),
                               photos, _("_Browse…"));
    dialog->names = add_entry(
        dialog, labels, _("_Named"),
        _("* stands for any text and ? for one letter. Case does not matter."), names, NULL);
    dialog->results =
        add_entry(dialog, labels, _("_Results to"),
                  _("The folder is made if missing. A photo whose result is there is skipped."),
                  folder, _("Bro_wse…"));
    dialog->format =
        add_entry(dialog, labels, _("_Format"),
                  _("An extension such as “tif”. Left empty, each result has its photo’s format."),
                  format, NULL);
    chooser_add(&dialog->chooser, dialog->form, labels);
}

static void add_log(Dialog *dialog, GtkWidget *content)
{
    GtkWidget *window = pack_growing(content, gtk_scrolled_window_new(NULL, NULL));
    gtk_scrolled_window_set_policy(GTK_SCROLLED_WINDOW(window), GTK_POLICY_NEVER,
                                   GTK_POLICY_AUTOMATIC);
    gtk_scrolled_window_set_shadow_type(GTK_SCROLLED_WINDOW(window), GTK_SHADOW_IN);
    dialog->log =
        g_object_new(GTK_TYPE_TEXT_VIEW, "editable", FALSE, "cursor-visible", FALSE, "wrap-mode",
                     GTK_WRAP_WORD_CHAR, "left-margin", SPACING, "tooltip-text",
                     _("Files that were skipped or failed, and what a result leaves out."), NULL);
    gtk_container_add(GTK_CONTAINER(window), dialog->log);
}

static void report(const char *message, gpointer data)
{
    const Dialog *dialog = data;
    GtkTextBuffer *text = gtk_text_view_get_buffer(GTK_TEXT_VIEW(dialog->log));
    g_autofree char *line = g_strconcat(message, "\n", NULL);
    GtkTextIter end;
    gtk_text_buffer_get_end_iter(text, &end);
    gtk_text_buffer_insert(text, &end, line, -1);
}

/* Most of a run is calls to GIMP, so it stays on this thread and lets the dialog breathe here. */
static void show_progress(const char *stage, double fraction, gpointer data)
{
    const Dialog *dialog = data;
    status_show(&dialog->status, stage, fraction);
    while (gtk_events_pending())
        gtk_main_iteration();
}

static void stop(const Dialog *dialog)
{
    if (dialog->cancellable)
        g_cancellable_cancel(dialog->cancellable);
}

static void run(Dialog *dialog, const char *pattern, const char *folder, const char *format)
{
    GtkWidget *close =
        gtk_dialog_get_widget_for_response(GTK_DIALOG(dialog->window), GTK_RESPONSE_CANCEL);
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    const SdJob job = {job_threads(), cancellable, show_progress, dialog};
    dialog->cancellable = cancellable;
    gtk_text_buffer_set_text(gtk_text_view_get_buffer(GTK_TEXT_VIEW(dialog->log)), "", 0);
    gtk_widget_set_sensitive(dialog->form, FALSE);
    gtk_dialog_set_response_sensitive(GTK_DIALOG(dialog->window), GTK_RESPONSE_OK, FALSE);
    gtk_button_set_label(GTK_BUTTON(close), _("_Stop"));

    g_autoptr(GError) error = NULL;
    if (files_denoise(pattern, folder, format, dialog->chooser.recipe, report, &job, &error))
        status_show(&dialog->status, _("Finished."), 1);
    else if (g_cancellable_is_cancelled(cancellable))
        status_show(&dialog->status, _("Stopped. Press Denoise to go on from there."), 0);
    else
        status_show(&dialog->status, error->message, 0);

    dialog->cancellable = NULL;
    gtk_button_set_label(GTK_BUTTON(close), _("_Close"));
    gtk_dialog_set_response_sensitive(GTK_DIALOG(dialog->window), GTK_RESPONSE_OK, TRUE);
    gtk_widget_set_sensitive(dialog->form, TRUE);
}

gboolean files_dialog_run(char **pattern, char **folder, char **format, Recipe *recipe)
{
    GtkWidget *content;
    Dialog dialog = {.chooser = {.recipe = recipe}};
    dialog.window = dialog_new(_("Sparse Denoise Files"), NULL, GTK_ORIENTATION_VERTICAL, &content);
    dialog_add_answers(dialog.window, _("_Close"), _("_Denoise"));
    gtk_window_set_default_size(GTK_WINDOW(dialog.window), 620, 440);
    g_signal_connect_swapped(dialog.window, "response", G_CALLBACK(stop), &dialog);
    add_form(&dialog, content, *pattern, *folder, *format);
    add_log(&dialog, content);
    dialog.status = add_status(pack(content, column_new()));
    /* Unseen, it takes the progress of GIMP's loaders and exporters, which would open windows. */
    gtk_widget_set_no_show_all(pack(content, gimp_progress_bar_new()), TRUE);
    count_files(&dialog);
    gtk_widget_show_all(dialog.window);

    gboolean used = FALSE;
    while (dialog_run(dialog.window) == GTK_RESPONSE_OK) {
        g_free(*pattern);
        g_free(*folder);
        g_free(*format);
        *pattern = pattern_in(&dialog);
        *folder = path_in(dialog.results);
        *format = g_strstrip(g_strdup(gtk_entry_get_text(GTK_ENTRY(dialog.format))));
        run(&dialog, *pattern, *folder, *format);
        used = TRUE;
    }
    dialog_destroy(dialog.window);
    chooser_clear(&dialog.chooser);
    return used;
}
