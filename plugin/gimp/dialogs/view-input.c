/* The pointer and the keys on the view. */
#include "view-private.h"

#include <gdk/gdkkeysyms.h>

#define PAN_STEP 60

static Drag drag_at(const View *view, double x, guint modifiers)
{
    const Layout layout = view_layout(view);
    if (view->sampling || (modifiers & GDK_SHIFT_MASK))
        return DRAG_BOX;
    return layout.show == SHOW_SPLIT && fabs(x - layout.x - layout.divider) <= GRIP ? DRAG_DIVIDER
                                                                                    : DRAG_PICTURE;
}

static gboolean pressed(View *view, const GdkEventButton *event)
{
    if (event->button > 2 || view->drag != DRAG_NOTHING)
        return FALSE;
    view_grab_focus(view);
    view->drag = drag_at(view, event->x, event->state);
    view->start[0] = view->pointer[0] = event->x;
    view->start[1] = view->pointer[1] = event->y;
    view_queue_repaint(view);
    return TRUE;
}

static gboolean released(View *view)
{
    const GeglRectangle box = view->drag == DRAG_BOX ? view_dragged_box(view) : (GeglRectangle){0};
    view->drag = DRAG_NOTHING;
    view_queue_repaint(view);
    if (!gegl_rectangle_is_empty(&box))
        view->owner.sampled(&box, view->owner.data);
    return TRUE;
}

/* In screen pixels. */
static void pan(View *view, double across, double down)
{
    const double scale = view_layout(view).scale;
    view->centre[0] += across / scale;
    view->centre[1] += down / scale;
    view_place(view);
}

static gboolean pointer_moved(View *view, const GdkEventMotion *event)
{
    static const GdkCursorType cursors[] = {
        [DRAG_PICTURE] = GDK_FLEUR,
        [DRAG_DIVIDER] = GDK_SB_H_DOUBLE_ARROW,
        [DRAG_BOX] = GDK_CROSSHAIR,
    };
    const Layout layout = view_layout(view);
    if (view->drag == DRAG_PICTURE) {
        pan(view, view->pointer[0] - event->x, view->pointer[1] - event->y);
    } else if (view->drag == DRAG_DIVIDER) {
        view->divider = CLAMP((event->x - layout.x) / layout.shown.width, 0, 1);
        view_queue_repaint(view);
    } else if (view->drag == DRAG_BOX) {
        gtk_widget_queue_draw(view->area);
    } else {
        host_set_cursor(view->area, cursors[drag_at(view, event->x, event->state)]);
    }
    view->pointer[0] = event->x;
    view->pointer[1] = event->y;
    return TRUE;
}

static void step_zoom(const View *view, int step)
{
    gtk_adjustment_set_value(view->zoom, gtk_adjustment_get_value(view->zoom) + step);
}

/* As on GIMP's canvas: the wheel scrolls, across with Shift, and zooms with Ctrl. */
static gboolean wheel_turned(View *view, const GdkEventScroll *event)
{
    const int way =
        event->direction == GDK_SCROLL_UP || event->direction == GDK_SCROLL_LEFT ? -1 : 1;
    const gboolean across = event->direction == GDK_SCROLL_LEFT ||
                            event->direction == GDK_SCROLL_RIGHT || (event->state & GDK_SHIFT_MASK);
    if (event->state & GDK_CONTROL_MASK)
        step_zoom(view, -way);
    else
        pan(view, across ? way * PAN_STEP : 0, across ? 0 : way * PAN_STEP);
    return TRUE;
}

/* With Shift, an arrow moves by all that is in sight. */
static gboolean key_pressed(View *view, const GdkEventKey *event)
{
    const guint key = event->keyval;
    const int across = (key == GDK_KEY_Right) - (key == GDK_KEY_Left);
    const int down = (key == GDK_KEY_Down) - (key == GDK_KEY_Up);
    const int closer = (key == GDK_KEY_plus || key == GDK_KEY_KP_Add) -
                       (key == GDK_KEY_minus || key == GDK_KEY_KP_Subtract);
    const gboolean far = (event->state & GDK_SHIFT_MASK) != 0;
    if (closer)
        step_zoom(view, closer);
    else if (across || down)
        pan(view, across * (far ? view->size[0] : PAN_STEP),
            down * (far ? view->size[1] : PAN_STEP));
    return across || down || closer;
}

void view_connect_input(View *view)
{
    gtk_widget_set_can_focus(view->area, TRUE);
    gtk_widget_add_events(view->area, GDK_BUTTON_PRESS_MASK | GDK_BUTTON_RELEASE_MASK |
                                          GDK_POINTER_MOTION_MASK | GDK_SCROLL_MASK |
                                          GDK_KEY_PRESS_MASK);
    g_signal_connect_swapped(view->area, "button-press-event", G_CALLBACK(pressed), view);
    g_signal_connect_swapped(view->area, "button-release-event", G_CALLBACK(released), view);
    g_signal_connect_swapped(view->area, "motion-notify-event", G_CALLBACK(pointer_moved), view);
    g_signal_connect_swapped(view->area, "scroll-event", G_CALLBACK(wheel_turned), view);
    g_signal_connect_swapped(view->area, "key-press-event", G_CALLBACK(key_pressed), view);
}
