/* For groups.c: estimates a group's coefficients from the noisy ones and a pilot's.
 *
 * Lane 0 holds the group's mean patch, which gets a Wiener filter. How the patches differ from it
 * is a ridge regression among the pilot's: X̂ = YΘ, with Θ = (PᵀP + nσ²I)⁻¹PᵀP. */
#pragma once

#include "transform/block.h"
#include "transform/kernels.h"

enum {
    BINS = SD_SPECTRUM_BINS
};

/* The noise terms, as shares of the variance. */
static const float MEAN_NOISE = 0.4f;
static const float RIDGE_NOISE = 0.58f;
/* How far Θ's eigenvalues are pushed towards 0 or 1: a pilot's faint patterns are mostly noise. */
static const float SHARPEN = 0.6f;
/* The pilot's energy, against the noise term, under which a group is left with its mean. */
static const float FAINTEST = 1.2f;
/* The group's mean lets noise through too: about this much, beside ‖Θ‖². */
static const float MEAN_PASSED = 0.3f;

typedef struct {
    float gain; /* of the noise in what is being denoised */
    /* Where a group is busy, its pilot has kept noise too, which looks like signal. So the noise
     * term grows by `kept` times the mean energy of the pilot's coefficients, each counted up to
     * `busy`. */
    float kept, busy;
} GroupNoise;

INLINE IntVec is_lane(int first, int lane)
{
    return (IntVec){LANE_NUMBERS} + first == lane;
}

/* Inverts a symmetric positive definite matrix in place, by Gauss–Jordan elimination. */
INLINE void invert(float *matrix, int size)
{
    for (int pivot = 0; pivot < size; pivot++) {
        const float reciprocal = 1 / matrix[pivot * size + pivot];
        Vec row[SD_MAX_GROUP / LANES], keep[SD_MAX_GROUP / LANES];
        UNROLL
        for (int v = 0; v < size / LANES; v++) {
            const IntVec at_pivot = is_lane(v * LANES, pivot);
            row[v] = reciprocal *
                     vec_select(at_pivot, vec_fill(1), vec_load(matrix + pivot * size + v * LANES));
            keep[v] = vec_select(at_pivot, (Vec){0}, vec_fill(1));
        }
        UNROLL
        for (int other = 0; other < size; other++) {
            float *at = matrix + other * size;
            const float factor = at[pivot];
            UNROLL
            for (int v = 0; v < size / LANES; v++)
                vec_store(at + v * LANES, keep[v] * vec_load(at + v * LANES) - factor * row[v]);
        }
        UNROLL
        for (int v = 0; v < size / LANES; v++)
            vec_store(matrix + pivot * size + v * LANES, row[v]);
    }
}

/* Θ, with each frequency weighed against its own noise. Row and column 0 come out as zeros.
 * Returns FALSE instead where the pilot's patches are so alike that Θ would be all but 0. */
INLINE gboolean find_mixing(const SdBasis *basis, const float *pilot, int size, GroupNoise noise,
                            float *mixing)
{
    float whitened[BINS * SD_MAX_GROUP] ALIGNED;
    Vec trace = {0}, busy = {0};
    for (int bin = 0; bin < BINS; bin++)
        for (int lane = 0; lane < size; lane += LANES) {
            const Vec value =
                vec_select(is_lane(lane, 0), (Vec){0},
                           basis->whitening[bin] * vec_load(pilot + bin * size + lane));
            vec_store(whitened + bin * size + lane, value);
            trace += value * value;
            busy += vec_min(value * value, vec_fill(noise.busy));
        }

    /* The second term keeps the condition within single precision. */
    const float penalty =
        RIDGE_NOISE * BINS * (noise.gain + noise.kept * vec_sum(busy) / (BINS * size)) +
        1e-5f * vec_sum(trace);
    if (vec_sum(trace) < FAINTEST * penalty)
        return FALSE;

    block_multiply(mixing, size, whitened, 1, size, whitened, size, NULL, BINS);
    for (int row = 0; row < size; row++)
        for (int lane = 0; lane < size; lane += LANES) {
            float *at = mixing + row * size + lane;
            vec_store(at, vec_load(at) * (1 / penalty) +
                              vec_select(is_lane(lane, row), vec_fill(1), (Vec){0}));
        }
    invert(mixing, size);
    for (int row = 0; row < size; row++)
        for (int lane = 0; lane < size; lane += LANES) {
            float *at = mixing + row * size + lane;
            vec_store(at, vec_select(is_lane(lane, row), vec_fill(1), (Vec){0}) - vec_load(at));
        }
    return TRUE;
}

/* Moves Θ towards 3Θ² − 2Θ³, and returns ‖Θ‖². */
INLINE float sharpen(float *mixing, int size)
{
    float square[SD_MAX_GROUP * SD_MAX_GROUP] ALIGNED, cube[SD_MAX_GROUP * SD_MAX_GROUP] ALIGNED;
    block_multiply(square, size, mixing, 1, size, mixing, size, NULL, size);
    block_multiply(cube, size, square, 1, size, mixing, size, NULL, size);
    Vec norm = {0};
    for (int at = 0; at < size * size; at += LANES) {
        const Vec value = (1 - SHARPEN) * vec_load(mixing + at) +
                          SHARPEN * (3 * vec_load(square + at) - 2 * vec_load(cube + at));
        vec_store(mixing + at, value);
        norm += value * value;
    }
    return vec_sum(norm);
}

/* The one slope of chroma on luma that fits the whole group, its overall mean aside. */
INLINE Vec group_slope(const SdBasis *basis, const float *chroma, const float *luma, int size,
                       float gain)
{
    Vec product = {0}, square = {0};
    for (int lane = 0; lane < size; lane += LANES)
        add_slope_terms(basis, chroma + lane, luma + lane, size, ~is_lane(lane, 0), &product,
                        &square);
    return vec_fill(vec_sum(product) / (vec_sum(square) + SLOPE_PRIOR * gain));
}

/* `luma` is the result for luma, or NULL while working on that. Overwrites `noisy` and `pilot`.
 * Returns the weight that the result deserves. */
INLINE float refine_block(const SdBasis *basis, float *noisy, float *pilot, const float *luma,
                          int size, GroupNoise noise, float *result)
{
    const float gain = noise.gain;
    const Vec slope = luma ? group_slope(basis, noisy, luma, size, gain) : (Vec){0};
    for (int at = 0; luma && at < BINS * size; at += LANES) {
        vec_store(noisy + at, vec_load(noisy + at) - slope * vec_load(luma + at));
        vec_store(pilot + at, vec_load(pilot + at) - slope * vec_load(luma + at));
    }

    float mixing[SD_MAX_GROUP * SD_MAX_GROUP] ALIGNED;
    float passed = 0;
    if (find_mixing(basis, pilot, size, noise, mixing)) {
        passed = sharpen(mixing, size);
        block_multiply(result, BINS, noisy, size, 1, mixing, size, NULL, size);
    } else {
        memset(result, 0, sizeof(float) * BINS * size);
    }

    for (int bin = 0; bin < BINS; bin++) {
        const int at = bin * size;
        const Vec energy = vec_load(pilot + at) * vec_load(pilot + at);
        const Vec share =
            bin ? energy / (energy + MEAN_NOISE * gain * basis->variance[bin]) : vec_fill(1);
        vec_store(result + at,
                  vec_select(is_lane(0, 0), share * vec_load(noisy + at), vec_load(result + at)));
    }
    for (int at = 0; luma && at < BINS * size; at += LANES)
        vec_store(result + at, vec_load(result + at) + slope * vec_load(luma + at));
    return 1 / (MEAN_PASSED + passed);
}
