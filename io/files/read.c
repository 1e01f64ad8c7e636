/* Reading a picture. */
#include "metadata.h"
#include "picture.h"
#include "refuse.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

static Picture *parse(GBytes *file, const char *path, const Format *format, const Codec *host,
                      gboolean header_only, GError **error)
{
    g_autoptr(Picture) picture = picture_new((Raster){0}, host);
    picture->file = g_bytes_ref(file);
    picture->path = g_strdup(path);
    picture->format = format;
    picture->header_only = header_only;
    if (!format->codec)
        metadata_read(picture, file);
    if ((format->inspect && !format->inspect(picture, error)) ||
        !(format->codec ? format->codec : host)->read(picture, error))
        return NULL;
    picture->linear |= colour_is_linear(&picture->colour, &picture->raster);
    if (!(format->holds & HOLDS_ORIENTATION))
        metadata_set_upright(picture->metadata);
    metadata_find_resolution(picture);
    return g_steal_pointer(&picture);
}

Picture *picture_parse(GBytes *file, const Format *format, const Codec *host, gboolean header_only,
                       GError **error)
{
    return parse(file, NULL, format, host, header_only, error);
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

Picture *picture_read(const char *path, const Codec *host, gboolean header_only, GError **error)
{
    g_autoptr(GBytes) file = map_file(path, error);
    const Format *format = file ? format_of_content(file, path, host, error) : NULL;
    return format ? parse(file, path, format, host, header_only, error) : NULL;
}
