#include "headers.h"

#include "bytes.h"
#include "metadata.h"
#include "refuse.h"

#include <glib/gi18n-lib.h>
#include <string.h>

gboolean note_signature(Picture *picture, GBytes *bytes)
{
    const gboolean found = bytes_hold(bytes, "jumdc2pa");
    if (found)
        note(picture->lost, "%s", NAME_SIGNATURE);
    return found;
}

#define WEBP_KIND_AT 12
#define WEBP_FLAGS_AT 20
#define WEBP_ALPHA 0x10
#define WEBP_ANIMATED 0x02

gboolean webp_has_alpha(GBytes *file)
{
    const gboolean lossless = bytes_match(file, WEBP_KIND_AT, LITERAL("VP8L"));
    return !bytes_match(file, WEBP_KIND_AT, LITERAL("VP8 ")) &&
           bytes_number(file, WEBP_FLAGS_AT + (lossless ? 4 : 0), 1, FALSE) & WEBP_ALPHA;
}

gboolean inspect_webp(Picture *picture, GError **error)
{
    GBytes *file = picture->file;
    if (bytes_number(file, 4, 4, FALSE) + 8 > g_bytes_get_size(file))
        return refuse_for(error, CAUSE_CUT_SHORT);
    note_signature(picture, file);
    return !bytes_match(file, WEBP_KIND_AT, LITERAL("VP8X")) ||
           !(bytes_number(file, WEBP_FLAGS_AT, 1, FALSE) & WEBP_ANIMATED) ||
           refuse_for(error, CAUSE_ANIMATION);
}

#define EXR_DEEP 0x800
#define EXR_MULTIPART 0x1000
#define EXR_CHANNEL_BYTES 16
#define EXR_HALF 1

/* The header's attribute of this name, or NULL. Each is a name, a type, a length and a value. */
static GBytes *find_exr_attribute(GBytes *file, const char *wanted)
{
    for (guint64 at = 8; bytes_number(file, at, 1, FALSE) != 0;) {
        g_autofree char *name = bytes_text(file, at);
        g_autofree char *type = bytes_text(file, at + strlen(name) + 1);
        at += strlen(name) + strlen(type) + 2;
        const guint64 length = bytes_number(file, at, 4, FALSE);
        if (g_str_equal(name, wanted))
            return bytes_slice(file, at + 4, length);
        at += 4 + length;
    }
    return NULL;
}

ExrChannels exr_channels(GBytes *file)
{
    static const char *const plain[] = {"R", "G", "B", "A", "Y", "RY", "BY", NULL};
    ExrChannels channels = {0};
    g_autoptr(GBytes) list = find_exr_attribute(file, "channels");
    for (guint64 at = 0; list && bytes_number(list, at, 1, FALSE) != 0; at += EXR_CHANNEL_BYTES) {
        g_autofree char *name = bytes_text(list, at);
        at += strlen(name) + 1;
        channels.has_alpha |= g_str_equal(name, "A");
        channels.has_others |= !g_strv_contains(plain, name);
        channels.has_full_floats |= bytes_number(list, at, 4, FALSE) != EXR_HALF;
    }
    return channels;
}

gboolean inspect_exr(Picture *picture, GError **error)
{
    if (bytes_number(picture->file, 4, 4, FALSE) & (EXR_DEEP | EXR_MULTIPART))
        return refuse_for(error, CAUSE_LAYERS);
    if (exr_channels(picture->file).has_others)
        return refuse_for(error, CAUSE_CHANNELS);
    static const char *const described[] = {"owner", "comments", "capDate", "latitude", "expTime"};
    for (gsize i = 0; i < G_N_ELEMENTS(described); i++) {
        g_autoptr(GBytes) value = find_exr_attribute(picture->file, described[i]);
        if (value)
            note(picture->lost, _("the attribute “%s”"), described[i]);
    }
    g_autoptr(GBytes) stored = find_exr_attribute(picture->file, "chromaticities");
    double xy[8];
    for (int i = 0; stored && i < 8; i++) {
        const guint32 bits = bytes_number(stored, 4 * (guint64)i, 4, FALSE);
        float value = 0;
        memcpy(&value, &bits, sizeof value);
        xy[(i + 2) % 8] = value; /* white comes last there */
    }
    if (stored)
        colour_set_gamma(&picture->colour, 3, 1, xy);
    return TRUE;
}

#define PSD_MODE_AT 24
#define PSD_CMYK 4
#define PSD_LAB 9

/* In a BMP's fifth kind of header, which starts after that of the file. */
#define BMP_FILE_SIZE_AT 2
#define BMP_HEADER_AT 14
#define BMP_HEADER_BYTES 124
#define BMP_SPACE_AT (BMP_HEADER_AT + 56)
#define BMP_PROFILE_AT (BMP_HEADER_AT + 112)
#define BMP_EMBEDDED FOUR_LETTERS("MBED")

static gboolean is_bmp_5(GBytes *file)
{
    return bytes_match(file, 0, LITERAL("BM")) &&
           g_bytes_get_size(file) >= BMP_HEADER_AT + BMP_HEADER_BYTES &&
           bytes_number(file, BMP_HEADER_AT, 4, FALSE) == BMP_HEADER_BYTES;
}

/* GIMP neither reads nor writes a BMP's profile. */
GBytes *attach_other(Picture *picture, const Format *format, GBytes *file, GError **error)
{
    GBytes *profile = picture->colour.profile;
    if (!profile || !is_bmp_5(file))
        return metadata_attach_if_possible(picture, format, file, error);
    gsize end = 0;
    const gsize length = g_bytes_get_size(profile);
    guint8 *data = g_bytes_unref_to_data(file, &end);
    store_number(data + BMP_FILE_SIZE_AT, end + length, 4, FALSE);
    store_number(data + BMP_SPACE_AT, BMP_EMBEDDED, 4, FALSE);
    store_number(data + BMP_PROFILE_AT, end - BMP_HEADER_AT, 4, FALSE);
    store_number(data + BMP_PROFILE_AT + 4, length, 4, FALSE);
    return bytes_insert(g_bytes_new_take(data, end), end, g_bytes_get_data(profile, NULL), length,
                        error);
}

gboolean inspect_other(Picture *picture, GError **error)
{
    GBytes *file = picture->file;
    if (is_bmp_5(file) && bytes_number(file, BMP_SPACE_AT, 4, FALSE) == BMP_EMBEDDED) {
        const guint64 length = bytes_number(file, BMP_PROFILE_AT + 4, 4, FALSE);
        const void *profile = g_bytes_get_region(
            file, 1, BMP_HEADER_AT + bytes_number(file, BMP_PROFILE_AT, 4, FALSE), length);
        if (!profile)
            return refuse_for(error, CAUSE_CUT_SHORT);
        colour_set_profile(&picture->colour, profile, length);
    }
    /* GIMP converts these two to RGB as it loads them. */
    const guint64 mode =
        bytes_match(file, 0, LITERAL("8BPS")) ? bytes_number(file, PSD_MODE_AT, 2, TRUE) : 0;
    note_signature(picture, file);
    return (mode != PSD_CMYK && mode != PSD_LAB) ||
           refuse_colours(error, mode == PSD_CMYK ? "CMYK" : "Lab");
}
