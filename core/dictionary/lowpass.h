/* The smooth part of an image, which filters of limited size cannot code sparsely. */
#pragma once

#include "base/planes.h"

/* The weight that dictionaries are learned with. */
#define SD_LOWPASS_WEIGHT 5.0f

/* Tikhonov smoothing in place: minimises ‖x − s‖² + weight ‖∇x‖² along each column, then along
 * each row. The pixels are packed rows. */
void sd_lowpass(float *pixels, int width, int height, float weight);
