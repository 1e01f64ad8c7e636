/* Measures the noise where the picture is flattest. */
#include "noise/tiers.h"

/* Under this share of patches that could show noise, the picture is a drawing. */
static const float LEAST_PHOTOGRAPHIC = 0.06f;

static SdNoise *measure(const SdEncoding *encoding, const SdPatchSet *sets)
{
    SdNoise *noise = sd_noise_new(encoding);
    if (sets[0].count < SD_FEWEST_FLAT / 2 ||
        (float)sets[0].count < LEAST_PHOTOGRAPHIC * (float)sets[0].looked_at)
        return noise;
    const SdTiers first_look = sd_tiers_measure(&sets[0], noise, TRUE);
    if (sd_is_white(&first_look, encoding->channels))
        sd_measure_white(noise, &sets[0]);
    else
        sd_measure_correlated(noise, sets, &first_look);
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
