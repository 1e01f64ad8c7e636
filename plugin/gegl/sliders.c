#include "sliders.h"

#include "presets.h"

static int number_in_force(const SdProperties *properties)
{
    return properties->preset == SD_PRESET_IN_TEXT
               ? sd_presets_number(sd_properties_text(properties))
               : properties->preset;
}

static SdPreset *starting_preset(const SdProperties *properties, GError **error)
{
    const char *text = sd_properties_text(properties);
    if (properties->preset != SD_PRESET_IN_TEXT)
        return sd_presets_load(properties->preset, error);
    return *text ? sd_presets_parse(text, error) : sd_preset_load_shipped(SD_DEFAULT_PRESET, error);
}

static gboolean is_slider(const SdSetting *setting)
{
    return !(setting->flags & SD_SETTING_EFFORT) && setting->type != SD_SETTING_LEVEL &&
           setting->type != SD_SETTING_BOX;
}

static void take_sliders(const SdProperties *properties, SdSettings *settings)
{
    for (const SdSetting *setting = sd_settings_list(); setting->key; setting++) {
        const gboolean basic = setting->flags & SD_SETTING_BASIC;
        if (!is_slider(setting) || !(basic || properties->customise))
            continue;
        const double preset_value = sd_setting_get(setting, settings);
        double value = sd_setting_get(setting, &properties->settings);
        if (basic && properties->values_of == 0)
            value = setting->fallback != 0 ? preset_value * value : preset_value + value;
        sd_setting_put(setting, settings,
                       basic ? CLAMP(value, setting->lowest, setting->highest) : value);
    }
}

SdPreset *sd_sliders_preset(const SdProperties *properties, GError **error)
{
    g_autoptr(SdPreset) preset = starting_preset(properties, error);
    if (!preset)
        return NULL;
    const gboolean exact = properties->values_of == number_in_force(properties);
    sd_setting_put(sd_setting_find("effort"), &preset->settings, properties->effort);
    if (exact || properties->values_of == 0)
        take_sliders(properties, &preset->settings);
    if ((exact || *properties->box) && !sd_preset_set(preset, "noise-from", properties->box, error))
        return NULL;
    if (preset->model && (int)preset->model->kind != preset->settings.model)
        g_clear_pointer(&preset->model, sd_model_unref);
    return sd_settings_check(&preset->settings, error) ? g_steal_pointer(&preset) : NULL;
}

/* GIMP's dialog follows the node, through a handler for each property. */
gboolean sd_sliders_are_shown(GeglOperation *operation)
{
    return operation->node &&
           g_signal_handler_find(operation->node, G_SIGNAL_MATCH_ID | G_SIGNAL_MATCH_DETAIL,
                                 g_signal_lookup("notify", G_TYPE_OBJECT),
                                 g_quark_from_static_string("values-of"), NULL, NULL, NULL) != 0;
}

static void show_slider(GeglOperation *operation, const SdSetting *setting, double value)
{
    if (setting->type == SD_SETTING_REAL)
        g_object_set(operation, setting->key, value, NULL);
    else
        g_object_set(operation, setting->key, (int)value, NULL);
}

void sd_sliders_show(GeglOperation *operation, const SdProperties *properties)
{
    if (properties->saved_text) {
        g_autofree char *text = g_strdup(properties->saved_text);
        g_object_set(operation, "preset-text", text, "preset", SD_PRESET_IN_TEXT, NULL);
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(SdPreset) preset = sd_sliders_preset(properties, &error);
    const char *problem = error ? error->message : "";
    if (!g_str_equal(problem, properties->problem))
        g_object_set(operation, "problem", problem, NULL);
    if (!preset)
        return;

    for (const SdSetting *setting = sd_settings_list(); setting->key; setting++)
        if (is_slider(setting) &&
            !sd_setting_equal(setting, &preset->settings, &properties->settings))
            show_slider(operation, setting, sd_setting_get(setting, &preset->settings));
    if (properties->values_of != number_in_force(properties)) {
        g_autofree char *box = sd_setting_text(sd_setting_find("noise-from"), &preset->settings);
        g_object_set(operation, "noise-from", box, "values-of", number_in_force(properties), NULL);
    }
}
