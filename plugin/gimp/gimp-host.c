#include "gimp-host.h"

#include "bridge.h"
#include "bytes.h"
#include "headers.h"
#include "host.h"
#include "job.h"
#include "metadata.h"
#include "refuse.h"
#include "scratch.h"

#include <glib/gi18n-lib.h>

#define PADDING_BYTES (4 << 20) /* more than a row */
#define NON_LINEAR_STEP 50      /* from each linear precision to its other form */

static void delete_image(gpointer state)
{
    gimp_image_delete(*(Image *)state);
    g_free(state);
}

static gboolean load(Picture *picture, GError **error)
{
    g_autoptr(Scratch) scratch =
        picture->path ? NULL : scratch_new(picture->format->suffixes[0], picture->file, error);
    if (!picture->path && !scratch)
        return FALSE;
    g_autofree char *path = g_canonicalize_filename(scratch ? scratch->path : picture->path, NULL);
    Image image = host_load(path);
    if (image == NO_OBJECT)
        return refuse(error, _("GIMP cannot open the file (%s)"), host_last_error());
    gimp_image_undo_disable(image);
    picture->state = g_memdup2(&image, sizeof image);
    picture->free_state = delete_image;
    return TRUE;
}

/* Whether the layer's pixels are what the image shows. */
static gboolean is_whole_picture(Image image, Drawable layer)
{
    int x = 0, y = 0;
    gimp_drawable_get_offsets(layer, &x, &y);
    return x == 0 && y == 0 && gimp_drawable_get_width(layer) == gimp_image_get_width(image) &&
           gimp_drawable_get_height(layer) == gimp_image_get_height(image) &&
           !gimp_item_is_group(GIMP_ITEM(layer)) && !host_has_effects(layer) &&
           gimp_layer_get_mask(GIMP_LAYER(layer)) == NO_OBJECT &&
           gimp_layer_get_opacity(GIMP_LAYER(layer)) == 100;
}

static void find_colours(Picture *picture, Image image, const Babl *stored)
{
    const gboolean linear = (babl_get_model_flags(stored) & BABL_MODEL_FLAG_LINEAR) != 0;
    g_autoptr(GObject) found = G_OBJECT(gimp_image_get_color_profile(image));
    if (found && linear && !gimp_color_profile_is_linear(GIMP_COLOR_PROFILE(found))) {
        g_autoptr(GObject) curved = found;
        found =
            G_OBJECT(gimp_color_profile_new_linear_from_color_profile(GIMP_COLOR_PROFILE(curved)));
    }
    if (found) {
        gsize length = 0;
        const void *profile =
            gimp_color_profile_get_icc_profile(GIMP_COLOR_PROFILE(found), &length);
        colour_set_profile(&picture->colour, profile, length);
    } else if (!picture->colour.profile &&
               linear != colour_is_linear(&picture->colour, &picture->raster)) {
        colour_set_gamma(&picture->colour, picture->raster.colours, linear ? 1 : 0, NULL);
    }
}

static void find_metadata(Picture *picture, Image image)
{
    /* Exiv2 cannot read GIMP's own format. */
    const gboolean is_xcf = bytes_match(picture->file, 0, LITERAL("gimp xcf"));
    GimpMetadata *found = is_xcf ? gimp_image_get_metadata(image) : NULL;
    if (found) {
        g_object_unref(picture->metadata);
        picture->metadata = GEXIV2_METADATA(found);
    }
    if (picture->format->holds & HOLDS_RESOLUTION) {
        picture->resolution.unit = UNIT_INCH;
        gimp_image_get_resolution(image, &picture->resolution.x, &picture->resolution.y);
    }
    if (host_has_channels_or_paths(image))
        note(picture->bound, "%s", _("the channels and paths"));
}

/* GIMP 2.10 turns the pixels as it loads them, and then calls them upright. */
static gboolean turn_back(Picture *picture, Image image, GError **error)
{
    g_autoptr(GObject) found = G_OBJECT(gimp_image_get_metadata(image));
    const int stored = metadata_orientation(picture->metadata);
    if (!(picture->format->holds & HOLDS_ORIENTATION) || !found ||
        metadata_orientation(GEXIV2_METADATA(found)) == stored)
        return TRUE;
    /* Any other is its own inverse. */
    const int back = stored == GEXIV2_ORIENTATION_ROT_90    ? GEXIV2_ORIENTATION_ROT_270
                     : stored == GEXIV2_ORIENTATION_ROT_270 ? GEXIV2_ORIENTATION_ROT_90
                                                            : stored;
    return raster_turn(&picture->raster, back, error);
}

static gboolean read_image(Picture *picture, GError **error)
{
    if (!load(picture, error))
        return FALSE;
    Image image = *(Image *)picture->state;
    int count = 0;
    Drawable layer = host_top_layer(image, &count);
    if (count != 1)
        return refuse(error, _("The file has several layers or pages."));
    if (!is_whole_picture(image, layer))
        return refuse_for(error, CAUSE_LAYERS);
    picture->indexed = gimp_drawable_is_indexed(layer);
    if (picture->indexed)
        gimp_image_convert_rgb(image);
    if (picture->format == &webp_format && !webp_has_alpha(picture->file))
        gimp_layer_flatten(GIMP_LAYER(layer)); /* its loader always adds alpha */

    g_autoptr(GeglBuffer) buffer = gimp_drawable_get_buffer(layer);
    const Babl *stored = sd_bridge_format(gegl_buffer_get_format(buffer));
    picture->raster =
        raster_plain(gegl_buffer_get_width(buffer), gegl_buffer_get_height(buffer),
                     babl_format_get_n_components(stored), sd_bridge_sample_type(stored));
    /* OpenEXR's alpha is associated, and its loader leaves the colours multiplied. */
    picture->raster.associated = picture->format == &exr_format && picture->raster.alpha;
    find_colours(picture, image, stored);
    find_metadata(picture, image);
    if (!picture_prepare(picture, error))
        return FALSE;
    if (picture->header_only)
        return TRUE;
    gegl_buffer_get(buffer, NULL, 1, stored, picture->raster.samples, GEGL_AUTO_ROWSTRIDE,
                    GEGL_ABYSS_NONE);
    return turn_back(picture, image, error);
}

/* Many of GIMP's loaders return what there was of a file that is cut short. Such a file gives other
 * pixels when more bytes follow it, and a whole one does not. */
static gboolean is_cut_short(const Picture *picture)
{
    g_autofree void *padding = memset(g_malloc(PADDING_BYTES), 0x55, PADDING_BYTES);
    g_autoptr(GBytes) padded = bytes_insert(
        g_bytes_ref(picture->file), g_bytes_get_size(picture->file), padding, PADDING_BYTES, NULL);
    g_autoptr(Picture) other =
        padded ? picture_parse(padded, picture->format, &gimp_host, FALSE, NULL) : NULL;
    const Raster *raster = &picture->raster;
    return other && raster_bytes(&other->raster) == raster_bytes(raster) &&
           memcmp(other->raster.samples, raster->samples, raster_bytes(raster)) != 0;
}

static gboolean read_picture(Picture *picture, GError **error)
{
    job_start_gegl();
    if (!read_image(picture, error))
        return FALSE;
    return !picture->path || picture->format->inspect != inspect_other || !is_cut_short(picture) ||
           refuse_for(error, CAUSE_CUT_SHORT);
}

static GimpPrecision choose_precision(const Picture *picture)
{
    static const GimpPrecision linear[][9] = {
        [SD_SAMPLE_UNSIGNED] = {[1] = GIMP_PRECISION_U8_LINEAR,
                                [2] = GIMP_PRECISION_U16_LINEAR,
                                [4] = GIMP_PRECISION_U32_LINEAR},
        [SD_SAMPLE_FLOAT] = {[2] = GIMP_PRECISION_HALF_LINEAR,
                             [4] = GIMP_PRECISION_FLOAT_LINEAR,
                             [8] = GIMP_PRECISION_DOUBLE_LINEAR},
    };
    const SdSampleType *type = picture->raster.type;
    const gboolean is_linear =
        type->kind == SD_SAMPLE_FLOAT && colour_is_linear(&picture->colour, &picture->raster);
    return linear[type->kind][type->bytes] + (is_linear ? 0 : NON_LINEAR_STEP);
}

static Image new_image(const Picture *picture)
{
    static const GimpImageType types[] = {GIMP_GRAY_IMAGE, GIMP_GRAYA_IMAGE, GIMP_RGB_IMAGE,
                                          GIMP_RGBA_IMAGE};
    const Raster *raster = &picture->raster;
    Image image = gimp_image_new_with_precision(raster->width, raster->height,
                                                raster->colours == 1 ? GIMP_GRAY : GIMP_RGB,
                                                choose_precision(picture));
    gimp_image_undo_disable(image);
    GBytes *data = picture->colour.profile;
    g_autoptr(GObject) profile =
        data ? G_OBJECT(gimp_color_profile_new_from_icc_profile(g_bytes_get_data(data, NULL),
                                                                g_bytes_get_size(data), NULL))
             : NULL;
    if (profile)
        gimp_image_set_color_profile(image, GIMP_COLOR_PROFILE(profile));
    const Resolution resolution = picture->resolution;
    const double scale = resolution.unit == UNIT_CENTIMETRE ? 2.54 : 1;
    if (resolution.unit > UNIT_NONE)
        gimp_image_set_resolution(image, scale * resolution.x, scale * resolution.y);
    gimp_image_insert_layer(image,
                            gimp_layer_new(image, _("Background"), raster->width, raster->height,
                                           types[raster->bands - 1], 100, GIMP_LAYER_MODE_NORMAL),
                            NO_OBJECT, 0);
    return image;
}

static void fill(Image image, const Raster *raster)
{
    g_autoptr(GeglBuffer) buffer = gimp_drawable_get_buffer(host_top_layer(image, &(int){0}));
    gegl_buffer_set(buffer, NULL, 0, sd_bridge_format(gegl_buffer_get_format(buffer)),
                    raster->samples, GEGL_AUTO_ROWSTRIDE);
}

static GBytes *write_picture(Picture *picture, const Format *format, int quality, GError **error)
{
    if (picture->raster.type->kind == SD_SAMPLE_SIGNED) {
        refuse_samples(error, SD_SAMPLE_SIGNED, picture->raster.bits);
        return NULL;
    }
    job_start_gegl();
    g_autoptr(Scratch) scratch = scratch_new(format->suffixes[0], NULL, error);
    if (!scratch)
        return NULL;
    /* The loaded image has the paths, guides and the like that its own format can hold. */
    const gboolean reuse = format == picture->format && format->inspect == inspect_other;
    Image image = reuse ? *(Image *)picture->state : new_image(picture);
    fill(image, &picture->raster);
    const gboolean done =
        host_export(image, scratch->path, format, quality) ||
        refuse(error, _("GIMP cannot write %s (%s)"), format->name, host_last_error());
    if (!reuse)
        gimp_image_delete(image);
    return done ? scratch_read(scratch, error) : NULL;
}

const Codec gimp_host = {read_picture, write_picture, .takes_any = TRUE};
