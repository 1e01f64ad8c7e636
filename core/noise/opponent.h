/* For kernel files: between red, green and blue, and luma with two planes of chroma. */
#pragma once

#include "base/vector.h"

#define INVERSE_SQRT6 0.40824829f
#define INVERSE_SQRT18 0.23570226f

/* Written in differences from green, so that grey has no chroma at all and comes back as grey. */
INLINE void to_opponent_vectors(Vec planes[3], float tilt)
{
    const Vec green = planes[1], red = planes[0] - green, blue = planes[2] - green;
    planes[0] = green + (red + blue) * (1.0f / 3 - tilt * INVERSE_SQRT18);
    planes[1] = (red - blue) * INVERSE_SQRT6;
    planes[2] = (red + blue) * INVERSE_SQRT18;
}

INLINE void from_opponent_vectors(Vec planes[3], float tilt)
{
    const Vec half_difference = planes[1] * (0.5f / INVERSE_SQRT6);
    const Vec half_sum = planes[2] * (0.5f / INVERSE_SQRT18);
    const Vec green = planes[0] - half_sum * (2.0f / 3 - 2 * tilt * INVERSE_SQRT18);
    planes[0] = green + (half_sum + half_difference);
    planes[1] = green;
    planes[2] = green + (half_sum - half_difference);
}
