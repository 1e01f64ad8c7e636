/* The preset and all its settings, in a column that scrolls. It edits a recipe. */
#pragma once

#include "chooser.h"
#include "controls.h"

typedef struct {
    Recipe *recipe;
    /* `reanalyse` is set if the change may call for a new analysis. May be NULL. */
    void (*changed)(gboolean reanalyse, gpointer data);
    gpointer data;

    Chooser chooser;
    Controls *controls;
    GtkWidget *window;
    GtkWidget *extras; /* a column above Advanced, for the dialog's own controls */
    GtkWidget *advanced, *model_note;
} Panel;

/* Set the first three fields, then add it. */
void panel_add(Panel *panel, GtkWidget *box, int channels);
/* To be called after a setting has been changed from outside. */
void panel_announce(Panel *panel, const SdSetting *setting);
/* Destroy the widgets first. */
void panel_clear(Panel *panel);
