/* The noise profile, and the one for a stated level. */
#include "noise/noise.h"

#include <math.h>

static const int WHITE_LEVELS = 3;

SdNoise *sd_noise_new(const SdEncoding *encoding)
{
    SdNoise *noise = g_atomic_rc_box_new0(SdNoise);
    noise->encoding = *encoding;
    noise->brightness[1] = noise->firmness[0] = noise->firmness[1] = 1;
    for (int i = 0; i < SD_GAIN_STEPS; i++)
        noise->gain[i] = 1;
    return noise;
}

SdNoise *sd_noise_ref(SdNoise *noise)
{
    return g_atomic_rc_box_acquire(noise);
}

void sd_noise_unref(SdNoise *noise)
{
    g_atomic_rc_box_release(noise);
}

static gboolean has_chroma(const GPtrArray *windows)
{
    for (guint i = 0; i < windows->len; i++) {
        const SdPlanes *window = windows->pdata[i];
        for (int y = window->rect.y; y < window->rect.y + window->rect.height; y++)
            for (int c = 1; c < 3; c++)
                if (memcmp(sd_planes_at(window, 0, window->rect.x, y),
                           sd_planes_at(window, c, window->rect.x, y),
                           sizeof(float) * window->rect.width) != 0)
                    return TRUE;
    }
    return FALSE;
}

SdNoise *sd_noise_stated(const SdEncoding *encoding, const GPtrArray *windows, double sigma)
{
    const double deviation = MIN(sigma / 255 / sd_encoding_unit(encoding), 1e3);
    const float variance = (float)(deviation * deviation);
    /* In a grey picture stored as RGB, the three channels have one and the same noise. */
    const float grey[] = {variance, 0, 0}, colour[] = {variance / 3, variance / 3, variance / 3};
    SdNoise *noise = sd_noise_new(encoding);
    sd_noise_set_white(noise, encoding->channels == 3 && has_chroma(windows) ? colour : grey);
    return noise;
}

/* The share of its variance that noise keeps when the clipped mean is `distance` σ from the limit.
 * This curve is within 0.03 of the truth, which has no closed form. */
static float unclipped_share(float distance)
{
    return MAX(1 - expf(-1.25f * powf(MAX(distance, 0), 1.15f)), 0.1f);
}

void sd_noise_set_white(SdNoise *noise, const float variances[SD_MAX_PLANES])
{
    noise->levels = WHITE_LEVELS;
    for (int level = 0; level < noise->levels; level++)
        for (int plane = 0; plane < noise->encoding.channels; plane++)
            for (int bin = 0; bin < SD_SPECTRUM_BINS; bin++)
                noise->spectra[level][plane].variance[bin] =
                    variances[plane] / (float)(1 << 2 * level);

    const float variance = sd_noise_channel_variance(noise) + 1e-24f;
    noise->clipped_sigma[0] = sqrtf(variance * noise->gain[0]);
    noise->clipped_sigma[1] = sqrtf(variance * noise->gain[SD_GAIN_STEPS - 1]);
    for (int step = 0; step < SD_GAIN_STEPS; step++) {
        const float luma = noise->brightness[0] + (noise->brightness[1] - noise->brightness[0]) *
                                                      (float)step / (SD_GAIN_STEPS - 1);
        const float sigma = sqrtf(variance * noise->gain[step]);
        noise->gain[step] *= unclipped_share((luma - noise->encoding.floor) / sigma) *
                             unclipped_share((noise->encoding.ceiling - luma) / sigma);
    }
}

float sd_noise_gain(const SdNoise *noise, float luma)
{
    const float place =
        CLAMP((luma - noise->brightness[0]) / (noise->brightness[1] - noise->brightness[0]), 0, 1) *
        (SD_GAIN_STEPS - 1);
    const int step = MIN((int)place, SD_GAIN_STEPS - 2);
    return noise->gain[step] + (place - (float)step) * (noise->gain[step + 1] - noise->gain[step]);
}

float sd_noise_variance(const SdNoise *noise, int level, int plane)
{
    return sd_spectrum_band(&noise->spectra[level][plane], 0, G_MAXINT);
}

float sd_noise_channel_variance(const SdNoise *noise)
{
    float sum = 0;
    for (int plane = 0; plane < noise->encoding.channels; plane++)
        sum += sd_noise_variance(noise, 0, plane);
    return sum;
}
