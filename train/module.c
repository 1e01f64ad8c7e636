/* The parts of the core that training needs, for Python's ctypes. Pixels are interleaved floats. */
#include "base/pixels.h"
#include "meter/features.h"
#include "pipeline/analysis.h"

void train_features(const float *pixels, int width, int height, int channels, float found[3],
                    float *finest, float *middle, float *coarsest);
int train_outliers(const float *pixels, int width, int height, int channels, int most,
                   SdPoint *points, float *inputs);
void train_denoise(const float *pixels, int width, int height, int channels, int count,
                   const float *factors, float *results, float *tilt);

static SdPlanes *encode(const float *pixels, SdRect rect, int channels, SdEncoding *encoding)
{
    SdPlanes *planes = sd_planes_new(rect, channels, NULL);
    sd_pixel_kernels()->split(pixels, planes);
    g_autoptr(GPtrArray) windows = g_ptr_array_new();
    g_ptr_array_add(windows, planes);
    *encoding = sd_encoding_find(&(SdImage){rect.width, rect.height, channels}, windows);
    sd_encoding_kernels()->to_perceptual(encoding, planes);
    return planes;
}

/* The picture is whole cells, with half a block more on every side. */
void train_features(const float *pixels, int width, int height, int channels, float found[3],
                    float *finest, float *middle, float *coarsest)
{
    const SdRect area = {0, 0, width - 8, height - 8};
    SdEncoding encoding;
    g_autoptr(SdPlanes) planes = encode(pixels, sd_rect_grow(area, 4), channels, &encoding);
    sd_encoding_kernels()->to_opponent(&encoding, 0, planes);
    memcpy(found, (float[]){encoding.scale, encoding.floor, encoding.ceiling}, 3 * sizeof(float));

    g_auto(SdArena) arena = {0};
    SdMaps maps[SD_METER_LEVELS];
    for (int level = 0; level < SD_METER_LEVELS; level++)
        maps[level] = sd_maps_new(&arena, level ? SD_BLOCK_FEATURES : SD_FINEST_FEATURES,
                                  area.width * area.height >> 2 * (SD_BLOCK_LEVEL + level), 0);
    sd_meter_features(&encoding, 0, planes, area, maps, NULL);
    float *const outputs[] = {finest, middle, coarsest};
    for (int level = 0; level < SD_METER_LEVELS; level++)
        for (int channel = 0; channel < maps[level].channels; channel++)
            memcpy(outputs[level] + channel * maps[level].places, sd_maps_row(maps[level], channel),
                   sizeof(float) * maps[level].places);
}

/* Describes at most `most` outliers, evenly chosen, of a picture with SD_SPECK_SIGHT pixels to
 * spare on every side. Returns how many there are in all. */
int train_outliers(const float *pixels, int width, int height, int channels, int most,
                   SdPoint *points, float *inputs)
{
    const SdRect area = {0, 0, width - 2 * SD_SPECK_SIGHT, height - 2 * SD_SPECK_SIGHT};
    SdEncoding encoding;
    g_autoptr(SdPlanes) planes =
        encode(pixels, sd_rect_grow(area, SD_SPECK_SIGHT), channels, &encoding);
    g_autoptr(GPtrArray) windows = g_ptr_array_new();
    g_ptr_array_add(windows, planes);
    const float least = sd_specks_least(windows, channels);
    g_autoptr(GArray) outliers = g_array_new(FALSE, FALSE, sizeof(SdPoint));
    sd_outlier_kernels()->find(planes, channels, area, least, outliers);
    const int count = MIN((int)outliers->len, most);
    for (int i = 0; i < count; i++) {
        points[i] = g_array_index(outliers, SdPoint, i * outliers->len / count);
        sd_outlier_kernels()->describe(planes, channels, points[i], least,
                                       inputs + i * SD_SPECK_INPUTS, 1);
    }
    return (int)outliers->len;
}

typedef struct {
    float *pixels;
    int width, channels;
} Canvas;

static void copy_rect(const Canvas *canvas, const SdRect *rect, float *packed, gboolean to_canvas)
{
    const int length = rect->width * canvas->channels;
    for (int y = rect->y; y < rect->y + rect->height; y++, packed += length) {
        float *row = canvas->pixels + (y * canvas->width + rect->x) * canvas->channels;
        memcpy(to_canvas ? row : packed, to_canvas ? packed : row, sizeof(float) * length);
    }
}

static gboolean read_canvas(const SdRect *rect, float *pixels, gpointer canvas,
                            G_GNUC_UNUSED GError **error)
{
    copy_rect(canvas, rect, pixels, FALSE);
    return TRUE;
}

static gboolean write_canvas(const SdRect *rect, const float *pixels, gpointer canvas,
                             G_GNUC_UNUSED GError **error)
{
    copy_rect(canvas, rect, (float *)pixels, TRUE);
    return TRUE;
}

/* Denoises once with the thresholds multiplied by each factor. Gives the tilt that was used. */
void train_denoise(const float *pixels, int width, int height, int channels, int count,
                   const float *factors, float *results, float *tilt)
{
    Canvas canvas = {(float *)pixels, width, channels};
    const SdImage image = {width, height, channels, .read = read_canvas, .data = &canvas};
    const SdJob job = {.threads = 1};
    g_autoptr(SdPreset) preset = sd_preset_load(SD_DEFAULT_PRESET, NULL);
    preset->settings.learn_iterations = 0;
    preset->settings.hot_pixels = FALSE;
    g_autoptr(SdAnalysis) analysis = sd_analyse(&image, preset, &job, NULL);
    *tilt = analysis->survey.noise->tilt;
    for (int i = 0; i < count; i++) {
        Canvas result = {results + (gsize)i * width * height * channels, width, channels};
        analysis->survey.noise->threshold_factor[0] = analysis->survey.noise->threshold_factor[1] =
            factors[i];
        sd_apply(&image, analysis, &preset->settings, &(SdRect){0, 0, width, height}, write_canvas,
                 &result, &job, NULL);
    }
}
