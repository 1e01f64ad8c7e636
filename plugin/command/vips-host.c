#include "vips-host.h"

#include "headers.h"
#include "refuse.h"
#include "scratch.h"

#include <glib/gi18n-lib.h>
#include <vips/vips.h>

/* For g_autoptr, under a name that no version of libvips has taken. */
typedef VipsImage OwnedImage;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OwnedImage, g_object_unref)

static const char *const type_names[VIPS_FORMAT_LAST] = {
    [VIPS_FORMAT_UCHAR] = "u8", [VIPS_FORMAT_USHORT] = "u16",  [VIPS_FORMAT_SHORT] = "s16",
    [VIPS_FORMAT_UINT] = "u32", [VIPS_FORMAT_FLOAT] = "float", [VIPS_FORMAT_DOUBLE] = "double",
};

static void ignore_message(G_GNUC_UNUSED const char *domain, G_GNUC_UNUSED GLogLevelFlags level,
                           G_GNUC_UNUSED const char *message, G_GNUC_UNUSED gpointer data)
{
}

/* The name of the format's "load" or "save" operation, or NULL if this libvips has none. */
static char *find_operation(const Format *format, const char *verb, GError **error)
{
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

    const char *family = format == &exr_format            ? "openexr"
                         : format->inspect == inspect_pnm ? "ppm"
                                                          : format->suffixes[0];
    g_autofree char *name = g_strconcat(family, verb, NULL);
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

/* Keeps a FITS header's cards, but for the checksums of the old data. */
static void *keep_card(G_GNUC_UNUSED VipsImage *image, const char *name, GValue *value, void *cards)
{
    const char *card = g_str_has_prefix(name, "fits-") ? vips_value_get_ref_string(value, NULL) : NULL;
    if (card && !g_str_has_prefix(card, "CHECKSUM") && !g_str_has_prefix(card, "DATASUM"))
        g_ptr_array_add(cards, g_strdup(card));
    return NULL;
}

static gboolean describe(Picture *picture, VipsImage *image, GError **error)
{
    if (image->Type == VIPS_INTERPRETATION_CMYK)
        return refuse_colours(error, "CMYK");
    if (image->Bands > 4 || (image->Bands % 2 == 0 && !(picture->format->holds & HOLDS_ALPHA)))
        return refuse_for(error, CAUSE_CHANNELS);
    if (!type_names[image->BandFmt])
        return refuse_samples(error, SD_SAMPLE_SIGNED, 8 * (int)vips_format_sizeof(image->BandFmt));
    picture->raster = raster_plain(image->Xsize, image->Ysize, image->Bands,
                                   sd_sample_type(type_names[image->BandFmt]));
    if (picture->format == &exr_format)
        settle_exr(picture);
    const void *profile = NULL;
    size_t length = 0;
    if (vips_image_get_typeof(image, VIPS_META_ICC_NAME) &&
        vips_image_get_blob(image, VIPS_META_ICC_NAME, &profile, &length) == 0)
        colour_set_profile(&picture->colour, profile, length);
    picture->state = g_ptr_array_new_with_free_func(g_free);
    picture->free_state = (GDestroyNotify)g_ptr_array_unref;
    vips_image_map(image, keep_card, picture->state);
    return picture_prepare(picture, error);
}

/* A copy under a plain name, because the FITS library takes [brackets] in one for options. */
static gboolean read_picture(Picture *picture, GError **error)
{
    g_autofree char *loader = find_operation(picture->format, "load", error);
    g_autoptr(Scratch) scratch =
        loader ? scratch_new(picture->format->suffixes[0], picture->file, error) : NULL;
    if (!scratch)
        return FALSE;
    g_autoptr(OwnedImage) image = NULL;
    if (vips_call(loader, scratch->path, &image, "memory", TRUE, "fail_on", VIPS_FAIL_ON_ERROR, NULL))
        return refuse_damaged(error, vips_error_buffer());
    if (!describe(picture, image, error))
        return FALSE;
    if (picture->header_only)
        return TRUE;
    Raster *raster = &picture->raster;
    if (!copy_pixels(image, raster))
        return refuse_damaged(error, vips_error_buffer());

    double white = 0;
    if (picture->format != &pbm_format && raster->type->bytes <= 2 &&
        vips_image_get_typeof(image, "ppm-max-value") &&
        vips_image_get_double(image, "ppm-max-value", &white) == 0 && white >= 1)
        raster_rescale(raster, (guint32)white, (1u << raster->bits) - 1);
    return TRUE;
}

static VipsImage *wrap(const Picture *picture, const Format *format)
{
    const Raster *raster = &picture->raster;
    VipsBandFormat type = 0;
    while (g_strcmp0(type_names[type], raster->type->name) != 0)
        type++;
    VipsImage *image = vips_image_new_from_memory(raster->samples, raster_bytes(raster),
                                                  raster->width, raster->height, raster->bands, type);
    /* Told anything else, a saver converts the samples. */
    const gboolean grey = raster->colours == 1;
    if (type == VIPS_FORMAT_USHORT)
        image->Type = grey ? VIPS_INTERPRETATION_GREY16 : VIPS_INTERPRETATION_RGB16;
    else if (type == VIPS_FORMAT_FLOAT && !grey)
        image->Type = VIPS_INTERPRETATION_scRGB;
    else
        image->Type = grey ? VIPS_INTERPRETATION_B_W : VIPS_INTERPRETATION_sRGB;

    GBytes *profile = picture->colour.profile;
    if (profile)
        vips_image_set_blob_copy(image, VIPS_META_ICC_NAME, g_bytes_get_data(profile, NULL),
                                 g_bytes_get_size(profile));
    const GPtrArray *cards = picture->format == format ? picture->state : NULL;
    for (guint i = 0; cards && i < cards->len; i++) {
        g_autofree char *name = g_strdup_printf("fits-%u", i);
        vips_image_set_string(image, name, cards->pdata[i]);
    }
    return image;
}

static int save(const char *saver, VipsImage *image, const char *path, const Format *format,
                int quality)
{
    if (format == &webp_format || format == &jxl_format)
        return quality > 0 ? vips_call(saver, image, path, "Q", quality, NULL)
                           : vips_call(saver, image, path, "lossless", TRUE, NULL);
    /* Otherwise the file would start with the time of day. */
    return vips_call(saver, image, path, "strip", format->inspect == inspect_pnm, NULL);
}

static GBytes *write_picture(Picture *picture, const Format *format, int quality, GError **error)
{
    g_autofree char *saver = find_operation(format, "save", error);
    /* Under any other extension, PNM's saver converts to the kind that it names. */
    const char *suffix = format->inspect == inspect_pnm ? "pnm" : format->suffixes[0];
    g_autoptr(Scratch) scratch = saver ? scratch_new(suffix, NULL, error) : NULL;
    if (!scratch)
        return NULL;
    g_autoptr(OwnedImage) image = wrap(picture, format);
    if (save(saver, image, scratch->path, format, quality) == 0)
        return scratch_read(scratch, error);
    refuse_encoding(error, vips_error_buffer());
    return NULL;
}

const Codec vips_host = {read_picture, write_picture};
