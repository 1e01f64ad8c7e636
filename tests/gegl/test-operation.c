/* sparse:denoise in a graph: asked in chunks as GIMP asks, and while its input changes. */
#include "bridge.h"

#include <gegl-plugin.h>
#include <string.h>

/* Wider than one of the operation's blocks, and away from the origin. */
static const GeglRectangle AREA = {-30, 5, 1100, 100};
#define BYTES ((gsize)1100 * 100 * 3)
#define FORMAT babl_format("R'G'B' u8")

typedef struct {
    GeglBuffer *input;
    GeglNode *graph, *denoise;
    int analyses, runs, complaints;
} Fixture;

static void count_work(const char *domain, GLogLevelFlags level, const char *message, gpointer data)
{
    Fixture *fixture = data;
    fixture->analyses += g_str_has_prefix(message, "analysing");
    fixture->runs += g_str_has_prefix(message, "denoising");
    fixture->complaints += (level & G_LOG_LEVEL_MESSAGE) != 0;
    if (level & G_LOG_FLAG_FATAL)
        g_log_default_handler(domain, level, message, NULL);
}

static void paint_noise(GeglBuffer *buffer, const GeglRectangle *rect, int amount)
{
    g_autofree guint8 *pixels = g_malloc(BYTES);
    g_autoptr(GRand) random = g_rand_new_with_seed(amount);
    for (gsize i = 0; i < BYTES; i++)
        pixels[i] = 100 + 50 * (i / 3 % 1100 / 37 % 2) + g_rand_int_range(random, -amount, amount);
    gegl_buffer_set(buffer, rect, 0, FORMAT, pixels, GEGL_AUTO_ROWSTRIDE);
}

static void choose(GeglNode *node, const char *property, const char *word)
{
    GEnumClass *choices = G_PARAM_SPEC_ENUM(gegl_node_find_property(node, property))->enum_class;
    gegl_node_set(node, property, g_enum_get_value_by_nick(choices, word)->value, NULL);
}

static void set_up(Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
    g_log_set_default_handler(count_work, fixture);
    fixture->input = gegl_buffer_new(&AREA, FORMAT);
    paint_noise(fixture->input, &AREA, 20);
    fixture->graph = gegl_node_new();
    fixture->denoise = gegl_node_new_child(fixture->graph, "operation", "sparse:denoise", NULL);
    gegl_node_link(gegl_node_new_child(fixture->graph, "operation", "gegl:buffer-source", "buffer",
                                       fixture->input, NULL),
                   fixture->denoise);
    choose(fixture->denoise, "preset", "fast");
}

static void tear_down(Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
    g_object_unref(fixture->graph);
    g_object_unref(fixture->input);
    g_log_set_default_handler(g_log_default_handler, NULL);
}

/* The operation, in chunks, must give the bits of one call of the core with that preset. */
static void assert_gives(Fixture *fixture, const char *name, const char *overrides)
{
    g_autofree guint8 *got = g_malloc0(BYTES), *expected = g_malloc(BYTES);
    for (int y = 0; y < AREA.height; y += 50)
        for (int x = 0; x < AREA.width; x += 100)
            gegl_node_blit(fixture->denoise, 1, GEGL_RECTANGLE(AREA.x + x, AREA.y + y, 100, 50),
                           FORMAT, got + (gsize)3 * (y * AREA.width + x), 3 * AREA.width,
                           GEGL_BLIT_DEFAULT);

    g_autoptr(SdPreset) preset = sd_preset_load(name, NULL);
    g_assert_true(sd_preset_override(preset, overrides, NULL));
    g_autoptr(SdBridge) bridge = sd_bridge_new(fixture->input, NULL);
    const SdJob job = {0};
    g_autoptr(SdAnalysis) analysis = sd_analyse(&bridge->image, preset, &job, NULL);
    g_autoptr(GeglBuffer) result = gegl_buffer_new(&AREA, FORMAT);
    g_assert_true(sd_bridge_apply(bridge, analysis, &preset->settings, &AREA, result, &job, NULL));
    gegl_buffer_get(result, &AREA, 1, FORMAT, expected, GEGL_AUTO_ROWSTRIDE, GEGL_ABYSS_NONE);
    g_assert_cmpmem(got, BYTES, expected, BYTES);
}

static void test_work_is_done_once(Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
    assert_gives(fixture, "fast", "");
    assert_gives(fixture, "fast", "");
    g_assert_cmpint(fixture->runs, ==, 2);
    gegl_node_set(fixture->denoise, "luminance", 0.5, "grain", 0.25, NULL);
    assert_gives(fixture, "fast", "luminance=0.5 grain=0.25");
    g_assert_cmpint(fixture->analyses, ==, 1);
}

static void test_changed_input(Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
    assert_gives(fixture, "fast", "");
    paint_noise(fixture->input, GEGL_RECTANGLE(0, 5, 500, 100), 60);
    assert_gives(fixture, "fast", "");
    g_assert_cmpint(fixture->analyses, ==, 2);
}

/* As for an export, for which GIMP duplicates the layer and its effects. */
static void test_duplicate(Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
    assert_gives(fixture, "fast", "");
    Fixture copy = {0};
    set_up(&copy, NULL);
    assert_gives(&copy, "fast", "");
    g_assert_cmpint(copy.analyses + copy.runs, ==, 0);

    paint_noise(copy.input, GEGL_RECTANGLE(1069, 104, 1, 1), 90);
    assert_gives(&copy, "fast", "");
    assert_gives(fixture, "fast", "");
    g_assert_cmpint(copy.analyses, ==, 1);
    tear_down(&copy, NULL);
}

static void test_advanced_settings(Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
    gegl_node_set(fixture->denoise, "sigma", 4.0, "learn-iterations", 2, NULL);
    assert_gives(fixture, "fast", "");
    gegl_node_set(fixture->denoise, "customise", TRUE, NULL);
    g_autoptr(GString) overrides = g_string_new(NULL);
    for (const SdSetting *setting = sd_settings_list(); setting->key; setting++) {
        g_autofree char *fallback = sd_setting_format(setting, setting->fallback);
        if (!(setting->flags & (SD_SETTING_BASIC | SD_SETTING_EFFORT)) &&
            setting->type != SD_SETTING_BOX)
            g_string_append_printf(overrides, "%s=%s ", setting->key, fallback);
    }
    assert_gives(fixture, "fast", g_string_append(overrides, "sigma=4 learn-iterations=2")->str);
}

static void test_preset_text(Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
    g_autoptr(SdPreset) preset = sd_preset_load("fast", NULL);
    preset->settings.colour = 0.5;
    g_autofree char *text = sd_preset_to_text(preset);
    choose(fixture->denoise, "preset", "text");
    gegl_node_set(fixture->denoise, "preset-text", text, "colour", 0.5, NULL);
    assert_gives(fixture, "fast", "colour=0.25");

    gegl_node_set(fixture->denoise, "preset-text", "no preset", NULL);
    assert_gives(fixture, "fast", "strength=0");
    g_assert_cmpint(fixture->complaints, ==, 1);
}

static void test_a_script_adjusts_the_preset(Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
    choose(fixture->denoise, "preset", "film-scan");
    choose(fixture->denoise, "effort", "fast");
    gegl_node_set(fixture->denoise, "grain", -0.25, "shadows", 0.5, "noise-from", "40,0,30,90",
                  NULL);
    assert_gives(fixture, "film-scan", "effort=fast grain=0.25 shadows=0.5 noise-from=40,0,30,90");
}

static void ignore_change(void)
{
}

static void run_idle_work(void)
{
    while (g_main_context_iteration(NULL, FALSE))
        ;
}

/* As GIMP's dialog does. */
static void watch(const Fixture *fixture)
{
    g_signal_connect(fixture->denoise, "notify::values-of", ignore_change, NULL);
    run_idle_work();
}

static double shown(const Fixture *fixture, const char *property)
{
    double value = 0;
    run_idle_work();
    gegl_node_get(fixture->denoise, property, &value, NULL);
    return value;
}

static void test_a_dialog_shows_real_values(Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
    choose(fixture->denoise, "preset", "film-scan");
    choose(fixture->denoise, "effort", "fast");
    gegl_node_set(fixture->denoise, "grain", 0.25, NULL);
    watch(fixture);
    g_assert_cmpfloat(shown(fixture, "grain"), ==, 0.75);
    assert_gives(fixture, "film-scan", "effort=fast grain=0.75");

    gegl_node_set(fixture->denoise, "grain", 0.0, "customise", TRUE, NULL);
    g_assert_cmpfloat(shown(fixture, "grain"), ==, 0);
    assert_gives(fixture, "film-scan", "effort=fast grain=0");

    choose(fixture->denoise, "preset", "colour-only");
    assert_gives(fixture, "colour-only", "effort=fast");
    g_assert_cmpfloat(shown(fixture, "luminance"), ==, 0);
    gegl_node_set(fixture->denoise, "luminance", 0.5, NULL);
    assert_gives(fixture, "colour-only", "effort=fast luminance=0.5");

    gegl_node_set(fixture->denoise, "noise-from", "10,1", NULL);
    assert_gives(fixture, "fast", "strength=0");
    run_idle_work();
    g_autofree char *problem = NULL;
    gegl_node_get(fixture->denoise, "problem", &problem, NULL);
    g_assert_nonnull(strstr(problem, "10,1"));
    g_assert_cmpint(fixture->complaints, ==, 0);
}

static void test_saved_preset(Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
    g_autoptr(SdPreset) preset = sd_preset_load("fast", NULL);
    g_autoptr(SdBridge) bridge = sd_bridge_new(fixture->input, NULL);
    preset->noise = sd_measure(&bridge->image, &(SdJob){0}, NULL);
    preset->settings.grain = 0.5;
    g_assert_true(sd_preset_save(preset, "My series", NULL));
    g_object_unref(gegl_node_new_child(NULL, "operation", "sparse:denoise", NULL));

    choose(fixture->denoise, "preset", "saved:My series");
    assert_gives(fixture, "My series", "");
    gegl_node_set(fixture->denoise, "luminance", 0.5, NULL);
    assert_gives(fixture, "My series", "luminance=0.5");
    g_assert_cmpint(fixture->analyses, ==, 1);

    /* What an XCF would store needs nothing of the user's. */
    int number = -1;
    g_autofree char *text = NULL;
    gegl_node_get(fixture->denoise, "preset", &number, "preset-text", &text, NULL);
    g_assert_cmpint(number, ==, 0);
    g_assert_nonnull(strstr(text, "[Noise]"));
}

/* The graph in which GIMP puts an effect, for a selection at 300,20 of 500 × 60 pixels. */
static void test_selection(Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
    static guint8 expected[500 * 60 * 3], got[sizeof expected];
    gegl_node_blit(fixture->denoise, 1, GEGL_RECTANGLE(300, 20, 500, 60), FORMAT, expected,
                   GEGL_AUTO_ROWSTRIDE, GEGL_BLIT_DEFAULT);
    g_object_set_data(G_OBJECT(fixture->graph), "gimp-gegl-node-underlying-operation",
                      fixture->denoise);
    gegl_node_link_many(gegl_node_get_producer(fixture->denoise, "input", NULL),
                        gegl_node_new_child(fixture->graph, "operation", "gegl:translate", "x",
                                            -300.0, "y", -20.0, NULL),
                        gegl_node_new_child(fixture->graph, "operation", "gegl:crop", "width",
                                            500.0, "height", 60.0, NULL),
                        fixture->denoise, NULL);
    gegl_node_blit(fixture->denoise, 1, GEGL_RECTANGLE(0, 0, 500, 60), FORMAT, got,
                   GEGL_AUTO_ROWSTRIDE, GEGL_BLIT_DEFAULT);
    g_assert_cmpmem(got, sizeof got, expected, sizeof expected);

    paint_noise(fixture->input, GEGL_RECTANGLE(0, 5, 200, 100), 60);
    gegl_node_blit(fixture->denoise, 1, GEGL_RECTANGLE(0, 0, 500, 60), FORMAT, got,
                   GEGL_AUTO_ROWSTRIDE, GEGL_BLIT_DEFAULT);
    g_assert_cmpint(fixture->analyses, ==, 2);
}

/* Zoomed out, GEGL renders a smaller level of each operation, and nothing at full size. */
static void test_mipmap(Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
    GeglNode *source = gegl_node_get_producer(fixture->denoise, "input", NULL);
    GeglNode *there = gegl_node_new_child(fixture->graph, "operation", "gegl:invert-gamma", NULL);
    GeglNode *back = gegl_node_new_child(fixture->graph, "operation", "gegl:invert-gamma", NULL);
    GeglNode *after = gegl_node_new_child(fixture->graph, "operation", "gegl:invert-linear", NULL);
    gegl_node_link_many(source, there, back, fixture->denoise, after, NULL);

    const GeglRectangle half = {100, 8, 400, 40};
    guint8 got[400 * 40 * 3], expected[sizeof got];
    g_object_set(gegl_config(), "mipmap-rendering", TRUE, NULL);
    gegl_node_blit(after, 0.5, &half, FORMAT, got, GEGL_AUTO_ROWSTRIDE, GEGL_BLIT_DEFAULT);
    g_object_set(gegl_config(), "mipmap-rendering", FALSE, NULL);

    /* Later versions of GEGL invert in floats, so the reference takes what the operation gets. */
    g_object_unref(fixture->input);
    fixture->input = gegl_buffer_new(
        &AREA, gegl_operation_get_format(gegl_node_get_gegl_operation(fixture->denoise), "input"));
    gegl_node_blit_buffer(back, fixture->input, &AREA, 0, GEGL_ABYSS_NONE);
    assert_gives(fixture, "fast", "");
    gegl_node_blit(after, 0.5, &half, FORMAT, expected, GEGL_AUTO_ROWSTRIDE, GEGL_BLIT_DEFAULT);
    for (gsize i = 0; i < sizeof got; i++)
        g_assert_cmpint(ABS(got[i] - expected[i]), <=, 3); /* the order of rounding differs */
}

static void test_endless_input(Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
    g_autoptr(GObject) red = G_OBJECT(gegl_color_new("red"));
    gegl_node_link(
        gegl_node_new_child(fixture->graph, "operation", "gegl:color", "value", red, NULL),
        fixture->denoise);
    guint8 pixel[3] = {0};
    gegl_node_blit(fixture->denoise, 1, GEGL_RECTANGLE(9, 9, 1, 1), FORMAT, pixel,
                   GEGL_AUTO_ROWSTRIDE, GEGL_BLIT_DEFAULT);
    g_assert_cmpmem(pixel, 3, "\xff\0\0", 3);
}

int main(int argc, char **argv)
{
    gegl_init(NULL, NULL);
    g_object_set(gegl_config(), "application-license", "GPL3", NULL);
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
#define ADD(name, test) g_test_add("/operation/" name, Fixture, NULL, set_up, test, tear_down)
    ADD("work-is-done-once", test_work_is_done_once);
    ADD("changed-input", test_changed_input);
    ADD("duplicate", test_duplicate);
    ADD("advanced-settings", test_advanced_settings);
    ADD("preset-text", test_preset_text);
    ADD("script-adjusts-the-preset", test_a_script_adjusts_the_preset);
    ADD("dialog-shows-real-values", test_a_dialog_shows_real_values);
    ADD("saved-preset", test_saved_preset);
    ADD("selection", test_selection);
    ADD("mipmap", test_mipmap);
    ADD("endless-input", test_endless_input);
    return g_test_run();
}
