/* Stored samples (8-bit, 16-bit or float) to and from the floats that the core works on. */
#pragma once

#include <vips/vips.h>

void samples_to_floats(VipsBandFormat type, const void *samples, float *floats, gsize count);
void samples_from_floats(VipsBandFormat type, const float *floats, void *samples, gsize count);
