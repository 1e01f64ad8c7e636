/* A curve that grows by one value an iteration. */
#pragma once

#include "host.h"

GtkWidget *plot_new(void);
/* Empties it. The title must outlive the plot. */
void plot_restart(GtkWidget *plot, const char *title);
void plot_append(GtkWidget *plot, double value);
