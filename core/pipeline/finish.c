/* The last stage: undoes the shifts of tone that noise causes, gives grain back, returns to the
 * image's own values, and dithers them. What a strength of 0 covers stays as it was. */
#include "base/vector.h"
#include "pipeline/stages.h"

#include <math.h>

/* Of Rec. 709. */
static const float LUMA_WEIGHTS[] = {0.2126f, 0.7152f, 0.0722f};

/* Below this share of the noise's variance, what was removed shows that a place had no noise. */
static const float NOISE_PRESENT = 0.03f;
/* Nor is a rounding error noise, however little the picture has. */
static const float LEAST_PRESENT = 1e-7f;

/* From this share of the change on, faults are repaired in full. */
static const float SHARE_FOR_REPAIRS = 0.3f;

/* In steps a pixel. A gentler slope would round to bands five pixels wide or more. */
static const float BANDED_SLOPE = 0.2f;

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

/* A concave tone curve lowers the mean of noisy values, most in the shadows. This rises from 0 at
 * black to lift[0] at the tone lift[1], and falls off as 1/tone. */
INLINE Vec curve_bias(Vec mean, const float lift[2])
{
    const Vec tone = vec_max(mean, (Vec){0}), beyond = tone + (lift[1] + 1e-6f);
    return 4 * lift[0] * lift[1] * tone / (beyond * beyond);
}

/* The mean square of what was removed from one channel around each pixel. */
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

/* Keeps `share` of the change in luma, by moving the three channels alike. */
INLINE void hold_luma(const Vec before[3], Vec after[3], float share)
{
    Vec change = {0};
    UNROLL
    for (int c = 0; c < 3; c++)
        change += LUMA_WEIGHTS[c] * (after[c] - before[c]);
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
    const float expected = NOISE_PRESENT * sd_noise_channel_variance(noise) + LEAST_PRESENT;
    const int lone = sd_lone_channel(finish->encoding), telling = lone >= 0 ? lone : channels / 2;
    const float luma_share = finish->policy.share[0], chroma_share = finish->policy.share[1];
    const SdRect rect = out->rect;

    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x += LANES) {
            Vec before[3], after[3], presence = {0};
            if (low_sigma > 0 || high_sigma > 0 || noise->lift[0] > 0)
                presence =
                    vec_min(removed_nearby(sd_planes_at(source, telling, x, y),
                                           sd_planes_at(result, telling, x, y), source->stride) *
                                (1 / expected),
                            vec_fill(1));
            UNROLL
            for (int c = 0; c < channels; c++) {
                const Vec mean = vec_load(sd_planes_at(result, c, x, y));
                before[c] = vec_load(sd_planes_at(source, c, x, y));
                after[c] = mean;
                if (noise->lift[0] > 0)
                    after[c] += presence * curve_bias(mean, noise->lift);
                if (low_sigma > 0)
                    after[c] -= presence * clipping_bias(mean - floor, low_sigma);
                if (high_sigma > 0)
                    after[c] += presence * clipping_bias(ceiling - mean, high_sigma);
                /* The sample may have missed values beyond what it took for the limits. */
                after[c] = vec_min(vec_max(after[c], vec_min(before[c], vec_fill(floor))),
                                   vec_max(before[c], vec_fill(ceiling)));
            }
            if (channels == 3 && lone < 0 && chroma_share < 1)
                hold_chroma(before, after, chroma_share);
            if (channels == 3 && lone < 0 && luma_share < 1)
                hold_luma(before, after, luma_share);
            UNROLL
            for (int c = 0; c < channels; c++)
                if ((channels == 1 || lone >= 0) && luma_share < 1)
                    after[c] = before[c] + luma_share * (after[c] - before[c]);
            UNROLL
            for (int c = 0; c < channels; c++)
                vec_store(sd_planes_at(out, c, x, y), after[c]);
        }
}

/* Where a tone's amount is under 1, keeps only that share of the change. */
static void ease_tones(const SdPolicy *policy, int channels, const SdPlanes *source, SdPlanes *out)
{
    const SdRect rect = out->rect;
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++) {
            float luma = 0;
            for (int c = 0; c < channels; c++)
                luma += *sd_planes_at(out, c, x, y) * (channels == 3 ? LUMA_WEIGHTS[c] : 1);
            const float share = sd_policy_amount(policy, luma);
            for (int c = 0; share < 1 && c < channels; c++) {
                const float before = *sd_planes_at(source, c, x, y);
                float *after = sd_planes_at(out, c, x, y);
                *after = before + share * (*after - before);
            }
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

/* Noise dithers a picture. Without it, rounding would cut a smooth sky into bands, so where the
 * result is that smooth it gets an ordered dither of under half a step. A pixel that the filter
 * left alone still rounds to what it was. */
static void dither(float step, const SdEncoding *encoding, const SdPlanes *result, SdPlanes *out)
{
    const float gentle = BANDED_SLOPE * step / (float)sd_encoding_unit(encoding);
    const SdRect rect = out->rect;
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x += LANES) {
            /* The R2 sequence, in 16 bits: no two near pixels have near values. */
            const IntVec across = (((IntVec){LANE_NUMBERS} + x) & 0x7fff) * 49471 & 0xffff;
            const IntVec phase = (across + (y & 0x7fff) * 37345) & 0xffff;
            const Vec offset =
                (__builtin_convertvector(phase, Vec) / 0xffff - 0.5f) * (0.94f * step);
            for (int c = 0; c < encoding->channels; c++) {
                const float *at = sd_planes_at(result, c, x, y);
                const Vec rise =
                    vec_abs(vec_load(at + 1) - vec_load(at - 1)) +
                    vec_abs(vec_load(at + result->stride) - vec_load(at - result->stride));
                float *to = sd_planes_at(out, c, x, y);
                vec_store(to, vec_load(to) + vec_select(rise < 2 * gentle, offset, (Vec){0}));
            }
        }
}

/* A share under 1 gives back part of the noise, but should give back no hot pixel with it. So the
 * source first takes on the repairs, unless next to no change is wanted. */
static void take_repairs(const SdFinish *finish, SdPlanes *repaired, SdPlanes *source)
{
    const float least = MIN(finish->policy.share[0], sd_policy_least_amount(&finish->policy));
    const float share = MIN(least / SHARE_FOR_REPAIRS, 1);
    sd_encoding_kernels()->from_opponent(finish->encoding, finish->policy.noise->tilt, repaired);
    for (int c = 0; c < repaired->count; c++)
        if (finish->encoding->empty_channels >> c & 1)
            sd_planes_copy(repaired, c, source, c);
    for (int at = 0; at < repaired->count * repaired->rect.height * repaired->stride; at += LANES) {
        const Vec before = vec_load(source->data + at);
        vec_store(source->data + at, before + share * (vec_load(repaired->data + at) - before));
    }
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
    if (sd_policy_keeps_a_share(&finish->policy))
        take_repairs(finish, in[SD_FINISH_NOISY], source);
    encoder->from_opponent(encoding, finish->policy.noise->tilt, result);
    if (encoding->channels == 3)
        settle(finish, source, result, out, 3);
    else
        settle(finish, source, result, out, 1);
    for (int c = 0; c < encoding->channels; c++)
        if (encoding->empty_channels >> c & 1)
            sd_planes_copy(out, c, source, c);
    if (sd_policy_least_amount(&finish->policy) < 1)
        ease_tones(&finish->policy, encoding->channels, source, out);
    encoder->from_perceptual(encoding, out);
    if (finish->step > 0)
        dither(finish->step, encoding, result, out);
    if (original)
        restore_invalid(original, source, out);
    return TRUE;
}

SD_DEFINE_KERNELS(SdFinishKernels, sd_finish_kernels) = {run};
