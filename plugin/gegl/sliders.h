/* The preset that the operation's properties add up to.
 *
 * GIMP hands an operation every property, set or not, so a slider cannot simply default to the
 * preset's value. The hidden property "values-of" therefore says what the sliders mean:
 *
 * - With 0, as in a script, they adjust the preset's values, and at their defaults leave them
 * alone.
 * - With the number of the chosen preset, they are the values themselves. A dialog is kept so.
 * - With any other number, they belong to an earlier preset and do not count. */
#pragma once

#include "properties.h"

#include <gegl-plugin.h>

SdPreset *sd_sliders_preset(const SdProperties *properties, GError **error);

/* Whether a dialog shows the operation's properties. */
gboolean sd_sliders_are_shown(GeglOperation *operation);
/* Sets the properties to the values that are in force, which changes no pixel. */
void sd_sliders_show(GeglOperation *operation, const SdProperties *properties);
