/* What the files of the pipeline share. An analysis is made in layers, and each layer uses only
 * finished ones: the sample, the frame, the survey, the survey's pilot, and from that the
 * dictionary and the repeats. */
#pragma once

#include "defects/specks.h"
#include "defects/stripes.h"
#include "meter/meter.h"
#include "repeats/repeats.h"
#include "tiles/tiles.h"

/* What is found afresh in every frame, whatever the preset brings. */
typedef struct {
    SdEncoding encoding;
    SdSpecks specks;
    /* Where sigma is stated, there are no stripes and the measurement is NULL. */
    SdStripes stripes;
    SdMeasurement *measurement;
} SdFrame;

/* All that the transform's passes need, and so all that a pilot does. */
typedef struct {
    SdFrame frame;
    SdNoise *noise; /* to remove: the measured, the stated or the preset's, in the frame's unit */
    SdModel *transform; /* NULL for the 8×8 DCT */
} SdSurvey;

struct SdAnalysis {
    SdSurvey survey;
    SdModel *dictionary; /* NULL unless the model is one */
    SdModel *model;      /* what to show and save: that, the transform or the DCT */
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

/* Measures the noise and learns the transform, where the preset does not bring them. The survey
 * must start as zeros, and be cleared even after a failure. */
gboolean sd_survey_take(SdSurvey *survey, const SdImage *image, const SdPreset *preset,
                        const SdJob *job, GError **error);
void sd_survey_clear(SdSurvey *survey);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SdSurvey, sd_survey_clear)

/* The chains that give a pilot's luma beside the noisy luma, the noise map, and the result. */
SdChain *sd_pilot_chain(const SdImage *image, const SdSurvey *survey);
SdChain *sd_noise_map_chain(const SdImage *image, const SdSurvey *survey);
SdChain *sd_denoising_chain(const SdImage *image, const SdAnalysis *analysis,
                            const SdSettings *settings, GError **error);

/* The `count` most detailed of many windows, as an array of SdRect. */
GArray *sd_sample_detailed(const SdImage *image, const SdEncoding *encoding, int side, int count,
                           GError **error);
/* Adds such windows of the pilot's chain to `windows`. */
gboolean sd_sample_pilot(const SdImage *image, const SdSurvey *survey, int side, int count,
                         GPtrArray *windows, const SdJob *job, GError **error);

/* Learns filters from those windows. The start is the preset's model, or else the windows' motifs
 * and the nearest of the shipped dictionaries. */
SdModel *sd_learn_filters(const GPtrArray *windows, const SdPreset *preset, SdWatchFunc watch,
                          const SdJob *job, GError **error);
/* The filter count at which ℓ0,∞ levels off, or 0 on error. It drops all but the first few windows.
 */
int sd_suggest_from_windows(GPtrArray *windows, SdSettings settings, const SdJob *job,
                            GError **error);
