/* Sparse Denoising of Files…: a folder run, with its progress and a line for each file left out. */
#include "dialogs.h"
#include "job.h"
#include "listing.h"
#include "panel.h"

#include <glib/gi18n-lib.h>

/* The names to look at after each keystroke, which may just have typed "/". */
#define MOST_COUNTED 5000

static const struct {
    const char *suffix, *label;
    gboolean lossy;
} formats[] = {
    {"", N_("Each photo's own format"), TRUE},
    {"jpg", "JPEG", TRUE},
    {"png", "PNG"},
    {"tif", "TIFF"},
    {"webp", "WebP", TRUE},
    {"avif", "AVIF", TRUE},
    {"heic", "HEIC", TRUE},
    {"jxl", "JPEG XL"},
};

typedef struct {
    Panel panel;
    GtkWidget *window, *form, *photos, *names, *subfolders, *results, *format, *quality, *replace;
    GtkWidget *log;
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
    g_autofree char *names = g_strstrip(g_strdup(gtk_entry_get_text(GTK_ENTRY(dialog->names))));
    return g_build_filename(folder, *names ? names : "*", NULL);
}

static char *describe(const Listing *listing)
{
    const int count = (int)listing->paths->len;
    if (listing->cut_short)
        return g_strdup(_("There are too many files to count now."));
    g_autofree char *found =
        g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%d picture.", "%d pictures.", count), count);
    g_autofree char *others =
        g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%d other file is passed over.",
                                    "%d other files are passed over.", listing->passed_over),
                        listing->passed_over);
    return g_strjoin(" ", found, listing->passed_over ? others : NULL, NULL);
}

static void count_files(const Dialog *dialog)
{
    g_autofree char *pattern = pattern_in(dialog), *results = path_in(dialog->results);
    g_autoptr(GError) error = NULL;
    g_auto(Listing) listing = {0};
    const gboolean found = gtk_entry_get_text_length(GTK_ENTRY(dialog->photos)) > 0 &&
                           listing_find(&listing, pattern, is_checked(dialog->subfolders), results,
                                        MOST_COUNTED, &error);
    g_autofree char *news =
        found ? describe(&listing)
              : g_strdup(error ? error->message : _("Choose the folder that holds the photos."));
    status_show(&dialog->status, news, 0);
    gtk_dialog_set_response_sensitive(GTK_DIALOG(dialog->window), GTK_RESPONSE_OK,
                                      found && *results);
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

static int chosen_format(const Dialog *dialog)
{
    return gtk_combo_box_get_active(GTK_COMBO_BOX(dialog->format));
}

static void format_changed(const Dialog *dialog)
{
    gtk_widget_set_sensitive(gtk_widget_get_parent(dialog->quality),
                             formats[chosen_format(dialog)].lossy);
}

static void add_format(Dialog *dialog, GtkSizeGroup *labels, const FolderRun *run)
{
    dialog->format = combo_new();
    pack_growing(add_row(dialog->form, labels, _("Sa_ve as"), _("The format of the results."),
                         dialog->format),
                 dialog->format);
    int chosen = 0;
    for (int i = 0; i < (int)G_N_ELEMENTS(formats); i++) {
        gtk_combo_box_text_append_text(GTK_COMBO_BOX_TEXT(dialog->format), _(formats[i].label));
        if (g_str_equal(formats[i].suffix, run->suffix))
            chosen = i;
    }
    dialog->quality =
        spin_new(GTK_ADJUSTMENT(gtk_adjustment_new(run->quality, 0, 100, 1, 5, 0)), 0, TRUE);
    pack(add_row(dialog->form, labels, _("_Quality"),
                 _("From 1 to 100, for JPEG, WebP, AVIF and HEIC. Auto loses little or nothing."),
                 dialog->quality),
         dialog->quality);
    g_signal_connect_swapped(dialog->format, "changed", G_CALLBACK(format_changed), dialog);
    gtk_combo_box_set_active(GTK_COMBO_BOX(dialog->format), chosen);
}

static void add_form(Dialog *dialog, GtkWidget *content, const FolderRun *run)
{
    g_autoptr(GObject) group = G_OBJECT(gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL));
    GtkSizeGroup *labels = GTK_SIZE_GROUP(group);
    g_autofree char *photos = *run->pattern ? g_path_get_dirname(run->pattern) : g_strdup("");
    g_autofree char *names = *run->pattern ? g_path_get_basename(run->pattern) : g_strdup("*");
    dialog->form = pack(content, column_new());
    dialog->photos = add_entry(dialog, labels, _("Ph_otos in"),
                               _("The folder that holds the photos. They are never changed."),
                               photos, _("_Browse…"));
    dialog->names =
        add_entry(dialog, labels, _("Na_med"),
                  _("* alone takes every picture. It stands for any text, and ? for one "
                    "letter. Case does not matter."),
                  names, NULL);
    dialog->subfolders =
        add_check(dialog->form, _("Include _subfolders"),
                  _("The results go into subfolders of the same names."), run->subfolders);
    g_signal_connect_swapped(dialog->subfolders, "toggled", G_CALLBACK(count_files), dialog);
    dialog->results = add_entry(dialog, labels, _("_Results to"),
                                _("The folder is made if missing."), run->folder, _("Bro_wse…"));
    add_format(dialog, labels, run);
    dialog->replace =
        add_check(dialog->form, _("Replace e_xisting results"),
                  _("Otherwise a photo whose result is there is skipped."), run->replace);
}

static void read_form(const Dialog *dialog, FolderRun *run)
{
    const int format = chosen_format(dialog);
    g_free(run->pattern);
    g_free(run->folder);
    g_free(run->suffix);
    *run = (FolderRun){
        pattern_in(dialog),
        path_in(dialog->results),
        g_strdup(formats[format].suffix),
        formats[format].lossy ? gtk_spin_button_get_value_as_int(GTK_SPIN_BUTTON(dialog->quality))
                              : 0,
        is_checked(dialog->subfolders),
        is_checked(dialog->replace),
    };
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

static void denoise(Dialog *dialog, const FolderRun *run)
{
    GtkWidget *close =
        gtk_dialog_get_widget_for_response(GTK_DIALOG(dialog->window), GTK_RESPONSE_CANCEL);
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    const SdJob job = {job_threads(), cancellable, show_progress, dialog};
    dialog->cancellable = cancellable;
    gtk_text_buffer_set_text(gtk_text_view_get_buffer(GTK_TEXT_VIEW(dialog->log)), "", 0);
    gtk_widget_set_sensitive(dialog->form, FALSE);
    gtk_widget_set_sensitive(dialog->panel.window, FALSE);
    gtk_dialog_set_response_sensitive(GTK_DIALOG(dialog->window), GTK_RESPONSE_OK, FALSE);
    gtk_button_set_label(GTK_BUTTON(close), _("_Stop"));

    g_autoptr(GError) error = NULL;
    if (files_denoise(run, dialog->panel.recipe, report, &job, &error))
        status_show(&dialog->status, _("Finished."), 1);
    else if (g_cancellable_is_cancelled(cancellable))
        status_show(&dialog->status,
                    run->replace ? _("Stopped.") : _("Stopped. Press Denoise to go on from there."),
                    0);
    else
        status_show(&dialog->status, error->message, 0);

    dialog->cancellable = NULL;
    gtk_button_set_label(GTK_BUTTON(close), _("_Close"));
    gtk_dialog_set_response_sensitive(GTK_DIALOG(dialog->window), GTK_RESPONSE_OK, TRUE);
    gtk_widget_set_sensitive(dialog->form, TRUE);
    gtk_widget_set_sensitive(dialog->panel.window, TRUE);
}

gboolean files_dialog_run(FolderRun *run, Recipe *recipe)
{
    GtkWidget *content;
    Dialog dialog = {.panel = {.recipe = recipe}};
    dialog.window =
        dialog_new(_("Sparse Denoise Files"), NULL, GTK_ORIENTATION_HORIZONTAL, &content);
    dialog_add_answers(dialog.window, _("_Close"), _("_Denoise"));
    dialog_add_help(dialog.window, "batch");
    dialog_remember_size(dialog.window, "files-size", 1000, 560);
    g_signal_connect_swapped(dialog.window, "response", G_CALLBACK(stop), &dialog);
    GtkWidget *left = pack_growing(content, gtk_box_new(GTK_ORIENTATION_VERTICAL, MARGIN));
    add_form(&dialog, left, run);
    add_log(&dialog, left);
    dialog.status = add_status(pack(left, column_new()));
    /* Unseen, it takes the progress of GIMP's loaders and exporters, which would open windows. */
    gtk_widget_set_no_show_all(pack(left, gimp_progress_bar_new()), TRUE);
    panel_add(&dialog.panel, content, 3);
    count_files(&dialog);
    gtk_widget_show_all(dialog.window);

    gboolean used = FALSE;
    while (dialog_run(dialog.window) == GTK_RESPONSE_OK) {
        read_form(&dialog, run);
        denoise(&dialog, run);
        used = TRUE;
    }
    dialog_destroy(dialog.window);
    panel_clear(&dialog.panel);
    return used;
}
