/* Settings as text, and the messages for values that they cannot take. */
#include "formats.h"

#include <glib/gi18n-lib.h>
#include <math.h>
#include <string.h>

/* A switch is off at the even places and on at the odd ones. */
#define SWITCH_WORDS "false|true|no|yes|off|on|0|1"

const SdSetting *sd_setting_require(const char *key, GError **error)
{
    const SdSetting *found = sd_setting_find(key);
    if (!found) {
        g_autoptr(GString) keys = g_string_new(sd_settings_list()->key);
        for (const SdSetting *setting = sd_settings_list() + 1; setting->key; setting++)
            g_string_append_printf(keys, ", %s", setting->key);
        g_autofree char *shown = sd_excerpt(key);
        g_set_error(error, SD_ERROR, SD_ERROR_INVALID, _("Unknown setting “%s”. Allowed: %s"),
                    shown, keys->str);
    }
    return found;
}

gboolean sd_number_parse(const char *text, double *value)
{
    g_autofree char *number = g_strdelimit(g_strstrip(g_strdup(text)), ",", '.');
    char *end = NULL;
    *value = g_ascii_strtod(number, &end) + 0.0; /* no −0 */
    return end != number && *end == '\0' && isfinite(*value);
}

char *sd_number_format(double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.15g", value), NULL) != value)
        g_ascii_dtostr(text, sizeof text, value);
    return g_strdup(text);
}

/* NULL for a number. */
static GStrv words_of(const SdSetting *setting)
{
    const char *words = setting->type == SD_SETTING_SWITCH ? SWITCH_WORDS : setting->choices;
    return words ? g_strsplit(words, "|", -1) : NULL;
}

static gboolean in_range(const SdSetting *setting, double value)
{
    if (!setting->choices)
        return value >= setting->lowest && value <= setting->highest;
    g_auto(GStrv) words = words_of(setting);
    return value >= 0 && value < g_strv_length(words);
}

char *sd_setting_format(const SdSetting *setting, double value)
{
    g_auto(GStrv) words = words_of(setting);
    return words && in_range(setting, value) ? g_strdup(words[(int)value])
                                             : sd_number_format(value);
}

char *sd_setting_text(const SdSetting *setting, const SdSettings *settings)
{
    if (setting->type == SD_SETTING_BOX)
        return sd_box_format(*sd_setting_box(setting, settings));
    const double value = sd_setting_get(setting, settings);
    return setting->type == SD_SETTING_LEVEL && value == SD_OWN_EFFORT
               ? NULL
               : sd_setting_format(setting, value);
}

const char *sd_choice_label(const char *word)
{
    static const char *const labels[][2] = {
        {"transform", N_("Transform")}, {"dictionary", N_("Dictionary")},
        {"shrink", N_("Shrinkage")},    {"cbpdn", N_("Sparse coding (CBPDN)")},
        {"fast", N_("Fast")},           {"balanced", N_("Balanced")},
        {"best", N_("Best")},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(labels); i++)
        if (g_str_equal(word, labels[i][0]))
            return _(labels[i][1]);
    return word;
}

char *sd_setting_allowed(const SdSetting *setting)
{
    if (setting->type == SD_SETTING_SWITCH)
        return g_strdup("true, false");
    if (setting->type == SD_SETTING_BOX)
        return g_strdup_printf(_("X,Y,WIDTH,HEIGHT in whole pixels, at least %d wide and high, or "
                                 "nothing for the whole picture"),
                               SD_SMALLEST_BOX);
    g_auto(GStrv) words = words_of(setting);
    if (words)
        return g_strjoinv(", ", words);
    g_autofree char *lowest = sd_number_format(setting->lowest);
    g_autofree char *highest = sd_number_format(setting->highest);
    return g_strdup_printf(setting->type == SD_SETTING_WHOLE ? _("a whole number from %s to %s")
                                                             : _("a number from %s to %s"),
                           lowest, highest);
}

static gboolean refuse(const SdSetting *setting, const char *text, GError **error)
{
    g_autofree char *shown = sd_excerpt(text);
    g_autofree char *allowed = sd_setting_allowed(setting);
    return SD_FAIL(error, SD_ERROR_INVALID, _("“%s” cannot be “%s”. Allowed: %s"), setting->key,
                   shown, allowed);
}

static gboolean parse_value(const SdSetting *setting, const char *text, double *value)
{
    g_auto(GStrv) words = words_of(setting);
    if (words) {
        for (int i = 0; words[i]; i++)
            if (g_ascii_strcasecmp(words[i], text) == 0) {
                *value = setting->type == SD_SETTING_SWITCH ? i % 2 : i;
                return TRUE;
            }
        return FALSE;
    }
    if (!sd_number_parse(text, value))
        return FALSE;
    if (setting->type == SD_SETTING_REAL)
        return TRUE;
    /* 24.0 is 24, but 1,000 and 1.000 may each be one or a thousand. */
    const char *mark = strpbrk(text, ".,");
    return *value == floor(*value) && !(mark && strlen(mark + 1) == 3);
}

gboolean sd_setting_parse(const SdSetting *setting, const char *text, double *value, GError **error)
{
    g_autofree char *bare = g_strstrip(g_strdup(text));
    return (parse_value(setting, bare, value) && in_range(setting, *value)) ||
           refuse(setting, bare, error);
}

gboolean sd_setting_read(const SdSetting *setting, SdSettings *settings, const char *text,
                         GError **error)
{
    if (setting->type == SD_SETTING_BOX)
        return sd_box_parse(text, sd_setting_box(setting, settings)) ||
               refuse(setting, text, error);
    double value = 0;
    if (!sd_setting_parse(setting, text, &value, error))
        return FALSE;
    sd_setting_put(setting, settings, value);
    return TRUE;
}

gboolean sd_settings_check(const SdSettings *settings, GError **error)
{
    for (const SdSetting *setting = sd_settings_list(); setting->key; setting++) {
        if (sd_setting_is_number(setting) &&
            !in_range(setting, sd_setting_get(setting, settings))) {
            g_autofree char *text = sd_number_format(sd_setting_get(setting, settings));
            return refuse(setting, text, error);
        }
    }
    const int coefficients = settings->patch_size * settings->patch_size;
    if (settings->model == SD_MODEL_TRANSFORM && settings->sparsity > coefficients)
        return SD_FAIL(error, SD_ERROR_INVALID,
                       _("“sparsity” cannot be %d with a “patch-size” of %d. Allowed: 0 to %d"),
                       settings->sparsity, settings->patch_size, coefficients);
    return TRUE;
}
