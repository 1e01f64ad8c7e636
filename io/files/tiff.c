/* Writing TIFF, through libtiff. */
#include "bytes.h"
#include "metadata.h"
#include "refuse.h"
#include "tiff-file.h"

#define STRIP_BYTES (1 << 18)

static void set_layout(TIFF *tiff, const Raster *raster, TIFF *original)
{
    static const int formats[] = {[SD_SAMPLE_UNSIGNED] = SAMPLEFORMAT_UINT,
                                  [SD_SAMPLE_SIGNED] = SAMPLEFORMAT_INT,
                                  [SD_SAMPLE_FLOAT] = SAMPLEFORMAT_IEEEFP};
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, raster->width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, raster->height);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, raster->bands);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, raster->bits);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, formats[raster->type->kind]);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, (int)(STRIP_BYTES / raster_row_bytes(raster) + 1));
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC,
                 raster->colours == 3 ? PHOTOMETRIC_RGB
                 : raster->inverted   ? PHOTOMETRIC_MINISWHITE
                                      : PHOTOMETRIC_MINISBLACK);
    guint16 count = raster->alpha > 0;
    const guint16 alpha = raster->associated ? EXTRASAMPLE_ASSOCALPHA : EXTRASAMPLE_UNASSALPHA;
    const guint16 *extras = &alpha;
    if (original)
        TIFFGetField(original, TIFFTAG_EXTRASAMPLES, &count, &extras);
    if (count > 0)
        TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, count, extras);

    const int old = original ? tiff_short(original, TIFFTAG_COMPRESSION) : COMPRESSION_NONE;
    TIFFSetField(tiff, TIFFTAG_COMPRESSION,
                 old == COMPRESSION_NONE || old == COMPRESSION_LZW ? old
                                                                   : COMPRESSION_ADOBE_DEFLATE);
    if (old != COMPRESSION_NONE && raster->bits % 8 == 0)
        TIFFSetField(tiff, TIFFTAG_PREDICTOR,
                     raster->type->kind == SD_SAMPLE_FLOAT ? PREDICTOR_FLOATINGPOINT
                                                           : PREDICTOR_HORIZONTAL);
}

static void copy_ratios(TIFF *tiff, guint32 tag, guint count, const Picture *picture,
                        const char *name)
{
    g_autofree char *text = gexiv2_metadata_try_get_tag_string(picture->metadata, name, NULL);
    g_auto(GStrv) terms = g_strsplit_set(text ? text : "", " /", -1);
    if (g_strv_length(terms) != 2 * count)
        return;
    float ratios[6];
    for (gsize i = 0; i < count; i++)
        ratios[i] =
            (float)(g_ascii_strtod(terms[2 * i], NULL) / g_ascii_strtod(terms[2 * i + 1], NULL));
    TIFFSetField(tiff, tag, ratios);
}

/* Exiv2 takes these for part of the pixels, and leaves them as it finds them. */
static void set_meaning(TIFF *tiff, const Picture *picture, TIFF *original)
{
    GBytes *profile = picture->colour.profile;
    if (profile)
        TIFFSetField(tiff, TIFFTAG_ICCPROFILE, (guint32)g_bytes_get_size(profile),
                     g_bytes_get_data(profile, NULL));
    if (picture->resolution.unit) {
        TIFFSetField(tiff, TIFFTAG_XRESOLUTION, picture->resolution.x);
        TIFFSetField(tiff, TIFFTAG_YRESOLUTION, picture->resolution.y);
        TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, picture->resolution.unit);
    }
    copy_ratios(tiff, TIFFTAG_WHITEPOINT, 2, picture, "Exif.Image.WhitePoint");
    copy_ratios(tiff, TIFFTAG_PRIMARYCHROMATICITIES, 6, picture,
                "Exif.Image.PrimaryChromaticities");
    const guint16 *curves[3] = {NULL};
    if (original && tiff_short(original, TIFFTAG_BITSPERSAMPLE) == picture->raster.bits &&
        tiff_short(original, TIFFTAG_SAMPLESPERPIXEL) == picture->raster.bands &&
        TIFFGetField(original, TIFFTAG_TRANSFERFUNCTION, &curves[0], &curves[1], &curves[2]))
        TIFFSetField(tiff, TIFFTAG_TRANSFERFUNCTION, curves[0], curves[1], curves[2]);
}

static void pack(const guint16 *from, gsize count, int bits, guint8 *to)
{
    guint32 waiting = 0;
    int held = 0;
    for (gsize i = 0; i < count; i++) {
        waiting = waiting << bits | from[i];
        for (held += bits; held >= 8; held -= 8)
            *to++ = waiting >> (held - 8);
    }
    if (held > 0)
        *to = waiting << (8 - held);
}

static gboolean write_rows(TIFF *tiff, Raster *raster)
{
    const gboolean packed = raster->bits % 8 != 0;
    if (packed)
        raster_rescale(raster, G_MAXUINT16, (1u << raster->bits) - 1);
    for (int y = 0; y < raster->height; y++) {
        guint8 *row = raster_at(raster, 0, y);
        if (packed)
            pack((const guint16 *)row, (gsize)raster->width * raster->bands, raster->bits, row);
        if (TIFFWriteScanline(tiff, row, y, 0) < 0)
            return FALSE;
    }
    return TIFFFlush(tiff);
}

static GBytes *write_tiff(Picture *picture, const Format *format, G_GNUC_UNUSED int quality,
                          GError **error)
{
    g_auto(TiffFile) original = {0};
    g_auto(TiffFile) result = {0};
    if (picture->format == format)
        tiff_open(&original, picture->file);
    else
        picture->raster.bits = 8 * picture->raster.type->bytes; /* few programs read 10 or 12 */
    if (tiff_open(&result, NULL)) {
        set_layout(result.tiff, &picture->raster, original.tiff);
        set_meaning(result.tiff, picture, original.tiff);
    }
    if (!result.tiff || !write_rows(result.tiff, &picture->raster) || result.message) {
        refuse_encoding(error, result.message);
        return NULL;
    }
    g_clear_pointer(&result.tiff, TIFFClose);
    return memory_file_finish(G_OUTPUT_STREAM(result.stream));
}

const Format tiff_format = {
    .name = "TIFF",
    .suffixes = {"tif", "tiff"},
    .types = {"u8", "u16", "u32", "s16", "s32", "half", "float", "double"},
    .holds = HOLDS_GREY | HOLDS_RGB | HOLDS_ALPHA | HOLDS_ANY_BANDS | HOLDS_PROFILE | HOLDS_EXIF |
             HOLDS_IPTC | HOLDS_ORIENTATION | HOLDS_RESOLUTION | HOLDS_OWN_TAGS,
    .most_bytes = 4000000000, /* with the tags, still within reach of 32-bit offsets */
    .codec = &(const Codec){tiff_read, write_tiff},
    .attach = metadata_attach,
};
