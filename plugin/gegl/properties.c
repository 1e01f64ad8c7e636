#include "properties.h"

#include "presets.h"

#include <gegl-plugin.h>
#include <glib/gi18n-lib.h>

/* GIMP's dialog follows this order. A setting's place in the list is added to its group's number.
 */
enum {
    GROUP = 1000,
    PROP_PROBLEM = 1,
    PROP_PRESET,
    PROP_BASIC = 1 * GROUP,
    PROP_CUSTOMISE = 2 * GROUP,
    PROP_ADVANCED = 3 * GROUP,
    PROP_PRESET_TEXT = 4 * GROUP,
    PROP_VALUES_OF,
};

#define FLAGS (G_PARAM_READWRITE | G_PARAM_CONSTRUCT | GEGL_PARAM_PAD_INPUT)

/* The effort's numbers are one higher than the library's, since an XCF holds none below 0. */
static GParamSpec *choice_spec(const SdSetting *setting, const char *label, const char *help)
{
    GArray *choices = g_array_new(TRUE, TRUE, sizeof(GEnumValue));
    if (setting->type == SD_SETTING_LEVEL)
        g_array_append_vals(choices, &(GEnumValue){0, _("As in the preset"), "preset"}, 1);
    g_auto(GStrv) words = g_strsplit(setting->choices, "|", 0);
    for (char **word = words; *word; word++) {
        const GEnumValue choice = {(int)choices->len, g_intern_string(sd_choice_label(*word)),
                                   g_intern_string(*word)};
        g_array_append_val(choices, choice);
    }
    g_autofree char *name = g_strconcat("SparseDenoise-", setting->key, NULL);
    const GType type = g_enum_register_static(name, (GEnumValue *)g_array_free(choices, FALSE));
    return gegl_param_spec_enum(setting->key, label, help, type, (int)setting->fallback, FLAGS);
}

/* GIMP's sliders show no mnemonics. Chinese and Japanese put theirs in brackets: "强度(_S)". */
static char *without_mnemonic(const char *label)
{
    g_autoptr(GRegex) mnemonic = g_regex_new("\\(_.\\)|_", 0, 0, NULL);
    return g_regex_replace_literal(mnemonic, label, -1, 0, "", 0, NULL);
}

static GParamSpec *setting_spec(const SdSetting *setting)
{
    g_autofree char *name = without_mnemonic(_(setting->label));
    g_autofree char *label = setting->flags & SD_SETTING_ZERO_IS_AUTO
                                 ? g_strdup_printf(_("%s (0 is Auto)"), name)
                                 : g_strdup(name);
    const char *help = _(setting->help);
    const double low = setting->lowest, high = setting->highest;
    switch (setting->type) {
    case SD_SETTING_REAL: {
        /* From a script, these add to the preset's, so they must be able to take away. */
        const gboolean adds = (setting->flags & SD_SETTING_BASIC) && setting->fallback == 0;
        GParamSpec *spec = gegl_param_spec_double(setting->key, label, help, adds ? -high : low,
                                                  high, setting->fallback, low, high, 1, FLAGS);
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
    case SD_SETTING_BOX:
        return g_param_spec_string(setting->key, label, help, "", FLAGS);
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

/* A property that GIMP's dialog treats in its own way. */
static GParamSpec *with_key(GParamSpec *spec, const char *key, const char *value)
{
    gegl_param_spec_set_property_key(spec, key, value);
    return spec;
}

void sd_properties_install(GObjectClass *object_class)
{
    g_object_class_install_property(
        object_class, PROP_PROBLEM,
        with_key(g_param_spec_string("problem", "", "What is wrong with the settings", "", FLAGS),
                 "error", "true"));
    g_object_class_install_property(
        object_class, PROP_PRESET,
        gegl_param_spec_enum("preset", _("Start from"),
                             _("Choosing a preset moves the sliders to its values."),
                             sd_presets_register(), sd_presets_number(SD_DEFAULT_PRESET), FLAGS));
    g_object_class_install_property(
        object_class, PROP_VALUES_OF,
        with_key(g_param_spec_int("values-of", "", "0 if the sliders adjust the preset's values", 0,
                                  G_MAXINT, 0, FLAGS),
                 "visible", "0"));
    g_object_class_install_property(object_class, PROP_PRESET_TEXT, text_spec());
    g_object_class_install_property(
        object_class, PROP_CUSTOMISE,
        g_param_spec_boolean("customise", _("Change the advanced settings"),
                             _("Choose the model and its parameters yourself."), FALSE, FLAGS));
    const SdSetting *list = sd_settings_list();
    for (int i = 0; list[i].key; i++) {
        if (list[i].flags & SD_SETTING_EFFORT)
            continue;
        const gboolean basic = (list[i].flags & SD_SETTING_BASIC) || list[i].type == SD_SETTING_BOX;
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

static void take_text(char **text, const GValue *value)
{
    g_free(*text);
    *text = g_strdup(g_value_get_string(value) ? g_value_get_string(value) : "");
}

/* A saved preset is copied at once, and is from then on told as text. Its name would mean nothing
 * on another machine. */
static void choose_preset(SdProperties *properties, int number)
{
    g_autoptr(SdPreset) saved = sd_presets_is_saved(number) ? sd_presets_load(number, NULL) : NULL;
    g_free(properties->saved_text);
    properties->saved_text = saved ? sd_preset_to_text(saved) : NULL;
    properties->preset = saved ? SD_PRESET_IN_TEXT : number;
}

static void set_setting(SdProperties *properties, const SdSetting *setting, const GValue *value)
{
    if (setting->type == SD_SETTING_BOX)
        take_text(&properties->box, value);
    else if (setting->type == SD_SETTING_LEVEL)
        properties->effort = g_value_get_enum(value) + SD_OWN_EFFORT;
    else
        sd_setting_put(setting, &properties->settings,
                       G_VALUE_HOLDS_DOUBLE(value) ? to_six_digits(g_value_get_double(value))
                       : G_VALUE_HOLDS_INT(value)  ? g_value_get_int(value)
                       : G_VALUE_HOLDS_ENUM(value) ? g_value_get_enum(value)
                                                   : g_value_get_boolean(value));
}

void sd_properties_set(SdProperties *properties, guint id, const GValue *value)
{
    if (id == PROP_PROBLEM)
        take_text(&properties->problem, value);
    else if (id == PROP_PRESET)
        choose_preset(properties, g_value_get_enum(value));
    else if (id == PROP_PRESET_TEXT)
        take_text(&properties->preset_text, value);
    else if (id == PROP_VALUES_OF)
        properties->values_of = g_value_get_int(value);
    else if (id == PROP_CUSTOMISE)
        properties->customise = g_value_get_boolean(value);
    else
        set_setting(properties, sd_settings_list() + id % GROUP, value);
}

static void get_setting(const SdProperties *properties, const SdSetting *setting, GValue *value)
{
    if (setting->type == SD_SETTING_BOX)
        g_value_set_string(value, properties->box);
    else if (setting->type == SD_SETTING_LEVEL)
        g_value_set_enum(value, properties->effort - SD_OWN_EFFORT);
    else if (G_VALUE_HOLDS_DOUBLE(value))
        g_value_set_double(value, sd_setting_get(setting, &properties->settings));
    else if (G_VALUE_HOLDS_INT(value))
        g_value_set_int(value, (int)sd_setting_get(setting, &properties->settings));
    else if (G_VALUE_HOLDS_ENUM(value))
        g_value_set_enum(value, (int)sd_setting_get(setting, &properties->settings));
    else
        g_value_set_boolean(value, sd_setting_get(setting, &properties->settings) != 0);
}

void sd_properties_get(const SdProperties *properties, guint id, GValue *value)
{
    if (id == PROP_PROBLEM)
        g_value_set_string(value, properties->problem);
    else if (id == PROP_PRESET)
        g_value_set_enum(value, properties->preset);
    else if (id == PROP_PRESET_TEXT)
        g_value_set_string(value, sd_properties_text(properties));
    else if (id == PROP_VALUES_OF)
        g_value_set_int(value, properties->values_of);
    else if (id == PROP_CUSTOMISE)
        g_value_set_boolean(value, properties->customise);
    else
        get_setting(properties, sd_settings_list() + id % GROUP, value);
}

const char *sd_properties_text(const SdProperties *properties)
{
    return properties->saved_text ? properties->saved_text : properties->preset_text;
}

void sd_properties_clear(SdProperties *properties)
{
    g_free(properties->preset_text);
    g_free(properties->saved_text);
    g_free(properties->box);
    g_free(properties->problem);
}
