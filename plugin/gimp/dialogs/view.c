#include "view.h"

#include "compose.h"
#include "widgets.h"

#include <glib/gi18n-lib.h>

#define GRIP 10 /* how near to the divider a press takes hold of it, in screen pixels */
#define WHEEL_STEP 60

typedef enum {
    DRAG_NOTHING,
    DRAG_PICTURE,
    DRAG_DIVIDER,
} Drag;

/* Arrays of two are across, then down. */
struct View {
    const Source *source;
    void (*moved)(gpointer data);
    gpointer data;
    GeglBuffer *result;

    GtkWidget *area;
    GtkAdjustment *show, *zoom, *scroll[2];
    int size[2];      /* of the area */
    double centre[2]; /* the point of the drawable that is in the middle */
    double divider;   /* as a share of the picture's width */
    Drag drag;
    double pointer[2]; /* where the drag last was */
    guint repaint;
    gboolean placing;
};

static int scale_of(const View *view)
{
    return 1 << (int)gtk_adjustment_get_value(view->zoom);
}

static int extent_of(const View *view, int axis)
{
    return axis ? view->source->bridge->area.height : view->source->bridge->area.width;
}

static int visible_length(const View *view, int axis)
{
    return MIN(extent_of(view, axis), (view->size[axis] + scale_of(view) - 1) / scale_of(view));
}

GeglRectangle view_visible(const View *view)
{
    const int width = visible_length(view, 0), height = visible_length(view, 1);
    return (GeglRectangle){(int)(view->centre[0] - width / 2.0),
                           (int)(view->centre[1] - height / 2.0), width, height};
}

static Layout layout_of(const View *view)
{
    Layout layout = {view_visible(view), scale_of(view), view->size[0], view->size[1],
                     .show = (Show)gtk_adjustment_get_value(view->show)};
    layout.x = MAX(0, (layout.width - layout.visible.width * layout.scale) / 2);
    layout.y = MAX(0, (layout.height - layout.visible.height * layout.scale) / 2);
    layout.divider = (int)(view->divider * layout.visible.width);
    return layout;
}

static int divider_x(const Layout *layout)
{
    return layout->x + layout->divider * layout->scale;
}

static gboolean repaint(gpointer data)
{
    View *view = data;
    const Layout layout = layout_of(view);
    view->repaint = 0;
    if (!gegl_rectangle_is_empty(&layout.visible)) {
        g_autofree guint8 *pixels = compose(view->source, view->result, &layout);
        gimp_preview_area_draw(GIMP_PREVIEW_AREA(view->area), 0, 0, layout.width, layout.height,
                               GIMP_RGBA_IMAGE, pixels, layout.width * 4);
    }
    return G_SOURCE_REMOVE;
}

static void queue_repaint(View *view)
{
    if (!view->repaint)
        view->repaint = g_idle_add_full(G_PRIORITY_HIGH_IDLE, repaint, view, NULL);
}

/* Keeps the view on the drawable, and the scrollbars true to it. */
static void place(View *view)
{
    view->placing = TRUE;
    for (int axis = 0; axis < 2; axis++) {
        const double extent = extent_of(view, axis), length = visible_length(view, axis);
        view->centre[axis] = CLAMP(view->centre[axis], length / 2, extent - length / 2);
        gtk_adjustment_configure(view->scroll[axis], view->centre[axis] - length / 2, 0, extent,
                                 length / 10, length * 0.9, length);
    }
    view->placing = FALSE;
    queue_repaint(view);
    view->moved(view->data);
}

static void scrolled(GtkAdjustment *scroll, View *view)
{
    const int axis = scroll == view->scroll[1];
    if (view->placing)
        return;
    view->centre[axis] = gtk_adjustment_get_value(scroll) + visible_length(view, axis) / 2.0;
    place(view);
}

static void resized(View *view, const GtkAllocation *room)
{
    if (room->width == view->size[0] && room->height == view->size[1])
        return;
    view->size[0] = room->width;
    view->size[1] = room->height;
    place(view);
}

static gboolean is_on_divider(const View *view, double x)
{
    const Layout layout = layout_of(view);
    return layout.show == SHOW_SPLIT && fabs(x - divider_x(&layout)) <= GRIP;
}

static gboolean pressed(View *view, const GdkEventButton *event)
{
    if (event->type == GDK_BUTTON_RELEASE)
        view->drag = DRAG_NOTHING;
    else if (event->button <= 2)
        view->drag = is_on_divider(view, event->x) ? DRAG_DIVIDER : DRAG_PICTURE;
    view->pointer[0] = event->x;
    view->pointer[1] = event->y;
    return TRUE;
}

static gboolean pointer_moved(View *view, const GdkEventMotion *event)
{
    const double pointer[2] = {event->x, event->y};
    if (view->drag == DRAG_PICTURE) {
        for (int axis = 0; axis < 2; axis++) {
            view->centre[axis] -= (pointer[axis] - view->pointer[axis]) / scale_of(view);
            view->pointer[axis] = pointer[axis];
        }
        place(view);
    } else if (view->drag == DRAG_DIVIDER) {
        const Layout layout = layout_of(view);
        view->divider = CLAMP((event->x - layout.x) / (layout.visible.width * layout.scale), 0, 1);
        queue_repaint(view);
    } else {
        host_set_cursor(view->area,
                        is_on_divider(view, event->x) ? GDK_SB_H_DOUBLE_ARROW : GDK_FLEUR);
    }
    return TRUE;
}

/* As on GIMP's canvas: the wheel scrolls, across with Shift, and zooms with Ctrl. */
static gboolean wheel_turned(View *view, const GdkEventScroll *event)
{
    const gboolean back = event->direction == GDK_SCROLL_UP || event->direction == GDK_SCROLL_LEFT;
    const gboolean across = event->direction == GDK_SCROLL_LEFT ||
                            event->direction == GDK_SCROLL_RIGHT || (event->state & GDK_SHIFT_MASK);
    if (event->state & GDK_CONTROL_MASK) {
        gtk_adjustment_set_value(view->zoom,
                                 gtk_adjustment_get_value(view->zoom) + (back ? 1 : -1));
    } else {
        view->centre[!across] += (back ? -WHEEL_STEP : WHEEL_STEP) / (double)scale_of(view);
        place(view);
    }
    return TRUE;
}

/* `side` is -1 for a caption left of x, and 1 for one right of it. */
static void draw_caption(GtkWidget *area, cairo_t *cr, const char *text, int x, int side)
{
    g_autoptr(PangoLayout) caption = gtk_widget_create_pango_layout(area, text);
    int width, height;
    pango_layout_get_pixel_size(caption, &width, &height);
    const int left = side > 0 ? x + MARGIN : x - MARGIN - width;
    cairo_set_source_rgba(cr, 0, 0, 0, 0.6);
    cairo_rectangle(cr, left - SPACING, SPACING, width + 2 * SPACING, height + SPACING);
    cairo_fill(cr);
    cairo_set_source_rgb(cr, 1, 1, 1);
    cairo_move_to(cr, left, 1.5 * SPACING);
    pango_cairo_show_layout(cr, caption);
}

static gboolean draw_divider(GtkWidget *area, gpointer argument, const View *view)
{
    const Layout layout = layout_of(view);
    if (layout.show != SHOW_SPLIT)
        return FALSE;
    const int x = divider_x(&layout);
    cairo_t *cr = host_begin_drawing(area, argument);
    cairo_set_source_rgba(cr, 0, 0, 0, 0.5);
    cairo_rectangle(cr, x - 1, 0, 3, layout.height);
    cairo_fill(cr);
    cairo_set_source_rgb(cr, 1, 1, 1);
    cairo_rectangle(cr, x, 0, 1, layout.height);
    cairo_fill(cr);
    draw_caption(area, cr, _("Before"), x, -1);
    draw_caption(area, cr, _("After"), x, 1);
    cairo_destroy(cr);
    return FALSE;
}

static void view_free(View *view)
{
    g_clear_handle_id(&view->repaint, g_source_remove);
    g_clear_object(&view->result);
    g_free(view);
}

static void add_picture(View *view, GtkWidget *column)
{
    GtkWidget *frame = pack_growing(column, gtk_box_new(GTK_ORIENTATION_VERTICAL, 0));
    GtkWidget *row = pack_growing(frame, gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0));
    view->area = pack_growing(row, gimp_preview_area_new());
    gtk_widget_set_size_request(view->area, 300, 240);
    g_autoptr(GObject) colours = G_OBJECT(gimp_get_color_configuration());
    gimp_preview_area_set_color_config(GIMP_PREVIEW_AREA(view->area), GIMP_COLOR_CONFIG(colours));
    for (int axis = 0; axis < 2; axis++) {
        view->scroll[axis] = GTK_ADJUSTMENT(gtk_adjustment_new(0, 0, 1, 1, 1, 1));
        pack(axis ? row : frame,
             gtk_scrollbar_new(axis ? GTK_ORIENTATION_VERTICAL : GTK_ORIENTATION_HORIZONTAL,
                               view->scroll[axis]));
        g_signal_connect(view->scroll[axis], "value-changed", G_CALLBACK(scrolled), view);
    }
    gtk_widget_add_events(view->area, GDK_BUTTON_PRESS_MASK | GDK_BUTTON_RELEASE_MASK |
                                          GDK_POINTER_MOTION_MASK | GDK_SCROLL_MASK);
    g_signal_connect_swapped(view->area, "size-allocate", G_CALLBACK(resized), view);
    g_signal_connect_swapped(view->area, "button-press-event", G_CALLBACK(pressed), view);
    g_signal_connect_swapped(view->area, "button-release-event", G_CALLBACK(pressed), view);
    g_signal_connect_swapped(view->area, "motion-notify-event", G_CALLBACK(pointer_moved), view);
    g_signal_connect_swapped(view->area, "scroll-event", G_CALLBACK(wheel_turned), view);
    g_signal_connect_after(view->area, DRAW_SIGNAL, G_CALLBACK(draw_divider), view);
    g_object_set_data_full(G_OBJECT(view->area), "view", view, (GDestroyNotify)view_free);
}

View *view_add(GtkWidget *column, const Source *source, void (*moved)(gpointer data), gpointer data)
{
    static const char *const shows[] = {
        [SHOW_SPLIT] = N_("Split"),
        [SHOW_AFTER] = N_("After"),
        [SHOW_BEFORE] = N_("Before"),
        [SHOW_REMOVED] = N_("Removed noise"),
        NULL,
    };
    static const char *const zooms[] = {"100%", "200%", "400%", NULL};
    const GeglRectangle *start =
        gegl_rectangle_is_empty(&source->bounds) ? &source->bridge->area : &source->bounds;
    View *view = g_new(View, 1);
    *view = (View){source, moved, data, .divider = 0.5,
                   .centre = {start->x + start->width / 2.0, start->y + start->height / 2.0}};
    add_picture(view, column);

    GtkWidget *bar = pack(column, row_new());
    view->show = add_strip(bar, _("Sho_w"),
                           _("Removed noise is shown amplified. Shapes in it are lost detail."),
                           shows, SHOW_SPLIT);
    pack_growing(bar, gtk_label_new(""));
    view->zoom =
        add_strip(bar, _("_Zoom"), _("Drag the picture to see another part of it."), zooms, 0);
    g_signal_connect_swapped(view->show, "value-changed", G_CALLBACK(queue_repaint), view);
    g_signal_connect_swapped(view->zoom, "value-changed", G_CALLBACK(place), view);
    return view;
}

void view_set_result(View *view, GeglBuffer *result)
{
    g_set_object(&view->result, result);
    queue_repaint(view);
}
