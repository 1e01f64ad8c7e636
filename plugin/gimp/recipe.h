/* What the user asked for: a named preset and changes to it. Scripts give it as text, dialogs edit
 * it, and it goes back to text for Repeat Last. */
#pragma once

#include "sparse.h"

typedef struct {
    char *name;         /* of the preset that it started from, or its path */
    SdPreset *base;     /* that preset as it was loaded */
    SdPreset *preset;   /* with the changes made */
    char *model;        /* the saved model chosen in place of the preset's own, or NULL */
    gboolean new_layer; /* the override result=new-layer */
    int effort;         /* the level that was chosen apart from the preset, or SD_OWN_EFFORT */
} Recipe;

/* Replaces a recipe, which may be all zeros, or leaves it alone on failure. An empty name stands
 * for the default preset. */
gboolean recipe_load(Recipe *recipe, const char *name, const char *overrides, GError **error);
/* For a dialog: what was used last time may have been deleted since, and then `name` is loaded. */
gboolean recipe_recall(Recipe *recipe, const char *last_name, const char *last_overrides,
                       const char *name, GError **error);
/* Loads another preset, but keeps what is no part of a look: a box drawn on this picture and a
 * chosen effort, unless the preset brings its own. */
gboolean recipe_switch(Recipe *recipe, const char *name, GError **error);
/* A recipe that started from a level of effort moves to the new level's preset. */
void recipe_set_effort(Recipe *recipe, int level);
/* Takes whatever the setting "model" takes. */
gboolean recipe_set_model(Recipe *recipe, const char *model, GError **error);
/* Whether the user has changed a setting, or any of them for NULL. The effort does not count. */
gboolean recipe_is_modified(const Recipe *recipe, const SdSetting *setting);
/* The overrides that give this recipe again, but for a box drawn on this picture. */
char *recipe_overrides(const Recipe *recipe);

void recipe_clear(Recipe *recipe);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Recipe, recipe_clear)
