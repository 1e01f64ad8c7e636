#include "learn.h"

#include <glib/gi18n-lib.h>

static GPtrArray *open_all_images(GError **error)
{
    g_autoptr(GArray) open = host_open_drawables();
    for (guint i = open->len; i-- > 0;)
        if (gimp_drawable_is_indexed(g_array_index(open, Drawable, i)))
            g_array_remove_index(open, i);
    return source_open_all((const Drawable *)open->data, (int)open->len, error);
}

Examples *examples_open(const Drawable *drawables, int count, LearnFrom from, GError **error)
{
    GPtrArray *sources =
        from == LEARN_FROM_ALL ? open_all_images(error) : source_open_all(drawables, count, error);
    if (!sources)
        return NULL;
    g_autoptr(Examples) examples = g_new(Examples, 1);
    *examples = (Examples){sources, g_new(SdImage, sources->len), (int)sources->len};
    for (int i = 0; i < examples->count; i++) {
        const Source *source = sources->pdata[i];
        if (from == LEARN_FROM_SELECTION && gegl_rectangle_is_empty(&source->bounds)) {
            source_refuse(source->drawable, _("No part of “%s” is selected."), error);
            return NULL;
        }
        examples->images[i] =
            from == LEARN_FROM_SELECTION ? source_selected_image(source) : source->bridge->image;
    }
    return g_steal_pointer(&examples);
}

void examples_free(Examples *examples)
{
    g_ptr_array_unref(examples->sources);
    g_free(examples->images);
    g_free(examples);
}

Image learn_draw_filters(const SdModel *model)
{
    int width, height;
    g_autofree guint8 *pixels = sd_model_draw(model, &width, &height);
    Image image = gimp_image_new(width, height, GIMP_GRAY);
    Drawable layer = GIMP_DRAWABLE(gimp_layer_new(image, _("Filters"), width, height,
                                                  GIMP_GRAY_IMAGE, 100, GIMP_LAYER_MODE_NORMAL));
    gimp_image_undo_disable(image);
    gimp_image_insert_layer(image, GIMP_LAYER(layer), NO_OBJECT, 0);
    GeglBuffer *buffer = gimp_drawable_get_buffer(layer);
    gegl_buffer_set(buffer, NULL, 0, babl_format("Y' u8"), pixels, GEGL_AUTO_ROWSTRIDE);
    g_object_unref(buffer);
    gimp_image_undo_enable(image);
    gimp_image_clean_all(image);
    return image;
}
