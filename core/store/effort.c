/* The levels of effort. Each is the shipped preset of its name, so the values are written once. */
#include "formats.h"

/* An array of SdSettings. Those presets must not state an effort themselves. */
static const GArray *levels(void)
{
    static GArray *loaded;
    if (g_once_init_enter(&loaded)) {
        GArray *all = g_array_new(FALSE, FALSE, sizeof(SdSettings));
        g_auto(GStrv) names = g_strsplit(sd_setting_find("effort")->choices, "|", -1);
        for (char **name = names; *name; name++) {
            g_autoptr(SdPreset) preset = sd_preset_load_shipped(*name, NULL);
            g_array_append_val(all, preset->settings);
        }
        g_once_init_leave(&loaded, all);
    }
    return loaded;
}

static const SdSettings *level_at(guint level)
{
    return &g_array_index(levels(), SdSettings, level);
}

gboolean sd_setting_follows_effort(const SdSetting *setting)
{
    if (setting->type == SD_SETTING_LEVEL)
        return FALSE;
    for (guint level = 1; level < levels()->len; level++)
        if (!sd_setting_equal(setting, level_at(0), level_at(level)))
            return TRUE;
    return (setting->flags & SD_SETTING_EFFORT) != 0;
}

static gboolean is_at(const SdSettings *settings, guint level)
{
    for (const SdSetting *setting = sd_settings_list(); setting->key; setting++)
        if (sd_setting_follows_effort(setting) &&
            !sd_setting_equal(setting, settings, level_at(level)))
            return FALSE;
    return TRUE;
}

int sd_effort_of(const SdSettings *settings)
{
    for (guint level = 0; level < levels()->len; level++)
        if (is_at(settings, level))
            return (int)level;
    return SD_OWN_EFFORT;
}

void sd_effort_put(SdSettings *settings, int level)
{
    for (const SdSetting *setting = sd_settings_list(); setting->key; setting++)
        if (level != SD_OWN_EFFORT && sd_setting_follows_effort(setting))
            sd_setting_put(setting, settings, sd_setting_get(setting, level_at(level)));
}
