/* One part of a picture, or one frame of a series, must not spoil another. */
#include "picture.h"
#include "pipeline/analysis.h"

enum {
    WIDTH = 320,
    HEIGHT = 192
};

static const SdRect RIGHT = {WIDTH / 2, 0, WIDTH / 2, HEIGHT};
static const SdRect WELL_LEFT = {0, 0, WIDTH / 2 - 16, HEIGHT};
static const SdRect WELL_RIGHT = {WIDTH / 2 + 16, 0, WIDTH / 2 - 16, HEIGHT};

static void multiply(Picture *picture, float factor)
{
    for (gsize i = 0; i < value_count(picture); i++)
        picture->pixels[i] *= factor;
}

/* Each half comes out nearly as it does from a picture with its own noise all over. */
static void test_halves_with_different_noise(gconstpointer preset_name)
{
    g_autoptr(SdPreset) preset = sd_preset_load(preset_name, NULL);
    g_autoptr(Picture) clean = scene_new(WIDTH, HEIGHT, 3, FALSE);
    g_autoptr(Picture) strong = with_noise(clean, 2 * SIGMA), weak = with_noise(clean, SIGMA / 2);
    g_autoptr(Picture) both = crop(strong, strong->all), half = crop(weak, RIGHT);
    paste(both, half, RIGHT.x, 0);
    g_autoptr(Picture) result = denoise(both, preset);
    expect_at_most(decibels(rms_between(result, clean, WELL_LEFT),
                            error_after(strong, clean, preset, WELL_LEFT)),
                   0.7, "dB lost in the noisier half");
    expect_at_most(decibels(rms_between(result, clean, WELL_RIGHT),
                            error_after(weak, clean, preset, WELL_RIGHT)),
                   0.7, "dB lost in the cleaner half");
}

/* A window 60,000 times as bright as white, and the marks that files use for missing data. */
static void test_extreme_block_spoils_nothing(void)
{
    static const float extremes[] = {60000, 300, -9999, -3.4e38f};
    g_autoptr(SdPreset) preset = sd_preset_load(SD_DEFAULT_PRESET, NULL);
    g_autoptr(Picture) clean = scene_new(WIDTH, HEIGHT, 3, FALSE), noisy = with_noise(clean, SIGMA);
    multiply(clean, 0.2f);
    multiply(noisy, 0.2f);
    const SdRect block = {WIDTH / 2 + 3, 37, 90, 70},
                 beside = {block.x - 6, block.y, 6, block.height};
    for (noisy->image.linear = FALSE; noisy->image.linear <= TRUE; noisy->image.linear++) {
        const double alone = error_after(noisy, clean, preset, WELL_LEFT);
        for (gsize i = 0; i < G_N_ELEMENTS(extremes); i++) {
            g_autoptr(Picture) marked = crop(noisy, noisy->all);
            fill(marked, block, extremes[i]);
            g_autoptr(Picture) result = denoise(marked, preset);
            expect_at_most(decibels(rms_between(result, clean, WELL_LEFT), alone), 0.3,
                           "dB lost to a block of %g", extremes[i]);
            expect_at_most(rms_between(result, clean, beside) / (0.2 * SIGMA), 0.4,
                           "noise left beside a block of %g", extremes[i]);
            expect_at_most(most_between(result, marked, inset(block, 12)) / fabsf(extremes[i]),
                           0.01, "relative change in a block of %g", extremes[i]);
        }
    }
}

/* Were the box taken for clipping, the dark tones beside it would be pulled down towards it. */
static void test_dark_box_is_no_clipping(void)
{
    g_autoptr(SdPreset) preset = sd_preset_load(SD_DEFAULT_PRESET, NULL);
    preset->settings.sigma = 25;
    g_autoptr(Picture) clean = picture_new(WIDTH, HEIGHT, 1, FALSE);
    fill(clean, clean->all, 0.6f);
    g_autoptr(Picture) noisy = with_noise(clean, SIGMA);
    fill(noisy, RIGHT, 0.25f);
    fill(noisy, (SdRect){WIDTH - 40, 0, 40, 40}, 0.2f);
    g_autoptr(SdAnalysis) analysis = analyse(noisy, preset, 1);
    g_assert_true(isinf(analysis->survey.frame.encoding.floor));
}

static SdPreset *series_from(const Picture *frame)
{
    SdPreset *preset = sd_preset_load(SD_DEFAULT_PRESET, NULL);
    preset->noise = sd_measure(&frame->image, &(SdJob){0}, NULL);
    return preset;
}

/* The first frame is dark and clipped. The second is eight times as bright in one corner, and goes
 * below the first one's floor. */
static void test_series_finds_each_encoding(void)
{
    g_autoptr(Picture) clean = scene_new(WIDTH, HEIGHT, 3, FALSE), first = with_noise(clean, SIGMA);
    multiply(clean, 0.1f);
    multiply(first, 0.1f);
    g_autoptr(Picture) second = crop(first, first->all);
    for (gsize i = 0; i < value_count(first); i++)
        first->pixels[i] = CLAMP(first->pixels[i], 0.027f, 0.07f);
    fill(second, (SdRect){WIDTH - 50, 0, 50, 50}, 0.9f);

    g_autoptr(SdPreset) series = series_from(first), own = sd_preset_load(SD_DEFAULT_PRESET, NULL);
    expect_at_most(decibels(error_after(second, clean, series, WELL_LEFT),
                            error_after(second, clean, own, WELL_LEFT)),
                   1, "dB lost to the first frame's profile");
}

/* A stored profile stands in for measuring: it removes that much, whatever the frame holds. */
static void test_series_keeps_its_level(void)
{
    g_autoptr(Picture) clean = scene_new(WIDTH, HEIGHT, 3, FALSE);
    g_autoptr(Picture) strong = with_noise(clean, 2 * SIGMA), weak = with_noise(clean, SIGMA / 4);
    g_autoptr(SdPreset) gentle = series_from(weak), firm = series_from(strong);
    expect_at_most(0.9, error_after(strong, clean, gentle, clean->all) / (2 * SIGMA),
                   "share of strong noise that a weak profile must leave");

    g_autoptr(SdPreset) stated = sd_preset_load(SD_DEFAULT_PRESET, NULL);
    stated->settings.sigma = 2 * SIGMA / LEVEL;
    expect_at_most(fabs(decibels(error_after(clean, clean, firm, clean->all),
                                 error_after(clean, clean, stated, clean->all))),
                   3, "dB between a stored and a stated level, on a clean frame");
}

/* The right half has a quarter of the left one's noise. */
static void test_box_and_map_follow_the_halves(void)
{
    g_autoptr(SdPreset) preset = sd_preset_load("fast", NULL);
    g_autoptr(Picture) clean = scene_new(WIDTH, HEIGHT, 1, FALSE);
    g_autoptr(Picture) both = with_noise(clean, 2 * SIGMA), weak = with_noise(clean, SIGMA / 2);
    g_autoptr(Picture) half = crop(weak, RIGHT), map = picture_new(WIDTH, HEIGHT, 1, FALSE);
    paste(both, half, RIGHT.x, 0);
    g_autoptr(SdAnalysis) whole = analyse(both, preset, 1);
    g_assert_true(
        sd_map_noise(&both->image, whole, &both->all, picture_write, map, &(SdJob){0}, NULL));

    g_autoptr(Picture) zeros = picture_new(WIDTH, HEIGHT, 1, FALSE);
    for (int right = 0; right <= 1; right++) {
        const double sigma = right ? SIGMA / 2 : 2 * SIGMA;
        const SdRect box = preset->settings.noise_from = right ? WELL_RIGHT : WELL_LEFT;
        g_autoptr(SdAnalysis) boxed = analyse(both, preset, 1);
        expect_at_most(fabs(sqrtf(sd_noise_channel_variance(boxed->survey.noise)) / sigma - 1),
                       0.06, "error in a box's σ");
        expect_at_most(fabs(rms_between(map, zeros, box) / sigma - 1), 0.2, "error in the map");
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    g_test_add_data_func("/halves/fast", "fast", test_halves_with_different_noise);
    g_test_add_data_func("/halves/balanced", "balanced", test_halves_with_different_noise);
    g_test_add_func("/extreme-block", test_extreme_block_spoils_nothing);
    g_test_add_func("/dark-box", test_dark_box_is_no_clipping);
    g_test_add_func("/series/encoding", test_series_finds_each_encoding);
    g_test_add_func("/series/level", test_series_keeps_its_level);
    g_test_add_func("/box-and-map", test_box_and_map_follow_the_halves);
    return g_test_run();
}
