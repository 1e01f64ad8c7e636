/* A dialog's window, and the small ones that it opens. */
#pragma once

#include "widgets.h"

/* A dialog with no buttons yet. `content` receives the box to fill. */
GtkWidget *dialog_new(const char *title, GtkWidget *parent, GtkOrientation orientation,
                      GtkWidget **content);
/* Opens the window at the size that it last had under this key, or else at this one, and no larger
 * than the screen. */
void dialog_remember_size(GtkWidget *dialog, const char *key, int width, int height);
/* Adds a button that opens a page of the installed manual, such as "using". Add the answers
 * first. */
void dialog_add_help(GtkWidget *dialog, const char *page);
/* Adds the button that backs out and the default one, whose response is GTK_RESPONSE_OK. */
void dialog_add_answers(GtkWidget *dialog, const char *back_out, const char *go_ahead);
/* Takes in a number that is still being typed. */
void dialog_commit(GtkWidget *dialog);
/* Waits for a response, then commits. */
int dialog_run(GtkWidget *dialog);
/* Takes it off the screen at once, though no main loop runs afterwards. */
void dialog_destroy(GtkWidget *dialog);

/* The rest are modal over the window that holds `widget`. */
void show_error(GtkWidget *widget, const GError *error);
gboolean confirm(GtkWidget *widget, const char *go_ahead, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* Each returns a path, or NULL. */
char *choose_file(GtkWidget *widget, const char *title);
char *choose_folder(GtkWidget *widget);
char *choose_new_file(GtkWidget *widget, const char *title, const char *suggestion,
                      GtkWidget *extra);
