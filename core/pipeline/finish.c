/* The last stage: undoes the bias of clipping, gives grain back, and returns to the image's own
 * values. What a strength of 0 covers stays as it was. */
#include "base/vector.h"
#include "pipeline/stages.h"

#include <math.h>

/* Below this share of the noise's variance, what was removed shows that a place had no noise. */
static const float NOISE_PRESENT = 0.03f;

/* Denoising weighs down the patches with outliers, which clipping leaves on one side only. That
 * already takes away all but this share of the bias. */
static const float BIAS_LEFT = 0.94f;

/* Noise clipped at 0 lifts the mean of a value x to m = xΦ(x/σ) + σφ(x/σ). This is m − x from m:
 * σφ(0)·exp(−2.35·(m/σ − φ(0))) fits it to 1% of σ. */
INLINE Vec clipping_bias(Vec mean, float sigma)
{
    const float at_zero = 0.39894f * sigma;
    Vec decay = vec_max(1 - (mean - at_zero) * (2.28f / 16 / sigma), (Vec){0});
    UNROLL
    for (int i = 0; i < 4; i++)
        decay *= decay;
    return vec_max(vec_min(mean, BIAS_LEFT * at_zero * decay), (Vec){0});
}

/* The mean square of what was removed from green, or from grey, around each pixel. */
INLINE Vec removed_nearby(const float *before, const float *after, int stride)
{
    Vec sum = {0};
    UNROLL
    for (int i = 0; i < 9; i++) {
        const int at = (i / 3 - 1) * stride + i % 3 - 1;
        const Vec removed = vec_load(before + at) - vec_load(after + at);
        sum += vec_max(removed * removed, (Vec){0}); /* an invalid neighbour's NaN gives 0 */
    }
    return sum * (1.0f / 9);
}

/* Keeps `share` of the change in Rec. 709 luma, by moving the three channels alike. */
INLINE void hold_luma(const Vec before[3], Vec after[3], float share)
{
    const Vec change = 0.2126f * (after[0] - before[0]) + 0.7152f * (after[1] - before[1]) +
                       0.0722f * (after[2] - before[2]);
    UNROLL
    for (int c = 0; c < 3; c++)
        after[c] -= (1 - share) * change;
}

/* Keeps `share` of the change in the channels' differences. */
INLINE void hold_chroma(const Vec before[3], Vec after[3], float share)
{
    const Vec change = (after[0] - before[0] + after[1] - before[1] + after[2] - before[2]) / 3;
    UNROLL
    for (int c = 0; c < 3; c++)
        after[c] += (1 - share) * (before[c] + change - after[c]);
}

INLINE void settle(const SdFinish *finish, const SdPlanes *source, const SdPlanes *result,
                   SdPlanes *out, int channels)
{
    const SdNoise *noise = finish->policy.noise;
    const float floor = finish->encoding->floor, ceiling = finish->encoding->ceiling;
    const float low_sigma = isfinite(floor) ? noise->clipped_sigma[0] : 0;
    const float high_sigma = isfinite(ceiling) ? noise->clipped_sigma[1] : 0;
    const float expected = NOISE_PRESENT * sd_noise_channel_variance(noise) + 1e-20f;
    const float luma_share = finish->policy.share[0], chroma_share = finish->policy.share[1];
    const SdRect rect = out->rect;

    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x += LANES) {
            Vec before[3], after[3], presence = {0};
            if (low_sigma > 0 || high_sigma > 0)
                presence = vec_min(removed_nearby(sd_planes_at(source, channels / 2, x, y),
                                                  sd_planes_at(result, channels / 2, x, y),
                                                  source->stride) *
                                       (1 / expected),
                                   vec_fill(1));
            UNROLL
            for (int c = 0; c < channels; c++) {
                const Vec mean = vec_load(sd_planes_at(result, c, x, y));
                before[c] = vec_load(sd_planes_at(source, c, x, y));
                after[c] = mean;
                if (low_sigma > 0)
                    after[c] -= presence * clipping_bias(mean - floor, low_sigma);
                if (high_sigma > 0)
                    after[c] += presence * clipping_bias(ceiling - mean, high_sigma);
                /* The sample may have missed values beyond what it took for the limits. */
                after[c] = vec_min(vec_max(after[c], vec_min(before[c], vec_fill(floor))),
                                   vec_max(before[c], vec_fill(ceiling)));
            }
            if (channels == 3 && chroma_share < 1)
                hold_chroma(before, after, chroma_share);
            if (channels == 3 && luma_share < 1)
                hold_luma(before, after, luma_share);
            if (channels == 1 && luma_share < 1)
                after[0] = before[0] + luma_share * (after[0] - before[0]);
            UNROLL
            for (int c = 0; c < channels; c++)
                vec_store(sd_planes_at(out, c, x, y), after[c]);
        }
}

/* The finest scale's passes leave each patch's mean alone, so what they removed is fine. */
static void give_back_grain(float share, const SdPlanes *noisy, const SdPlanes *finest,
                            SdPlanes *result)
{
    for (int at = 0; at < result->rect.height * result->stride; at += LANES)
        vec_store(result->data + at,
                  vec_load(result->data + at) +
                      share * (vec_load(noisy->data + at) - vec_load(finest->data + at)));
}

static void restore_invalid(const SdPlanes *original, const SdPlanes *marked, SdPlanes *out)
{
    const SdRect rect = out->rect;
    for (int c = 0; c < out->count; c++)
        for (int y = rect.y; y < rect.y + rect.height; y++)
            for (int x = rect.x; x < rect.x + rect.width; x++)
                if (isnan(*sd_planes_at(marked, 0, x, y)))
                    *sd_planes_at(out, c, x, y) = *sd_planes_at(original, c, x, y);
}

static gboolean run(const void *data, SdPlanes *const *in, SdPlanes *out, GError **error)
{
    const SdFinish *finish = data;
    const SdEncoding *encoding = finish->encoding;
    const SdEncodingKernels *encoder = sd_encoding_kernels();
    SdPlanes *source = in[SD_FINISH_SOURCE], *result = in[SD_FINISH_RESULT];

    if (out->count > encoding->channels)
        sd_planes_copy(out, encoding->channels, source, encoding->channels);
    g_autoptr(SdPlanes) original = NULL;
    if (encoder->has_invalid(encoding, source)) {
        original = sd_planes_new(out->rect, out->count, error);
        if (!original)
            return FALSE;
        for (int c = 0; c < out->count; c++)
            sd_planes_copy(original, c, source, c);
    }
    encoder->to_perceptual(encoding, source);

    if (finish->grain > 0)
        give_back_grain(finish->grain, in[SD_FINISH_NOISY], in[SD_FINISH_FINEST], result);
    encoder->from_opponent(encoding, finish->policy.noise->tilt, result);
    if (encoding->channels == 3)
        settle(finish, source, result, out, 3);
    else
        settle(finish, source, result, out, 1);
    encoder->from_perceptual(encoding, out);
    if (original)
        restore_invalid(original, source, out);
    return TRUE;
}

SD_DEFINE_KERNELS(SdFinishKernels, sd_finish_kernels) = {run};
