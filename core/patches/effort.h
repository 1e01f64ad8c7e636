/* For groups.c: decides where a group is worth its time, when the noise is faint.
 *
 * Single patches have then already done nearly all there is to do in smooth places, and among
 * strong detail few patches are alike. Groups gain most between the two. */
#pragma once

#include "patches/block.h"
#include "patches/kernels.h"

/* These are levels of detail: the estimate's variance over the noise's. A patch under the first is
 * smooth. Only between the other two do groups gain from lying close together. */
static const float SMOOTH_DETAIL = 0.1f;
static const float LEAST_DENSE_DETAIL = 0.4f, MOST_DENSE_DETAIL = 20;

/* The variance of the 8×8 patch at `corner` about the tilted plane that fits it best. */
static float variance_about_plane(const SdPlanes *planes, int plane, SdPoint corner)
{
    const float *first = sd_planes_at(planes, plane, corner.x, corner.y);
    const float area = SD_DCT_SIDE * SD_DCT_SIDE, middle = (SD_DCT_SIDE - 1) / 2.0f;
    Vec sum = {0}, squares = {0}, across = {0}, down = {0};
    UNROLL
    for (int pixel = 0; pixel < SD_DCT_SIDE * SD_DCT_SIDE; pixel += LANES) {
        const IntVec place = (IntVec){LANE_NUMBERS} + pixel;
        const Vec values = load_patch_rows(first, planes->stride, pixel) - *first;
        sum += values;
        squares += values * values;
        across += values * (__builtin_convertvector(place % SD_DCT_SIDE, Vec) - middle);
        down += values * (__builtin_convertvector(place / SD_DCT_SIDE, Vec) - middle);
    }
    /* A ramp of unit slope has the variance (side² − 1) / 12. */
    const float mean = vec_sum(sum) / area, x = vec_sum(across) / area, y = vec_sum(down) / area;
    return vec_sum(squares) / area - mean * mean - (x * x + y * y) * 12 / (area - 1);
}

/* Returns 0, 1 for luma alone, or all the planes. Every other row of references is `optional`. */
static int planes_worth_grouping(const SdPassPlan *plan, const SdPlanes *estimate, SdPoint corner,
                                 const float gains[2], gboolean optional)
{
    float details[2] = {0};
    for (int plane = 0; plane < plan->planes; plane++)
        details[plane > 0] += variance_about_plane(estimate, plane, corner) /
                              (gains[plane > 0] * plan->bases[plane].mean_variance);
    const float detail = details[0] + details[1];
    if (optional)
        return detail > LEAST_DENSE_DETAIL && detail < MOST_DENSE_DETAIL;
    return details[1] > SMOOTH_DETAIL ? plan->planes : detail > SMOOTH_DETAIL;
}
