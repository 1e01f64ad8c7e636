#include "recipe.h"

#include <glib/gi18n-lib.h>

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
    if (!g_shell_parse_argv(overrides, NULL, &pairs, NULL))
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
    loaded.preset = sd_preset_load(loaded.name, error);
    if (!loaded.preset || !override(&loaded, overrides, error)) {
        recipe_clear(&loaded);
        return FALSE;
    }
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

char *recipe_overrides(const Recipe *recipe)
{
    g_autoptr(SdPreset) base = sd_preset_load(recipe->name, NULL);
    const SdSetting *model = sd_setting_find("model");
    GString *pairs = g_string_new("");
    for (const SdSetting *setting = sd_settings_list(); setting->key; setting++) {
        const double value = sd_setting_get(setting, &recipe->preset->settings);
        g_autofree char *text = sd_setting_format(setting, value);
        if (setting == model && recipe->model)
            append_pair(pairs, setting->key, recipe->model);
        else if (!base || value != sd_setting_get(setting, &base->settings) ||
                 (setting == model && base->model && !recipe->preset->model))
            append_pair(pairs, setting->key, text);
    }
    if (recipe->new_layer)
        append_pair(pairs, "result", "new-layer");
    return g_string_free(pairs, FALSE);
}

void recipe_clear(Recipe *recipe)
{
    g_clear_pointer(&recipe->name, g_free);
    g_clear_pointer(&recipe->preset, sd_preset_free);
    g_clear_pointer(&recipe->model, g_free);
}
