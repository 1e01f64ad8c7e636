/* Finds how much of the range a picture uses, and whether it is clipped. */
#include "noise/encoding.h"

#include <float.h>
#include <math.h>

enum {
    OCTAVES = 256, /* of a float's exponent */
    OCTAVE_OF_ONE = 126,
    ROW_STEP = 5,
};

/* This share of the values may lie above the scale: highlights, stars, hot pixels. */
static const double SHARE_ABOVE_SCALE = 0.002;
/* In a picture with values past 1, those this many octaves above the lower quartile are lights or
 * marks for missing data, and have no say in the scale. Linear light spans one octave more. */
static const int BODY_OCTAVES = 4;
/* An extreme value counts as clipping when this share of all values equal it and stand alone.
 * Noise scatters such values; a flat box or border at that value does not. */
static const double CLIPPED_SHARE = 0.0002;

/* Files mark missing data with values near the largest float. */
static const float LARGEST_SAMPLE = 1e30f;

typedef struct {
    float value;
    gsize count;
} Extreme;

typedef struct {
    gsize total, in_octave[OCTAVES];
    Extreme lowest, highest; /* the latter negated */
} Tally;

static void note_lowest(Extreme *extreme, float value, gboolean alone)
{
    if (value <= extreme->value)
        *extreme = (Extreme){value, (value < extreme->value ? 0 : extreme->count) + alone};
}

static void tally_row(Tally *tally, const float *values, const float *alpha, int width)
{
    for (int x = 0; x < width; x++) {
        const float value = values[x];
        if (!(fabsf(value) < LARGEST_SAMPLE) || (alpha && !(alpha[x] > 0)))
            continue;
        /* Octave e holds the sizes over 2^(e − 127), up to and including twice that. */
        const union {
            float value;
            guint32 bits;
        } size = {fabsf(value)};
        tally->in_octave[size.bits ? (size.bits - 1) >> 23 : 0]++;
        tally->total++;
        const gboolean alone =
            x > 0 && x + 1 < width && values[x - 1] != value && values[x + 1] != value;
        note_lowest(&tally->lowest, value, alone);
        note_lowest(&tally->highest, -value, alone);
    }
}

/* The highest octave up to `top` that more than `share` of the values up to there reach. Zeros have
 * no say: a black surround does not make a picture dim. */
static int octave_reached(const Tally *tally, int top, double share)
{
    gsize total = 0, above = 0;
    for (int octave = 1; octave <= top; octave++)
        total += tally->in_octave[octave];
    for (int octave = top; octave > 0; octave--) {
        above += tally->in_octave[octave];
        if ((double)above > share * (double)total)
            return octave;
    }
    return OCTAVE_OF_ONE;
}

static float find_scale(const Tally *tally, gboolean linear)
{
    int octave = octave_reached(tally, OCTAVES - 1, SHARE_ABOVE_SCALE);
    if (octave > OCTAVE_OF_ONE) {
        const int top = octave_reached(tally, OCTAVES - 1, 0.75) + BODY_OCTAVES + (linear ? 1 : 0);
        octave = octave_reached(tally, CLAMP(top, OCTAVE_OF_ONE, OCTAVES - 1), SHARE_ABOVE_SCALE);
    }
    return ldexpf(1, CLAMP(octave - OCTAVE_OF_ONE, -100, 100));
}

static float clipping_point(const SdEncoding *encoding, const Tally *tally, Extreme extreme,
                            float sign)
{
    float values[2 * SD_MAX_LANES] = {sign * extreme.value};
    SdPlanes pixel = {{0, 0, 1, 1}, 1, SD_MAX_LANES, values};
    SdEncoding grey = *encoding;
    grey.channels = 1;
    const gboolean clipped = extreme.count > 1 + (gsize)(CLIPPED_SHARE * (double)tally->total) &&
                             !sd_encoding_kernels()->to_perceptual(&grey, &pixel);
    return clipped ? values[0] : -sign * INFINITY;
}

static gboolean is_empty(const GPtrArray *windows, int channel)
{
    for (guint i = 0; i < windows->len; i++) {
        const SdPlanes *window = windows->pdata[i];
        const SdRect rect = window->rect;
        for (int y = rect.y; y < rect.y + rect.height; y++)
            for (int x = rect.x; x < rect.x + rect.width; x++)
                if (*sd_planes_at(window, channel, x, y) != 0)
                    return FALSE;
    }
    return TRUE;
}

SdEncoding sd_encoding_find(const SdImage *image, const GPtrArray *windows)
{
    Tally tally = {.lowest = {FLT_MAX, 0}, .highest = {FLT_MAX, 0}};
    for (guint i = 0; i < windows->len; i++) {
        const SdPlanes *window = windows->pdata[i];
        const SdRect rect = window->rect;
        for (int y = rect.y; y < rect.y + rect.height; y += ROW_STEP)
            for (int c = 0; c < image->channels; c++)
                tally_row(&tally, sd_planes_at(window, c, rect.x, y),
                          image->has_alpha ? sd_planes_at(window, image->channels, rect.x, y)
                                           : NULL,
                          rect.width);
    }
    SdEncoding encoding = {image->channels, image->linear, find_scale(&tally, image->linear)};
    encoding.floor = clipping_point(&encoding, &tally, tally.lowest, 1);
    encoding.ceiling = clipping_point(&encoding, &tally, tally.highest, -1);
    for (int c = 0; c < image->channels; c++)
        encoding.empty_channels |= (unsigned)is_empty(windows, c) << c;
    /* A sample that is black all over says nothing of the rest. */
    if (encoding.empty_channels == (1u << image->channels) - 1)
        encoding.empty_channels = 0;
    return encoding;
}

double sd_encoding_unit(const SdEncoding *encoding)
{
    /* Scaling linear light scales its curve by about this power. */
    return encoding->linear ? pow(encoding->scale, 1 / 2.4) : encoding->scale;
}
