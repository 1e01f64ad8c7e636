#include "chooser.h"

#include <glib/gi18n-lib.h>

static void combo_changed(Chooser *chooser);

void chooser_refresh(Chooser *chooser)
{
    const Recipe *recipe = chooser->recipe;
    GtkTreeModel *list = gtk_combo_box_get_model(GTK_COMBO_BOX(chooser->combo));
    int chosen = -1;
    for (int i = 0; chooser->names[i]; i++) {
        if (g_str_equal(chooser->names[i], recipe->base->name))
            chosen = i;
        g_autofree char *label = chosen == i && recipe_is_modified(recipe, NULL)
                                     ? g_strdup_printf(_("%s (modified)"), chooser->labels[i])
                                     : g_strdup(chooser->labels[i]);
        GtkTreeIter row;
        gtk_tree_model_iter_nth_child(list, &row, NULL, i);
        gtk_list_store_set(GTK_LIST_STORE(list), &row, 0, label, -1);
    }
    g_signal_handlers_block_by_func(chooser->combo, combo_changed, chooser);
    gtk_combo_box_set_active(GTK_COMBO_BOX(chooser->combo), chosen);
    g_signal_handlers_unblock_by_func(chooser->combo, combo_changed, chooser);
    gtk_label_set_text(GTK_LABEL(chooser->description), recipe->base->description);
}

static void list_presets(Chooser *chooser)
{
    combo_clear(chooser->combo);
    chooser_clear(chooser);
    chooser->names = sd_preset_names();
    chooser->labels = g_new0(char *, g_strv_length(chooser->names) + 1);
    for (int i = 0; chooser->names[i]; i++) {
        /* A damaged one is listed too: choosing it tells what is wrong. */
        g_autoptr(SdPreset) preset = sd_preset_load(chooser->names[i], NULL);
        chooser->labels[i] = g_strdup(preset ? preset->label : chooser->names[i]);
        gtk_combo_box_text_append_text(GTK_COMBO_BOX_TEXT(chooser->combo), chooser->labels[i]);
    }
}

static void announce(Chooser *chooser, const GError *error)
{
    chooser_refresh(chooser);
    if (error)
        show_error(chooser->combo, error);
    else if (chooser->changed)
        chooser->changed(chooser->data);
}

static void load(Chooser *chooser, const char *name)
{
    g_autoptr(GError) error = NULL;
    recipe_switch(chooser->recipe, name, &error);
    announce(chooser, error);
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
    chooser_refresh(chooser);
}

void chooser_select(Chooser *chooser, const char *name)
{
    list_presets(chooser);
    load(chooser, name);
}

void chooser_reset(Chooser *chooser)
{
    g_autoptr(GError) error = NULL;
    recipe_load(chooser->recipe, chooser->recipe->name, "", &error);
    announce(chooser, error);
}

void chooser_clear(Chooser *chooser)
{
    g_clear_pointer(&chooser->labels, g_strfreev);
    g_clear_pointer(&chooser->names, g_strfreev);
}
