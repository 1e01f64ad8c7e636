#include "export.h"

#include "sparse.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

static const struct {
    const char *ending;
    Format format;
} formats[] = {
    {".jpg", FORMAT_JPEG},  {".jpeg", FORMAT_JPEG}, {".jpe", FORMAT_JPEG},  {".png", FORMAT_PNG},
    {".tif", FORMAT_TIFF},  {".tiff", FORMAT_TIFF}, {".webp", FORMAT_WEBP}, {".bmp", FORMAT_PLAIN},
    {".ppm", FORMAT_PLAIN}, {".pgm", FORMAT_PLAIN},
};

static gboolean refuse(GError **error, const char *message)
{
    g_set_error_literal(error, SD_ERROR, SD_ERROR_INVALID, message);
    return FALSE;
}

static gboolean find_format(const char *path, Export *how, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_str_has_suffix(lower, formats[i].ending)) {
            *how = (Export){.format = formats[i].format, .quality = 0.95};
            return TRUE;
        }
    }
    return refuse(error, _("Only JPEG, PNG, TIFF, WebP, BMP, PPM and PGM files can be "
                           "written back as they came."));
}

/* GIMP's JPEG loader notes what it found in a parasite, a byte for each of these. */
static gboolean recall_jpeg(Image image, Export *how, GError **error)
{
    enum {
        COLOUR_SPACE,
        QUALITY,
        COMPONENTS,
        TABLES,
        LUMA_ACROSS,
        LUMA_DOWN,
        CHROMA_ACROSS,
        CHROMA_DOWN,
    };
    g_autoptr(GBytes) parasite = host_image_parasite(image, "jpeg-settings");
    gsize size;
    const guint8 *found = g_bytes_get_data(parasite, &size);
    if (size > QUALITY && found[QUALITY] > 0)
        how->quality = MIN(found[QUALITY], 100) / 100.0;
    if (size <= CHROMA_DOWN)
        return TRUE;
    how->half_wide = found[LUMA_ACROSS] > found[CHROMA_ACROSS];
    how->half_high = found[LUMA_DOWN] > found[CHROMA_DOWN];
    return found[COMPONENTS] < 4 || refuse(error, _("A CMYK file would come back as RGB."));
}

/* GIMP's TIFF loader turns CMYK into RGB and leaves no sign of it, so the file's own tag is asked.
 */
static gboolean is_cmyk_tiff(const char *path)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    GimpMetadata *metadata = gimp_metadata_load_from_file(file, NULL);
    if (!metadata)
        return FALSE;
    g_autofree char *tags = gimp_metadata_serialize(metadata);
    g_object_unref(metadata);
    return strstr(tags, "\"Exif.Image.PhotometricInterpretation\">5<") != NULL;
}

Image export_load(const char *path, Export *how, GError **error)
{
    if (!find_format(path, how, error))
        return NO_OBJECT;
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    if (how->format == FORMAT_TIFF && is_cmyk_tiff(absolute)) {
        refuse(error, _("A CMYK file would come back as RGB."));
        return NO_OBJECT;
    }
    Image image = host_load(absolute);
    if (image == NO_OBJECT) {
        refuse(error, host_last_error());
    } else if (!recall_jpeg(image, how, error)) {
        gimp_image_delete(image);
        return NO_OBJECT;
    }
    return image;
}

/* An exporter writes in place, so it gets a folder of its own and never the results' folder. */
GBytes *export_bytes(Image image, const char *original, const Export *how, GError **error)
{
    g_autofree char *folder = g_dir_make_tmp("sparse-denoise-XXXXXX", error);
    if (!folder)
        return NULL;
    g_autofree char *name = g_strconcat("result", strrchr(original, '.'), NULL);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GFile) file = g_file_new_for_path(path);
    GBytes *bytes = NULL;
    if (host_export(image, path, how))
        bytes = g_file_load_bytes(file, NULL, NULL, error);
    else
        refuse(error, host_last_error());
    g_remove(path);
    g_rmdir(folder);
    return bytes;
}
