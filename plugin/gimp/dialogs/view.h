/* Shows part of a drawable beside its result, or its noise map. It works out neither itself. */
#pragma once

#include "compose.h"
#include "widgets.h"

typedef struct View View;

/* What the view is shown, and whom it tells. */
typedef struct {
    const Source *source;
    const Sheet *result, *map;
    void (*moved)(gpointer data); /* something else has come into sight */
    void (*sampled)(const GeglRectangle *box, gpointer data);
    gpointer data;
} ViewOwner;

/* Adds the picture, the navigator and the toolbar, and puts a progress bar in `status`. The view
 * lives as long as its widgets. */
View *view_add(GtkWidget *column, const ViewOwner *owner, Status *status);
/* Lets the pointer and the keys steer it. */
void view_connect_input(View *view);
void view_grab_focus(const View *view);

/* The part of the drawable that is in sight; empty until the view has a size. */
GeglRectangle view_visible(const View *view);
gboolean view_shows_map(const View *view);
/* To be called when a sheet has changed. */
void view_update(View *view);
/* Until it is `finished`, what is in sight is marked as not the real result. */
void view_set_finished(View *view, gboolean finished);

/* The box that the noise is measured in; empty for none. */
void view_set_box(View *view, const GeglRectangle *box);
/* While it is on, a drag draws a box. */
void view_set_sampling(View *view, gboolean on);
