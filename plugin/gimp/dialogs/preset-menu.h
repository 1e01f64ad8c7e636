/* The button beside the list of presets: save, rename, delete, import and export. */
#pragma once

#include "chooser.h"
#include "preview.h"

/* The preview supplies the model and the noise that a saved preset may carry. */
void preset_menu_add(Chooser *chooser, const Preview *preview);
