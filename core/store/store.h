/* Stored things, as the rest of the core sees them. */
#pragma once

#include "noise/noise.h"

/* The shipped starting dictionary whose number of filters is nearest to `filter_count`. */
SdModel *sd_shipped_dictionary(int filter_count, GError **error);

/* A profile as a group of a key file. Reading refuses unknown keys and bad values. */
void sd_noise_write(const SdNoise *noise, GKeyFile *file, const char *group);
SdNoise *sd_noise_read(GKeyFile *file, const char *group, GError **error);
