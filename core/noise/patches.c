#include "noise/patches.h"
#include "base/pixels.h"
#include "base/pool.h"

#include <cblas.h>
#include <math.h>

enum {
    SIDE = SD_SPECTRUM_SIDE,
    BINS = SD_SPECTRUM_BINS,
    BATCH = 64
};

/* At full scale; each coarser one gets half as many. */
static const int MOST_PATCHES = 10000;
/* Shares of a patch's values that are clipped, and of its pixels that equal their neighbours. */
static const float MOST_CLIPPED = 0.45f;
static const float MOST_REPEATED = 0.5f;
/* Clipping a share q of Gaussian noise leaves about (1 − q) to this power of its variance. */
static const float CLIPPING_POWER = 1.65f;

/* Luma and chroma, then a plane of the share of channels that are clipped, and one of the share of
 * neighbours to the right and below that repeat the pixel. */
static SdPlanes *annotate(const SdEncoding *encoding, const SdPlanes *window, GError **error)
{
    const int channels = encoding->channels, width = window->rect.width,
              height = window->rect.height;
    SdPlanes *planes = sd_planes_new((SdRect){0, 0, width, height}, channels + 2, error);
    if (!planes)
        return NULL;
    memcpy(planes->data, window->data, sizeof(float) * channels * height * window->stride);
    sd_encoding_kernels()->mark(encoding, planes);
    sd_encoding_kernels()->to_opponent(encoding, planes);
    return planes;
}

static float patch_mean(const SdPlanes *planes, int plane, int x, int y)
{
    float columns[SIDE] = {0}, sum = 0;
    const float *corner = sd_planes_at(planes, plane, x, y);
    for (gssize row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            columns[column] += corner[row * planes->stride + column];
    for (int column = 0; column < SIDE; column++)
        sum += columns[column];
    return sum / BINS;
}

static void take_patches(SdPatchSet *set, const SdPlanes *planes, int step)
{
    for (int y = 0; y + SIDE <= planes->rect.height; y += step)
        for (int x = 0; x + SIDE <= planes->rect.width; x += step) {
            const float brightness = patch_mean(planes, 0, x, y);
            if (isnan(brightness))
                continue;
            set->looked_at++;
            const float clipped = patch_mean(planes, set->planes, x, y);
            if (clipped > MOST_CLIPPED || patch_mean(planes, set->planes + 1, x, y) > MOST_REPEATED)
                continue;
            float *pixels = set->memory + (gsize)set->count * set->planes * BINS;
            set->patches[set->count++] = (SdPatch){
                brightness, clipped > 0 ? powf(1 - clipped, CLIPPING_POWER) : 1, pixels, 0};
            for (int plane = 0; plane < set->planes; plane++)
                for (int row = 0; row < SIDE; row++, pixels += SIDE)
                    memcpy(pixels, sd_planes_at(planes, plane, x, y + row), sizeof(float) * SIDE);
        }
}

static void measure_texture(SdPatch *patch)
{
    patch->texture = 0;
#pragma GCC unroll 64
    for (int bin = 0; bin < BINS; bin++)
        if (sd_is_texture_bin(bin))
            patch->texture += patch->coefficients[bin] * patch->coefficients[bin];
}

static void transform_patches(const SdPatchSet *set)
{
    SD_SERIAL_BLAS;
    float line[BINS], dct[BINS * BINS], pixels[BATCH * BINS];
    for (int i = 0; i < BINS; i++)
        line[i] = sd_dct_weight(i / SIDE, i % SIDE, SIDE);
    for (int pixel = 0; pixel < BINS; pixel++)
        for (int bin = 0; bin < BINS; bin++)
            dct[pixel * BINS + bin] =
                line[bin / SIDE * SIDE + pixel / SIDE] * line[bin % SIDE * SIDE + pixel % SIDE];

    const int total = set->count * set->planes;
    for (int first = 0; first < total; first += BATCH) {
        const int count = MIN(BATCH, total - first);
        float *batch = set->memory + (gsize)first * BINS;
        memcpy(pixels, batch, sizeof(float) * count * BINS);
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, count, BINS, BINS, 1, pixels, BINS,
                    dct, BINS, 0, batch, BINS);
    }
    for (int i = 0; i < set->count; i++)
        measure_texture(&set->patches[i]);
}

static int count_patches(const GPtrArray *windows, int level, int step)
{
    int count = 0;
    for (guint i = 0; i < windows->len; i++) {
        const SdRect rect = ((const SdPlanes *)windows->pdata[i])->rect;
        count += MAX((rect.width >> level) - SIDE + step, 0) / step *
                 (MAX((rect.height >> level) - SIDE + step, 0) / step);
    }
    return count;
}

static gboolean take_window(SdPatchSet sets[SD_MAX_LEVELS], const int steps[SD_MAX_LEVELS],
                            const SdEncoding *encoding, const SdPlanes *window, GError **error)
{
    g_autoptr(SdPlanes) planes = annotate(encoding, window, error);
    for (int level = 0; planes; level++) {
        take_patches(&sets[level], planes, steps[level]);
        if (level + 1 == SD_MAX_LEVELS)
            return TRUE;
        g_autoptr(SdPlanes) fine = g_steal_pointer(&planes);
        planes = sd_planes_new((SdRect){0, 0, fine->rect.width / 2, fine->rect.height / 2},
                               fine->count, error);
        if (planes)
            sd_pixel_kernels()->halve(fine, planes);
    }
    return FALSE;
}

gboolean sd_patch_sets_fill(SdPatchSet sets[SD_MAX_LEVELS], const SdEncoding *encoding,
                            const GPtrArray *windows, GError **error)
{
    int steps[SD_MAX_LEVELS];
    for (int level = 0; level < SD_MAX_LEVELS; level++) {
        /* An odd step cannot lock onto JPEG's blocks. */
        steps[level] = 3;
        while (count_patches(windows, level, steps[level]) > MOST_PATCHES >> level &&
               steps[level] < SD_NOISE_WINDOW_SIDE)
            steps[level] += 2;
        const int most = count_patches(windows, level, steps[level]);
        sets[level] = (SdPatchSet){encoding->channels, 0, 0, g_new(SdPatch, most),
                                   sd_floats_new((gsize)most * encoding->channels * BINS, error)};
        if (!sets[level].memory)
            return FALSE;
    }
    for (guint i = 0; i < windows->len; i++)
        if (!take_window(sets, steps, encoding, windows->pdata[i], error))
            return FALSE;
    for (int level = 0; level < SD_MAX_LEVELS; level++)
        transform_patches(&sets[level]);
    return TRUE;
}

void sd_patch_set_tilt(const SdPatchSet *set, float tilt)
{
    for (SdPatch *patch = set->patches; patch < set->patches + set->count; patch++) {
        for (int bin = 0; bin < BINS; bin++)
            patch->coefficients[bin] -= tilt * patch->coefficients[2 * BINS + bin];
        patch->brightness = patch->coefficients[0] / SIDE;
        measure_texture(patch);
    }
}

/* Hoare's selection. */
float sd_nth_smallest(float *values, int count, int rank)
{
    for (int low = 0, high = count - 1; low < high;) {
        const float pivot = values[rank];
        int left = low, right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                const float swapped = values[left];
                values[left++] = values[right];
                values[right--] = swapped;
            }
        }
        low = right < rank ? left : low;
        high = left > rank ? right : high;
    }
    return values[rank];
}

void sd_patch_sets_clear(SdPatchSet sets[SD_MAX_LEVELS])
{
    for (int level = 0; level < SD_MAX_LEVELS; level++) {
        g_free(sets[level].patches);
        sd_floats_free(sets[level].memory);
    }
}
