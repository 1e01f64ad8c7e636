/* Order statistics. */
#pragma once

/* The median of at least one value, none of them NaN. Reorders the values. */
float sd_median(float *values, int count);
