/* Finds a frame's encoding and faults, and runs the meter on its sample. */
#include "base/pixels.h"
#include "base/pool.h"
#include "pipeline/analysis.h"
#include "pipeline/stages.h"

#include <glib/gi18n-lib.h>

/* How far the noise at other tones may be from a box's own, in its variance. */
static const float MOST_GAIN = 4;

/* The windows side by side as one image, so that a chain can run on them all. */
typedef struct {
    const GPtrArray *windows;
    int channels, columns;
} Mosaic;

static gboolean read_mosaic(const SdRect *rect, float *pixels, gpointer data, GError **error)
{
    const Mosaic *mosaic = data;
    g_autoptr(SdPlanes) planes = sd_planes_new(*rect, mosaic->channels, error);
    if (!planes)
        return FALSE;
    for (int i = 0; i < (int)mosaic->windows->len; i++) {
        SdPlanes moved = *(SdPlanes *)mosaic->windows->pdata[i];
        moved.rect.x = i % mosaic->columns * moved.rect.width;
        moved.rect.y = i / mosaic->columns * moved.rect.height;
        for (int c = 0; c < mosaic->channels; c++)
            sd_planes_copy(planes, c, &moved, c);
    }
    sd_pixel_kernels()->interleave(planes, pixels);
    return TRUE;
}

static SdMeasurement *measure_windows(const SdFrame *frame, const GPtrArray *windows,
                                      const SdJob *job, GError **error)
{
    const SdRect window = ((SdPlanes *)windows->pdata[0])->rect;
    const int count = (int)windows->len, channels = frame->encoding.channels;
    /* Windows are joined only along a side that is whole cells, which keeps JPEG's grid. */
    Mosaic mosaic = {windows, channels, window.width % (1 << SD_CELL_LEVEL) ? 1 : count};
    const SdImage image = {mosaic.columns * window.width, count / mosaic.columns * window.height,
                           channels, .read = read_mosaic, .data = &mosaic};

    g_autoptr(SdChain) chain = sd_chain_new(&image);
    const SdPreparation preparation = {&frame->encoding, NULL, &frame->specks, .perceptual = TRUE};
    SdStage *prepared = sd_chain_add(chain, sd_prepare_stage(sd_chain_source(chain), &preparation));
    const SdStage *described =
        sd_chain_add(chain, sd_meter_describe_stage(prepared, &frame->encoding, 0));
    g_autoptr(SdPlanes) descriptions =
        sd_planes_new(sd_chain_bounds(chain, SD_CELL_LEVEL), described->planes, error);
    const SdJob quiet = sd_job_quiet(job);
    SdMeasurement *measurement = descriptions && sd_chain_fill(chain, descriptions, &quiet, error)
                                     ? sd_meter_measure(descriptions, &frame->encoding, error)
                                     : NULL;
    if (!measurement)
        return NULL;
    const SdEncodingKernels *encoder = sd_encoding_kernels();
    for (int i = 0; i < count; i++)
        encoder->to_opponent(&frame->encoding, measurement->noise->tilt, windows->pdata[i]);
    sd_meter_check(measurement, windows);
    for (int i = 0; i < count; i++)
        encoder->from_opponent(&frame->encoding, measurement->noise->tilt, windows->pdata[i]);
    return measurement;
}

static void encode_windows(const SdFrame *frame, const GPtrArray *windows)
{
    for (guint i = 0; i < windows->len; i++) {
        sd_encoding_kernels()->to_perceptual(&frame->encoding, windows->pdata[i]);
        sd_stripes_remove(&frame->stripes, frame->encoding.channels, windows->pdata[i]);
    }
}

gboolean sd_frame_find(SdFrame *frame, const SdImage *image, const GPtrArray *windows,
                       gboolean measure, const SdJob *job, GError **error)
{
    frame->encoding = sd_encoding_find(image, windows);
    if (measure && !sd_stripes_find(image, &frame->encoding, &frame->stripes, job, error))
        return FALSE;
    encode_windows(frame, windows);
    if (!sd_specks_find(windows, image->channels, &frame->specks, error))
        return FALSE;
    if (measure)
        frame->measurement = measure_windows(frame, windows, job, error);
    return !measure || frame->measurement;
}

/* A box holds few tones, so how the noise changes with brightness is taken from the whole frame. */
static void borrow_gain(SdNoise *noise, const SdNoise *whole)
{
    const float luma = sd_noise_step_luma(noise, SD_GAIN_STEPS / 2);
    const float here = sd_noise_gain(noise, luma), there = sd_noise_gain(whole, luma);
    for (int step = 0; step < SD_GAIN_STEPS; step++)
        noise->gain[step] = here * CLAMP(whole->gain[step] / there, 1 / MOST_GAIN, MOST_GAIN);
    memcpy(noise->brightness, whole->brightness, sizeof noise->brightness);
}

SdNoise *sd_frame_measure_box(const SdFrame *frame, const SdImage *image, SdRect box,
                              const SdJob *job, GError **error)
{
    const SdRect inside = sd_rect_intersect(box, (SdRect){0, 0, image->width, image->height});
    if (MIN(inside.width, inside.height) < SD_SMALLEST_BOX) {
        g_set_error(error, SD_ERROR, SD_ERROR_INVALID,
                    _("The box to measure the noise in must cover at least %d × %d pixels of the "
                      "image, which is %d × %d"),
                    SD_SMALLEST_BOX, SD_SMALLEST_BOX, image->width, image->height);
        return NULL;
    }
    g_autoptr(GPtrArray) windows = sd_sample_read_area(image, inside, job, error);
    if (!windows)
        return NULL;
    encode_windows(frame, windows);
    g_autoptr(SdMeasurement) measurement = measure_windows(frame, windows, job, error);
    if (!measurement)
        return NULL;
    borrow_gain(measurement->noise, frame->measurement->noise);
    return sd_noise_ref(measurement->noise);
}

void sd_frame_clear(SdFrame *frame)
{
    sd_stripes_clear(&frame->stripes);
    g_clear_pointer(&frame->measurement, sd_measurement_free);
}
