/* Reading a TIFF file's pixels, in any layout that libtiff can decode. */
#include "bytes.h"
#include "refuse.h"
#include "tiff-file.h"

#include <glib/gi18n-lib.h>

#define MAX_PAGES 64 /* to look at */
#define TAG_PHOTOSHOP_LAYERS 37724
#define PHOTOMETRIC_LINEAR_RAW 34892

static gboolean refuse_unreadable(const TiffFile *file, GError **error)
{
    return file->ran_out ? refuse_for(error, CAUSE_CUT_SHORT)
                         : refuse_damaged(error, file->message);
}

static guint32 get_long(TIFF *tiff, guint32 tag)
{
    guint32 value = 0;
    TIFFGetField(tiff, tag, &value);
    return value;
}

static gboolean has_tag(TIFF *tiff, guint32 tag)
{
    for (int i = 0; i < TIFFGetTagListCount(tiff); i++)
        if (TIFFGetTagListEntry(tiff, i) == tag)
            return TRUE;
    return FALSE;
}

static gboolean is_preview(TIFF *tiff)
{
    return get_long(tiff, TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE;
}

static gboolean check_pages(Picture *picture, GError **error)
{
    g_auto(TiffFile) file = {0};
    if (!tiff_open(&file, picture->file))
        return refuse_unreadable(&file, error);
    TIFF *tiff = file.tiff;
    const gboolean has_children = TIFFGetField(tiff, TIFFTAG_SUBIFD, &(guint16){0}, &(void *){0});
    /* A camera's raw file is a TIFF whose first page is a mere preview. */
    if (has_tag(tiff, TIFFTAG_DNGVERSION) || is_preview(tiff))
        return refuse_for(error, CAUSE_RAW);
    if (has_tag(tiff, TAG_PHOTOSHOP_LAYERS))
        return refuse_for(error, CAUSE_LAYERS);
    /* ImageJ writes a large stack with the tags of its first picture alone. */
    const char *text = "";
    TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &text);
    const char *stack = g_str_has_prefix(text, "ImageJ=") ? strstr(text, "\nimages=") : NULL;
    if (get_long(tiff, TIFFTAG_IMAGEDEPTH) > 1 ||
        (stack && !g_str_has_prefix(stack, "\nimages=1\n")))
        return refuse_for(error, CAUSE_PAGES);
    int page = 1;
    for (; page < MAX_PAGES && TIFFReadDirectory(tiff); page++)
        if (!is_preview(tiff))
            return refuse_for(error, CAUSE_PAGES);
    if (has_children || page > 1)
        note(picture->lost, "%s", _("the smaller copies of the picture"));
    return !file.message || refuse_unreadable(&file, error);
}

static gboolean check_colours(TIFF *tiff, int photometric, GError **error)
{
    switch (photometric) {
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_RGB:
    case PHOTOMETRIC_PALETTE:
    case PHOTOMETRIC_YCBCR:
        break;
    case PHOTOMETRIC_SEPARATED:
        return refuse_colours(error, "CMYK");
    case PHOTOMETRIC_CIELAB:
    case PHOTOMETRIC_ICCLAB:
    case PHOTOMETRIC_ITULAB:
        return refuse_colours(error, "Lab");
    case PHOTOMETRIC_LOGL:
    case PHOTOMETRIC_LOGLUV:
        return refuse_colours(error, "LogLuv");
    case PHOTOMETRIC_CFA:
    case PHOTOMETRIC_LINEAR_RAW:
        return refuse_for(error, CAUSE_RAW);
    default:
        return refuse_kind(error, "TIFF", _("its colour model is unknown"));
    }
    const int scheme = tiff_short(tiff, TIFFTAG_COMPRESSION);
    const TIFFCodec *codec = TIFFFindCODEC(scheme);
    g_autofree char *name = codec ? g_strdup(codec->name) : g_strdup_printf("%d", scheme);
    return TIFFIsCODECConfigured(scheme) ||
           refuse(error, _("The file’s compression, %s, is not supported"), name);
}

/* These become 8-bit RGB, which libtiff sees to. */
static gboolean is_rendered(int photometric)
{
    return photometric == PHOTOMETRIC_PALETTE || photometric == PHOTOMETRIC_YCBCR;
}

static gboolean choose_type(TIFF *tiff, Raster *raster, GError **error)
{
    const int bits = tiff_short(tiff, TIFFTAG_BITSPERSAMPLE);
    const int format = tiff_short(tiff, TIFFTAG_SAMPLEFORMAT);
    if (format > SAMPLEFORMAT_VOID)
        return refuse_kind(error, "TIFF", _("its samples are complex numbers"));
    const SdSampleKind kind = format == SAMPLEFORMAT_IEEEFP ? SD_SAMPLE_FLOAT
                              : format == SAMPLEFORMAT_INT  ? SD_SAMPLE_SIGNED
                                                            : SD_SAMPLE_UNSIGNED;
    const gboolean packed = kind == SD_SAMPLE_UNSIGNED && bits < 16;
    raster->type = packed || bits % 8 == 0 ? sd_sample_type_of(kind, (bits + 7) / 8) : NULL;
    raster->bits = MAX(bits, 8);
    return raster->type || refuse_samples(error, kind, bits);
}

static gboolean describe(TIFF *tiff, int photometric, Raster *raster, GError **error)
{
    *raster = (Raster){
        .width = (int)MIN(get_long(tiff, TIFFTAG_IMAGEWIDTH), G_MAXINT),
        .height = (int)MIN(get_long(tiff, TIFFTAG_IMAGELENGTH), G_MAXINT),
        .colours = photometric <= PHOTOMETRIC_MINISBLACK ? 1 : 3,
        .bands = tiff_short(tiff, TIFFTAG_SAMPLESPERPIXEL),
        .inverted = photometric == PHOTOMETRIC_MINISWHITE,
    };
    if (is_rendered(photometric)) {
        if (raster->bands != (photometric == PHOTOMETRIC_PALETTE ? 1 : 3))
            return refuse_kind(error, "TIFF", _("it has alpha beside a palette or YCbCr"));
        *raster = raster_plain(raster->width, raster->height, 3, sd_sample_type("u8"));
        char cause[1024] = "";
        return TIFFRGBAImageOK(tiff, cause) || refuse_kind(error, "TIFF", cause);
    }
    guint16 count = 0;
    const guint16 *extras = NULL;
    TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &count, &extras);
    if (raster->bands - count != raster->colours)
        return refuse_for(error, CAUSE_CHANNELS);
    for (int i = 0; i < count && !raster->alpha; i++)
        if (extras[i] != EXTRASAMPLE_UNSPECIFIED) {
            raster->alpha = raster->colours + i;
            raster->associated = extras[i] == EXTRASAMPLE_ASSOCALPHA;
        }
    /* Those of a microscope or a satellite are each a picture, and would stay noisy. */
    if (raster->colours == 1 && count - (raster->alpha > 0) > 1)
        return refuse_for(error, CAUSE_CHANNELS);
    return choose_type(tiff, raster, error);
}

static gboolean read_rendered(TiffFile *file, Raster *raster, GError **error)
{
    const gsize count = (gsize)raster->width * raster->height;
    g_autofree guint32 *pixels = allocate_large(count * sizeof *pixels, error);
    if (!pixels)
        return FALSE;
    char cause[1024] = "";
    TIFFRGBAImage image;
    if (!TIFFRGBAImageBegin(&image, file->tiff, TRUE, cause))
        return refuse_kind(error, "TIFF", cause);
    image.req_orientation = image.orientation; /* so that nothing is flipped */
    const gboolean done = TIFFRGBAImageGet(&image, pixels, raster->width, raster->height);
    TIFFRGBAImageEnd(&image);
    for (gsize i = 0; i < count; i++)
        store_number(raster->samples + 3 * i, pixels[i], 3, FALSE);
    return done || refuse_unreadable(file, error);
}

/* Moves `count` stored samples of so many bits to every `step`th sample of the raster. */
static void unpack(const guint8 *from, int bits, gsize count, guint8 *to, int bytes, gsize step)
{
    if (bits == 8 * bytes) {
        const gsize run = step == 1 ? count : 1;
        for (gsize i = 0; i < count; i += run)
            memcpy(to + i * step * bytes, from + i * bytes, run * bytes);
        return;
    }
    guint32 waiting = 0;
    for (gsize i = 0, held = 0; i < count; i++) {
        for (; held < (gsize)bits; held += 8)
            waiting = waiting << 8 | *from++;
        held -= bits;
        store_number(to + i * step * bytes, waiting >> held & ((1u << bits) - 1), bytes,
                     G_BYTE_ORDER == G_BIG_ENDIAN);
    }
}

/* A strip is taken for a tile as wide as the picture. */
static gboolean read_samples(TiffFile *file, Raster *raster, GError **error)
{
    TIFF *tiff = file->tiff;
    const gboolean tiled = TIFFIsTiled(tiff);
    const int bits = tiff_short(tiff, TIFFTAG_BITSPERSAMPLE), bytes = raster->type->bytes;
    const int planes =
        tiff_short(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? raster->bands : 1;
    guint32 strip_rows = 0;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_ROWSPERSTRIP, &strip_rows);
    const gint64 across = tiled ? get_long(tiff, TIFFTAG_TILEWIDTH) : (guint32)raster->width;
    const gint64 down = tiled ? get_long(tiff, TIFFTAG_TILELENGTH) : strip_rows;
    const tmsize_t size = tiled ? TIFFTileSize(tiff) : TIFFStripSize(tiff);
    const tmsize_t stride = tiled ? TIFFTileRowSize(tiff) : TIFFScanlineSize(tiff);
    if (across < 1 || down < 1 || size < 1)
        return refuse_unreadable(file, error);
    g_autofree guint8 *block = allocate_large(size, error);
    if (!block)
        return FALSE;
    for (int plane = 0, number = 0; plane < planes; plane++)
        for (gint64 y = 0; y < raster->height; y += down)
            for (gint64 x = 0; x < raster->width; x += across, number++) {
                const gint64 rows = MIN(down, raster->height - y);
                /* GDAL leaves out a block that has no data. */
                if (TIFFGetStrileByteCount(tiff, number) == 0 && !TIFFGetStrileOffset(tiff, number))
                    return refuse_kind(error, "TIFF", _("parts of the picture are not stored"));
                if ((tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(tiff, number, block,
                                                                         size) < rows * stride)
                    return refuse_unreadable(file, error);
                for (gint64 row = 0; row < rows; row++)
                    unpack(block + row * stride, bits,
                           MIN(across, raster->width - x) * (raster->bands / planes),
                           raster_at(raster, (int)x, (int)(y + row)) + (gsize)plane * bytes, bytes,
                           planes);
            }
    if (bits != 8 * bytes)
        raster_rescale(raster, (1u << bits) - 1, (1u << 8 * bytes) - 1);
    return TRUE;
}

gboolean tiff_read(Picture *picture, GError **error)
{
    g_auto(TiffFile) file = {0};
    if (!check_pages(picture, error))
        return FALSE;
    if (!tiff_open(&file, picture->file))
        return refuse_unreadable(&file, error);
    TIFF *tiff = file.tiff;
    guint16 photometric =
        tiff_short(tiff, TIFFTAG_SAMPLESPERPIXEL) < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB;
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &photometric);
    if (!check_colours(tiff, photometric, error) ||
        !describe(tiff, photometric, &picture->raster, error) || !picture_prepare(picture, error))
        return FALSE;
    tiff_read_tags(picture, tiff);
    return picture->header_only || (is_rendered(photometric) ? read_rendered : read_samples)(
                                       &file, &picture->raster, error);
}
