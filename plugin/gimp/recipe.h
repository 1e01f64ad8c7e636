/* What the user asked for: a named preset and changes to it. Scripts give it as text, dialogs edit
 * it, and it goes back to text for Repeat Last. */
#pragma once

#include "sparse.h"

typedef struct {
    char *name;         /* of the preset that it started from, or its path */
    SdPreset *preset;   /* with the changes made */
    char *model;        /* the saved model chosen in place of the preset's own, or NULL */
    gboolean new_layer; /* the override result=new-layer */
} Recipe;

/* Replaces a recipe, which may be all zeros, or leaves it alone on failure. An empty name stands
 * for the default preset. */
gboolean recipe_load(Recipe *recipe, const char *name, const char *overrides, GError **error);
/* For a dialog: what was used last time may have been deleted since, and then `name` is loaded. */
gboolean recipe_recall(Recipe *recipe, const char *last_name, const char *last_overrides,
                       const char *name, GError **error);
/* Takes whatever the setting "model" takes. */
gboolean recipe_set_model(Recipe *recipe, const char *model, GError **error);
/* The overrides that give this recipe again. */
char *recipe_overrides(const Recipe *recipe);

void recipe_clear(Recipe *recipe);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Recipe, recipe_clear)
