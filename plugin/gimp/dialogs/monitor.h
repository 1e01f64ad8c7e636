/* Shows a model as it forms: its filters over two plots. */
#pragma once

#include "sparse.h"
#include "widgets.h"

typedef struct {
    SdModel *model; /* the latest, or NULL */
    GtkWidget *filters, *cost_plot;
    GtkWidget *second_plot; /* ℓ0,∞ for a dictionary, and κ for a transform */
} Monitor;

void monitor_add(Monitor *monitor, GtkWidget *column);
/* Empties the plots and names them for this kind of model. */
void monitor_restart(Monitor *monitor, SdModelKind kind);
/* Takes a reference. With `plotted`, its figures join the plots. */
void monitor_show(Monitor *monitor, SdModel *model, gboolean plotted);
void monitor_clear(Monitor *monitor);
