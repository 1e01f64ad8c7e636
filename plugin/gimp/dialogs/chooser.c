#include "chooser.h"

#include <glib/gi18n-lib.h>

static void combo_changed(Chooser *chooser);

static void show_recipe(Chooser *chooser)
{
    int chosen = -1;
    for (int i = 0; chooser->names[i]; i++)
        if (g_str_equal(chooser->names[i], chooser->recipe->preset->name))
            chosen = i;
    g_signal_handlers_block_by_func(chooser->combo, combo_changed, chooser);
    gtk_combo_box_set_active(GTK_COMBO_BOX(chooser->combo), chosen);
    g_signal_handlers_unblock_by_func(chooser->combo, combo_changed, chooser);
    gtk_label_set_text(GTK_LABEL(chooser->description), chooser->recipe->preset->description);
}

static void list_presets(Chooser *chooser)
{
    combo_clear(chooser->combo);
    g_strfreev(chooser->names);
    chooser->names = sd_preset_names();
    for (char **name = chooser->names; *name; name++) {
        /* A damaged one is listed too: choosing it tells what is wrong. */
        g_autoptr(SdPreset) preset = sd_preset_load(*name, NULL);
        gtk_combo_box_text_append_text(GTK_COMBO_BOX_TEXT(chooser->combo),
                                       preset ? preset->label : *name);
    }
}

static void load(Chooser *chooser, const char *name)
{
    g_autoptr(GError) error = NULL;
    const gboolean loaded = recipe_load(chooser->recipe, name, "", &error);
    show_recipe(chooser);
    if (!loaded)
        show_error(chooser->combo, error);
    else if (chooser->changed)
        chooser->changed(chooser->data);
}

static void combo_changed(Chooser *chooser)
{
    const int index = gtk_combo_box_get_active(GTK_COMBO_BOX(chooser->combo));
    if (index >= 0)
        load(chooser, chooser->names[index]);
}

void chooser_add(Chooser *chooser, GtkWidget *column, GtkSizeGroup *labels)
{
    chooser->combo = combo_new();
    chooser->row = add_row(column, labels, _("_Preset"),
                           _("A set of settings for one kind of job."), chooser->combo);
    pack_growing(chooser->row, chooser->combo);
    chooser->description = pack(column, note_new(""));
    gimp_label_set_attributes(GTK_LABEL(chooser->description), PANGO_ATTR_STYLE, PANGO_STYLE_ITALIC,
                              -1);
    g_signal_connect_swapped(chooser->combo, "changed", G_CALLBACK(combo_changed), chooser);
    list_presets(chooser);
    show_recipe(chooser);
}

void chooser_select(Chooser *chooser, const char *name)
{
    list_presets(chooser);
    load(chooser, name);
}

void chooser_clear(Chooser *chooser)
{
    g_clear_pointer(&chooser->names, g_strfreev);
}
