/* The operation's properties, made from the list of settings, and the preset that they add up to.
 * Saved XCF files hold their names and numbers, so neither may ever change. */
#pragma once

#include "sparse.h"

typedef struct {
    int preset;         /* the number of a shipped preset, or 0 for the one in preset_text */
    char *preset_text;  /* a whole preset file, so that an XCF needs nothing of the user's */
    gboolean customise; /* the advanced settings replace the preset's */
    SdSettings settings;
} SdProperties;

void sd_properties_install(GObjectClass *object_class);
void sd_properties_set(SdProperties *properties, guint id, const GValue *value);
void sd_properties_get(const SdProperties *properties, guint id, GValue *value);
SdPreset *sd_properties_preset(const SdProperties *properties, GError **error);
