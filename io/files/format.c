#include "format.h"

#include "bytes.h"
#include "headers.h"
#include "metadata.h"
#include "refuse.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#define LONGEST_SUFFIX 12
#define EITHER_COLOUR (HOLDS_GREY | HOLDS_RGB)

/* The formats that are left to the host. The others are stated beside their codecs. */

const Format webp_format = {
    .name = "WebP",
    .suffixes = {"webp"},
    .types = {"u8"},
    .holds = HOLDS_RGB | HOLDS_ALPHA | HOLDS_PROFILE | HOLDS_EXIF | HOLDS_ORIENTATION,
    .longest_side = 16383,
    .inspect = inspect_webp,
    .attach = metadata_attach,
};

const Format exr_format = {
    .name = "OpenEXR",
    .suffixes = {"exr"},
    .types = {"float", "half"},
    .holds = EITHER_COLOUR | HOLDS_ALPHA,
    .inspect = inspect_exr,
};

static const Format *const formats[] = {
    &jpeg_format, &png_format, &tiff_format, &heic_format, &avif_format,
    &webp_format, &jxl_format, &pbm_format,  &pgm_format,  &ppm_format,
    &pnm_format,  &pfm_format, &fits_format, &exr_format,  NULL,
};

/* What such a format holds shows only when the result is read back. */
static const Format *host_format(const char *suffix)
{
    static GData *known;
    Format *format = g_datalist_get_data(&known, suffix);
    if (!format) {
        g_autofree char *name = g_ascii_strup(suffix, -1);
        format = g_new(Format, 1);
        *format = (Format){
            .name = g_intern_string(name),
            .suffixes = {g_intern_string(suffix)},
            .types = {"u8", "u16", "u32", "half", "float", "double"},
            .holds = EITHER_COLOUR | HOLDS_ALPHA | HOLDS_PROFILE | HOLDS_EXIF | HOLDS_IPTC |
                     HOLDS_RESOLUTION,
            .inspect = inspect_other,
            .attach = attach_other,
        };
        g_datalist_set_data(&known, suffix, format);
    }
    return format;
}

static const Format *find_by_suffix(const char *suffix, const Codec *host)
{
    g_autofree char *lower = g_ascii_strdown(suffix, -1);
    for (const Format *const *format = formats; *format; format++)
        if (g_strv_contains((*format)->suffixes, lower))
            return *format;
    const gsize length = strlen(lower);
    const gboolean is_word = length > 0 && length <= LONGEST_SUFFIX &&
                             strspn(lower, G_CSET_a_2_z G_CSET_DIGITS) == length;
    return host->takes_any && is_word ? host_format(lower) : NULL;
}

static const char *suffix_of(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, G_DIR_SEPARATOR) ? dot + 1 : "";
}

const Format *format_of_suffix(const char *suffix, const Codec *host, GError **error)
{
    const Format *format = find_by_suffix(suffix, host);
    if (format)
        return format;
    g_autofree char *shown = excerpt(suffix, -1);
    refuse(error, _("“%s” is no format’s extension. A result must end in one such as %s"), shown,
           "jpg, png, tif, webp, avif, heic, jxl, ppm, pgm, pfm, fits");
    return NULL;
}

const Format *format_of_name(const char *path, const Codec *host, GError **error)
{
    return format_of_suffix(suffix_of(path), host, error);
}

gboolean format_names_picture(const char *path)
{
    static const char *const by_host[] = {"bmp", "tga", "pcx", "sgi", NULL};
    g_autofree char *suffix = g_ascii_strdown(suffix_of(path), -1);
    return find_by_suffix(suffix, &(Codec){0}) || g_strv_contains(by_host, suffix);
}

typedef enum {
    PICTURE,
    DOCUMENT, /* a host would keep only a rendering of it */
    CAMERA_RAW,
} Kind;

/* The first that matches counts. Those with a name have no format here. */
static const struct {
    int at;
    const char *magic;
    gsize length;
    const Format *format;
    const char *name;
    Kind kind;
} signatures[] = {
    {8, LITERAL("CR\2\0"), .kind = CAMERA_RAW},
    {4, LITERAL("ftypcrx "), .kind = CAMERA_RAW},
    {6, LITERAL("HEAPCCDR"), .kind = CAMERA_RAW},
    {0, LITERAL("FUJIFILMCCD-RAW"), .kind = CAMERA_RAW},
    {0, LITERAL("IIRO"), .kind = CAMERA_RAW},
    {0, LITERAL("IIRS"), .kind = CAMERA_RAW},
    {0, LITERAL("MMOR"), .kind = CAMERA_RAW},
    {0, LITERAL("IIU\0"), .kind = CAMERA_RAW},
    {0, LITERAL("\0MRM"), .kind = CAMERA_RAW},
    {0, LITERAL("FOVb"), .kind = CAMERA_RAW},
    {0, LITERAL("\xFF\xD8\xFF"), &jpeg_format},
    {0, LITERAL("\x89PNG"), &png_format},
    {0, LITERAL("II*\0"), &tiff_format},
    {0, LITERAL("MM\0*"), &tiff_format},
    {0, LITERAL("II+\0"), &tiff_format},
    {0, LITERAL("MM\0+"), &tiff_format},
    {8, LITERAL("WEBPVP8"), &webp_format},
    {0, LITERAL("\xFF\x0A"), &jxl_format},
    {4, LITERAL("JXL \r\n"), &jxl_format},
    {0, LITERAL("SIMPLE  ="), &fits_format},
    {0, LITERAL("v/1\1"), &exr_format},
    {0, LITERAL("P1"), &pbm_format},
    {0, LITERAL("P4"), &pbm_format},
    {0, LITERAL("P2"), &pgm_format},
    {0, LITERAL("P5"), &pgm_format},
    {0, LITERAL("P3"), &ppm_format},
    {0, LITERAL("P6"), &ppm_format},
    {0, LITERAL("PF"), &pfm_format},
    {0, LITERAL("Pf"), &pfm_format},
    {0, LITERAL("P7"), .name = "PAM"},
    {0, LITERAL("BM"), .name = "BMP"},
    {0, LITERAL("GIF8"), .name = "GIF"},
    {0, LITERAL("8BPS"), .name = "Photoshop"},
    {0, LITERAL("gimp xcf"), .name = "XCF"},
    {0, LITERAL("#?RADIANCE"), .name = "Radiance HDR"},
    {4, LITERAL("jP  \r\n"), .name = "JPEG 2000"},
    {0, LITERAL("\xFF\x4F\xFF\x51"), .name = "JPEG 2000"},
    {0, LITERAL("%PDF"), .name = "PDF", .kind = DOCUMENT},
    {0, LITERAL("%!PS"), .name = "PostScript", .kind = DOCUMENT},
    {0, LITERAL("<svg"), .name = "SVG", .kind = DOCUMENT},
    {0, LITERAL("<?xml"), .name = "XML", .kind = DOCUMENT},
};

/* HEIF's first box lists the brands that the file answers to. */
static const Format *find_by_brand(GBytes *file)
{
    if (!bytes_match(file, 4, LITERAL("ftyp")))
        return NULL;
    g_autoptr(GBytes) box = bytes_slice(file, 0, bytes_number(file, 0, 4, TRUE));
    if (bytes_hold(box, "avif") || bytes_hold(box, "avis"))
        return &avif_format;
    return bytes_hold(box, "hei") || bytes_hold(box, "mif1") || bytes_hold(box, "msf1")
               ? &heic_format
               : NULL;
}

const Format *format_of_content(GBytes *file, const char *path, const Codec *host, GError **error)
{
    gsize i = 0;
    while (i < G_N_ELEMENTS(signatures) &&
           !bytes_match(file, signatures[i].at, signatures[i].magic, signatures[i].length))
        i++;
    const gboolean known = i < G_N_ELEMENTS(signatures);
    const Format *format = known ? signatures[i].format : find_by_brand(file);
    if (format)
        return format;

    const Kind kind = known ? signatures[i].kind : PICTURE;
    const Format *named = find_by_suffix(suffix_of(path), host);
    if (g_bytes_get_size(file) == 0)
        refuse(error, "%s", _("The file is empty"));
    else if (kind == CAMERA_RAW)
        refuse_for(error, CAUSE_RAW);
    else if (kind == PICTURE && named && named->inspect == inspect_other)
        return named;
    else if (known)
        refuse(error, _("This is a %s file, which is not supported"), signatures[i].name);
    else
        refuse(error, "%s", _("This is not a picture in a known format"));
    return NULL;
}
