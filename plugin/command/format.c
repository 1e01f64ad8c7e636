#include "format.h"
#include "refuse.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <string.h>

static const Format *const formats[] = {&png_format, &jpeg_format, &tiff_format, NULL};

const Format *format_of_content(GBytes *file, GError **error)
{
    gsize length = 0;
    const guint8 *data = g_bytes_get_data(file, &length);
    for (const Format *const *format = formats; *format && length >= 8; format++)
        if ((*format)->recognise(data))
            return *format;
    refuse(error, "%s", _("This is not a PNG, JPEG or TIFF file"));
    return NULL;
}

const Format *format_of_name(const char *path, GError **error)
{
    const char *dot = strrchr(path, '.');
    g_autofree char *suffix = g_ascii_strdown(dot ? dot : "", -1);
    for (const Format *const *format = formats; *format; format++)
        if (g_strv_contains((*format)->suffixes, suffix))
            return *format;
    g_autofree char *shown = g_filename_display_name(path);
    refuse(error, _("The result “%s” must end in .png, .jpg or .tif"), shown);
    return NULL;
}

gboolean format_holds(const Format *format, const Picture *picture, GError **error)
{
    const VipsImage *source = picture->source;
    const int bits = 8 * (int)vips_format_sizeof(source->BandFmt);
    if (bits > format->deepest)
        return refuse(error, _("%s cannot keep %d bits a channel. Write a TIFF file instead"),
                      format->name, bits);
    if (picture->image.has_alpha && !format->holds_alpha)
        return refuse(error, _("%s cannot keep alpha. Write a PNG or TIFF file instead"),
                      format->name);
    if (MAX(source->Xsize, source->Ysize) > format->longest_side ||
        VIPS_IMAGE_SIZEOF_IMAGE(source) > format->most_bytes)
        return refuse(error, _("The picture is too large to be written as %s"), format->name);
    return TRUE;
}

GBytes *format_splice(GBytes *file, gsize start, gsize end, const GString *piece, GError **error)
{
    gsize length = 0;
    char *old = g_bytes_unref_to_data(file, &length);
    const gsize new_length = length - (end - start) + piece->len;
    char *data = g_try_realloc(old, MAX(length, new_length));
    if (!data) {
        g_free(old);
        refuse(error, "%s", g_strerror(ENOMEM));
        return NULL;
    }
    memmove(data + start + piece->len, data + end, length - end);
    memcpy(data + start, piece->str, piece->len);
    return g_bytes_new_take(data, new_length);
}
