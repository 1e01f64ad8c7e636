/* Specks and banding that were planted, and detail that looks like them. */
#include "base/order.h"
#include "picture.h"
#include "pipeline/analysis.h"

enum {
    WIDTH = 330,
    HEIGHT = 290
};

typedef struct {
    SdPreset *preset;
    Picture *clean, *noisy;
    GRand *random;
} Fixture;

static void set_up(Fixture *f, gconstpointer channels)
{
    f->preset = sd_preset_load("fast", NULL);
    f->clean = scene_new(WIDTH, HEIGHT, GPOINTER_TO_INT(channels), FALSE);
    f->noisy = with_noise(f->clean, SIGMA / 2);
    f->random = g_rand_new_with_seed(5);
}

static void tear_down(Fixture *f, G_GNUC_UNUSED gconstpointer channels)
{
    sd_preset_free(f->preset);
    picture_free(f->clean);
    picture_free(f->noisy);
    g_rand_free(f->random);
}

static double error_now(const Fixture *f)
{
    return error_after(f->noisy, f->clean, f->preset, f->clean->all);
}

static void expect_any_rectangle_the_same(const Fixture *f)
{
    g_autoptr(SdAnalysis) analysis = analyse(f->noisy, f->preset, 2);
    g_autoptr(Picture) whole = apply(f->noisy, analysis, &f->preset->settings, f->noisy->all, 1);
    for (int trial = 0; trial < 4; trial++) {
        const SdRect rect = random_rect(f->random, f->noisy->all);
        g_autoptr(Picture) part = apply(f->noisy, analysis, &f->preset->settings, rect, 3);
        g_autoptr(Picture) expected = crop(whole, rect);
        assert_same_bits(part, expected);
    }
}

static void test_stuck_pixels_go(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    static const SdRect faults[] = {{0, 0, 1, 1},          {100, 0, 1, 1},  {WIDTH - 1, 77, 1, 1},
                                    {1, 150, 1, 1},        {40, 90, 1, 1},  {255, 256, 2, 2},
                                    {150, 140, 2, 1},      {200, 45, 1, 2}, {110, 230, 2, 2},
                                    {60, HEIGHT - 1, 2, 1}};
    for (int stuck = 0; stuck <= 1; stuck++) {
        for (gsize i = 0; i < G_N_ELEMENTS(faults); i++)
            fill(f->noisy, faults[i], (float)stuck);
        g_autoptr(Picture) result = denoise(f->noisy, f->preset);
        for (gsize i = 0; i < G_N_ELEMENTS(faults); i++)
            expect_at_most(most_between(result, f->clean, faults[i]), 0.1,
                           "what is left of fault %zu, stuck at %d", i, stuck);
    }
}

static void test_salt_and_pepper_goes(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    const double without = error_now(f);
    FOR_PIXELS (x, y, f->noisy->all) {
        if (g_rand_double(f->random) < 0.05)
            fill(f->noisy, (SdRect){x, y, 1, 1}, g_rand_boolean(f->random) ? 1 : 0);
    }
    expect_at_most(decibels(error_now(f), without), 0.6, "dB lost to salt and pepper");
    expect_any_rectangle_the_same(f);
}

/* Black strokes one pixel wide have the very value of the pepper around them. */
static void test_peppered_strokes_stay(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    fill(f->clean, f->clean->all, 0.5f);
    const SdRect stroke = {20, 100, 200, 1};
    fill(f->clean, stroke, 0);
    g_autoptr(Picture) page = crop(f->clean, f->clean->all);
    FOR_PIXELS (x, y, ((SdRect){0, 120, WIDTH, HEIGHT - 120})) {
        if (g_rand_double(f->random) < 0.03)
            fill(page, (SdRect){x, y, 1, 1}, g_rand_boolean(f->random) ? 1 : 0);
    }
    g_autoptr(SdAnalysis) analysis = analyse(page, f->preset, 1);
    g_assert_true(analysis->survey.frame.specks.peppered);
    g_autoptr(Picture) result = apply(page, analysis, &f->preset->settings, page->all, 1);
    expect_at_most(most_between(result, page, (SdRect){21, 100, 198, 1}), 0.02,
                   "change in a stroke");
}

static void test_full_stops_stay(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    for (int dark = 0; dark <= 1; dark++) {
        fill(f->clean, f->clean->all, dark ? 0.1f : 0.9f);
        write_text(f->clean, inset(f->clean->all, 3), dark ? 0.9f : 0.1f);
        g_autoptr(Picture) page = with_noise(f->clean, SIGMA / 2),
                           result = denoise(page, f->preset);
        expect_at_most(most_between(result, f->clean, page->all), 0.15,
                       "the worst error on a page");
    }
}

static void add_banding(Fixture *f, gboolean columns, double height)
{
    for (int line = 0; line < (columns ? WIDTH : HEIGHT); line++) {
        const float offset = (float)g_rand_double_range(f->random, -height, height);
        const SdRect rect = columns ? (SdRect){line, 0, 1, HEIGHT} : (SdRect){0, line, WIDTH, 1};
        FOR_PIXELS (x, y, rect) {
            for (int c = 0; c < f->noisy->image.channels; c++)
                pixel(f->noisy, x, y)[c] += offset;
        }
    }
}

static void test_banding_goes(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    for (int columns = 0; columns <= 1; columns++) {
        g_autoptr(Picture) plain = crop(f->noisy, f->noisy->all);
        add_banding(f, columns, SIGMA);
        /* The offsets' standard deviation is SIGMA/√3. Their slow drift cannot be told from tone.
         */
        expect_at_most(error_now(f) / (SIGMA / sqrt(3)), 0.65, "share of the banding left");
        expect_any_rectangle_the_same(f);
        paste(f->noisy, plain, 0, 0);
    }
}

/* Blinds, ruled paper and a bar code all run right across the picture too. */
static void test_lines_of_the_picture_stay(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    for (int kind = 0; kind < 4; kind++) {
        for (int y = 0; y < HEIGHT; y++) {
            const double tones[] = {0.03 * sin(y * 1.3), y % 3 ? 0 : 0.04, y % 17 ? 0 : -0.05,
                                    g_rand_boolean(f->random) ? 0.3 : -0.3};
            fill(f->clean, (SdRect){0, y, WIDTH, 1}, (float)(0.5 + tones[kind]));
        }
        g_autoptr(Picture) noisy = with_noise(f->clean, SIGMA / 2);
        g_autoptr(SdAnalysis) analysis = analyse(noisy, f->preset, 1);
        expect_at_most(analysis->survey.frame.stripes.rows.lines, 0, "banded lines in pattern %d",
                       kind);
    }
}

static int by_value(gconstpointer a, gconstpointer b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static void test_median_against_sorting(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 500; trial++) {
        float values[40];
        const int count = 1 + trial % 40, distinct = g_rand_int_range(random, 1, 50);
        for (int i = 0; i < count; i++)
            values[i] = (float)g_rand_int_range(random, 0, distinct);
        const float median = sd_median(values, count);
        qsort(values, count, sizeof *values, by_value);
        g_assert_cmpfloat(median, ==, (values[(count - 1) / 2] + values[count / 2]) / 2);
    }
}

static void add_in_grey_and_colour(const char *name, void (*test)(Fixture *, gconstpointer))
{
    for (int channels = 1; channels <= 3; channels += 2) {
        g_autofree char *path = g_strdup_printf("/%s/%d", name, channels);
        g_test_add(path, Fixture, GINT_TO_POINTER(channels), set_up, test, tear_down);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    add_in_grey_and_colour("stuck-pixels", test_stuck_pixels_go);
    add_in_grey_and_colour("salt-and-pepper", test_salt_and_pepper_goes);
    add_in_grey_and_colour("peppered-strokes", test_peppered_strokes_stay);
    add_in_grey_and_colour("full-stops", test_full_stops_stay);
    add_in_grey_and_colour("banding", test_banding_goes);
    add_in_grey_and_colour("lines-stay", test_lines_of_the_picture_stay);
    g_test_add_func("/median", test_median_against_sorting);
    return g_test_run();
}
