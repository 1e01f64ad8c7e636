/* What the two phases share. */
#pragma once

#include "pipeline/chain.h"

struct SdAnalysis {
    SdNoise *noise;

    SdModel *transform;  /* NULL for the 8×8 DCT */
    SdModel *dictionary; /* NULL unless the model is one */
    SdModel *model;      /* what to show and save: one of those, or the DCT */
    SdPreset *preset;    /* that it was made for */
};

gboolean sd_image_check(const SdImage *image, GError **error);

/* What noise is measured and a transform learned on: windows of the image's own channels, as an
 * array of SdPlanes. A small image is taken whole. */
GPtrArray *sd_sample_read(const SdImage *image, const SdJob *job, GError **error);

/* Adds to `windows` the luma of a first denoising, in the `count` most detailed of many windows.
 * Needs only the analysis's noise and transform. */
gboolean sd_sample_pilot(const SdImage *image, const SdAnalysis *analysis, int side, int count,
                         GPtrArray *windows, const SdJob *job, GError **error);

/* The chain that gives the result, or with `pilot_only` the luma of a quick first denoising. */
SdChain *sd_recipe_chain(const SdImage *image, const SdAnalysis *analysis,
                         const SdSettings *settings, gboolean pilot_only, GError **error);
