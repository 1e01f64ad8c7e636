/* The table of settings, and their values as text. */
#include "formats.h"

#include <glib/gi18n-lib.h>
#include <math.h>
#include <string.h>

static const SdSetting table[] = {
#define ROW(type, field, key, fallback, lowest, highest, choices, flags, label, help)              \
    {key,     type,    flags, fallback, lowest,                                                    \
     highest, choices, label, help,     offsetof(SdSettings, field)},
#define SD_REAL(field, key, fallback, lowest, highest, ...)                                        \
    ROW(SD_SETTING_REAL, field, key, fallback, lowest, highest, NULL, __VA_ARGS__)
#define SD_WHOLE(field, key, fallback, lowest, highest, ...)                                       \
    ROW(SD_SETTING_WHOLE, field, key, fallback, lowest, highest, NULL, __VA_ARGS__)
#define SD_SWITCH(field, key, fallback, ...)                                                       \
    ROW(SD_SETTING_SWITCH, field, key, fallback, 0, 1, NULL, __VA_ARGS__)
#define SD_CHOICE(field, key, fallback, choices, ...)                                              \
    ROW(SD_SETTING_CHOICE, field, key, fallback, 0, 0, choices, __VA_ARGS__)
#define SD_BOX(field, key, ...) ROW(SD_SETTING_BOX, field, key, 0, 0, 0, NULL, __VA_ARGS__)
#define SD_EFFORT(key, choices, flags, label, help)                                                \
    {key, SD_SETTING_LEVEL, flags, 0, 0, 0, choices, label, help},
#include "settings.def"
    {0},
};

/* A switch is off at the even places and on at the odd ones. */
#define SWITCH_WORDS "false|true|no|yes|off|on|0|1"

const SdSetting *sd_settings_list(void)
{
    return table;
}

char *sd_name_tidy(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_autofree char *folded = g_utf8_casefold(valid, -1);
    g_autofree char *key = sd_key_tidy(folded);
    GString *tidy = g_string_new(key);
    g_string_replace(tidy, "color", "colour", 0);
    return g_string_free(tidy, FALSE);
}

const SdSetting *sd_setting_find(const char *key)
{
    g_autofree char *tidy = sd_name_tidy(key);
    for (const SdSetting *setting = table; setting->key; setting++)
        if (g_str_equal(setting->key, tidy))
            return setting;
    return NULL;
}

const SdSetting *sd_setting_require(const char *key, GError **error)
{
    const SdSetting *found = sd_setting_find(key);
    if (!found) {
        g_autoptr(GString) keys = g_string_new(table->key);
        for (const SdSetting *setting = table + 1; setting->key; setting++)
            g_string_append_printf(keys, ", %s", setting->key);
        g_autofree char *shown = sd_excerpt(key);
        g_set_error(error, SD_ERROR, SD_ERROR_INVALID, _("Unknown setting “%s”. Allowed: %s"),
                    shown, keys->str);
    }
    return found;
}

double sd_setting_get(const SdSetting *setting, const SdSettings *settings)
{
    if (setting->type == SD_SETTING_LEVEL)
        return sd_effort_of(settings);
    if (setting->type == SD_SETTING_REAL)
        return G_STRUCT_MEMBER(const double, settings, setting->offset);
    return G_STRUCT_MEMBER(const int, settings, setting->offset);
}

void sd_setting_put(const SdSetting *setting, SdSettings *settings, double value)
{
    if (setting->type == SD_SETTING_LEVEL)
        sd_effort_put(settings, (int)lround(value));
    else if (setting->type == SD_SETTING_REAL)
        G_STRUCT_MEMBER(double, settings, setting->offset) = value;
    else
        G_STRUCT_MEMBER(int, settings, setting->offset) = (int)lround(value);
}

static SdRect *box_of(const SdSetting *setting, const SdSettings *settings)
{
    return G_STRUCT_MEMBER_P(settings, setting->offset);
}

gboolean sd_setting_equal(const SdSetting *setting, const SdSettings *a, const SdSettings *b)
{
    if (setting->type == SD_SETTING_BOX)
        return memcmp(box_of(setting, a), box_of(setting, b), sizeof(SdRect)) == 0;
    return sd_setting_get(setting, a) == sd_setting_get(setting, b);
}

static gboolean is_number(const SdSetting *setting)
{
    return setting->type != SD_SETTING_BOX && setting->type != SD_SETTING_LEVEL;
}

SdSettings sd_settings_default(void)
{
    SdSettings settings = {0};
    for (const SdSetting *setting = table; setting->key; setting++)
        if (is_number(setting))
            sd_setting_put(setting, &settings, setting->fallback);
    return settings;
}

gboolean sd_settings_change_nothing(const SdSettings *settings, int channels)
{
    return settings->strength == 0 ||
           settings->shadows + settings->midtones + settings->highlights == 0 ||
           (settings->luminance == 0 && (channels == 1 || settings->colour == 0));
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
        return sd_box_format(*box_of(setting, settings));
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
        return sd_box_parse(text, box_of(setting, settings)) || refuse(setting, text, error);
    double value = 0;
    if (!sd_setting_parse(setting, text, &value, error))
        return FALSE;
    sd_setting_put(setting, settings, value);
    return TRUE;
}

gboolean sd_settings_check(const SdSettings *settings, GError **error)
{
    for (const SdSetting *setting = table; setting->key; setting++) {
        if (is_number(setting) && !in_range(setting, sd_setting_get(setting, settings))) {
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
