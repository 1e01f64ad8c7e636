/* The bounded samples that measuring and learning look at. */
#include "base/pool.h"
#include "noise/noise.h"
#include "pipeline/analysis.h"

#include <math.h>

enum {
    /* The noise is measured on this many windows at most, each this many pixels a side. */
    WINDOW_COUNT = 48,
    WINDOW_SIDE = 160,
    /* Windows begin on this grid, so that their coarser scales are the image's. */
    ALIGNMENT = 1 << (SD_MAX_LEVELS - 1),
    /* Windows looked at for each that a dictionary learns from, and at most. */
    CANDIDATES_A_WINDOW = 4,
    MOST_CANDIDATES = 96,
    /* Pixels that tell whether a layer is mostly transparent, and rows then searched. */
    PROBES = 36,
    SEARCHED_ROWS = 128,
};

/* Where window `index` of `count` begins along a side. */
static int window_start(int length, int side, int index, int count)
{
    const gint64 room = length - side * count;
    return index * side +
           (int)(room * (2 * index + 1) / (2 * (gint64)count)) / ALIGNMENT * ALIGNMENT;
}

/* Windows spread evenly over an area: at most `count`, none larger than `side` either way, and none
 * overlapping. */
static GArray *spread_windows(SdRect area, int side, int count)
{
    const int width = MIN(side, area.width), height = MIN(side, area.height);
    const int most_across = area.width / width, most_down = area.height / height;
    const int even = (int)round(sqrt((double)count * most_across / most_down));
    const int rows = CLAMP(count / CLAMP(even, 1, most_across), 1, most_down);
    const int columns = MIN(count / rows, most_across);

    GArray *rects = g_array_new(FALSE, FALSE, sizeof(SdRect));
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++) {
            const SdRect rect = {area.x + window_start(area.width, width, column, columns),
                                 area.y + window_start(area.height, height, row, rows), width,
                                 height};
            g_array_append_val(rects, rect);
        }
    return rects;
}

/* The bounds of the pixels that alpha does not hide; empty if there are none. */
static SdRect visible_in(const SdPlanes *window)
{
    const SdRect rect = window->rect;
    SdRect bounds = {0};
    for (int y = rect.y; y < rect.y + rect.height; y++) {
        const float *alpha = sd_planes_at(window, window->count - 1, rect.x, y);
        int left = 0, right = rect.width;
        while (left < right && !(alpha[left] > 0))
            left++;
        while (left < right && !(alpha[right - 1] > 0))
            right--;
        bounds = sd_rect_union(bounds, (SdRect){rect.x + left, y, right - left, 1});
    }
    return bounds;
}

/* The area to sample. On a layer that is mostly transparent, evenly spread windows could miss all
 * that there is to see, so rows across it are searched for its bounds. */
static gboolean find_subject(const SdImage *image, SdRect *subject, GError **error)
{
    const SdRect all = *subject = (SdRect){0, 0, image->width, image->height};
    if (!image->has_alpha)
        return TRUE;
    g_autoptr(GArray) probes = spread_windows(all, 1, PROBES);
    guint visible = 0;
    for (guint i = 0; i < probes->len; i++) {
        g_autoptr(SdPlanes) probe = sd_planes_read(image, g_array_index(probes, SdRect, i), error);
        if (!probe)
            return FALSE;
        visible += visible_in(probe).width;
    }
    if (2 * visible >= probes->len)
        return TRUE;

    const int gap = (image->height + SEARCHED_ROWS - 1) / SEARCHED_ROWS;
    SdRect found = {0};
    for (int y = gap / 2; y < image->height; y += gap) {
        g_autoptr(SdPlanes) row = sd_planes_read(image, (SdRect){0, y, image->width, 1}, error);
        if (!row)
            return FALSE;
        found = sd_rect_union(found, visible_in(row));
    }
    if (found.width) {
        found = sd_rect_intersect(sd_rect_grow(found, gap), all);
        *subject = sd_rect_union(found, (SdRect){found.x / ALIGNMENT * ALIGNMENT,
                                                 found.y / ALIGNMENT * ALIGNMENT, 1, 1});
    }
    return TRUE;
}

GPtrArray *sd_sample_read(const SdImage *image, const SdJob *job, GError **error)
{
    SdRect subject;
    return find_subject(image, &subject, error) ? sd_sample_read_area(image, subject, job, error)
                                                : NULL;
}

GPtrArray *sd_sample_read_area(const SdImage *image, SdRect area, const SdJob *job, GError **error)
{
    const gboolean whole =
        (gint64)area.width * area.height <= (gint64)WINDOW_SIDE * WINDOW_SIDE * WINDOW_COUNT;
    g_autoptr(GArray) rects = spread_windows(area, whole ? SD_MAX_SIDE : WINDOW_SIDE, WINDOW_COUNT);

    g_autoptr(GPtrArray) windows = g_ptr_array_new_with_free_func((GDestroyNotify)sd_planes_free);
    for (guint i = 0; i < rects->len; i++) {
        if (g_cancellable_set_error_if_cancelled(job->cancellable, error))
            return NULL;
        SdPlanes *window = sd_planes_read(image, g_array_index(rects, SdRect, i), error);
        if (!window)
            return NULL;
        g_ptr_array_add(windows, window);
    }
    return g_steal_pointer(&windows);
}

typedef struct {
    SdRect rect;
    double detail;
} Candidate;

/* The mean step between neighbouring 4×4 blocks, which noise hardly touches. Invalid pixels count
 * for nothing. */
static double detail_in(const SdPlanes *window)
{
    double sum = 0;
    for (int y = 0; y + 8 <= window->rect.height; y += 4)
        for (int x = 0; x + 8 <= window->rect.width; x += 4) {
            float across = 0, down = 0;
            for (int i = 0; i < 16; i++) {
                const float *at = window->data + (gssize)(y + i / 4) * window->stride + x + i % 4;
                across += at[4] - at[0];
                down += at[(gssize)4 * window->stride] - at[0];
            }
            const float step = fabsf(across) + fabsf(down);
            sum += isnan(step) ? 0 : step;
        }
    return sum;
}

static int by_falling_detail(gconstpointer a, gconstpointer b)
{
    const double first = ((const Candidate *)a)->detail, second = ((const Candidate *)b)->detail;
    return (first < second) - (first > second);
}

GArray *sd_sample_detailed(const SdImage *image, const SdEncoding *encoding, int side, int count,
                           GError **error)
{
    SdRect subject;
    if (!find_subject(image, &subject, error))
        return NULL;
    g_autoptr(GArray) rects = spread_windows(
        subject, side, MAX(count, MIN(count * CANDIDATES_A_WINDOW, MOST_CANDIDATES)));
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    for (guint i = 0; i < rects->len; i++) {
        g_autoptr(SdPlanes) window = sd_planes_read(image, g_array_index(rects, SdRect, i), error);
        if (!window)
            return NULL;
        sd_encoding_kernels()->to_perceptual(encoding, window);
        sd_encoding_kernels()->to_opponent(encoding, 0, window);
        const Candidate candidate = {window->rect, detail_in(window)};
        g_array_append_val(candidates, candidate);
    }
    g_array_sort(candidates, by_falling_detail);
    g_array_set_size(rects, MIN(rects->len, (guint)count));
    for (guint i = 0; i < rects->len; i++)
        g_array_index(rects, SdRect, i) = g_array_index(candidates, Candidate, i).rect;
    return g_steal_pointer(&rects);
}
