/* For groups.c: estimates a group's coefficients from the noisy ones and a pilot's. */
#pragma once

#include "transform/block.h"
#include "transform/kernels.h"

enum {
    GROUP = SD_MAX_GROUP,
    GROUP_VECTORS = GROUP / LANES
};

static const float WIENER_NOISE = 0.8f;
static const float RIDGE_NOISE = 0.7f;
static const float RIDGE_SHARE = 0.5f;
static const float ROW_NOISE = 0.0f;
static const float LATER_RESIDUAL = 1.0f;
static const float LATER_WIENER = 1.0f;
static const float LATER_RIDGE = 1.0f;
static const float LATER_SHARE = 0.5f;
static const float CASCADE = 0.0f;
static const float WEIGHT_POWER = 1.0f;
static const float ROW_WEIGHT = 0.0f;

/* Inverts a symmetric positive definite matrix in place, by Gauss–Jordan elimination. */
INLINE void invert(float *matrix)
{
    for (int pivot = 0; pivot < GROUP; pivot++) {
        const float reciprocal = 1 / matrix[pivot * GROUP + pivot];
        Vec row[GROUP_VECTORS], keep[GROUP_VECTORS];
        UNROLL
        for (int v = 0; v < GROUP_VECTORS; v++) {
            const IntVec at_pivot = (IntVec){LANE_NUMBERS} + v * LANES == pivot;
            row[v] = reciprocal * vec_select(at_pivot, vec_fill(1),
                                             vec_load(matrix + pivot * GROUP + v * LANES));
            keep[v] = vec_select(at_pivot, (Vec){0}, vec_fill(1));
        }
        UNROLL
        for (int other = 0; other < GROUP; other++) {
            float *at = matrix + other * GROUP;
            const float factor = at[pivot];
            UNROLL
            for (int v = 0; v < GROUP_VECTORS; v++)
                vec_store(at + v * LANES, keep[v] * vec_load(at + v * LANES) - factor * row[v]);
        }
        UNROLL
        for (int v = 0; v < GROUP_VECTORS; v++)
            vec_store(matrix + pivot * GROUP + v * LANES, row[v]);
    }
}

INLINE float refine_block(const SdBasis *basis, float *block, const float *pilot, const float *luma,
                          float gain, int round)
{
    enum {
        BINS = SD_SPECTRUM_BINS
    };
    float whitened[BINS * GROUP] ALIGNED, gram[GROUP * GROUP] ALIGNED, ridge[BINS * GROUP] ALIGNED;
    float row_energy[BINS];
    const float wiener_noise = WIENER_NOISE * (round ? LATER_WIENER : 1);
    const float ridge_noise = RIDGE_NOISE * (round ? LATER_RIDGE : 1);
    const float ridge_share = round ? LATER_SHARE : RIDGE_SHARE;
    const IntVec lanes = {LANE_NUMBERS};
    float total_variance = 0, total_weight = 0;

    if (round)
        for (int at = 0; at < BINS * GROUP; at += LANES)
            vec_store(block + at, vec_load(pilot + at) + LATER_RESIDUAL * (vec_load(block + at) -
                                                                           vec_load(pilot + at)));
    for (int i = 0; i < BINS; i++) {
        const float scale = 1 / __builtin_sqrtf(gain * basis->variance[i]);
        Vec e = {0};
        for (int lane = 0; lane < GROUP; lane += LANES) {
            Vec w =
                vec_select(lanes + lane == 0, (Vec){0}, scale * vec_load(pilot + i * GROUP + lane));
            e += w * w;
            vec_store(whitened + i * GROUP + lane, w);
        }
        row_energy[i] = vec_sum(e);
        total_weight += ROW_WEIGHT ? row_energy[i] / (row_energy[i] + ROW_WEIGHT) : 1;
    }
    block_multiply(gram, GROUP, whitened, 1, GROUP, whitened, GROUP, NULL, BINS);
    float trace = 0;
    for (int i = 0; i < GROUP; i++)
        trace += gram[i * GROUP + i];
    const float penalty = ridge_noise * total_weight + 1e-5f * trace + 1e-6f;
    for (int i = 0; i < GROUP; i++)
        gram[i * GROUP + i] += penalty;
    invert(gram);
    Vec squares = {0};
    for (int i = 0; i < GROUP; i++)
        for (int lane = 0; lane < GROUP; lane += LANES) {
            const Vec theta = vec_select(lanes + lane == i, vec_fill(1), (Vec){0}) -
                              penalty * vec_load(gram + i * GROUP + lane);
            squares += theta * theta;
            vec_store(gram + i * GROUP + lane, theta);
        }
    const float ridge_passed = vec_sum(squares);
    block_multiply(ridge, BINS, block, GROUP, 1, gram, GROUP, NULL, GROUP);

    Vec through = {0};
    for (int i = 0; i < BINS; i++) {
        const float variance = gain * basis->variance[i];
        const float row_share =
            (row_energy[i] + 1e-9f) / (row_energy[i] + 1e-9f + ROW_NOISE * ridge_passed);
        total_variance += variance * row_share * row_share;
        for (int lane = 0; lane < GROUP; lane += LANES) {
            const int at = i * GROUP + lane;
            const Vec r = row_share * vec_load(ridge + at);
            Vec energy = pilot_energy(pilot, luma, at);
            energy = vec_select(lanes + lane == 0, energy, energy + CASCADE * (r * r - energy));
            Vec share = energy / (energy + wiener_noise * variance);
            if (i == 0)
                share = vec_select(lanes + lane == 0, vec_fill(1), share);
            const Vec w = share * vec_load(block + at);
            vec_store(block + at, vec_select(lanes + lane == 0, w, w + ridge_share * (r - w)));
            through += share * share * variance;
        }
    }
    return __builtin_powf(vec_sum(through), WEIGHT_POWER);
}
