/* The noise profile, and the one for a stated level. */
#include "noise/noise.h"

#include <math.h>

enum {
    WHITE_LEVELS = 3
};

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

SdNoise *sd_noise_stated(const SdEncoding *encoding, double sigma)
{
    SdNoise *noise = sd_noise_new(encoding);
    /* Scaling linear light scales its curve by about this power. */
    const double scale = encoding->linear ? pow(encoding->scale, 1 / 2.4) : encoding->scale;
    const float deviation = (float)MIN(sigma / 255 / scale, 1e3);
    noise->levels = WHITE_LEVELS;
    noise->clipped_sigma[0] = noise->clipped_sigma[1] = deviation;
    for (int level = 0; level < noise->levels; level++)
        for (int plane = 0; plane < encoding->channels; plane++)
            for (int bin = 0; bin < SD_SPECTRUM_BINS; bin++)
                noise->spectra[level][plane].variance[bin] =
                    deviation * deviation / (float)(encoding->channels << 2 * level);
    return noise;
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
    float sum = 0;
    for (int bin = 0; bin < SD_SPECTRUM_BINS; bin++)
        sum += noise->spectra[level][plane].variance[bin];
    return sum / SD_SPECTRUM_BINS;
}

float sd_noise_channel_variance(const SdNoise *noise)
{
    float sum = 0;
    for (int plane = 0; plane < noise->encoding.channels; plane++)
        sum += sd_noise_variance(noise, 0, plane);
    return sum;
}
