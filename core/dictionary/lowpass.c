#include "dictionary/lowpass.h"

#include <math.h>

/* The tridiagonal system factors into a forward and a backward exponential average, each started
 * as if the line went on with its end value. `lines` run side by side, `across` floats apart. */
static void smooth(float *pixels, int length, gssize along, int lines, gssize across, float decay)
{
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 1; i < length; i++) {
            pixels += along;
            for (gssize at = 0; at < lines * across; at += across)
                pixels[at] += decay * (pixels[at - along] - pixels[at]);
        }
        along = -along;
    }
}

void sd_lowpass(float *pixels, int width, int height, float weight)
{
    const float decay = (2 * weight + 1 - sqrtf(4 * weight + 1)) / (2 * weight);
    smooth(pixels, height, width, width, 1, decay);
    /* A few rows at a time hide each other's latency and stay in the first cache. */
    const int rows = 8;
    for (int y = 0; y < height; y += rows)
        smooth(pixels + (gsize)y * width, width, 1, MIN(rows, height - y), width, decay);
}
