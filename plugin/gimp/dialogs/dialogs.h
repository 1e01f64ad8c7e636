/* The dialogs, written on the calls that GTK 2 and 3 share. Each edits what it is given, and
 * returns FALSE if the user backed out. */
#pragma once

#include "files.h"
#include "learn.h"
#include "recipe.h"
#include "source.h"

/* Hands over the preview's analysis of the source if it serves the recipe. */
gboolean denoise_dialog_run(Source *source, Recipe *recipe, SdAnalysis **analysis);

/* These two do the work themselves, to show it. `to_use` gets the name of a model that the user has
 * saved in order to denoise with it now. */
gboolean learn_dialog_run(const Drawable *drawables, int count, LearnFrom *from, Recipe *recipe,
                          char **to_use);
/* The run's texts are allocated, and are freed as they are replaced. */
gboolean files_dialog_run(FolderRun *run, Recipe *recipe);
