/* The presets that the operation offers, as the values of an enum. */
#pragma once

#include "sparse.h"

#define SD_PRESET_IN_TEXT 0 /* the value that stands for the property "preset-text" */

GType sd_presets_register(void);
/* Adds the presets that the user has saved since the last call. */
void sd_presets_refresh(void);

/* An XCF stores a choice as a number. One made from the name survives new and reordered presets. */
int sd_presets_number(const char *text);
gboolean sd_presets_is_saved(int number);
/* Takes any number but SD_PRESET_IN_TEXT. */
SdPreset *sd_presets_load(int number, GError **error);
/* The same text gives the same model and noise profile again, so that its analysis still serves. */
SdPreset *sd_presets_parse(const char *text, GError **error);
