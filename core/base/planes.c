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
