/* The stages around the two models' passes. Each kernel is an SdStageFunc. */
#pragma once

#include "defects/specks.h"
#include "defects/stripes.h"
#include "meter/meter.h"
#include "noise/policy.h"

/* From the image's channels to luma and chroma, without stripes, specks or invalid pixels. */
typedef struct {
    const SdEncoding *encoding;
    const SdStripes *stripes; /* or NULL to leave them */
    const SdSpecks *specks;   /* likewise */
    float tilt;
    gboolean perceptual; /* the source has been encoded already */
} SdPreparation;
SdStage sd_prepare_stage(SdStage *source, const SdPreparation *preparation);

/* The gain of stated noise, from the mean luma of each place. */
SdStage sd_stated_gain_stage(SdStage *luma, const SdPolicy *policy);
/* The gain of luma and of chroma at one of the meter's scales. */
SdStage sd_measured_gain_stage(SdStage *readings, const SdMeasurement *measurement,
                               const SdPolicy *policy, int level);
/* From the gain at full scale to the noise's standard deviation at each pixel. */
SdStage sd_noise_map_stage(SdStage *gain, const SdNoise *noise);

/* `amount` is the setting "detail". */
SdStage sd_detail_stage(const SdNoisyImage *image, SdStage *result, const SdNoise *noise,
                        float amount);

#define SD_MERGE_MARGIN 2
typedef struct {
    SdStageFunc halve;
    SdStageFunc subtract;
    SdStageFunc
        merge; /* adds the low frequencies of its second input, one scale up, to its first */
} SdScaleKernels;
SD_DECLARE_KERNELS(SdScaleKernels, sd_scale_kernels)

/* From the result back to the image's channels. */
typedef struct {
    const SdEncoding *encoding;
    SdPolicy policy;
    float grain;
    float step; /* see SdImage */
} SdFinish;
#define SD_FINISH_MARGIN 1
enum {
    SD_FINISH_SOURCE,
    SD_FINISH_RESULT,
    SD_FINISH_NOISY,  /* only where grain, or a share of the noise, is kept */
    SD_FINISH_FINEST, /* only where grain is kept */
};
typedef struct {
    SdStageFunc run;
} SdFinishKernels;
SD_DECLARE_KERNELS(SdFinishKernels, sd_finish_kernels)
