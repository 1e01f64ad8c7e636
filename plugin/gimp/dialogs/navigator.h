/* The whole picture made small, with a frame around the part in sight. */
#pragma once

#include "source.h"

/* Is given the point of the drawable that the user presses on or drags to. */
typedef void (*NavigatorFunc)(double x, double y, gpointer data);

GtkWidget *navigator_new(const Source *source, NavigatorFunc chosen, gpointer data);
void navigator_show(GtkWidget *widget, const GeglRectangle *visible);
