/* The noise profile, and the one for a stated level. */
#include "noise/noise.h"

#include <math.h>

static const int WHITE_LEVELS = 3;

SdNoise *sd_noise_new(const SdEncoding *encoding)
{
    SdNoise *noise = g_atomic_rc_box_new0(SdNoise);
    noise->encoding = *encoding;
    noise->brightness[1] = noise->threshold_factor[0] = noise->threshold_factor[1] =
        noise->lift[1] = 1;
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
    const float deviation = (float)MIN(sigma / 255 / sd_encoding_unit(encoding), 1e3);
    /* In a grey picture stored as RGB, the three channels have one and the same noise. */
    const int planes =
        encoding->channels == 3 && sd_lone_channel(encoding) < 0 && has_chroma(windows) ? 3 : 1;
    SdNoise *noise = sd_noise_new(encoding);
    noise->levels = WHITE_LEVELS;
    for (int level = 0; level < noise->levels; level++)
        for (int plane = 0; plane < planes; plane++)
            for (int bin = 0; bin < SD_SPECTRUM_BINS; bin++)
                noise->spectra[level][plane].variance[bin] =
                    deviation * deviation / (float)(planes << 2 * level);
    noise->clipped_sigma[0] = noise->clipped_sigma[1] = deviation;
    for (int step = 0; step < SD_GAIN_STEPS; step++)
        noise->gain[step] = sd_noise_unclipped_share(noise, sd_noise_step_luma(noise, step));
    return noise;
}

SdNoise *sd_noise_for_frame(const SdNoise *noise, const SdEncoding *encoding)
{
    SdNoise *copy = g_atomic_rc_box_dup(sizeof *noise, (SdNoise *)noise);
    copy->encoding = *encoding;
    const double ratio = sd_encoding_unit(&noise->encoding) / sd_encoding_unit(encoding);
    const float factor = (float)CLAMP(ratio, 1e-3, 1e3);
    /* The sRGB curve is a power law less this constant. */
    const float offset = encoding->linear ? 0.055f * (factor - 1) : 0;
    for (int end = 0; end < 2; end++) {
        copy->brightness[end] = factor * noise->brightness[end] + offset;
        copy->clipped_sigma[end] *= factor;
        copy->lift[end] *= factor;
    }
    for (int level = 0; level < noise->levels; level++)
        for (int plane = 0; plane < encoding->channels; plane++)
            for (int bin = 0; bin < SD_SPECTRUM_BINS; bin++)
                copy->spectra[level][plane].variance[bin] *= factor * factor;
    return copy;
}

/* This curve is within 0.03 of the truth, which has no closed form. */
static float share_left(float distance, float sigma)
{
    return sigma > 0 ? MAX(1 - expf(-1.25f * powf(MAX(distance, 0) / sigma, 1.15f)), 0.1f) : 1;
}

float sd_noise_unclipped_share(const SdNoise *noise, float luma)
{
    return share_left(luma - noise->encoding.floor, noise->clipped_sigma[0]) *
           share_left(noise->encoding.ceiling - luma, noise->clipped_sigma[1]);
}

float sd_noise_step_luma(const SdNoise *noise, int step)
{
    return noise->brightness[0] +
           (noise->brightness[1] - noise->brightness[0]) * (float)step / (SD_GAIN_STEPS - 1);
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
