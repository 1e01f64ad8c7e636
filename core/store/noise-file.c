/* A noise profile as a group of a key file. */
#include "store.h"

#include <glib/gi18n-lib.h>
#include <math.h>

/* A key and the floats that it holds. */
typedef struct {
    char key[24];
    float *values;
    int count;
    float lowest, highest;
    gboolean optional;
} Field;

enum {
    MOST_FIELDS = 9 + SD_MAX_LEVELS * SD_MAX_PLANES
};

static const char *const COUNT_KEYS[] = {"channels", "linear", "levels"};

/* Which fields there are follows from the counts. */
static int list_fields(SdNoise *noise, Field fields[MOST_FIELDS])
{
    SdEncoding *encoding = &noise->encoding;
    const Field fixed[] = {
        {"scale", &encoding->scale, 1, 1e-31f, 1e31f},
        {"tilt", &noise->tilt, 1, 0, 1},
        {"floor", &encoding->floor, 1, -INFINITY, 1e6f},
        {"ceiling", &encoding->ceiling, 1, -1e6f, INFINITY},
        {"brightness", noise->brightness, 2, -1e6f, 1e6f},
        {"gain", noise->gain, SD_GAIN_STEPS, 1e-4f, 1e4f},
        {"firmness", noise->threshold_factor, 2, 0, 10},
        {"clipped-sigma", noise->clipped_sigma, 2, 0, 1e6f},
        {"lift", noise->lift, 2, 0, 1e3f, TRUE},
    };
    memcpy(fields, fixed, sizeof fixed);
    int count = G_N_ELEMENTS(fixed);
    for (int level = 0; level < noise->levels; level++)
        for (int plane = 0; plane < encoding->channels; plane++, count++) {
            fields[count] =
                (Field){"", noise->spectra[level][plane].variance, SD_SPECTRUM_BINS, 0, 1e14f};
            g_snprintf(fields[count].key, sizeof fields[count].key, "spectrum-%d-%d", level, plane);
        }
    return count;
}

void sd_noise_write(const SdNoise *noise, GKeyFile *file, const char *group)
{
    const int counts[] = {noise->encoding.channels, noise->encoding.linear, noise->levels};
    for (gsize i = 0; i < G_N_ELEMENTS(counts); i++)
        g_key_file_set_integer(file, group, COUNT_KEYS[i], counts[i]);

    SdNoise copy = *noise;
    Field fields[MOST_FIELDS];
    const int count = list_fields(&copy, fields);
    for (const Field *field = fields; field < fields + count; field++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int i = 0; i < field->count; i++) {
            char number[G_ASCII_DTOSTR_BUF_SIZE];
            /* Nine digits bring a float back exactly. */
            g_string_append_printf(
                text, i ? ";%s" : "%s",
                g_ascii_formatd(number, sizeof number, "%.9g", field->values[i]));
        }
        g_key_file_set_value(file, group, field->key, text->str);
    }
}

static gboolean read_field(GKeyFile *file, const char *group, const Field *field, GError **error)
{
    if (field->optional && !g_key_file_has_key(file, group, field->key, NULL))
        return TRUE;
    gsize count = 0;
    g_autofree double *values = g_key_file_get_double_list(file, group, field->key, &count, NULL);
    gboolean ok = values && count == (gsize)field->count;
    for (int i = 0; ok && i < field->count; i++) {
        field->values[i] = (float)values[i];
        ok = field->values[i] >= field->lowest && field->values[i] <= field->highest;
    }
    if (!ok)
        g_set_error(error, SD_ERROR, SD_ERROR_INVALID,
                    g_dngettext(GETTEXT_PACKAGE,
                                "“%s” in the noise profile must be %d number from %g to %g",
                                "“%s” in the noise profile must be %d numbers from %g to %g",
                                field->count),
                    field->key, field->count, field->lowest, field->highest);
    return ok;
}

static gboolean read_counts(GKeyFile *file, const char *group, SdNoise *noise, GError **error)
{
    int *const counts[] = {&noise->encoding.channels, &noise->encoding.linear, &noise->levels};
    const float lowest[] = {1, 0, 0}, highest[] = {SD_MAX_PLANES, 1, SD_MAX_LEVELS};
    for (gsize i = 0; i < G_N_ELEMENTS(counts); i++) {
        float value = 0;
        Field field = {"", &value, 1, lowest[i], highest[i]};
        g_strlcpy(field.key, COUNT_KEYS[i], sizeof field.key);
        if (!read_field(file, group, &field, error))
            return FALSE;
        *counts[i] = (int)value;
    }
    return TRUE;
}

static gboolean check_keys(GKeyFile *file, const char *group, const Field *fields, int count,
                           GError **error)
{
    g_auto(GStrv) keys = g_key_file_get_keys(file, group, NULL, NULL);
    for (char **key = keys; *key; key++) {
        gboolean known = FALSE;
        for (gsize i = 0; i < G_N_ELEMENTS(COUNT_KEYS); i++)
            known |= g_str_equal(*key, COUNT_KEYS[i]);
        for (int i = 0; i < count; i++)
            known |= g_str_equal(*key, fields[i].key);
        if (!known) {
            g_set_error(error, SD_ERROR, SD_ERROR_INVALID,
                        _("The noise profile has an unknown key “%s”"), *key);
            return FALSE;
        }
    }
    return TRUE;
}

SdNoise *sd_noise_read(GKeyFile *file, const char *group, GError **error)
{
    g_autoptr(SdNoise) noise = sd_noise_new(&(SdEncoding){0});
    if (!read_counts(file, group, noise, error))
        return NULL;
    Field fields[MOST_FIELDS];
    const int count = list_fields(noise, fields);
    for (int i = 0; i < count; i++)
        if (!read_field(file, group, &fields[i], error))
            return NULL;
    if (!check_keys(file, group, fields, count, error))
        return NULL;
    if (noise->brightness[1] - noise->brightness[0] < SD_LEAST_BRIGHTNESS_SPAN / 2 ||
        noise->encoding.floor > noise->encoding.ceiling) {
        g_set_error_literal(error, SD_ERROR, SD_ERROR_INVALID,
                            _("A range in the noise profile does not rise"));
        return NULL;
    }
    return g_steal_pointer(&noise);
}
