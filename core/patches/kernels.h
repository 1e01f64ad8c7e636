/* The vector code of the passes, and the plan that it works from. */
#pragma once

#include "base/cpu.h"
#include "patches/basis.h"

#define SD_MAX_SEARCH_RADIUS 32
#define SD_MAX_SPACING 16
#define SD_MAX_GROUP 64

/* The order of a pass's inputs. */
enum {
    SD_IN_NOISY,
    SD_IN_GAIN,
    SD_IN_ESTIMATE,
};

typedef struct {
    int planes;
    SdBasis bases[SD_MAX_PLANES]; /* all of one side */
    int refinement;
    int gain_shift; /* see sd_gain_at() */
    int spacing;    /* single patches */
    int square;     /* groups: the side of the squares of the references' chessboard */
    int radius;     /* groups: of the search */
    int group_size; /* in a refinement: SD_MAX_GROUP or half that */
    gboolean selective;
    SdRect corners; /* the top left pixels of patches that lie inside the image */
} SdPassPlan;

typedef struct {
    SdStageFunc run;
} SdSlidingKernels;
SD_DECLARE_KERNELS(SdSlidingKernels, sd_sliding_kernels)

typedef struct {
    /* The `count` patches of plane 0 nearest to the one at `corner`: itself, then by distance. */
    void (*match)(const SdPassPlan *plan, const SdPlanes *guide, SdPoint corner, int count,
                  SdPoint *group);
} SdMatchKernels;
SD_DECLARE_KERNELS(SdMatchKernels, sd_match_kernels)

typedef struct {
    /* Gives each plane's weighted sums, then each plane's weights at the patches' corners. */
    SdStageFunc sum;
    SdStageFunc average;
} SdGroupKernels;
SD_DECLARE_KERNELS(SdGroupKernels, sd_group_kernels)
