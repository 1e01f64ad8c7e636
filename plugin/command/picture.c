#include "format.h"
#include "refuse.h"
#include "samples.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <lcms2.h>
#include <math.h>
#include <string.h>

#define MAX_MEGAPIXELS 2000

static void ignore_message(G_GNUC_UNUSED const char *domain, G_GNUC_UNUSED GLogLevelFlags level,
                           G_GNUC_UNUSED const char *message, G_GNUC_UNUSED gpointer data)
{
}

gboolean picture_vips_failed(const char *what, GError **error)
{
    g_autofree char *causes = g_utf8_make_valid(vips_error_buffer(), -1);
    vips_error_clear();
    causes[strcspn(causes, "\n")] = '\0'; /* the rest follows from the first */
    return *causes ? refuse(error, "%s (%s)", what, causes) : refuse(error, "%s", what);
}

gboolean picture_start(GError **error)
{
    /* Keeps libvips from loading its modules for other formats, ImageMagick among them. */
    g_setenv("VIPSHOME", "/nonexistent", TRUE);
    if (VIPS_INIT(GETTEXT_PACKAGE) != 0)
        return picture_vips_failed("libvips", error);
    vips_cache_set_max(0);
    vips_concurrency_set(1); /* the codecs are serial */
    /* What matters comes back as an error. The rest is about tags that libvips does not know. */
    g_log_set_handler("VIPS", G_LOG_LEVEL_WARNING, ignore_message, NULL);
    return TRUE;
}

static void *pixel_at(const Picture *picture, int x, int y)
{
    const VipsImage *source = picture->source;
    return (char *)picture->pixels + ((gsize)y * source->Xsize + x) * VIPS_IMAGE_SIZEOF_PEL(source);
}

static gboolean read_pixels(const SdRect *rect, float *pixels, gpointer data,
                            G_GNUC_UNUSED GError **error)
{
    const Picture *picture = data;
    const gsize count = (gsize)rect->width * picture->source->Bands;
    for (int row = 0; row < rect->height; row++)
        samples_to_floats(picture->source->BandFmt, pixel_at(picture, rect->x, rect->y + row),
                          pixels + row * count, count);
    return TRUE;
}

static gboolean write_pixels(const SdRect *rect, const float *pixels, gpointer data,
                             G_GNUC_UNUSED GError **error)
{
    const Picture *picture = data;
    const gsize count = (gsize)rect->width * picture->source->Bands;
    for (int row = 0; row < rect->height; row++)
        samples_from_floats(picture->source->BandFmt, pixels + row * count,
                            pixel_at(picture, rect->x, rect->y + row), count);
    return TRUE;
}

/* As GIMP sees it: by the profile's curve or, with no profile, floats are linear. */
static gboolean is_linear(VipsImage *source)
{
    const void *data = NULL;
    size_t length = 0;
    if (!vips_image_get_typeof(source, VIPS_META_ICC_NAME) ||
        vips_image_get_blob(source, VIPS_META_ICC_NAME, &data, &length) != 0)
        return source->BandFmt == VIPS_FORMAT_FLOAT;
    cmsHPROFILE profile = cmsOpenProfileFromMem(data, length);
    if (!profile)
        return FALSE;
    const gboolean grey = cmsGetColorSpace(profile) == cmsSigGrayData;
    const cmsToneCurve *curve = cmsReadTag(profile, grey ? cmsSigGrayTRCTag : cmsSigGreenTRCTag);
    const gboolean linear = curve && fabsf(cmsEvalToneCurveFloat(curve, 0.5f) - 0.5f) < 0.02f;
    cmsCloseProfile(profile);
    return linear;
}

static gboolean check_header(const VipsImage *source, GError **error)
{
    switch (source->Type) {
    case VIPS_INTERPRETATION_CMYK:
        return refuse(error, _("%s pictures are not supported. Convert to RGB first"), "CMYK");
    case VIPS_INTERPRETATION_LAB:
    case VIPS_INTERPRETATION_LABQ:
    case VIPS_INTERPRETATION_LABS:
        return refuse(error, _("%s pictures are not supported. Convert to RGB first"), "Lab");
    case VIPS_INTERPRETATION_XYZ:
        return refuse(error, _("%s pictures are not supported. Convert to RGB first"), "XYZ");
    default:
        break;
    }
    if (source->Bands > 4)
        return refuse(error, _("The picture has more channels than grey or RGB and one of alpha"));
    if (source->BandFmt != VIPS_FORMAT_UCHAR && source->BandFmt != VIPS_FORMAT_USHORT &&
        source->BandFmt != VIPS_FORMAT_FLOAT)
        return refuse(error,
                      _("Samples of type “%s” are not supported. Allowed: unsigned 8-bit and "
                        "16-bit, and 32-bit float"),
                      vips_enum_nick(VIPS_TYPE_BAND_FORMAT, source->BandFmt));
    if (MAX(source->Xsize, source->Ysize) > SD_MAX_SIDE ||
        (double)source->Xsize * source->Ysize > MAX_MEGAPIXELS * 1e6)
        return refuse(error,
                      _("The picture is %d×%d. The limits are %d pixels a side and %d megapixels"),
                      source->Xsize, source->Ysize, SD_MAX_SIDE, MAX_MEGAPIXELS);
    return TRUE;
}

static GBytes *map_file(const char *path, GError **error)
{
    if (g_access(path, R_OK) != 0) {
        refuse(error, "%s", g_strerror(errno));
        return NULL;
    }
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        refuse(error, _("This is not an ordinary file"));
        return NULL;
    }
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, FALSE, error);
    return mapped ? g_mapped_file_get_bytes(mapped) : NULL;
}

static gboolean load_header(Picture *picture, const char *path, GError **error)
{
    /* A source, because libvips would take [brackets] in a file name for options. */
    g_autoptr(OwnedSource) stream = vips_source_new_from_file(path);
    vips_error_clear();
    return (stream &&
            vips_call(picture->format->loader, stream, &picture->source, "access",
                      VIPS_ACCESS_SEQUENTIAL, "fail_on", picture->format->fail_on, NULL) == 0) ||
           picture_vips_failed(_("The file is cut short, damaged or of an unusual kind"), error);
}

Picture *picture_open(const char *path, GError **error)
{
    g_autoptr(Picture) picture = g_new0(Picture, 1);
    picture->file = map_file(path, error);
    picture->format = picture->file ? format_of_content(picture->file, error) : NULL;
    if (!picture->format || !load_header(picture, path, error) ||
        !check_header(picture->source, error))
        return NULL;

    VipsImage *source = picture->source;
    picture->image = (SdImage){
        .width = source->Xsize,
        .height = source->Ysize,
        .channels = source->Bands < 3 ? 1 : 3,
        .has_alpha = source->Bands % 2 == 0,
        .linear = is_linear(source),
        .read = read_pixels,
        .data = picture,
    };
    if (picture->format->inspect && !picture->format->inspect(picture, error))
        return NULL;
    return g_steal_pointer(&picture);
}

static gboolean allocate(Picture *picture, GError **error)
{
    const guint64 bytes = VIPS_IMAGE_SIZEOF_IMAGE(picture->source);
    picture->pixels = g_try_malloc(bytes);
    g_autofree char *size = g_format_size(bytes);
    return picture->pixels || refuse(error, _("Not enough memory: %s more is needed"), size);
}

/* Not all that a loader attaches: a saver would obey the old palette and bit depth. */
static void copy_metadata(VipsImage *from, VipsImage *to)
{
    static const char *const names[] = {
        VIPS_META_EXIF_NAME,   VIPS_META_ICC_NAME,       VIPS_META_XMP_NAME,
        VIPS_META_IPTC_NAME,   VIPS_META_PHOTOSHOP_NAME, VIPS_META_RESOLUTION_UNIT,
        VIPS_META_ORIENTATION,
    };
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        g_auto(GValue) value = G_VALUE_INIT;
        if (vips_image_get_typeof(from, names[i]) && vips_image_get(from, names[i], &value) == 0)
            vips_image_set(to, names[i], &value);
    }
    to->Type = from->Type;
    to->Xres = from->Xres;
    to->Yres = from->Yres;
}

static VipsImage *wrap_pixels(const Picture *picture)
{
    const VipsImage *source = picture->source;
    return vips_image_new_from_memory(picture->pixels, VIPS_IMAGE_SIZEOF_IMAGE(source),
                                      source->Xsize, source->Ysize, source->Bands, source->BandFmt);
}

/* Makes the source an image of the pixels in memory. A loader goes, and its buffers with it: for an
 * interlaced file they hold a whole second picture. */
static void adopt_pixels(Picture *picture)
{
    g_autoptr(OwnedImage) old = picture->source;
    picture->source = wrap_pixels(picture);
    copy_metadata(old, picture->source);
}

gboolean picture_decode(Picture *picture, GError **error)
{
    if (!allocate(picture, error))
        return FALSE;
    g_autoptr(OwnedImage) memory = wrap_pixels(picture);
    if (vips_image_write(picture->source, memory) != 0)
        return picture_vips_failed(_("The file is cut short, damaged or of an unusual kind"),
                                   error);
    adopt_pixels(picture);
    return TRUE;
}

gboolean picture_denoise(Picture *picture, const SdAnalysis *analysis, const SdSettings *settings,
                         const SdJob *job, GError **error)
{
    Picture result = *picture;
    const SdRect whole = {0, 0, picture->image.width, picture->image.height};
    if (!allocate(&result, error))
        return FALSE;
    const gboolean done =
        sd_apply(&picture->image, analysis, settings, &whole, write_pixels, &result, job, error);
    g_free(picture->pixels);
    picture->pixels = result.pixels;
    adopt_pixels(picture);
    return done;
}

void picture_free(Picture *picture)
{
    g_clear_object(&picture->source);
    g_clear_pointer(&picture->file, g_bytes_unref);
    g_free(picture->pixels);
    g_free(picture);
}
