/* Changes to a preset from text, which may name a saved model. */
#include "formats.h"

#include <glib/gi18n-lib.h>

/* The name of a kind asks for learning, so the preset's own model goes. */
static gboolean set_model(SdPreset *preset, const SdSetting *setting, const char *value,
                          GError **error)
{
    SdModel *model = NULL;
    double kind = 0;
    if (!sd_setting_parse(setting, value, &kind, NULL)) {
        model = sd_model_load(value, error);
        if (!model)
            return FALSE;
        kind = model->kind;
    }
    g_clear_pointer(&preset->model, sd_model_unref);
    preset->model = model;
    sd_setting_put(setting, &preset->settings, kind);
    return TRUE;
}

gboolean sd_preset_set(SdPreset *preset, const char *key, const char *value, GError **error)
{
    const SdSetting *setting = sd_setting_require(key, error);
    if (!setting)
        return FALSE;
    if (setting->offset == offsetof(SdSettings, model))
        return set_model(preset, setting, value, error);
    return sd_setting_read(setting, &preset->settings, value, error);
}

/* Sets the pair if it is the effort and `effort` is set, or if neither is so. */
static gboolean set_pair(SdPreset *preset, const char *pair, gboolean effort, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(pair, "=", 2);
    if (g_strv_length(parts) == 2)
        return (sd_setting_find(parts[0]) == sd_setting_find("effort")) != effort ||
               sd_preset_set(preset, parts[0], parts[1], error);
    g_autofree char *shown = sd_excerpt(pair);
    return SD_FAIL(error, SD_ERROR_INVALID,
                   _("“%s” is not a key=value pair. Put no space around the ="), shown);
}

gboolean sd_preset_override(SdPreset *preset, const char *pairs, GError **error)
{
    g_auto(GStrv) words = NULL;
    g_autoptr(GError) cause = NULL;
    if (pairs && !sd_overrides_split(pairs, &words, &cause) &&
        !g_error_matches(cause, G_SHELL_ERROR, G_SHELL_ERROR_EMPTY_STRING))
        return SD_FAIL(error, SD_ERROR_INVALID, "%s", cause->message);

    /* On a copy, so that a bad pair changes nothing. */
    g_autoptr(SdPreset) changed = sd_preset_copy(preset);
    for (int pass = 0; pass < 2; pass++)
        for (char **word = words; word && *word; word++)
            if (!set_pair(changed, *word, pass == 0, error))
                return FALSE;
    if (!sd_settings_check(&changed->settings, error))
        return FALSE;
    preset->settings = changed->settings;
    g_clear_pointer(&preset->model, sd_model_unref);
    preset->model = g_steal_pointer(&changed->model);
    return TRUE;
}
