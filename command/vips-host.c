#include "vips-host.h"

#include "headers.h"
#include "refuse.h"
#include "scratch.h"

#include <glib/gi18n-lib.h>
#include <vips/vips.h>

/* For g_autoptr, under a name that no version of libvips has taken. */
typedef VipsImage OwnedImage;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OwnedImage, g_object_unref)

/* A saver would make up Exif. Before 8.15 only WebP's does, and that is replaced afterwards. */
#if VIPS_MAJOR_VERSION > 8 || VIPS_MINOR_VERSION >= 15
#define ONLY_PROFILE "keep", VIPS_FOREIGN_KEEP_ICC, NULL
#define EXR_OPAQUE 1
#else
#define ONLY_PROFILE NULL
#define EXR_OPAQUE 255
#endif

static const char *const type_names[VIPS_FORMAT_LAST] = {
    [VIPS_FORMAT_UCHAR] = "u8", [VIPS_FORMAT_USHORT] = "u16", [VIPS_FORMAT_FLOAT] = "float"};

static void ignore_message(G_GNUC_UNUSED const char *domain, G_GNUC_UNUSED GLogLevelFlags level,
                           G_GNUC_UNUSED const char *message, G_GNUC_UNUSED gpointer data)
{
}

/* The name of the format's "load" or "save" operation, or NULL if this libvips has none. */
static char *find_operation(const Format *format, const char *verb, GError **error)
{
    if (!check_threads(error))
        return NULL;
    /* What matters comes back as an error. */
    static guint quiet;
    if (!quiet)
        quiet = g_log_set_handler("VIPS", G_LOG_LEVEL_WARNING, ignore_message, NULL);
    if (VIPS_INIT(GETTEXT_PACKAGE) != 0) {
        refuse(error, "libvips: %s", vips_error_buffer());
        return NULL;
    }
    vips_cache_set_max(0);
    vips_concurrency_set(1); /* the codecs are serial */
    vips_error_clear();

    g_autofree char *name =
        g_strconcat(format == &exr_format ? "openexr" : format->suffixes[0], verb, NULL);
    if (vips_type_find("VipsOperation", name))
        return g_steal_pointer(&name);
    refuse(error,
           g_str_equal(verb, "load") ? _("The installed libvips cannot read %s")
                                     : _("The installed libvips cannot write %s"),
           format->name);
    return NULL;
}

/* The raster may have fewer bands. */
static gboolean copy_pixels(VipsImage *image, const Raster *raster)
{
    VipsRegion *region = vips_region_new(image);
    gboolean done = TRUE;
    for (int y = 0; done && y < raster->height; y++) {
        done = vips_region_prepare(region, &(VipsRect){0, y, raster->width, 1}) == 0;
        for (int x = 0; done && x < raster->width; x++)
            memcpy(raster_at(raster, x, y), VIPS_REGION_ADDR(region, x, y),
                   raster_pixel_bytes(raster));
    }
    g_object_unref(region);
    return done;
}

/* libvips hands every OpenEXR file over at the precision of half floats, and with alpha. */
static void settle_exr(Picture *picture)
{
    const ExrChannels channels = exr_channels(picture->file);
    if (channels.has_full_floats)
        note(picture->lost, "%s", _("the precision beyond 16-bit floats"));
    Raster *raster = &picture->raster;
    *raster = raster_plain(raster->width, raster->height, 3 + channels.has_alpha, raster->type);
    raster->associated = channels.has_alpha;
}

static gboolean describe(Picture *picture, VipsImage *image, GError **error)
{
    if (image->Type == VIPS_INTERPRETATION_CMYK)
        return refuse_colours(error, "CMYK");
    if (image->Bands > 4)
        return refuse_for(error, CAUSE_CHANNELS);
    if (!type_names[image->BandFmt])
        return refuse_samples(error, SD_SAMPLE_UNSIGNED,
                              8 * (int)vips_format_sizeof(image->BandFmt));
    picture->raster = raster_plain(image->Xsize, image->Ysize, image->Bands,
                                   sd_sample_type(type_names[image->BandFmt]));
    if (picture->format == &exr_format)
        settle_exr(picture);
    const void *profile = NULL;
    size_t length = 0;
    if (vips_image_get_typeof(image, VIPS_META_ICC_NAME) &&
        vips_image_get_blob(image, VIPS_META_ICC_NAME, &profile, &length) == 0)
        colour_set_profile(&picture->colour, profile, length);
    return picture_prepare(picture, error);
}

/* From a copy, since the loader of OpenEXR needs a named file, and a result has no name yet. */
static gboolean read_picture(Picture *picture, GError **error)
{
    g_autofree char *loader = find_operation(picture->format, "load", error);
    g_autoptr(Scratch) scratch =
        loader ? scratch_new(picture->format->suffixes[0], picture->file, error) : NULL;
    if (!scratch)
        return FALSE;
    g_autoptr(OwnedImage) image = NULL;
    if (vips_call(loader, scratch->path, &image, "memory", TRUE, "fail_on", VIPS_FAIL_ON_ERROR,
                  NULL))
        return refuse_damaged(error, vips_error_buffer());
    if (!describe(picture, image, error))
        return FALSE;
    if (picture->header_only)
        return TRUE;
    Raster *raster = &picture->raster;
    if (!copy_pixels(image, raster))
        return refuse_damaged(error, vips_error_buffer());
    float *values = (float *)raster->samples;
    for (gsize i = 3; raster->associated && i < raster_bytes(raster) / sizeof *values; i += 4)
        values[i] /= EXR_OPAQUE;
    return TRUE;
}

static VipsImage *wrap(const Picture *picture)
{
    const Raster *raster = &picture->raster;
    VipsBandFormat type = 0;
    while (g_strcmp0(type_names[type], raster->type->name) != 0)
        type++;
    VipsImage *image = vips_image_new_from_memory(
        raster->samples, raster_bytes(raster), raster->width, raster->height, raster->bands, type);
    /* Told anything else, a saver converts the samples. */
    const gboolean grey = raster->colours == 1;
    if (type == VIPS_FORMAT_USHORT)
        image->Type = grey ? VIPS_INTERPRETATION_GREY16 : VIPS_INTERPRETATION_RGB16;
    else if (type == VIPS_FORMAT_FLOAT)
        image->Type = VIPS_INTERPRETATION_scRGB;
    else
        image->Type = grey ? VIPS_INTERPRETATION_B_W : VIPS_INTERPRETATION_sRGB;

    GBytes *profile = picture->colour.profile;
    if (profile)
        vips_image_set_blob_copy(image, VIPS_META_ICC_NAME, g_bytes_get_data(profile, NULL),
                                 g_bytes_get_size(profile));
    return image;
}

static GBytes *write_picture(Picture *picture, const Format *format, int quality, GError **error)
{
    g_autofree char *saver = find_operation(format, "save", error);
    g_autoptr(Scratch) scratch = saver ? scratch_new(format->suffixes[0], NULL, error) : NULL;
    if (!scratch)
        return NULL;
    /* libvips would cut grey floats down to 8 bits. */
    Raster *raster = &picture->raster;
    if (raster->type->kind == SD_SAMPLE_FLOAT) {
        colour_widen(&picture->colour);
        if (!raster_make_plain(raster, 3, raster->type, error))
            return NULL;
    }
    g_autoptr(OwnedImage) image = wrap(picture);
    if ((quality > 0 ? vips_call(saver, image, scratch->path, "Q", quality, ONLY_PROFILE)
                     : vips_call(saver, image, scratch->path, "lossless", TRUE, ONLY_PROFILE)) == 0)
        return scratch_read(scratch, error);
    refuse_encoding(error, vips_error_buffer());
    return NULL;
}

static gboolean can_write(const Format *format, GError **error)
{
    g_autofree char *saver = find_operation(format, "save", error);
    return saver != NULL;
}

const Codec vips_host = {read_picture, write_picture, can_write};
