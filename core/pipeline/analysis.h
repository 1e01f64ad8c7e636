/* What the two phases share. */
#pragma once

#include "defects/specks.h"
#include "defects/stripes.h"
#include "meter/meter.h"
#include "pipeline/chain.h"
#include "repeats/repeats.h"

/* What is found afresh in every frame, whatever the preset brings. */
typedef struct {
    SdEncoding encoding;
    SdSpecks specks;
    /* Where sigma is stated, there are no stripes and the measurement is NULL. */
    SdStripes stripes;
    SdMeasurement *measurement;
} SdFrame;

struct SdAnalysis {
    SdFrame frame;
    SdNoise *noise; /* to remove: the measured, the stated or the preset's, in the frame's unit */

    SdModel *transform;  /* NULL for the 8×8 DCT */
    SdModel *dictionary; /* NULL unless the model is one */
    SdModel *model;      /* what to show and save: one of those, or the DCT */
    SdRepeats *repeats;  /* NULL unless they are pooled */
    SdPreset *preset;    /* that it was made for */
};

/* The settings that the transform beside a dictionary is learned with. It only makes the pilot. */
SdSettings sd_pilot_settings(void);

gboolean sd_image_check(const SdImage *image, GError **error);

/* What noise is measured and a transform learned on: windows of the image's own channels, all of
 * one size, as an array of SdPlanes. A small image is taken whole. */
GPtrArray *sd_sample_read(const SdImage *image, const SdJob *job, GError **error);
/* The same within an area. */
GPtrArray *sd_sample_read_area(const SdImage *image, SdRect area, const SdJob *job, GError **error);

/* Fills a frame from a sample, and leaves its windows perceptual and without stripes. */
gboolean sd_frame_find(SdFrame *frame, const SdImage *image, const GPtrArray *windows,
                       gboolean measure, const SdJob *job, GError **error);
/* The noise in a box of the frame, which must lie at least partly inside the image. */
SdNoise *sd_frame_measure_box(const SdFrame *frame, const SdImage *image, SdRect box,
                              const SdJob *job, GError **error);
void sd_frame_clear(SdFrame *frame);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SdFrame, sd_frame_clear)

/* Adds to `windows` the luma of a first denoising, and as a second plane the noisy luma, in the
 * `count` most detailed of many windows. Needs only the analysis's frame, noise and transform. */
gboolean sd_sample_pilot(const SdImage *image, const SdAnalysis *analysis, int side, int count,
                         GPtrArray *windows, const SdJob *job, GError **error);
/* The same for the store of repeats, which takes a small image whole. */
gboolean sd_sample_examples(const SdImage *image, const SdAnalysis *analysis, GPtrArray *windows,
                            const SdJob *job, GError **error);

/* The chain that gives the result, or with `pilot_only` the two planes of sd_sample_pilot(). */
SdChain *sd_recipe_chain(const SdImage *image, const SdAnalysis *analysis,
                         const SdSettings *settings, gboolean pilot_only, GError **error);
/* The chain of sd_map_noise(). */
SdChain *sd_noise_map_chain(const SdImage *image, const SdAnalysis *analysis);
