#include "navigator.h"
#include "overlay.h"
#include "thumbnail.h"
#include "view-private.h"

#include <glib/gi18n-lib.h>

#define UPDATE_MS 120  /* between repaints while a result comes in */
#define CLICKED_BOX 64 /* the side of the box that a click without a drag samples */

static const char *const zoom_names[] = {N_("Fit"), "25%", "50%", "100%", "200%", "400%", NULL};

enum {
    ZOOM_FIT = 0,
    ZOOM_ACTUAL = 3,
};

static int extent_of(const View *view, int axis)
{
    const GeglRectangle *area = &view->owner.source->bridge->area;
    return axis ? area->height : area->width;
}

static double scale_of(const View *view)
{
    const int zoom = (int)gtk_adjustment_get_value(view->zoom);
    if (zoom != ZOOM_FIT)
        return ldexp(1, zoom - ZOOM_ACTUAL);
    return MIN(1, MIN((double)MAX(view->size[0], 1) / extent_of(view, 0),
                      (double)MAX(view->size[1], 1) / extent_of(view, 1)));
}

Layout view_layout(const View *view)
{
    Layout layout = {.scale = scale_of(view), .width = view->size[0], .height = view->size[1]};
    int start[2], length[2];
    for (int axis = 0; axis < 2; axis++) {
        const int extent = MAX(1, (int)(extent_of(view, axis) * layout.scale));
        length[axis] = MIN(extent, view->size[axis]);
        start[axis] = (int)lround(view->centre[axis] * layout.scale - length[axis] / 2.0);
        start[axis] = CLAMP(start[axis], 0, extent - length[axis]);
    }
    layout.shown = (GeglRectangle){start[0], start[1], length[0], length[1]};
    layout.x = (layout.width - length[0]) / 2;
    layout.y = (layout.height - length[1]) / 2;
    layout.show =
        view->drag == DRAG_PICTURE ? SHOW_BEFORE : (Show)gtk_adjustment_get_value(view->show);
    layout.divider = (int)(view->divider * length[0]);
    return layout;
}

GeglRectangle view_visible(const View *view)
{
    const Layout layout = view_layout(view);
    const GeglRectangle *shown = &layout.shown;
    if (gegl_rectangle_is_empty(shown))
        return (GeglRectangle){0};
    const int left = (int)(shown->x / layout.scale), top = (int)(shown->y / layout.scale);
    GeglRectangle visible = {left, top, (int)ceil((shown->x + shown->width) / layout.scale) - left,
                             (int)ceil((shown->y + shown->height) / layout.scale) - top};
    gegl_rectangle_intersect(&visible, &visible, &view->owner.source->bridge->area);
    return visible;
}

gboolean view_shows_map(const View *view)
{
    return (Show)gtk_adjustment_get_value(view->show) == SHOW_MAP;
}

static gboolean repaint(gpointer data)
{
    View *view = data;
    const Layout layout = view_layout(view);
    view->repaint = 0;
    g_clear_handle_id(&view->update, g_source_remove);
    if (!gegl_rectangle_is_empty(&layout.shown)) {
        g_autofree guint8 *pixels =
            compose(view->owner.source, view_shows_map(view) ? view->owner.map : view->owner.result,
                    &layout);
        gimp_preview_area_draw(GIMP_PREVIEW_AREA(view->area), 0, 0, layout.width, layout.height,
                               GIMP_RGBA_IMAGE, pixels, layout.width * 4);
    }
    return G_SOURCE_REMOVE;
}

void view_queue_repaint(View *view)
{
    if (!view->repaint)
        view->repaint = g_idle_add_full(G_PRIORITY_HIGH_IDLE, repaint, view, NULL);
}

static gboolean update(gpointer data)
{
    View *view = data;
    view->update = 0;
    view_queue_repaint(view);
    return G_SOURCE_REMOVE;
}

void view_update(View *view)
{
    if (!view->update)
        view->update = g_timeout_add(UPDATE_MS, update, view);
}

void view_set_finished(View *view, gboolean finished)
{
    view->finished = finished;
    if (finished || view->update)
        view_queue_repaint(view);
    gtk_widget_queue_draw(view->area);
}

/* At Fit the centre stays where it was, for the way back. */
void view_place(View *view)
{
    for (int axis = 0; axis < 2; axis++) {
        const double extent = extent_of(view, axis), half = view->size[axis] / scale_of(view) / 2;
        const double rim = 2 * half < extent - 1 ? half : 0;
        view->centre[axis] = CLAMP(view->centre[axis], rim, extent - rim);
    }
    const GeglRectangle visible = view_visible(view);
    navigator_show(view->navigator, &visible);
    view_queue_repaint(view);
    view->owner.moved(view->owner.data);
}

static void navigated(double x, double y, gpointer data)
{
    View *view = data;
    view->centre[0] = x;
    view->centre[1] = y;
    view_grab_focus(view);
    view_place(view);
}

static void resized(View *view, const GtkAllocation *room)
{
    if (room->width == view->size[0] && room->height == view->size[1])
        return;
    if (view->size[0] == 0) {
        const GeglRectangle start =
            thumbnail_find_showcase(view->owner.source, room->width, room->height);
        view->centre[0] = start.x + start.width / 2.0;
        view->centre[1] = start.y + start.height / 2.0;
    }
    view->size[0] = room->width;
    view->size[1] = room->height;
    view_place(view);
}

GeglRectangle view_dragged_box(const View *view)
{
    const Layout layout = view_layout(view);
    const int shift[2] = {layout.shown.x - layout.x, layout.shown.y - layout.y};
    const gboolean clicked =
        hypot(view->pointer[0] - view->start[0], view->pointer[1] - view->start[1]) < GRIP / 2.0;
    int start[2], length[2];
    for (int axis = 0; axis < 2; axis++) {
        const int from = (int)lround((view->start[axis] + shift[axis]) / layout.scale);
        const int to = (int)lround((view->pointer[axis] + shift[axis]) / layout.scale);
        start[axis] = clicked ? from - CLICKED_BOX / 2 : MIN(from, to);
        length[axis] = clicked ? CLICKED_BOX : MAX(ABS(to - from), 1);
    }
    GeglRectangle box = {start[0], start[1], length[0], length[1]};
    gegl_rectangle_intersect(&box, &box, &view->owner.source->bridge->area);
    return box;
}

static void draw_box(cairo_t *cr, const Layout *layout, const GeglRectangle *box)
{
    const double scale = layout->scale;
    overlay_frame(cr,
                  GEGL_RECTANGLE((int)(box->x * scale) - layout->shown.x + layout->x - 1,
                                 (int)(box->y * scale) - layout->shown.y + layout->y - 1,
                                 (int)(box->width * scale) + 1, (int)(box->height * scale) + 1),
                  TRUE);
}

static gboolean draw_overlay(GtkWidget *area, gpointer argument, const View *view)
{
    const Layout layout = view_layout(view);
    const GeglRectangle box = view->drag == DRAG_BOX ? view_dragged_box(view) : view->box;
    cairo_t *cr = host_begin_drawing(area, argument);
    if (layout.show == SHOW_SPLIT) {
        const int x = layout.x + layout.divider;
        overlay_frame(cr, GEGL_RECTANGLE(x, 0, 0, layout.height), FALSE);
        overlay_caption(area, cr, _("Before"), x, -1);
        overlay_caption(area, cr, view->finished ? _("After") : _("Working…"), x, 1);
    } else if (layout.show == SHOW_BEFORE || !view->finished) {
        overlay_caption(area, cr, layout.show == SHOW_BEFORE ? _("Before") : _("Working…"), 0, 1);
    }
    if (layout.show == SHOW_MAP)
        overlay_legend(area, cr, &layout);
    if (!gegl_rectangle_is_empty(&box))
        draw_box(cr, &layout, &box);
    cairo_destroy(cr);
    return FALSE;
}

static void view_free(View *view)
{
    g_clear_handle_id(&view->repaint, g_source_remove);
    g_clear_handle_id(&view->update, g_source_remove);
    g_free(view);
}

static void add_toolbar(View *view, GtkWidget *column)
{
    static const char *const shows[] = {
        [SHOW_SPLIT] = N_("Split"),   [SHOW_AFTER] = N_("After"),
        [SHOW_BEFORE] = N_("Before"), [SHOW_REMOVED] = N_("Removed noise"),
        [SHOW_MAP] = N_("Noise map"), NULL,
    };
    g_autoptr(GObject) labels = G_OBJECT(gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL));
    view->show = add_strip(column, GTK_SIZE_GROUP(labels), _("Sho_w"),
                           _("Press and hold on the picture to see the original. Removed noise is "
                             "amplified, and shapes in it are lost detail."),
                           shows, SHOW_SPLIT);
    view->zoom =
        add_strip(column, GTK_SIZE_GROUP(labels), _("_Zoom"),
                  _("Judge noise at full size or closer. Drag the picture, or use the arrow "
                    "keys, to see another part of it."),
                  zoom_names, ZOOM_ACTUAL);
    g_signal_connect_swapped(view->show, "value-changed", G_CALLBACK(view_place), view);
    g_signal_connect_swapped(view->zoom, "value-changed", G_CALLBACK(view_place), view);
}

View *view_add(GtkWidget *column, const ViewOwner *owner, Status *status)
{
    View *view = g_new(View, 1);
    *view = (View){*owner, pack_growing(column, picture_area_new()), .divider = 0.5};
    gtk_widget_set_size_request(view->area, 300, 240);
    g_object_set_data_full(G_OBJECT(view->area), "view", view, (GDestroyNotify)view_free);
    g_signal_connect_swapped(view->area, "size-allocate", G_CALLBACK(resized), view);
    g_signal_connect_after(view->area, DRAW_SIGNAL, G_CALLBACK(draw_overlay), view);

    GtkWidget *below = pack(column, gtk_box_new(GTK_ORIENTATION_HORIZONTAL, MARGIN));
    view->navigator = pack(below, navigator_new(owner->source, navigated, view));
    GtkWidget *beside = pack_growing(below, column_new());
    add_toolbar(view, beside);
    *status = add_status(beside);
    return view;
}

void view_grab_focus(const View *view)
{
    gtk_widget_grab_focus(view->area);
}

void view_set_box(View *view, const GeglRectangle *box)
{
    view->box = *box;
    gtk_widget_queue_draw(view->area);
}

void view_set_sampling(View *view, gboolean on)
{
    view->sampling = on;
}
