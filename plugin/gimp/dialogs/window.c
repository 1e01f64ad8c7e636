#include "window.h"

#include "procedures.h"

#include <glib/gi18n-lib.h>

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
    return take_path(chooser_new(widget, title, GTK_FILE_CHOOSER_ACTION_OPEN));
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
