/* Messages, the progress line and interruptions. */
#pragma once

#include "sparse.h"

void terminal_start(void);
/* Prints a line on standard error, in place of the progress line. */
void terminal_say(const char *message);
/* What the progress line is about: a file, and its place among `count`. */
void terminal_subject(const char *path, int index, int count);
/* An SdProgressFunc. It shows nothing unless standard error is a terminal. */
void terminal_progress(const char *stage, double fraction, gpointer data);
void terminal_clear(void);

/* Ctrl-C ends the program at once, except while a file is being written. It then takes effect when
 * `writing` goes back to FALSE. */
void terminal_set_writing(gboolean writing);
