/* The meter's network, as its three steps share it. */
#pragma once

#include "meter/meter.h"
#include "network/network.h"

/* In the order of the weights file. */
enum {
    LAYER_BLOCK_IN,
    LAYER_BLOCK_HIDDEN,
    LAYER_BLOCK_OUT,
    LAYER_QUAD_IN,
    LAYER_QUAD_OUT,
    LAYER_CELL,

    LAYER_NEAR_IN,
    LAYER_NEAR_OUT,
    LAYER_FAR_IN,
    LAYER_FAR_OUT,

    LAYER_VOTES,
    LAYER_PICTURE,
    LAYER_PICTURE_HIDDEN,
    LAYER_PICTURE_OUT,
    LAYER_SPECTRA,
    LAYER_CONTEXT,

    LAYER_JUDGE_IN,
    LAYER_JUDGE_OUT,
    LAYER_LOCAL,
    LAYER_TONE,
    LAYER_LOCAL_HIDDEN,
    LAYER_VARIANCE,

    LAYER_PICTURE_POLICY_IN,
    LAYER_PICTURE_POLICY_OUT,
    LAYER_LOCAL_POLICY_IN,
    LAYER_LOCAL_POLICY_OUT,
    LAYER_COUNT,
};

enum {
    /* Blocks along a cell's side. */
    CELL_SIDE = 1 << (SD_CELL_LEVEL - SD_BLOCK_LEVEL),

    /* A description holds the cell's channels, then each channel for each of its blocks, and last
     * whether the cell is drawn. */
    CELL_CHANNELS = 64,
    BLOCK_CHANNELS = 16, /* and after these, the block's brightness */
    DRAWN_PLANE = CELL_CHANNELS + (BLOCK_CHANNELS + 1) * CELL_SIDE * CELL_SIDE,
    DESCRIPTION_PLANES,

    /* Cells are pooled by brightness too, at this many tones. */
    TONES = 8,
    TONE_CHANNELS = 8,
};

typedef struct SdMeterContext {
    float cells[CELL_CHANNELS]; /* added to every cell */
    /* Weighted sums over the cells at each tone; the last is the sum of the weights. */
    float tones[TONES][TONE_CHANNELS + 1];
} SdMeterContext;

/* What holds for the whole picture. */
typedef struct {
    float shapes[SD_METER_LEVELS][SD_MAX_PLANES][SD_SPECTRUM_BINS]; /* logarithms of spectra */
    float tilt;
    float clipped_sigma[2], lift[2];
    SdEmphasis threshold_factor[2];
} SdMeterVerdict;

const SdLayer *sd_meter_layers(void);

static inline int sd_block_plane(int channel, int x, int y)
{
    return CELL_CHANNELS + (channel * CELL_SIDE + y) * CELL_SIDE + x;
}

gboolean sd_meter_pool(const SdPlanes *descriptions, SdMeterContext *context,
                       SdMeterVerdict *verdict, GError **error);
/* Fills `readings` from the descriptions of the cells within SD_READ_MARGIN of it. */
#define SD_READ_MARGIN 3
gboolean sd_meter_read(const SdPlanes *descriptions, SdRect cells, const SdMeterContext *context,
                       SdPlanes *readings, GError **error);
