#include "window.h"

#include "memory.h"
#include "procedures.h"

#include <glib/gi18n-lib.h>

#define TITLE_BAR 48 /* room to leave for the window's frame */
#define SIZE_KEY "size-key"

static gboolean close_window(GtkDialog *dialog)
{
    gtk_dialog_response(dialog, GTK_RESPONSE_CANCEL);
    return TRUE;
}

GtkWidget *dialog_new(const char *title, GtkWidget *parent, GtkOrientation orientation,
                      GtkWidget **content)
{
    GtkWidget *dialog =
        gimp_dialog_new(title, PLUG_IN_NAME, parent ? gtk_widget_get_toplevel(parent) : NULL,
                        parent ? GTK_DIALOG_MODAL : 0, NULL, NULL, NULL);
    /* Closing it is only a response, since work may still be showing its progress there. */
    g_signal_connect(dialog, "delete-event", G_CALLBACK(close_window), NULL);
    if (!parent)
        gimp_window_set_transient(GTK_WINDOW(dialog));
    *content = pack_growing(gtk_dialog_get_content_area(GTK_DIALOG(dialog)),
                            gtk_box_new(orientation, MARGIN));
    gtk_container_set_border_width(GTK_CONTAINER(*content), MARGIN);
    return dialog;
}

void dialog_remember_size(GtkWidget *dialog, const char *key, int width, int height)
{
    g_autofree char *kept = memory_recall(key);
    g_auto(GStrv) sides = g_strsplit(kept, " ", -1);
    if (g_strv_length(sides) == 2) {
        width = (int)g_ascii_strtoll(sides[0], NULL, 10);
        height = (int)g_ascii_strtoll(sides[1], NULL, 10);
    }
    const GdkRectangle room = host_work_area();
    gtk_window_set_default_size(GTK_WINDOW(dialog), CLAMP(width, 1, room.width),
                                CLAMP(height, 1, room.height - TITLE_BAR));
    g_object_set_data_full(G_OBJECT(dialog), SIZE_KEY, g_strdup(key), g_free);
}

static void keep_size(GtkWidget *dialog)
{
    const char *key = g_object_get_data(G_OBJECT(dialog), SIZE_KEY);
    int width, height;
    gtk_window_get_size(GTK_WINDOW(dialog), &width, &height);
    g_autofree char *size = g_strdup_printf("%d %d", width, height);
    if (key)
        memory_keep(key, size);
}

static void show_help(GtkWidget *button, const char *page)
{
    g_autofree char *folder = g_path_get_dirname(gimp_get_progname());
    g_autofree char *name = g_strconcat(page, ".html", NULL);
    g_autoptr(GFile) file = g_file_new_build_filename(folder, "manual", name, NULL);
    g_autofree char *uri = g_file_get_uri(file);
    g_autoptr(GError) error = NULL;
    if (!g_app_info_launch_default_for_uri(uri, NULL, &error)) {
        g_autofree char *shown = g_file_get_parse_name(file);
        g_prefix_error(&error, _("The manual at %s cannot be opened: "), shown);
        show_error(button, error);
    }
}

void dialog_add_help(GtkWidget *dialog, const char *page)
{
    GtkWidget *button = gtk_button_new_with_mnemonic(_("_Help"));
    gtk_widget_set_tooltip_text(button, _("Open the manual in your browser."));
    g_signal_connect(button, "clicked", G_CALLBACK(show_help), (gpointer)page);
    GtkWidget *row = gtk_widget_get_parent(
        gtk_dialog_get_widget_for_response(GTK_DIALOG(dialog), GTK_RESPONSE_OK));
    gtk_container_add(GTK_CONTAINER(row), button);
    if (GTK_IS_BUTTON_BOX(row))
        gtk_button_box_set_child_secondary(GTK_BUTTON_BOX(row), button, TRUE);
}

void dialog_add_answers(GtkWidget *dialog, const char *back_out, const char *go_ahead)
{
    gimp_dialog_add_buttons(GIMP_DIALOG(dialog), back_out, GTK_RESPONSE_CANCEL, go_ahead,
                            GTK_RESPONSE_OK, NULL);
    gtk_dialog_set_default_response(GTK_DIALOG(dialog), GTK_RESPONSE_OK);
}

void dialog_commit(GtkWidget *dialog)
{
    GtkWidget *focus = gtk_window_get_focus(GTK_WINDOW(dialog));
    if (GTK_IS_SPIN_BUTTON(focus))
        gtk_spin_button_update(GTK_SPIN_BUTTON(focus));
}

int dialog_run(GtkWidget *dialog)
{
    const int response = gtk_dialog_run(GTK_DIALOG(dialog));
    dialog_commit(dialog);
    return response;
}

void dialog_destroy(GtkWidget *dialog)
{
    keep_size(dialog);
    gtk_widget_destroy(dialog);
    gdk_display_flush(gdk_display_get_default());
}

static GtkWindow *window_of(GtkWidget *widget)
{
    return GTK_WINDOW(gtk_widget_get_toplevel(widget));
}

void show_error(GtkWidget *widget, const GError *error)
{
    GtkWidget *dialog =
        gtk_message_dialog_new(window_of(widget), GTK_DIALOG_MODAL, GTK_MESSAGE_ERROR,
                               GTK_BUTTONS_OK, "%s", error->message);
    gtk_dialog_run(GTK_DIALOG(dialog));
    gtk_widget_destroy(dialog);
}

gboolean confirm(GtkWidget *widget, const char *go_ahead, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *question = g_strdup_vprintf(format, values);
    va_end(values);
    GtkWidget *dialog =
        gtk_message_dialog_new(window_of(widget), GTK_DIALOG_MODAL, GTK_MESSAGE_QUESTION,
                               GTK_BUTTONS_NONE, "%s", question);
    gtk_dialog_add_buttons(GTK_DIALOG(dialog), _("_Cancel"), GTK_RESPONSE_CANCEL, go_ahead,
                           GTK_RESPONSE_OK, NULL);
    const gboolean agreed = gtk_dialog_run(GTK_DIALOG(dialog)) == GTK_RESPONSE_OK;
    gtk_widget_destroy(dialog);
    return agreed;
}

static GtkFileChooser *chooser_new(GtkWidget *widget, const char *title,
                                   GtkFileChooserAction action)
{
    GtkWidget *dialog = gtk_file_chooser_dialog_new(
        title, window_of(widget), action, _("_Cancel"), GTK_RESPONSE_CANCEL,
        action == GTK_FILE_CHOOSER_ACTION_SAVE ? _("_Save") : _("_Open"), GTK_RESPONSE_OK, NULL);
    gtk_dialog_set_default_response(GTK_DIALOG(dialog), GTK_RESPONSE_OK);
    return GTK_FILE_CHOOSER(dialog);
}

static char *take_path(GtkFileChooser *chooser)
{
    char *path = gtk_dialog_run(GTK_DIALOG(chooser)) == GTK_RESPONSE_OK
                     ? gtk_file_chooser_get_filename(chooser)
                     : NULL;
    gtk_widget_destroy(GTK_WIDGET(chooser));
    return path;
}

char *choose_file(GtkWidget *widget, const char *title)
{
    GtkFileChooser *chooser = chooser_new(widget, title, GTK_FILE_CHOOSER_ACTION_OPEN);
    /* Opened on the recent files, GTK 2 loses a path that is typed. */
    gtk_file_chooser_set_current_folder(chooser, g_get_home_dir());
    return take_path(chooser);
}

char *choose_folder(GtkWidget *widget)
{
    return take_path(
        chooser_new(widget, _("Choose a Folder"), GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER));
}

char *choose_new_file(GtkWidget *widget, const char *title, const char *suggestion,
                      GtkWidget *extra)
{
    GtkFileChooser *chooser = chooser_new(widget, title, GTK_FILE_CHOOSER_ACTION_SAVE);
    gtk_file_chooser_set_do_overwrite_confirmation(chooser, TRUE);
    gtk_file_chooser_set_current_name(chooser, suggestion);
    gtk_widget_show_all(extra);
    gtk_file_chooser_set_extra_widget(chooser, extra);
    return take_path(chooser);
}
