#include "recipe.h"

#include <glib/gi18n-lib.h>

static const SdSetting *effort(void)
{
    return sd_setting_find("effort");
}

static gboolean is_level_of_effort(const SdPreset *preset)
{
    g_autofree char *level = sd_setting_text(effort(), &preset->settings);
    return preset->shipped && g_strcmp0(level, preset->name) == 0;
}

static gboolean set_result(Recipe *recipe, const char *value, GError **error)
{
    recipe->new_layer = g_ascii_strcasecmp(value, "new-layer") == 0;
    if (recipe->new_layer || g_ascii_strcasecmp(value, "replace") == 0)
        return TRUE;
    g_set_error(error, SD_ERROR, SD_ERROR_INVALID,
                _("“result” must be replace or new-layer, not “%s”."), value);
    return FALSE;
}

static const char *value_of(const char *pair, const char *key_and_sign)
{
    const gsize length = strlen(key_and_sign);
    return g_ascii_strncasecmp(pair, key_and_sign, length) == 0 ? pair + length : NULL;
}

/* Takes out the one key that only GIMP has, and leaves all else, errors too, to the library. */
static gboolean override(Recipe *recipe, const char *overrides, GError **error)
{
    g_auto(GStrv) pairs = NULL;
    if (!sd_overrides_split(overrides, &pairs, NULL))
        return sd_preset_override(recipe->preset, overrides, error);

    g_autoptr(GString) rest = g_string_new("");
    for (char **pair = pairs; *pair; pair++) {
        const char *result = value_of(*pair, "result=");
        g_autofree char *quoted = g_shell_quote(*pair);
        if (!result)
            g_string_append_printf(rest, "%s ", quoted);
        else if (!set_result(recipe, result, error))
            return FALSE;
        if (value_of(*pair, "model=")) {
            g_free(recipe->model);
            recipe->model = g_strdup(value_of(*pair, "model="));
        }
    }
    if (!sd_preset_override(recipe->preset, rest->str, error))
        return FALSE;
    if (!recipe->preset->model)
        g_clear_pointer(&recipe->model, g_free);
    return TRUE;
}

gboolean recipe_load(Recipe *recipe, const char *name, const char *overrides, GError **error)
{
    Recipe loaded = {.name = g_strdup(*name ? name : SD_DEFAULT_PRESET)};
    loaded.base = sd_preset_load(loaded.name, error);
    loaded.preset = loaded.base ? sd_preset_copy(loaded.base) : NULL;
    if (!loaded.preset || !override(&loaded, overrides, error)) {
        recipe_clear(&loaded);
        return FALSE;
    }
    const SdSettings *settings = &loaded.preset->settings;
    loaded.effort = sd_setting_equal(effort(), settings, &loaded.base->settings)
                        ? SD_OWN_EFFORT
                        : (int)sd_setting_get(effort(), settings);
    recipe_clear(recipe);
    *recipe = loaded;
    return TRUE;
}

gboolean recipe_recall(Recipe *recipe, const char *last_name, const char *last_overrides,
                       const char *name, GError **error)
{
    return recipe_load(recipe, last_name, last_overrides, NULL) ||
           recipe_load(recipe, name, "", error);
}

gboolean recipe_switch(Recipe *recipe, const char *name, GError **error)
{
    const SdRect box = recipe->preset->settings.noise_from;
    const int level = recipe->effort;
    const gboolean has_drawn_box = recipe_is_modified(recipe, sd_setting_find("noise-from"));
    if (!recipe_load(recipe, name, "", error))
        return FALSE;
    SdPreset *preset = recipe->preset;
    if (has_drawn_box && !preset->noise && !preset->settings.noise_from.width)
        preset->settings.noise_from = box;
    if (preset->shipped && !is_level_of_effort(preset)) {
        recipe->effort = level;
        if (sd_setting_get(effort(), &preset->settings) != SD_OWN_EFFORT)
            sd_setting_put(effort(), &preset->settings, level);
    }
    return TRUE;
}

static void take_text(char **text, const char *other)
{
    g_free(*text);
    *text = g_strdup(other);
}

void recipe_set_effort(Recipe *recipe, int level)
{
    sd_setting_put(effort(), &recipe->preset->settings, level);
    recipe->effort = level;
    if (is_level_of_effort(recipe->base)) {
        g_free(recipe->name);
        sd_preset_free(recipe->base);
        recipe->name = sd_setting_format(effort(), level);
        recipe->base = sd_preset_load_shipped(recipe->name, NULL);
        take_text(&recipe->preset->label, recipe->base->label);
        take_text(&recipe->preset->description, recipe->base->description);
    }
}

gboolean recipe_set_model(Recipe *recipe, const char *model, GError **error)
{
    if (!sd_preset_set(recipe->preset, "model", model, error))
        return FALSE;
    g_free(recipe->model);
    recipe->model = recipe->preset->model ? g_strdup(model) : NULL;
    return TRUE;
}

static void append_pair(GString *pairs, const char *key, const char *value)
{
    g_autofree char *quoted = g_shell_quote(value);
    g_string_append_printf(pairs, "%s%s=%s", pairs->len ? " " : "", key, quoted);
}

gboolean recipe_is_modified(const Recipe *recipe, const SdSetting *setting)
{
    if (!setting) {
        for (setting = sd_settings_list(); setting->key; setting++)
            if (recipe_is_modified(recipe, setting))
                return TRUE;
        return FALSE;
    }
    if (setting == sd_setting_find("model") && recipe->preset->model != recipe->base->model)
        return TRUE;
    SdSettings base = recipe->base->settings;
    sd_setting_put(effort(), &base, sd_setting_get(effort(), &recipe->preset->settings));
    return setting != effort() && !sd_setting_equal(setting, &recipe->preset->settings, &base);
}

char *recipe_overrides(const Recipe *recipe)
{
    const SdSettings *settings = &recipe->preset->settings;
    GString *pairs = g_string_new("");
    for (const SdSetting *setting = sd_settings_list(); setting->key; setting++) {
        g_autofree char *text = sd_setting_text(setting, settings);
        const gboolean differs =
            setting == effort()
                ? text && !sd_setting_equal(setting, settings, &recipe->base->settings)
                : recipe_is_modified(recipe, setting);
        if (setting == sd_setting_find("model") && recipe->model)
            append_pair(pairs, setting->key, recipe->model);
        else if (differs && !(setting->type == SD_SETTING_BOX && *text))
            append_pair(pairs, setting->key, text);
    }
    if (recipe->new_layer)
        append_pair(pairs, "result", "new-layer");
    return g_string_free(pairs, FALSE);
}

void recipe_clear(Recipe *recipe)
{
    g_clear_pointer(&recipe->name, g_free);
    g_clear_pointer(&recipe->base, sd_preset_free);
    g_clear_pointer(&recipe->preset, sd_preset_free);
    g_clear_pointer(&recipe->model, g_free);
}
