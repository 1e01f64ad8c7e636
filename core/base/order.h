/* Order statistics. */
#pragma once

/* Both reorder the values, of which there must be one at least, and no NaN. */

/* The value that `rank` others come before. */
float sd_select(float *values, int count, int rank);
float sd_median(float *values, int count);
