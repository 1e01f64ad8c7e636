/* Keeps a view supplied with the result of the latest settings, from another thread. */
#pragma once

#include "view.h"

typedef struct Preview Preview;

/* Adds the view. `analysed` is called when preview_analysis() has changed, and `sampled` when the
 * user has drawn a box. */
Preview *preview_add(GtkWidget *column, const Source *source, void (*analysed)(gpointer data),
                     void (*sampled)(const GeglRectangle *box, gpointer data), gpointer data);
View *preview_view(const Preview *preview);

/* Takes a copy. An analysis under way goes on unless `analyse_again` is set. */
void preview_set_preset(Preview *preview, const SdPreset *preset, gboolean analyse_again);
/* The analysis for the latest preset, borrowed, or NULL while there is none. */
SdAnalysis *preview_analysis(const Preview *preview);
/* Whether the latest preset has ended in an error, which is then shown under the view. */
gboolean preview_has_failed(const Preview *preview);

/* Ends all work. With `finish_analysis`, an analysis that will be needed is seen through. */
void preview_stop(Preview *preview, gboolean finish_analysis);
/* Stop it, then destroy the widgets, then free it. */
void preview_free(Preview *preview);
