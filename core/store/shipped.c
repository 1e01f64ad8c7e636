/* The files of presets/, which are compiled in so that a binary works from any prefix. */
#include "formats.h"
#include "store.h"
#include "store/shipped-list.h"
#include "store/shipped-resource.h"

#include <glib/gi18n-lib.h>
#include <stdlib.h>

static GBytes *read_shipped(const char *name, const char *suffix, GError **error)
{
    g_autofree char *path = g_strconcat("/sparse-denoise/", name, suffix, NULL);
    return g_resource_lookup_data(sd_shipped_get_resource(), path, 0, error);
}

static void translate(char **text)
{
    if (**text == '\0') /* gettext would give the catalogue's header */
        return;
    g_autofree char *english = *text;
    *text = g_strdup(_(english));
}

const char *const *sd_shipped_preset_names(void)
{
    static const char *const names[] = {SD_SHIPPED_PRESETS NULL};
    return names;
}

SdPreset *sd_shipped_preset(const char *name, GError **error)
{
    g_autoptr(GBytes) bytes = read_shipped(name, SD_PRESET_SUFFIX, error);
    SdPreset *preset = bytes ? sd_preset_from_text(g_bytes_get_data(bytes, NULL),
                                                   g_bytes_get_size(bytes), name, error)
                             : NULL;
    if (preset) {
        preset->shipped = TRUE;
        translate(&preset->label);
        translate(&preset->description);
    }
    return preset;
}

SdModel *sd_shipped_dictionary(int filter_count, GError **error)
{
    static const int counts[] = {SD_SHIPPED_FILTER_COUNTS 0};
    int nearest = counts[0];
    for (const int *count = counts; *count; count++)
        if (abs(*count - filter_count) <= abs(nearest - filter_count))
            nearest = *count;
    g_autofree char *name = g_strdup_printf("dictionary-%d", nearest);
    g_autoptr(GBytes) bytes = read_shipped(name, SD_MODEL_SUFFIX, error);
    return bytes ? sd_model_from_bytes(bytes, error) : NULL;
}
