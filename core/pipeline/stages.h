/* The stages around the two models' passes. Each kernel is an SdStageFunc. */
#pragma once

#include "base/cpu.h"
#include "noise/noise.h"

/* What the stages here are given as their data. */
typedef struct {
    const SdNoise *noise;
    /* For luma and for chroma: the passes' strength, and the share of their change that is kept. */
    float strength[2], share[2];
    float grain;
    gboolean hot_pixels;
} SdTreatment;

/* From the image's channels to luma and chroma, with invalid and hot pixels painted over. */
#define SD_PREPARE_MARGIN 4
typedef struct {
    SdStageFunc run;
} SdPrepareKernels;
SD_DECLARE_KERNELS(SdPrepareKernels, sd_prepare_kernels)

#define SD_GAIN_MARGIN 2
#define SD_MERGE_MARGIN 2
typedef struct {
    SdStageFunc gain; /* from luma to the noise's gain */
    SdStageFunc halve;
    SdStageFunc subtract;
    SdStageFunc
        merge; /* adds the low frequencies of its second input, one scale up, to its first */
} SdScaleKernels;
SD_DECLARE_KERNELS(SdScaleKernels, sd_scale_kernels)

/* From the result back to the image's channels. */
#define SD_FINISH_MARGIN 1
enum {
    SD_FINISH_SOURCE,
    SD_FINISH_RESULT,
    SD_FINISH_NOISY, /* this and the next only where grain is kept */
    SD_FINISH_FINEST,
};
typedef struct {
    SdStageFunc run;
} SdFinishKernels;
SD_DECLARE_KERNELS(SdFinishKernels, sd_finish_kernels)
