/* For groups.c: estimates a group's clean DCT coefficients from its noisy ones, Y, and those of a
 * pilot, P. Each is a block with a row for each of the n bins and a lane for each Haar component.
 *
 * Lane 0 holds the group's mean patch, which gets a Wiener filter. The other lanes say how the
 * patches differ from it. They are estimated by ridge regression, as in NL-Ridge (Herbreteau and
 * Kervrann, 2022): X̂ = YΘ², where Θ = (PᵀP + λI)⁻¹PᵀP and the penalty λ is proportional to nσ².
 * Squaring Θ suppresses the pilot's faint patterns, which are mostly its own noise. */
#pragma once

#include <math.h>

#include "patches/block.h"
#include "patches/kernels.h"

enum {
    BINS = SD_SPECTRUM_BINS
};
G_STATIC_ASSERT(SD_MAX_GROUP <= MOST_INVERTED);

/* The multiples of the noise's variance that each step reckons with. */
typedef struct {
    float mean;  /* the Wiener filter of the mean patch */
    float ridge; /* the regression */
    float bins;  /* the Wiener filter after the regression */
} NoiseFactors;
static const NoiseFactors LUMA_FACTORS = {0.64f, 1, 0.1f}, CHROMA_FACTORS = {0.9f, 0.95f, 0.4f};

/* This is λ / nσ². */
static const float RIDGE = 0.2f;
/* If the trace of PᵀP is under this many times λ, a group is left with its mean alone. */
static const float FAINTEST = 2.7f;
/* A group's weight in the average is (MEAN_PASSED + ‖Θ²‖²) to this power. The two terms stand for
 * the noise that its mean and its other lanes let through. */
static const float MEAN_PASSED = 0.3f, WEIGHT_POWER = -0.75f;

/* Each of these multiplies the basis's variances. */
typedef struct {
    float gain; /* gives the noise in Y */
    /* A pilot keeps more noise among detail than in flat areas, and that noise looks like signal.
     * So σ² grows by `pilot_share` times the mean energy of the pilot's coefficients, where none
     * counts for more than `energy_cap`. */
    float pilot_share, energy_cap;
} GroupNoise;

/* Finds Θ, with each bin weighed against its own noise. Row and column 0 come out as zeros. Returns
 * FALSE instead where the pilot's patches are so alike that Θ would be next to 0. */
INLINE gboolean regress(const SdBasis *basis, const float *pilot, int size, GroupNoise noise,
                        float *theta)
{
    float whitened[BINS * SD_MAX_GROUP] ALIGNED;
    Vec trace = {0}, capped = {0};
    for (int bin = 0; bin < BINS; bin++)
        for (int lane = 0; lane < size; lane += LANES) {
            const Vec value =
                vec_select(vec_is_lane(lane, 0), (Vec){0},
                           basis->whitening[bin] * vec_load(pilot + bin * size + lane));
            vec_store(whitened + bin * size + lane, value);
            trace += value * value;
            capped += vec_min(value * value, vec_fill(noise.energy_cap));
        }

    /* The second term keeps the condition number within single precision. */
    const float penalty =
        RIDGE * BINS * (noise.gain + noise.pilot_share * vec_sum(capped) / (BINS * size)) +
        1e-5f * vec_sum(trace);
    if (vec_sum(trace) < FAINTEST * penalty)
        return FALSE;

    /* Θ = I − (PᵀP/λ + I)⁻¹ */
    block_gram(theta, whitened, BINS, size);
    for (int row = 0; row < size; row++)
        for (int lane = 0; lane < size; lane += LANES) {
            float *at = theta + row * size + lane;
            vec_store(at, vec_load(at) * (1 / penalty) + vec_unit(lane, row));
        }
    block_invert(theta, size);
    for (int row = 0; row < size; row++)
        for (int lane = 0; lane < size; lane += LANES) {
            float *at = theta + row * size + lane;
            vec_store(at, vec_unit(lane, row) - vec_load(at));
        }
    return TRUE;
}

/* Computes YΘ², and returns ‖Θ²‖²: the lanes' worth of noise that it lets through. */
INLINE float mix_patches(const float *noisy, const float *theta, int size, float *result)
{
    float square[SD_MAX_GROUP * SD_MAX_GROUP] ALIGNED;
    block_gram(square, theta, size, size);
    block_multiply(result, BINS, noisy, size, 1, square, size, NULL, size);
    Vec norm = {0};
    for (int at = 0; at < size * size; at += LANES)
        norm += vec_load(square + at) * vec_load(square + at);
    return vec_sum(norm);
}

/* Θ only mixes patches, so it lets noise through at every frequency. Each bin therefore also gets a
 * Wiener filter, from the pilot's energy in that bin over the whole group. */
INLINE void shrink_bins(const SdBasis *basis, const float *pilot, int size, float gain,
                        float *result)
{
    for (int first = 0; first < BINS; first += LANES) {
        Vec sums[LANES], energy = {0};
        UNROLL
        for (int i = 0; i < LANES; i++) {
            const float *row = pilot + (first + i) * size;
            sums[i] = (Vec){0};
            for (int lane = 0; lane < size; lane += LANES) {
                const Vec value = vec_select(vec_is_lane(lane, 0), (Vec){0}, vec_load(row + lane));
                sums[i] += value * value;
            }
        }
        vec_transpose(sums);
        UNROLL
        for (int i = 0; i < LANES; i++)
            energy += sums[i];
        const Vec shares = energy / (energy + gain * vec_load(basis->variance + first) + 1e-30f);
        UNROLL
        for (int i = 0; i < LANES; i++)
            for (int at = (first + i) * size; at < (first + i + 1) * size; at += LANES)
                vec_store(result + at, shares[i] * vec_load(result + at));
    }
}

/* Fills lane 0 with the mean patch after a Wiener filter. Its own mean, bin 0, is left alone. */
INLINE void shrink_mean(const SdBasis *basis, const float *noisy, const float *pilot, int size,
                        float gain, float *result)
{
    for (int bin = 0; bin < BINS; bin++) {
        const int at = bin * size;
        const float energy = pilot[at] * pilot[at];
        const float share = bin ? energy / (energy + gain * basis->variance[bin]) : 1;
        vec_store(result + at, vec_select(vec_is_lane(0, 0), vec_fill(share * noisy[at]),
                                          vec_load(result + at)));
    }
}

/* The one slope of chroma on luma that fits the whole group, its overall mean aside. */
INLINE Vec group_slope(const SdBasis *basis, const float *chroma, const float *luma, int size,
                       float gain)
{
    Vec product = {0}, square = {0};
    for (int lane = 0; lane < size; lane += LANES)
        add_slope_terms(basis, chroma + lane, luma + lane, size, ~vec_is_lane(lane, 0), &product,
                        &square);
    return vec_fill(vec_sum(product) / (vec_sum(square) + SLOPE_PRIOR * gain));
}

INLINE void add_luma(float *block, Vec slope, const float *luma, int size)
{
    for (int at = 0; at < BINS * size; at += LANES)
        vec_store(block + at, vec_load(block + at) + slope * vec_load(luma + at));
}

/* `luma` is the result for luma, or NULL while working on that. Chroma is estimated without the
 * part that follows luma, and `noisy` and `pilot` are left so. Returns the result's weight. */
INLINE float refine_block(const SdBasis *basis, float *noisy, float *pilot, const float *luma,
                          int size, GroupNoise noise, float *result)
{
    const NoiseFactors factors = luma ? CHROMA_FACTORS : LUMA_FACTORS;
    const float gain = noise.gain;
    const Vec slope = luma ? group_slope(basis, noisy, luma, size, gain) : (Vec){0};
    if (luma) {
        add_luma(noisy, -slope, luma, size);
        add_luma(pilot, -slope, luma, size);
    }

    float theta[SD_MAX_GROUP * SD_MAX_GROUP] ALIGNED, passed = 0;
    noise.gain *= factors.ridge;
    if (regress(basis, pilot, size, noise, theta)) {
        passed = mix_patches(noisy, theta, size, result);
        shrink_bins(basis, pilot, size, factors.bins * passed * gain, result);
    } else {
        memset(result, 0, sizeof(float) * BINS * size);
    }
    shrink_mean(basis, noisy, pilot, size, factors.mean * gain, result);

    if (luma)
        add_luma(result, slope, luma, size);
    return powf(MEAN_PASSED + passed, WEIGHT_POWER);
}
