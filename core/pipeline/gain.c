/* The stages that say, place by place, what the noise profile's spectra are multiplied by. */
#include "pipeline/stages.h"

#include <math.h>

/* A gain must be positive. With this one a pass changes nothing that could be stored. */
static const float LEAST_GAIN = 1e-6f;

/* The logarithms of the departures from an even profile that are half believed. Missing noise is
 * the worse error, so a rise is believed sooner than a fall. */
static const float DOUBTED_RISE = 1, DOUBTED_FALL = 1.5f;

static float tone_gain(const SdPolicy *policy, float luma)
{
    const float amount = MAX(sd_policy_amount(policy, luma), 1);
    return amount * amount;
}

static gboolean by_brightness(const void *data, SdPlanes *const *in, SdPlanes *out,
                              G_GNUC_UNUSED GError **error)
{
    const SdPolicy *policy = data;
    const SdRect rect = out->rect;
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++) {
            const float luma = *sd_planes_at(in[0], 0, x, y);
            *sd_planes_at(out, 0, x, y) =
                sd_noise_gain(policy->noise, luma) * tone_gain(policy, luma);
        }
    return TRUE;
}

SdStage sd_stated_gain_stage(SdStage *luma, const SdPolicy *policy)
{
    return (SdStage){.level = luma->level,
                     .planes = 1,
                     .inputs = {{luma, 0, 1}},
                     .run = by_brightness,
                     .data = g_memdup2(policy, sizeof *policy),
                     .free_data = g_free};
}

typedef struct {
    const SdMeasurement *measurement;
    SdPolicy policy;
    int level;
    float variance, own_variance; /* of the policy's noise and of the measured one, in a channel */
} Gauge;

/* A block's reading also follows chance and its own texture, and where the noise is even the
 * profile is the surer figure. So a small departure from it is then ignored, and a large one is
 * believed. */
static float believed_departure(float departure, float evenness)
{
    const float logarithm = logf(departure + 1e-12f), size = fabsf(logarithm);
    const float doubted = evenness * (logarithm > 0 ? DOUBTED_RISE : DOUBTED_FALL);
    const float cube = size * size * size;
    return expf(logarithm * cube / (cube + doubted * doubted * doubted + 1e-20f));
}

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
            const float gain = sd_noise_gain(gauge->policy.noise, brightness);
            const float own_gain = sd_noise_gain(gauge->measurement->noise, brightness);
            const float kept = gain * gauge->variance, own = own_gain * gauge->own_variance;
            const float agreement = MIN(kept, own) / MAX(kept, own);
            for (int chroma = 0; chroma < out->count; chroma++) {
                const int reading = 2 * gauge->level + chroma;
                const float factor =
                    *sd_planes_at(in[0], SD_READING_THRESHOLD_FACTOR + chroma, x, y);
                const float measured = *sd_planes_at(in[0], SD_READING_VARIANCE + reading, x, y) /
                                       (own_gain * gauge->measurement->variances[reading]);
                const float departure =
                    factor * factor * believed_departure(measured, gauge->measurement->evenness);
                *sd_planes_at(out, chroma, x, y) = gain * tone_gain(&gauge->policy, brightness) *
                                                       (agreement * departure + (1 - agreement)) +
                                                   LEAST_GAIN;
            }
        }
    return TRUE;
}

SdStage sd_measured_gain_stage(SdStage *readings, const SdMeasurement *measurement,
                               const SdPolicy *policy, int level)
{
    const SdNoise *noise = policy->noise;
    const Gauge gauge = {measurement, *policy, level, sd_noise_channel_variance(noise),
                         sd_noise_channel_variance(measurement->noise)};
    return (SdStage){.level = readings->level,
                     .planes = MIN(noise->encoding.channels, 2),
                     .inputs = {{readings, 0}},
                     .run = by_reading,
                     .data = g_memdup2(&gauge, sizeof gauge),
                     .free_data = g_free};
}

typedef struct {
    float variances[2]; /* that luma and chroma add to a channel, where the gain is 1 */
    int gain_shift;
} NoiseMap;

static gboolean map_noise(const void *data, SdPlanes *const *in, SdPlanes *out,
                          G_GNUC_UNUSED GError **error)
{
    const NoiseMap *map = data;
    const SdRect rect = out->rect;
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++)
            *sd_planes_at(out, 0, x, y) =
                sqrtf(map->variances[0] * sd_gain_at(in[0], map->gain_shift, 0, x, y) +
                      map->variances[1] * sd_gain_at(in[0], map->gain_shift, 1, x, y));
    return TRUE;
}

SdStage sd_noise_map_stage(SdStage *gain, const SdNoise *noise)
{
    const float unit = (float)pow(sd_encoding_unit(&noise->encoding), 2);
    const float luma = sd_noise_variance(noise, 0, 0);
    const NoiseMap map = {{unit * luma, unit * (sd_noise_channel_variance(noise) - luma)},
                          gain->level};
    return (SdStage){.planes = 1,
                     .inputs = {{gain, 0}},
                     .run = map_noise,
                     .data = g_memdup2(&map, sizeof map),
                     .free_data = g_free};
}
