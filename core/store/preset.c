/* A preset in memory. */
#include "formats.h"

SdPreset *sd_preset_copy(const SdPreset *preset)
{
    SdPreset *copy = g_memdup2(preset, sizeof *preset);
    copy->name = g_strdup(preset->name);
    copy->label = g_strdup(preset->label);
    copy->description = g_strdup(preset->description);
    copy->model = preset->model ? sd_model_ref(preset->model) : NULL;
    copy->noise = preset->noise ? sd_noise_ref(preset->noise) : NULL;
    return copy;
}

void sd_preset_free(SdPreset *preset)
{
    if (!preset)
        return;
    g_free(preset->name);
    g_free(preset->label);
    g_free(preset->description);
    g_clear_pointer(&preset->model, sd_model_unref);
    g_clear_pointer(&preset->noise, sd_noise_unref);
    g_free(preset);
}

void sd_preset_keep_noise(SdPreset *preset, SdNoise *noise)
{
    sd_noise_ref(noise);
    g_clear_pointer(&preset->noise, sd_noise_unref);
    preset->noise = noise;
    preset->settings.noise_from = (SdRect){0};
}

gboolean sd_preset_uses(const SdPreset *preset, const SdSetting *setting, int channels)
{
    const gboolean dictionary = preset->settings.model == SD_MODEL_DICTIONARY;
    int idle = dictionary ? SD_SETTING_FOR_TRANSFORM : SD_SETTING_FOR_DICTIONARY;
    if (!dictionary && preset->settings.solver != SD_SOLVER_CBPDN)
        idle |= SD_SETTING_FOR_CBPDN;
    if (channels == 1)
        idle |= SD_SETTING_FOR_COLOUR;
    if (preset->model)
        idle |= SD_SETTING_LEARNED;
    return !(setting->flags & idle);
}
