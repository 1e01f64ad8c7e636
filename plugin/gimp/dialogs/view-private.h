/* What view.c, which draws the view, shares with view-input.c, which steers it. */
#pragma once

#include "view.h"

#define GRIP 10 /* how near to the divider a press takes hold of it, in screen pixels */

typedef enum {
    DRAG_NOTHING,
    DRAG_PICTURE, /* shows the original while it lasts */
    DRAG_DIVIDER,
    DRAG_BOX,
} Drag;

/* Arrays of two are across, then down. */
struct View {
    ViewOwner owner;
    GtkWidget *area, *navigator;
    GtkAdjustment *show, *zoom;
    int size[2];      /* of the area */
    double centre[2]; /* the point of the drawable that is in the middle */
    double divider;   /* as a share of the picture's width */
    GeglRectangle box;
    gboolean finished, sampling;
    guint repaint, update;

    Drag drag;
    double start[2], pointer[2]; /* where in the area the drag began, and where it last was */
};

Layout view_layout(const View *view);
void view_queue_repaint(View *view);
/* To be called when the centre or the scale has changed. */
void view_place(View *view);

/* The box that is being dragged, in the drawable. */
GeglRectangle view_dragged_box(const View *view);
