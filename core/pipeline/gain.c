/* The stages that say, place by place, what the noise profile's spectra are multiplied by. */
#include "pipeline/stages.h"

/* A gain must be positive. With this one a pass changes nothing that could be stored. */
static const float LEAST_GAIN = 1e-6f;

static gboolean by_brightness(const void *data, SdPlanes *const *in, SdPlanes *out,
                              G_GNUC_UNUSED GError **error)
{
    const SdRect rect = out->rect;
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++)
            *sd_planes_at(out, 0, x, y) = sd_noise_gain(data, *sd_planes_at(in[0], 0, x, y));
    return TRUE;
}

SdStage sd_stated_gain_stage(SdStage *luma, const SdNoise *noise)
{
    return (SdStage){luma->level, 1, {{luma, 0, 1}}, .run = by_brightness, .data = (gpointer)noise};
}

typedef struct {
    const SdMeasurement *measurement;
    const SdNoise *noise;
    int level;
    float variance, own_variance; /* of that noise and of the measured one, in a channel */
} Gauge;

/* The gain is the profile's at this brightness, times the block's departure from the frame's own
 * profile. So a series keeps its level from frame to frame, and still follows vignetting or spares
 * a caption. The less the two profiles agree, the less such a departure is believed. */
static gboolean by_reading(const void *data, SdPlanes *const *in, SdPlanes *out,
                           G_GNUC_UNUSED GError **error)
{
    const Gauge *gauge = data;
    const SdRect rect = out->rect;
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++) {
            const float brightness = *sd_planes_at(in[0], SD_READING_BRIGHTNESS, x, y);
            const float gain = sd_noise_gain(gauge->noise, brightness);
            const float own_gain = sd_noise_gain(gauge->measurement->noise, brightness);
            const float kept = gain * gauge->variance, own = own_gain * gauge->own_variance;
            const float agreement = MIN(kept, own) / MAX(kept, own);
            for (int chroma = 0; chroma < out->count; chroma++) {
                const int reading = 2 * gauge->level + chroma;
                const float firmness = *sd_planes_at(in[0], SD_READING_FIRMNESS + chroma, x, y);
                const float departure = *sd_planes_at(in[0], SD_READING_VARIANCE + reading, x, y) *
                                        firmness * firmness /
                                        (own_gain * gauge->measurement->variances[reading]);
                *sd_planes_at(out, chroma, x, y) =
                    gain * (agreement * departure + (1 - agreement)) + LEAST_GAIN;
            }
        }
    return TRUE;
}

SdStage sd_measured_gain_stage(SdStage *readings, const SdMeasurement *measurement,
                               const SdNoise *noise, int level)
{
    const Gauge gauge = {measurement, noise, level, sd_noise_channel_variance(noise),
                         sd_noise_channel_variance(measurement->noise)};
    return (SdStage){.level = readings->level,
                     .planes = MIN(noise->encoding.channels, 2),
                     .inputs = {{readings, 0}},
                     .run = by_reading,
                     .data = g_memdup2(&gauge, sizeof gauge),
                     .free_data = g_free};
}
