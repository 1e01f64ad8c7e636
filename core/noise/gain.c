/* Measures how the noise's variance changes with brightness. */
#include "noise/patches.h"

#include <math.h>

enum {
    SIDE = SD_SPECTRUM_SIDE,
    BINS = SD_SPECTRUM_BINS,
    GAIN_GROUPS = 16
};

/* Each group of brightness is measured on this share of its patches, and at least this many. */
static const float GAIN_FLAT_SHARE = 0.05f;
static const int GAIN_FEWEST = 12;
/* From this band up, and chroma counting this many times, since it holds less detail. */
static const int GAIN_BAND = 7;
static const float GAIN_CHROMA = 2;
/* Limits on the gain's logarithm, and on its slope against that of the brightness on a pedestal. */
static const float GAIN_RANGE = 2;
static const float GAIN_SLOPE = 4;
static const float GAIN_PEDESTAL = 0.05f;
/* Of the smoothing, as a share of the range of brightness. */
static const float GAIN_WIDTH = 0.12f;

/* White noise's gain is believed from this range of its logarithm on, and fully at a third more. */
static const float WHITE_GAIN_RANGE = 0.9f;

typedef struct {
    float brightness;
    float height; /* the logarithm of the fine energy */
    float weight;
} Group;

static float fine_energy(const SdPatch *patch, int planes)
{
    float energy = 0;
    for (int plane = 0; plane < planes; plane++)
        for (int bin = 0; bin < BINS; bin++) {
            const float value = patch->coefficients[plane * BINS + bin];
            energy += bin / SIDE + bin % SIDE >= GAIN_BAND
                          ? (plane ? GAIN_CHROMA : 1) * value * value
                          : 0;
        }
    return energy;
}

/* The flattest of the patches in one range of brightness. The weight is 0 if there are too few. */
static Group measure_group(const SdPatchSet *set, gboolean white, float darkest, float brightest,
                           float *scratch)
{
    int count = 0;
    for (const SdPatch *patch = set->patches; patch < set->patches + set->count; patch++)
        if (patch->brightness >= darkest && patch->brightness <= brightest)
            scratch[count++] = patch->texture / (white ? patch->unclipped : 1);
    if (count < 2 * GAIN_FEWEST)
        return (Group){0};

    const float limit =
        sd_nth_smallest(scratch, count, MAX((int)(GAIN_FLAT_SHARE * (float)count), GAIN_FEWEST));
    float flat = 0, brightness = 0, energy = 0;
    for (const SdPatch *patch = set->patches; patch < set->patches + set->count; patch++)
        if (patch->brightness >= darkest && patch->brightness <= brightest &&
            patch->texture / (white ? patch->unclipped : 1) <= limit) {
            flat++;
            brightness += patch->brightness;
            energy += fine_energy(patch, set->planes) / (white ? patch->unclipped : 1);
        }
    return (Group){brightness / flat, logf(energy / flat + 1e-20f), (float)count};
}

/* A brightness with no flat area shows detail, not noise. Noise cannot change that abruptly. */
static void limit_slope(Group *groups, int count)
{
    for (Group *group = groups; group < groups + count; group++)
        for (const Group *other = groups; other < groups + count; other++) {
            const float ratio = (fabsf(group->brightness) + GAIN_PEDESTAL) /
                                (fabsf(other->brightness) + GAIN_PEDESTAL);
            group->height = MIN(group->height, other->height + GAIN_SLOPE * fabsf(logf(ratio)));
        }
}

static float smooth_height(const Group *groups, int count, float brightness, float width)
{
    double sum = 0, total = 0;
    for (const Group *group = groups; group < groups + count; group++) {
        const double distance = (group->brightness - brightness) / width;
        const double weight = group->weight * exp(-distance * distance / 2) + 1e-100;
        sum += weight * group->height;
        total += weight;
    }
    return (float)(sum / total);
}

void sd_measure_gain(const SdPatchSet *set, gboolean white, SdNoise *noise)
{
    g_autofree float *scratch = g_new(float, set->count);
    for (int i = 0; i < set->count; i++)
        scratch[i] = set->patches[i].brightness;
    /* The groups are halfway between equal ranges and equal numbers of patches. */
    const float darkest = sd_nth_smallest(scratch, set->count, set->count / 500);
    const float brightest = sd_nth_smallest(scratch, set->count, set->count - 1 - set->count / 500);
    float edges[GAIN_GROUPS + 1];
    for (int i = 0; i <= GAIN_GROUPS; i++) {
        const float quantile =
            sd_nth_smallest(scratch, set->count, (set->count - 1) * i / GAIN_GROUPS);
        edges[i] = (CLAMP(quantile, darkest, brightest) + darkest +
                    (brightest - darkest) * (float)i / GAIN_GROUPS) /
                   2;
    }

    Group groups[GAIN_GROUPS];
    int count = 0;
    for (int i = 0; i < GAIN_GROUPS; i++) {
        groups[count] = measure_group(set, white, edges[i], edges[i + 1], scratch);
        count += groups[count].weight > 0;
    }
    if (count == 0)
        return;
    limit_slope(groups, count);

    const float span = MAX(brightest - darkest, SD_LEAST_BRIGHTNESS_SPAN * MAX(1, fabsf(darkest)));
    const float typical = smooth_height(groups, count, darkest, INFINITY);
    noise->brightness[0] = darkest;
    noise->brightness[1] = darkest + span;
    float heights[SD_GAIN_STEPS], lowest = INFINITY, highest = -INFINITY;
    for (int step = 0; step < SD_GAIN_STEPS; step++) {
        const float brightness = darkest + span * (float)step / (SD_GAIN_STEPS - 1);
        heights[step] = smooth_height(groups, count, brightness, GAIN_WIDTH * span) - typical;
        lowest = MIN(lowest, heights[step]);
        highest = MAX(highest, heights[step]);
    }
    const float believed = white ? CLAMP(3 * ((highest - lowest) / WHITE_GAIN_RANGE - 1), 0, 1) : 1;
    for (int step = 0; step < SD_GAIN_STEPS; step++)
        noise->gain[step] = expf(CLAMP(believed * heights[step], -GAIN_RANGE, GAIN_RANGE));
}
