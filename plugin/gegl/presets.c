#include "presets.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#define FIRST_SAVED 0x1000000 /* past every number that is made from a name */

static GMutex lock;
static GEnumClass *choices;
static GPtrArray *saved_names; /* in the order of their numbers */

int sd_presets_number(const char *text)
{
    return (int)(g_str_hash(text) % 0xffffff) + 1;
}

gboolean sd_presets_is_saved(int number)
{
    return number >= FIRST_SAVED;
}

static void add_choice(GArray *values, int number, const char *word, const char *label)
{
    const GEnumValue value = {number, g_intern_string(label), g_intern_string(word)};
    g_array_append_val(values, value);
}

GType sd_presets_register(void)
{
    GArray *values = g_array_new(TRUE, TRUE, sizeof(GEnumValue));
    for (const char *const *name = sd_preset_shipped_names(); *name; name++) {
        g_autoptr(SdPreset) preset = sd_preset_load_shipped(*name, NULL);
        add_choice(values, sd_presets_number(*name), *name, preset->label);
    }
    add_choice(values, SD_PRESET_IN_TEXT, "text", _("Your own, kept in the image"));
    const GType type =
        g_enum_register_static("SparseDenoise-preset", (GEnumValue *)g_array_free(values, FALSE));
    choices = g_type_class_ref(type);
    saved_names = g_ptr_array_new();
    sd_presets_refresh();
    return type;
}

/* GIMP lists an enum's values anew for each dialog, so they may grow. The old ones are never freed,
 * since others may still be reading them. */
void sd_presets_refresh(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    g_auto(GStrv) names = sd_preset_saved_names();
    g_autoptr(GArray) values = g_array_new(TRUE, TRUE, sizeof(GEnumValue));
    g_array_append_vals(values, choices->values, choices->n_values);
    for (char **name = names; *name; name++) {
        if (g_ptr_array_find(saved_names, g_intern_string(*name), NULL))
            continue;
        g_autofree char *word = g_strconcat("saved:", *name, NULL);
        g_autofree char *label = g_strdup_printf(_("Saved: %s"), *name);
        add_choice(values, FIRST_SAVED + (int)saved_names->len, word, label);
        g_ptr_array_add(saved_names, (gpointer)g_intern_string(*name));
    }
    const guint count = values->len;
    if (count > choices->n_values) {
        choices->values = (GEnumValue *)g_array_free(g_steal_pointer(&values), FALSE);
        choices->n_values = count;
        choices->maximum = choices->values[count - 1].value;
    }
}

SdPreset *sd_presets_load(int number, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (sd_presets_is_saved(number))
        return sd_preset_load(saved_names->pdata[number - FIRST_SAVED], error);
    return sd_preset_load_shipped(g_enum_get_value(choices, number)->value_nick, error);
}

SdPreset *sd_presets_parse(const char *text, GError **error)
{
    static char *last_text;
    static SdPreset *last;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (g_strcmp0(text, last_text) != 0) {
        SdPreset *parsed = sd_preset_from_text(text, strlen(text), "preset-text", error);
        if (!parsed)
            return NULL;
        sd_preset_free(last);
        g_free(last_text);
        last = parsed;
        last_text = g_strdup(text);
    }
    return sd_preset_copy(last);
}
