/* The list of presets, with a line on what the chosen one is for. It edits a recipe. */
#pragma once

#include "recipe.h"
#include "window.h"

typedef struct {
    Recipe *recipe;
    void (*changed)(gpointer data); /* the recipe has been loaded afresh; may be NULL */
    gpointer data;

    GtkWidget *row, *combo, *description;
    GStrv names, labels;
} Chooser;

/* Set the first three fields, then add it. `labels` may be NULL. */
void chooser_add(Chooser *chooser, GtkWidget *column, GtkSizeGroup *labels);
/* Loads a preset and lists them all again, or shows why not. */
void chooser_select(Chooser *chooser, const char *name);
/* Undoes every change to the preset. */
void chooser_reset(Chooser *chooser);
/* Shows the recipe's preset, and whether it is modified. */
void chooser_refresh(Chooser *chooser);
void chooser_clear(Chooser *chooser);
