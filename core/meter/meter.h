/* The noise meter: a small trained network that reads the noise place by place.
 *
 * It works in three steps. Describing turns each cell of 32×32 pixels into numbers, from that cell
 * alone. Pooling gathers the cells of a sample into a context, and into what holds for the whole
 * picture. Reading then gives the noise of each 8×8 block, from the cells around it and the
 * context. train/meter.py is the same network in PyTorch. */
#pragma once

#include "noise/noise.h"

/* A block and a cell are one pixel of the image halved this many times. */
#define SD_BLOCK_LEVEL 3
#define SD_CELL_LEVEL 5
/* The scales that the meter reads. */
#define SD_METER_LEVELS 3

/* Noise under this variance is none: a standard deviation of 0.2 in 255. It halves with each scale.
 */
#define SD_METER_FLOOR 6.15e-7f

/* The planes of a reading, with one pixel for each block. */
enum {
    /* The mean variance of a block's DCT coefficients: luma's, then chroma's, for each scale. */
    SD_READING_VARIANCE = 0,
    /* What the picture's thresholds are multiplied by here, in luma and in chroma. */
    SD_READING_THRESHOLD_FACTOR = 2 * SD_METER_LEVELS,
    SD_READING_BRIGHTNESS = SD_READING_THRESHOLD_FACTOR + 2,
    SD_READING_PLANES,
};

/* What the meter knows of one frame. */
typedef struct {
    struct SdMeterContext *context;
    SdNoise *noise;
    /* The readings' variances where the gain of `noise` is 1. */
    float variances[2 * SD_METER_LEVELS];
    /* Further factors on the thresholds at low, middle and high frequencies. */
    SdEmphasis emphasis[2];
    /* 1 where the profile describes all of the frame, falling to 0 where the noise is uneven. */
    float evenness;
} SdMeasurement;

void sd_measurement_free(SdMeasurement *measurement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SdMeasurement, sd_measurement_free)

/* From opponent planes with this tilt to the descriptions of their cells. */
SdStage sd_meter_describe_stage(SdStage *planes, const SdEncoding *encoding, float tilt);

/* Pools the descriptions of a sample. */
SdMeasurement *sd_meter_measure(const SdPlanes *descriptions, const SdEncoding *encoding,
                                GError **error);

/* Raises the finest spectra where the flat parts of the sample plainly hold more noise. The windows
 * hold opponent planes with the measurement's tilt. */
void sd_meter_check(const SdMeasurement *measurement, const GPtrArray *windows);

/* From descriptions to readings. `cells` are the bounds of the image, in cells. */
SdStage sd_meter_read_stage(SdStage *descriptions, SdRect cells, const SdMeasurement *measurement);
