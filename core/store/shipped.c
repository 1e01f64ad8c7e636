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

const char *const *sd_preset_shipped_names(void)
{
    static const char *const names[] = {SD_SHIPPED_PRESETS NULL};
    return names;
}

const char *sd_reserved_preset_name(const char *name)
{
    static const char *const yielding[] = {SD_YIELDING_PRESETS NULL};
    for (const char *const *shipped = sd_preset_shipped_names(); *shipped; shipped++)
        if (g_ascii_strcasecmp(*shipped, name) == 0 && !g_strv_contains(yielding, *shipped))
            return *shipped;
    return NULL;
}

static SdPreset *load_in_english(const char *name, GError **error)
{
    g_autoptr(GBytes) bytes = read_shipped(name, SD_PRESET_SUFFIX, error);
    return bytes ? sd_preset_from_text(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), name,
                                       error)
                 : NULL;
}

SdPreset *sd_preset_load_shipped(const char *name, GError **error)
{
    SdPreset *preset = load_in_english(name, error);
    if (preset) {
        preset->shipped = TRUE;
        translate(&preset->label);
        translate(&preset->description);
    }
    return preset;
}

SdPreset *sd_shipped_preset_called(const char *name)
{
    g_autofree char *wanted = sd_name_tidy(name);
    for (const char *const *shipped = sd_preset_shipped_names(); *shipped; shipped++) {
        g_autoptr(SdPreset) english = load_in_english(*shipped, NULL);
        const char *const names[] = {*shipped, english->label, _(english->label)};
        for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
            g_autofree char *tidy = sd_name_tidy(names[i]);
            if (g_str_equal(tidy, wanted))
                return sd_preset_load_shipped(*shipped, NULL);
        }
    }
    return NULL;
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
