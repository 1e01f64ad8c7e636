/* Keeps a view supplied with the result of the latest settings, from another thread. */
#pragma once

#include "source.h"

typedef struct Preview Preview;

/* Adds the view and its progress bar. `analysed` is called when preview_analysis() has changed. */
Preview *preview_add(GtkWidget *column, const Source *source, void (*analysed)(gpointer data),
                     gpointer data);

/* Takes a copy. An analysis under way goes on unless `analyse_again` is set. */
void preview_set_preset(Preview *preview, const SdPreset *preset, gboolean analyse_again);
/* The analysis for the latest preset, borrowed, or NULL while there is none. */
SdAnalysis *preview_analysis(const Preview *preview);

/* Ends all work. With `finish_analysis`, an analysis that will be needed is seen through. */
void preview_stop(Preview *preview, gboolean finish_analysis);
/* Stop it, then destroy the widgets, then free it. */
void preview_free(Preview *preview);
