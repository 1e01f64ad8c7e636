/* The table of settings, and their values in an SdSettings. */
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

enum {
    EFFORT_LEVELS = 3,
    DEFAULT_VALUE = -1,
};

/* The settings that "effort" stands for, with their values at its first and last level. At the
 * middle one they have their defaults. */
typedef struct {
    size_t offset;
    int fast, best;
} EffortRow;

static const EffortRow effort_rows[] = {
    {offsetof(SdSettings, learn_iterations), 0, DEFAULT_VALUE},
    {offsetof(SdSettings, spacing), 10, 3},
    {offsetof(SdSettings, group_step), 0, 4},
    {offsetof(SdSettings, search_radius), DEFAULT_VALUE, 32},
    {offsetof(SdSettings, large_groups), DEFAULT_VALUE, TRUE},
    {offsetof(SdSettings, refinements), DEFAULT_VALUE, 2},
    {offsetof(SdSettings, repeat_step), DEFAULT_VALUE, 3},
};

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

static const EffortRow *effort_row(const SdSetting *setting)
{
    for (gsize i = 0; i < G_N_ELEMENTS(effort_rows); i++)
        if (effort_rows[i].offset == setting->offset)
            return &effort_rows[i];
    return NULL;
}

gboolean sd_setting_follows_effort(const SdSetting *setting)
{
    return effort_row(setting) != NULL;
}

static void put_effort(SdSettings *settings, int level)
{
    for (const SdSetting *setting = table; level != SD_OWN_EFFORT && setting->key; setting++) {
        const EffortRow *row = effort_row(setting);
        if (row) {
            const int values[EFFORT_LEVELS] = {row->fast, DEFAULT_VALUE, row->best};
            G_STRUCT_MEMBER(int, settings, row->offset) =
                values[level] == DEFAULT_VALUE ? (int)setting->fallback : values[level];
        }
    }
}

int sd_effort_of(const SdSettings *settings)
{
    for (int level = 0; level < EFFORT_LEVELS; level++) {
        SdSettings leveled = *settings;
        put_effort(&leveled, level);
        gboolean same = TRUE;
        for (gsize i = 0; i < G_N_ELEMENTS(effort_rows); i++)
            same &= G_STRUCT_MEMBER(const int, settings, effort_rows[i].offset) ==
                    G_STRUCT_MEMBER(int, &leveled, effort_rows[i].offset);
        if (same)
            return level;
    }
    return SD_OWN_EFFORT;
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
        put_effort(settings, (int)lround(value));
    else if (setting->type == SD_SETTING_REAL)
        G_STRUCT_MEMBER(double, settings, setting->offset) = value;
    else
        G_STRUCT_MEMBER(int, settings, setting->offset) = (int)lround(value);
}

gboolean sd_setting_equal(const SdSetting *setting, const SdSettings *a, const SdSettings *b)
{
    if (setting->type == SD_SETTING_BOX)
        return memcmp(sd_setting_box(setting, a), sd_setting_box(setting, b), sizeof(SdRect)) == 0;
    return sd_setting_get(setting, a) == sd_setting_get(setting, b);
}

SdSettings sd_settings_default(void)
{
    SdSettings settings = {0};
    for (const SdSetting *setting = table; setting->key; setting++)
        if (sd_setting_is_number(setting))
            sd_setting_put(setting, &settings, setting->fallback);
    return settings;
}

gboolean sd_settings_change_nothing(const SdSettings *settings, int channels)
{
    return settings->strength == 0 ||
           settings->shadows + settings->midtones + settings->highlights == 0 ||
           (settings->luminance == 0 && (channels == 1 || settings->colour == 0));
}
