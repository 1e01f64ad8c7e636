/* The operation's properties, made from the list of settings. Saved XCF files hold their names and
 * the numbers of their choices, so neither may ever change. */
#pragma once

#include "sparse.h"

typedef struct {
    int preset;         /* see presets.h */
    char *preset_text;  /* a whole preset file, so that an XCF needs nothing of the user's */
    char *saved_text;   /* while a saved preset is chosen, its text; it reads as preset_text */
    int values_of;      /* see sliders.h */
    gboolean customise; /* the advanced settings replace the preset's */
    int effort;         /* SD_OWN_EFFORT for the preset's */
    char *box;          /* "noise-from", as it was typed */
    char *problem;      /* what is wrong with the others, for a dialog to show */
    SdSettings settings;
} SdProperties;

void sd_properties_install(GObjectClass *object_class);
void sd_properties_set(SdProperties *properties, guint id, const GValue *value);
void sd_properties_get(const SdProperties *properties, guint id, GValue *value);
/* What the property "preset-text" reads. */
const char *sd_properties_text(const SdProperties *properties);
void sd_properties_clear(SdProperties *properties);
