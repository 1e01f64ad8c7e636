#include "properties.h"

#include <gegl-plugin.h>
#include <glib/gi18n-lib.h>
#include <string.h>

/* GIMP's dialog follows this order. A setting's place in the list is added to its group's number.
 */
enum {
    GROUP = 1000,
    PROP_PRESET = 1,
    PROP_BASIC = 1 * GROUP,
    PROP_CUSTOMISE = 2 * GROUP,
    PROP_ADVANCED = 3 * GROUP,
    PROP_PRESET_TEXT = 4 * GROUP,
};

#define FLAGS (G_PARAM_READWRITE | G_PARAM_CONSTRUCT | GEGL_PARAM_PAD_INPUT)
#define FROM_TEXT 0

static GEnumClass *presets;

/* An XCF stores a choice as a number. One made from the name survives new and reordered presets. */
static int preset_number(const char *name)
{
    return (int)(g_str_hash(name) % 0xffffff) + 1;
}

static void add_choice(GArray *choices, int number, const char *word, const char *label)
{
    const GEnumValue choice = {number, g_intern_string(label), g_intern_string(word)};
    g_array_append_val(choices, choice);
}

static GType register_choices(const char *key, GArray *choices)
{
    g_autofree char *name = g_strconcat("SparseDenoise-", key, NULL);
    return g_enum_register_static(name, (GEnumValue *)g_array_free(choices, FALSE));
}

static GParamSpec *preset_spec(void)
{
    GArray *choices = g_array_new(TRUE, TRUE, sizeof(GEnumValue));
    g_auto(GStrv) names = sd_preset_names();
    for (char **name = names; *name; name++) {
        g_autoptr(SdPreset) preset = sd_preset_load(*name, NULL);
        if (!preset || !preset->shipped)
            break;
        add_choice(choices, preset_number(*name), *name, preset->label);
    }
    add_choice(choices, FROM_TEXT, "text", _("Pasted from a preset file"));
    const GType type = register_choices("preset", choices);
    presets = g_type_class_ref(type);
    return gegl_param_spec_enum("preset", _("Start from"),
                                _("The preset to use. The strengths and the grain adjust it."),
                                type, preset_number(SD_DEFAULT_PRESET), FLAGS);
}

static GParamSpec *choice_spec(const SdSetting *setting, const char *label, const char *help)
{
    GArray *choices = g_array_new(TRUE, TRUE, sizeof(GEnumValue));
    g_auto(GStrv) words = g_strsplit(setting->choices, "|", 0);
    for (int i = 0; words[i]; i++)
        add_choice(choices, i, words[i], sd_choice_label(words[i]));
    return gegl_param_spec_enum(setting->key, label, help, register_choices(setting->key, choices),
                                (int)setting->fallback, FLAGS);
}

/* GIMP's sliders show no mnemonics. Chinese and Japanese put theirs in brackets: "强度(_S)". */
static char *without_mnemonic(const char *label)
{
    g_autoptr(GRegex) mnemonic = g_regex_new("\\(_.\\)|_", 0, 0, NULL);
    return g_regex_replace_literal(mnemonic, label, -1, 0, "", 0, NULL);
}

static GParamSpec *setting_spec(const SdSetting *setting)
{
    g_autofree char *label = without_mnemonic(_(setting->label));
    const char *help = _(setting->help);
    const double low = setting->lowest, high = setting->highest;
    switch (setting->type) {
    case SD_SETTING_REAL: {
        GParamSpec *spec = gegl_param_spec_double(setting->key, label, help, low, high,
                                                  setting->fallback, low, high, 1, FLAGS);
        gegl_param_spec_double_set_steps(GEGL_PARAM_SPEC_DOUBLE(spec), high > 10 ? 0.5 : 0.05,
                                         high > 10 ? 5 : 0.25);
        gegl_param_spec_double_set_digits(GEGL_PARAM_SPEC_DOUBLE(spec), low > 0 && low < 1 ? 3 : 2);
        return spec;
    }
    case SD_SETTING_WHOLE: {
        GParamSpec *spec = gegl_param_spec_int(setting->key, label, help, low, high,
                                               setting->fallback, low, high, 1, FLAGS);
        gegl_param_spec_int_set_steps(GEGL_PARAM_SPEC_INT(spec), 1, 4);
        return spec;
    }
    case SD_SETTING_SWITCH:
        return g_param_spec_boolean(setting->key, label, help, setting->fallback != 0, FLAGS);
    default:
        return choice_spec(setting, label, help);
    }
}

/* In the language of GIMP's generated dialogs. */
static const char *when_visible(const SdSetting *setting)
{
    if (setting->flags & SD_SETTING_FOR_TRANSFORM)
        return "customise & model {transform}";
    if (setting->flags & SD_SETTING_FOR_DICTIONARY)
        return "customise & model {dictionary}";
    if (setting->flags & SD_SETTING_FOR_CBPDN)
        return "customise & (model {dictionary} | solver {cbpdn})";
    return "customise";
}

static GParamSpec *text_spec(void)
{
    const char *label = _("Text of the preset file");
    GParamSpec *spec = g_param_spec_string(
        "preset-text", label,
        _("It is saved with the image, along with any model and noise profile in it."), "", FLAGS);
    gegl_param_spec_set_property_key(spec, "multiline", "true");
    gegl_param_spec_set_property_key(spec, "visible", "preset {text}");
    /* GIMP hides the box but not its label. */
    gegl_param_spec_set_property_key(spec, "label", "[$visible : shown-label, 1 : '']");
    gegl_param_spec_set_property_key(spec, "shown-label", label);
    return spec;
}

void sd_properties_install(GObjectClass *object_class)
{
    g_object_class_install_property(object_class, PROP_PRESET, preset_spec());
    g_object_class_install_property(object_class, PROP_PRESET_TEXT, text_spec());
    g_object_class_install_property(
        object_class, PROP_CUSTOMISE,
        g_param_spec_boolean("customise", _("Replace the preset's advanced settings"),
                             _("Choose the model and its parameters yourself."), FALSE, FLAGS));
    const SdSetting *list = sd_settings_list();
    for (int i = 0; list[i].key; i++) {
        if (list[i].flags & SD_SETTING_EFFORT)
            continue;
        const gboolean basic = list[i].flags & SD_SETTING_BASIC;
        GParamSpec *spec = setting_spec(&list[i]);
        if (!basic)
            gegl_param_spec_set_property_key(spec, "visible", when_visible(&list[i]));
        g_object_class_install_property(object_class, (basic ? PROP_BASIC : PROP_ADVANCED) + i,
                                        spec);
    }
}

/* An XCF stores a real number as a float. Six digits come back from that as they went in. */
static double to_six_digits(double number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.6g", number), NULL);
}

void sd_properties_set(SdProperties *properties, guint id, const GValue *value)
{
    if (id == PROP_PRESET) {
        properties->preset = g_value_get_enum(value);
    } else if (id == PROP_PRESET_TEXT) {
        g_free(properties->preset_text);
        properties->preset_text = g_value_dup_string(value);
    } else if (id == PROP_CUSTOMISE) {
        properties->customise = g_value_get_boolean(value);
    } else {
        const double number = G_VALUE_HOLDS_DOUBLE(value) ? to_six_digits(g_value_get_double(value))
                              : G_VALUE_HOLDS_INT(value)  ? g_value_get_int(value)
                              : G_VALUE_HOLDS_ENUM(value) ? g_value_get_enum(value)
                                                          : g_value_get_boolean(value);
        sd_setting_put(sd_settings_list() + id % GROUP, &properties->settings, number);
    }
}

void sd_properties_get(const SdProperties *properties, guint id, GValue *value)
{
    if (id == PROP_PRESET) {
        g_value_set_enum(value, properties->preset);
    } else if (id == PROP_PRESET_TEXT) {
        g_value_set_string(value, properties->preset_text);
    } else if (id == PROP_CUSTOMISE) {
        g_value_set_boolean(value, properties->customise);
    } else {
        const double number =
            sd_setting_get(sd_settings_list() + id % GROUP, &properties->settings);
        if (G_VALUE_HOLDS_DOUBLE(value))
            g_value_set_double(value, number);
        else if (G_VALUE_HOLDS_INT(value))
            g_value_set_int(value, (int)number);
        else if (G_VALUE_HOLDS_ENUM(value))
            g_value_set_enum(value, (int)number);
        else
            g_value_set_boolean(value, number != 0);
    }
}

static SdPreset *starting_preset(const SdProperties *properties, GError **error)
{
    const char *text = properties->preset_text;
    if (properties->preset != FROM_TEXT)
        return sd_preset_load(g_enum_get_value(presets, properties->preset)->value_nick, error);
    if (!text || !*text)
        return sd_preset_load(SD_DEFAULT_PRESET, error);
    return sd_preset_from_text(text, strlen(text), "preset-text", error);
}

/* Choosing a preset cannot move the sliders: GIMP sets the properties one at a time, and would
 * undo it. So the basic settings adjust the preset's, and at their defaults leave them alone. */
SdPreset *sd_properties_preset(const SdProperties *properties, GError **error)
{
    g_autoptr(SdPreset) preset = starting_preset(properties, error);
    if (!preset)
        return NULL;
    for (const SdSetting *setting = sd_settings_list(); setting->key; setting++) {
        const double own = sd_setting_get(setting, &properties->settings);
        double value = sd_setting_get(setting, &preset->settings);
        if (setting->flags & SD_SETTING_BASIC)
            value = MIN(setting->fallback != 0 ? value * own : value + own, setting->highest);
        else if (properties->customise && !(setting->flags & SD_SETTING_EFFORT))
            value = own;
        sd_setting_put(setting, &preset->settings, value);
    }
    if (preset->model && (int)preset->model->kind != preset->settings.model)
        g_clear_pointer(&preset->model, sd_model_unref);
    return sd_settings_check(&preset->settings, error) ? g_steal_pointer(&preset) : NULL;
}
