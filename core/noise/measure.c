/* Measures the noise where the picture is flattest.
 *
 * Even the flattest patches hold some detail. The next flattest tell how much: under noise alone they
 * have the same spectrum, so any rise from one tier to the next is the picture's. */
#include "base/pool.h"
#include "noise/patches.h"

#include <math.h>

enum { SIDE = SD_SPECTRUM_SIDE, BINS = SD_SPECTRUM_BINS, TOP_BAND = 2 * (SIDE - 1) };

static const float FLAT_SHARE = 0.05f;
static const float NEXT_SHARE = 5;
static const float COARSE_SHARE = 1;
static const int FEWEST_FLAT = 32;
static const float TILT_GAIN = 3;
static const float EXTRAPOLATE = 0.3f;
static const float EXTRAPOLATE_CHROMA = 0.0f;
static const float COARSE_EXTRA = 0;
static const float STEEP_POWER = 0.1f;
static const float STEEP_CHROMA = 0.1f;
static const float CAP0 = 1.1f;
static const float CAP_LUMA = 1.2f;
static const float CAP_CHROMA = 2;
static const float CAP_DECAY = 1;
static const float WHITE_RATIO = 2;
static const float WHITE_EXTRAPOLATE = 0.3f;
static const float GUARD = 1;
static const float GUARD_STEEP = 4;
static const float GUARD_WHITE = 4;
static const float GUARD_POWER = 2;
static const float RAMP_FROM = 10;
static const float RAMP_TO = 20;
static const float FIRM_LUMA = 1.05f;
static const float FIRM_CHROMA = 1.3f;
static const float STEEP_FIRM_LUMA = 1.35f;
static const float STEEP_FIRM_CHROMA = 2.2f;
static const float STEEP_EXTRA = 0.3f;
static const int LEVELS = 4;
float DEBUG[5][2][3][64], DEBUG2[16];

typedef struct {
    SdSpectrum flat[SD_MAX_PLANES], next[SD_MAX_PLANES];
    float flat_limit; /* of the weighted texture */
} Tiers;

/* What makes a patch's variance that of gain 1. Without a profile, only clipping is allowed for. */
static float weight_of(const SdPatch *patch, const SdNoise *noise)
{
    return 1 / (noise ? sd_noise_gain(noise, patch->brightness) : patch->unclipped);
}

/* The mean spectra of the patches whose texture lies between two limits. A coefficient is left out
 * of its own patch's texture, or choosing flat patches would choose small values of it. */
static void mean_spectra(const SdPatchSet *set, const float *weights, float from, float to,
                         SdSpectrum *spectra)
{
    float in_texture[BINS], counts[SD_MAX_PLANES][BINS] = {0};
    for (int bin = 0; bin < BINS; bin++)
        in_texture[bin] = (float)sd_is_texture_bin(bin);

    for (int i = 0; i < set->count; i++) {
        const SdPatch *patch = &set->patches[i];
        const float texture = weights[i] * patch->texture;
        if (texture <= from || texture > 2.5f * to)
            continue;
        for (int plane = 0; plane < (texture <= to ? set->planes : 1); plane++)
            for (int bin = 0; bin < BINS; bin++) {
                const float value = patch->coefficients[plane * BINS + bin];
                const float energy = weights[i] * value * value;
                const float rest = texture - (float)(plane == 0) * in_texture[bin] * energy;
                const float counted = (float)((rest > from) & (rest <= to));
                spectra[plane].variance[bin] += counted * energy;
                counts[plane][bin] += counted;
            }
    }
    for (int plane = 0; plane < set->planes; plane++) {
        float *variance = spectra[plane].variance;
        for (int bin = 1; bin < BINS; bin++)
            variance[bin] = variance[bin] / MAX(counts[plane][bin], 1) + 1e-20f;
        variance[0] = (variance[1] + variance[SIDE]) / 2;
    }
}

static Tiers measure_tiers(const SdPatchSet *set, const SdNoise *noise, float share)
{
    const int count = set->count;
    g_autofree float *weights = g_new(float, 2 * (gsize)count);
    float *textures = weights + count;
    for (int i = 0; i < count; i++) {
        weights[i] = weight_of(&set->patches[i], noise);
        textures[i] = weights[i] * set->patches[i].texture;
    }
    const int flat = MIN(MAX((int)(share * (float)count), FEWEST_FLAT), count / 2);
    Tiers tiers = {.flat_limit = sd_nth_smallest(textures, count, flat)};
    const float next_limit = sd_nth_smallest(textures, count, MIN((int)(NEXT_SHARE * (float)flat), count - 1));
    mean_spectra(set, weights, -1, tiers.flat_limit, tiers.flat);
    mean_spectra(set, weights, tiers.flat_limit, next_limit, tiers.next);
    return tiers;
}

static float rise(const Tiers *tiers, int plane, int lowest, int highest)
{
    return MAX(sd_spectrum_band(&tiers->next[plane], lowest, highest) /
                   sd_spectrum_band(&tiers->flat[plane], lowest, highest), 1);
}

/* Near 1 for noise, which puts a sharp floor under the texture; towards 0 for a clean picture. */
static float belief(const Tiers *tiers, float tolerance)
{
    return 1 / (1 + powf((rise(tiers, 0, 1, 6) - 1) / tolerance, GUARD_POWER));
}

/* Low frequencies against high ones: about 1 for white noise, 5 to 10 straight after demosaicing, and
 * more once a camera has smoothed it. */
static float steepness(const Tiers *tiers, int planes)
{
    float low = 0, high = 0;
    for (int plane = 0; plane < planes; plane++) {
        low += sd_spectrum_band(&tiers->flat[plane], 2, 4);
        high += sd_spectrum_band(&tiers->flat[plane], SIDE, TOP_BAND);
    }
    return low / high;
}

static void set_white(SdNoise *noise, const Tiers *tiers)
{
    float variances[SD_MAX_PLANES] = {0};
    for (int plane = 0; plane < noise->encoding.channels; plane++)
        variances[plane] = belief(tiers, GUARD_WHITE) * sd_spectrum_band(&tiers->flat[plane], SIDE, TOP_BAND) *
                           powf(rise(tiers, plane, 1, 6), -WHITE_EXTRAPOLATE);
    sd_noise_set_white(noise, variances);
}

/* A sensor's green is its least noisy colour, which shows as luma's noise following magenta's. */
static float measure_tilt(const SdPatchSet *set, float flat_limit)
{
    float product = 0, square = 1e-20f;
    for (const SdPatch *patch = set->patches; patch < set->patches + set->count; patch++)
        for (int bin = 0; patch->texture <= 2 * flat_limit && bin < BINS; bin++) {
            const float magenta = bin / SIDE + bin % SIDE >= 2 ? patch->coefficients[2 * BINS + bin] : 0;
            product += magenta * patch->coefficients[bin];
            square += magenta * magenta;
        }
    /* At most, green counts four times as much as red or blue. */
    return CLAMP(TILT_GAIN * product / square, 0, (float)M_SQRT1_2);
}

/* Noise levels off towards low frequencies, where detail goes on rising. The steeper the noise falls
 * above a band, the more it may still rise below it. */
static float ceiling_below(const SdSpectrum *spectrum, int band, float power)
{
    const float here = sd_spectrum_band(spectrum, band, band + 1);
    return here * powf(MAX(here / sd_spectrum_band(spectrum, 2 * band + 1, 2 * band + 3), 1), power);
}

static void set_level(SdNoise *noise, int level, const Tiers *tiers, float scale, float processed)
{
    for (int plane = 0; plane < noise->encoding.channels; plane++) {
        SdSpectrum *spectrum = &noise->spectra[level][plane];
        float shares[TOP_BAND + 1];
        for (int band = 0; tiers && band <= TOP_BAND; band++)
            shares[band] = scale * powf(rise(tiers, plane, MAX(band - 1, 1), band + 1),
                 -(plane ? EXTRAPOLATE_CHROMA : EXTRAPOLATE + processed * (STEEP_EXTRA - EXTRAPOLATE)) - (level ? COARSE_EXTRA : 0));
        for (int bin = 0; bin < BINS; bin++)
            spectrum->variance[bin] = tiers ? tiers->flat[plane].variance[bin] * shares[bin / SIDE + bin % SIDE]
                : sd_spectrum_band(&noise->spectra[level - 1][plane], 1, 2) / 4;
        float most = plane ? INFINITY : CAP0 * ceiling_below(spectrum, 2, STEEP_POWER);
        if (level > 0)
            most = powf(plane ? CAP_CHROMA : CAP_LUMA, powf(CAP_DECAY, level - 1)) / 4 * ceiling_below(&noise->spectra[level - 1][plane], 1, plane ? STEEP_CHROMA : STEEP_POWER);
        for (int bin = 0; bin < BINS; bin++)
            spectrum->variance[bin] = MIN(spectrum->variance[bin], most);
    }
}

static SdNoise *measure(const SdEncoding *encoding, SdPatchSet *sets)
{
    SdNoise *noise = sd_noise_new(encoding);
    const int planes = encoding->channels;
    DEBUG2[1] = (float)sets[0].count / sets[0].looked_at;
    if (sets[0].count < MAX(16, sets[0].looked_at / 16))
        return noise;

    Tiers tiers = measure_tiers(&sets[0], NULL, FLAT_SHARE);
    const float steep = steepness(&tiers, planes);
    DEBUG2[2] = steep;
    if (steep < WHITE_RATIO) {
        set_white(noise, &tiers);
        return noise;
    }

    if (planes == 3)
        noise->encoding.tilt = measure_tilt(&sets[0], tiers.flat_limit);
    for (int level = 0; planes == 3 && level < SD_MAX_LEVELS; level++)
        sd_patch_set_tilt(&sets[level], noise->encoding.tilt);
    sd_measure_gain(&sets[0], noise);

    const float processed = CLAMP(logf(steep / RAMP_FROM) / logf(RAMP_TO / RAMP_FROM), 0, 1);
    noise->firmness[0] = FIRM_LUMA + processed * (STEEP_FIRM_LUMA - FIRM_LUMA);
    noise->firmness[1] = FIRM_CHROMA + processed * (STEEP_FIRM_CHROMA - FIRM_CHROMA);
    noise->levels = LEVELS;
    float scale = 1;
    for (int level = 0; level < noise->levels; level++) {
        const gboolean enough = level == 0 || sets[level].count >= 3 * FEWEST_FLAT;
        if (enough)
            tiers = measure_tiers(&sets[level], noise, FLAT_SHARE * (level ? COARSE_SHARE : 1));
        memcpy(DEBUG[level], &tiers, sizeof DEBUG[0]);
        if (level == 0)
            scale = belief(&tiers, GUARD * powf(GUARD_STEEP / GUARD, processed));
        set_level(noise, level, enough ? &tiers : NULL, scale, processed);
    }
    return noise;
}

SdNoise *sd_noise_measure(const SdEncoding *encoding, const GPtrArray *windows, const SdJob *job,
                          GError **error)
{
    SdPatchSet sets[SD_MAX_LEVELS] = {0};
    SdNoise *noise = sd_patch_sets_fill(sets, encoding, windows, error) &&
                             !g_cancellable_set_error_if_cancelled(job->cancellable, error)
                         ? measure(encoding, sets)
                         : NULL;
    sd_patch_sets_clear(sets);
    return noise;
}
