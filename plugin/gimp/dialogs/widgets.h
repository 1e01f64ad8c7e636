/* Small parts that all the dialogs use. Their text is plain, never markup. */
#pragma once

#include "host.h"

#define SPACING 6
#define MARGIN 12

GtkWidget *row_new(void);
GtkWidget *column_new(void);
/* Each adds the child to a box and returns the child. */
GtkWidget *pack(GtkWidget *box, GtkWidget *child);
GtkWidget *pack_growing(GtkWidget *box, GtkWidget *child);

/* Adds a row with a label for `target` and returns it, for the caller to fill. Labels in one group,
 * which may be NULL, line up. */
GtkWidget *add_row(GtkWidget *column, GtkSizeGroup *labels, const char *label, const char *help,
                   GtkWidget *target);
/* `clicked` is called with `data` alone. */
GtkWidget *add_button(GtkWidget *box, const char *label, const char *help, GCallback clicked,
                      gpointer data);
GtkWidget *add_check(GtkWidget *box, const char *label, const char *help, gboolean on);
gboolean is_checked(GtkWidget *check);
/* Adds a heading, and returns the column under it. */
GtkWidget *add_section(GtkWidget *column, const char *title);
/* Wrapped text, of the width of a side panel. */
GtkWidget *note_new(const char *text);
/* Lets the wheel over this control scroll the panel that it is in, and not change its value. */
GtkWidget *ignore_wheel(GtkWidget *control);
GtkWidget *spin_new(GtkAdjustment *value, int decimals, gboolean zero_is_auto);
/* Shows pixels through the display's colour profile. */
GtkWidget *picture_area_new(void);
/* A combo box that shortens long names instead of growing. */
GtkWidget *combo_new(void);
void combo_clear(GtkWidget *combo);

/* A strip of radio buttons. The label's mnemonic steps through them. `names` are
 * untranslated and end with NULL. The adjustment holds the index, and lives as long as the row. */
GtkAdjustment *add_strip(GtkWidget *box, GtkSizeGroup *labels, const char *label, const char *help,
                         const char *const *names, int chosen);

/* A progress bar over a line of text. All zeros shows nothing. */
typedef struct {
    GtkWidget *text, *bar;
} Status;

Status add_status(GtkWidget *column);
void status_show(const Status *status, const char *text, double fraction);
