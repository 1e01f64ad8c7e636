/* What the meter's network sees of a picture: statistics of 8×8 blocks. */
#pragma once

#include "meter/meter.h"
#include "network/network.h"

/* For each plane of a block, and for its planes together. */
#define SD_PLANE_FEATURES 16
#define SD_JOINT_FEATURES 10
#define SD_BLOCK_FEATURES (3 * SD_PLANE_FEATURES + SD_JOINT_FEATURES)
/* At full scale, luma is also seen on a grid half a block further on. JPEG leaves its marks on one
 * grid alone, so the two tell it from other smoothing. */
#define SD_FINEST_FEATURES (SD_BLOCK_FEATURES + SD_PLANE_FEATURES)
/* Those that are also read outside the network. */
enum {
    SD_FEATURE_BRIGHTNESS = 0,
    SD_FEATURE_LOWEST_RING = 1, /* of luma; the logarithm of its energy */
    SD_FEATURE_AT_FLOOR = 3 * SD_PLANE_FEATURES + 6,
    SD_FEATURE_REPEATED = SD_FEATURE_AT_FLOOR + 2,
};

/* The features of an area of whole cells, at each of the meter's scales. */
gboolean sd_meter_features(const SdEncoding *encoding, float tilt, const SdPlanes *planes,
                           SdRect area, const SdMaps features[SD_METER_LEVELS], GError **error);

typedef struct {
    /* Fills `out` for the blocks of `area`, row by row, from opponent planes with this tilt. With
     * SD_FINEST_FEATURES channels it reads half a block past the area. */
    void (*extract)(const SdEncoding *encoding, float tilt, const SdPlanes *planes, SdRect area,
                    SdMaps out);
} SdFeatureKernels;
SD_DECLARE_KERNELS(SdFeatureKernels, sd_feature_kernels)
