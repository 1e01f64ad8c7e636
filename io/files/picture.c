#include "picture.h"

#include "metadata.h"

Picture *picture_new(Raster raster, const Codec *host)
{
    Picture *picture = g_new0(Picture, 1);
    picture->raster = raster;
    picture->host = host;
    picture->metadata = metadata_new();
    picture->lost = g_ptr_array_new_with_free_func(g_free);
    picture->bound = g_ptr_array_new_with_free_func(g_free);
    return picture;
}

void picture_free(Picture *picture)
{
    if (picture->state)
        picture->free_state(picture->state);
    g_object_unref(picture->metadata);
    colour_set_profile(&picture->colour, NULL, 0);
    g_clear_pointer(&picture->file, g_bytes_unref);
    g_ptr_array_unref(picture->lost);
    g_ptr_array_unref(picture->bound);
    g_free(picture->raster.samples);
    g_free(picture->path);
    g_free(picture);
}

gboolean picture_prepare(Picture *picture, GError **error)
{
    return raster_check_size(&picture->raster, error) &&
           (picture->header_only || raster_allocate(&picture->raster, error));
}
