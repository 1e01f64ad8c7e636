/* The bridge, at every precision, against babl's own conversions. */
#include "bridge.h"

#include <string.h>

static const GeglRectangle AREA = {-7, 11, 90, 70};
#define PIXELS ((gsize)90 * 70)

/* Grey with noise; with alpha, every seventh pixel is transparent. All the bits are in use. */
static GeglBuffer *noisy_buffer(const Babl *format, const char *model)
{
    g_autofree char *name = g_strconcat(model, " double", NULL);
    const int components = babl_format_get_n_components(format);
    g_autofree double *values = g_new(double, PIXELS *components);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (gsize i = 0; i < PIXELS * components; i++) {
        values[i] = g_rand_double_range(random, 0.4, 0.6);
        if (babl_format_has_alpha(format) && (i + 1) % ((gsize)7 * components) == 0)
            values[i] = 0;
    }
    GeglBuffer *buffer = gegl_buffer_new(&AREA, format);
    gegl_buffer_set(buffer, &AREA, 0, babl_format_with_space(name, format), values,
                    GEGL_AUTO_ROWSTRIDE);
    return buffer;
}

static void *pixels_of(GeglBuffer *buffer, const Babl *format)
{
    void *pixels = g_malloc_n(PIXELS, babl_format_get_bytes_per_pixel(format));
    gegl_buffer_get(buffer, &AREA, 1, format, pixels, GEGL_AUTO_ROWSTRIDE, GEGL_ABYSS_NONE);
    return pixels;
}

static GeglBuffer *denoised(const SdBridge *bridge, const char *overrides)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(SdPreset) preset = sd_preset_load("fast", &error);
    sd_preset_override(preset, overrides, &error);
    const SdJob job = {.threads = 1};
    g_autoptr(SdAnalysis) analysis = sd_analyse(&bridge->image, preset, &job, &error);
    GeglBuffer *result = gegl_buffer_new(&AREA, bridge->stored);
    sd_bridge_apply(bridge, analysis, &preset->settings, &AREA, result, &job, &error);
    g_assert_no_error(error);
    return result;
}

static void check_reading(const SdBridge *bridge)
{
    g_autofree float *expected = pixels_of(bridge->buffer, bridge->floats);
    const gsize count = PIXELS * babl_format_get_n_components(bridge->floats);
    g_autofree float *got = g_new(float, count);
    const SdRect all = {0, 0, AREA.width, AREA.height};
    g_assert_true(bridge->image.read(&all, got, bridge->image.data, NULL));
    for (gsize i = 0; i < count; i++)
        g_assert_cmpfloat_with_epsilon(got[i], expected[i], 1e-5);
}

static void check_writing(const SdBridge *bridge)
{
    const gsize pixel = babl_format_get_bytes_per_pixel(bridge->stored);
    const gsize colour =
        pixel / babl_format_get_n_components(bridge->stored) * bridge->image.channels;
    g_autoptr(GeglBuffer) idle = denoised(bridge, "strength=0 sigma=15");
    g_autoptr(GeglBuffer) clean = denoised(bridge, "sigma=15");
    g_autofree char *before = pixels_of(bridge->buffer, bridge->stored);
    g_autofree char *same = pixels_of(idle, bridge->stored);
    g_autofree char *after = pixels_of(clean, bridge->stored);
    g_assert_cmpmem(same, PIXELS * pixel, before, PIXELS * pixel);

    for (gsize i = 0; i < PIXELS && bridge->image.has_alpha; i++) {
        const gsize kept = i % 7 == 6 ? 0 : colour;
        g_assert_cmpmem(after + i * pixel + kept, pixel - kept, before + i * pixel + kept,
                        pixel - kept);
    }
    /* The noise had a mean size of 0.05. */
    g_autofree float *values = pixels_of(clean, bridge->floats);
    double error = 0;
    for (gsize i = 0; i < PIXELS; i++)
        error += ABS(values[i * babl_format_get_n_components(bridge->floats)] - 0.5) / PIXELS;
    g_assert_cmpfloat(error, <, 0.03);
}

static void test_precision(gconstpointer type)
{
    static const char *const models[] = {"R'G'B'A", "RGB", "R~G~B~", "YA", "Y'"};
    for (gsize i = 0; i < G_N_ELEMENTS(models); i++) {
        g_autofree char *name = g_strconcat(models[i], " ", type, NULL);
        const Babl *format = babl_format_with_space(name, babl_space("Adobish"));
        g_autoptr(GeglBuffer) buffer = noisy_buffer(format, models[i]);
        g_autoptr(SdBridge) bridge = sd_bridge_new(buffer, NULL);
        g_assert_true(bridge->stored == format);
        g_assert_cmpint(bridge->image.channels, ==, name[0] == 'Y' ? 1 : 3);
        g_assert_cmpint(bridge->image.linear, ==, !strpbrk(name, "'~"));
        check_reading(bridge);
        check_writing(bridge);
    }
}

static void test_linear_profile(void)
{
    const Babl *format = babl_format_with_space("R'G'B' u16", babl_space("ACEScg"));
    g_autoptr(GeglBuffer) buffer = gegl_buffer_new(&AREA, format);
    g_autoptr(SdBridge) bridge = sd_bridge_new(buffer, NULL);
    g_assert_true(bridge->image.linear);
}

static void test_other_formats(void)
{
    g_assert_true(sd_bridge_format(babl_format("RaGaBaA float")) == babl_format("RGBA float"));
    g_assert_true(sd_bridge_format(babl_format("Y'aA float")) == babl_format("Y'A float"));
    g_assert_true(sd_bridge_format(babl_format("CIE Lab float")) == babl_format("R'G'B' float"));
}

int main(int argc, char **argv)
{
    static const char *const types[] = {"u8", "u16", "u32", "half", "float", "double"};
    gegl_init(NULL, NULL);
    g_test_init(&argc, &argv, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(types); i++) {
        g_autofree char *path = g_strconcat("/bridge/", types[i], NULL);
        g_test_add_data_func(path, types[i], test_precision);
    }
    g_test_add_func("/bridge/linear-profile", test_linear_profile);
    g_test_add_func("/bridge/other-formats", test_other_formats);
    return g_test_run();
}
