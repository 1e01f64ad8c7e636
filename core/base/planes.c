#include "base/planes.h"
#include "base/pixels.h"

#include <glib/gi18n-lib.h>

#define ALIGNMENT (SD_MAX_LANES * sizeof(float))

/* g_aligned_alloc() aborts when memory runs out, so this aligns a block from g_try_malloc() and
 * keeps the block's address just before the floats. */
float *sd_floats_new(gsize count, GError **error)
{
    char *block = g_try_malloc_n(count + SD_MAX_LANES, sizeof(float));
    if (!block) {
        g_autofree char *size = g_format_size(count * sizeof(float));
        g_set_error(error, SD_ERROR, SD_ERROR_MEMORY, _("Not enough memory for a buffer of %s"),
                    size);
        return NULL;
    }
    char **floats = (char **)(block + ALIGNMENT - (guintptr)block % ALIGNMENT);
    floats[-1] = block;
    return (float *)floats;
}

void sd_floats_free(float *floats)
{
    if (floats)
        g_free(((char **)floats)[-1]);
}

SdRect sd_rect_grow(SdRect rect, int margin)
{
    return (SdRect){rect.x - margin, rect.y - margin, rect.width + 2 * margin,
                    rect.height + 2 * margin};
}

SdRect sd_rect_intersect(SdRect a, SdRect b)
{
    const int x = MAX(a.x, b.x), y = MAX(a.y, b.y);
    const int width = MIN(a.x + a.width, b.x + b.width) - x;
    const int height = MIN(a.y + a.height, b.y + b.height) - y;
    return width > 0 && height > 0 ? (SdRect){x, y, width, height} : (SdRect){0};
}

SdRect sd_rect_union(SdRect a, SdRect b)
{
    if (!a.width || !b.width)
        return a.width ? a : b;
    const int x = MIN(a.x, b.x), y = MIN(a.y, b.y);
    return (SdRect){x, y, MAX(a.x + a.width, b.x + b.width) - x,
                    MAX(a.y + a.height, b.y + b.height) - y};
}

SdRect sd_rect_cells(SdRect rect, int side, int origin)
{
    const int x = sd_floor_divide(rect.x - origin, side),
              y = sd_floor_divide(rect.y - origin, side);
    return (SdRect){x, y, sd_floor_divide(rect.x + rect.width - 1 - origin, side) - x + 1,
                    sd_floor_divide(rect.y + rect.height - 1 - origin, side) - y + 1};
}

SdRect sd_rect_of_cells(SdRect cells, int side, int origin)
{
    return (SdRect){cells.x * side + origin, cells.y * side + origin, cells.width * side,
                    cells.height * side};
}

static gsize float_count(const SdPlanes *planes)
{
    return (gsize)planes->count * planes->rect.height * planes->stride + SD_MAX_LANES;
}

SdPlanes *sd_planes_new(SdRect rect, int count, GError **error)
{
    /* An odd number of cache lines keeps the rows of a patch in different cache sets. */
    SdPlanes planes = {rect, count, sd_round_up(rect.width, SD_MAX_LANES) | SD_MAX_LANES, NULL};
    planes.data = sd_floats_new(float_count(&planes), error);
    return planes.data ? g_memdup2(&planes, sizeof planes) : NULL;
}

void sd_planes_free(SdPlanes *planes)
{
    if (planes)
        sd_floats_free(planes->data);
    g_free(planes);
}

SdPlanes *sd_planes_read(const SdImage *image, SdRect rect, GError **error)
{
    const int count = image->channels + (image->has_alpha ? 1 : 0);
    g_autoptr(SdFloats) pixels = sd_floats_new((gsize)rect.width * rect.height * count, error);
    if (!pixels || !image->read(&rect, pixels, image->data, error))
        return NULL;
    SdPlanes *planes = sd_planes_new(rect, count, error);
    if (planes)
        sd_pixel_kernels()->split(pixels, planes);
    return planes;
}

void sd_planes_zero(SdPlanes *planes)
{
    memset(planes->data, 0, float_count(planes) * sizeof(float));
}

void sd_planes_copy(SdPlanes *to, int to_plane, const SdPlanes *from, int from_plane)
{
    const SdRect both = sd_rect_intersect(to->rect, from->rect);
    for (int y = both.y; y < both.y + both.height; y++)
        memcpy(sd_planes_at(to, to_plane, both.x, y), sd_planes_at(from, from_plane, both.x, y),
               both.width * sizeof(float));
}
