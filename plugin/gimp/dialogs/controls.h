/* A control for each setting, made from its declaration. They edit a recipe. */
#pragma once

#include "recipe.h"
#include "window.h"

typedef struct Controls Controls;

/* Called after the user has changed a setting in the recipe. */
typedef void (*ControlsFunc)(const SdSetting *setting, gpointer data);

/* With `saved_models`, the choice of model lists those too. */
Controls *controls_new(Recipe *recipe, int channels, gboolean saved_models, ControlsFunc changed,
                       gpointer data);
/* Destroy the widgets first. */
void controls_free(Controls *controls);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Controls, controls_free)

/* Takes any setting but a box. Returns the row that holds the control. */
GtkWidget *controls_add(Controls *controls, GtkWidget *column, GtkSizeGroup *labels,
                        const SdSetting *setting);
/* Shows the recipe as it now is. */
void controls_refresh(Controls *controls);
