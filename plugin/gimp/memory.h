/* Small things that outlast the plug-in. GIMP keeps them as parasites, and saves them on exit. */
#pragma once

#include "recipe.h"

void memory_keep(const char *key, const char *text);
/* Empty if nothing is kept. */
char *memory_recall(const char *key);

/* The settings last used in a dialog that denoises, or else the default preset. */
void memory_keep_recipe(const Recipe *recipe);
gboolean memory_recall_recipe(Recipe *recipe, GError **error);
