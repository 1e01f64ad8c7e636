/* Measures white noise, from the median of the finest diagonal detail. */
#include "noise/noise.h"

#include <math.h>
#include <stdlib.h>

static int compare(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

SdNoise *sd_noise_measure(const SdEncoding *encoding, const GPtrArray *windows,
                          G_GNUC_UNUSED const SdJob *job, G_GNUC_UNUSED GError **error)
{
    g_autoptr(GArray) details = g_array_new(FALSE, FALSE, sizeof(float));
    for (guint i = 0; i < windows->len; i++) {
        const SdPlanes *window = windows->pdata[i];
        for (int y = 0; y + 1 < window->rect.height; y += 4)
            for (int x = 0; x + 1 < window->rect.width; x += 4) {
                const float *top = window->data + y * window->stride + x,
                            *low = top + window->stride;
                const float detail = fabsf(top[0] - top[1] - low[0] + low[1]) / 2;
                if (isfinite(detail))
                    g_array_append_val(details, detail);
            }
    }
    g_array_sort(details, compare);
    const float sigma =
        details->len ? g_array_index(details, float, details->len / 2) / 0.6745f : 0;
    return sigma > 0 ? sd_noise_stated(encoding, sigma * 255 * encoding->scale)
                     : sd_noise_new(encoding);
}
