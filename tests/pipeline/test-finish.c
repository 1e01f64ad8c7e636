/* What happens around the denoising proper: hot pixels, stars, clipping and grain. */
#include "picture.h"

static Picture *flat_new(int channels, float tone)
{
    Picture *picture = picture_new(SIDE, SIDE, channels, FALSE);
    fill(picture, picture->all, tone);
    return picture;
}

static void add_star(Picture *sky, int left, int top, double height)
{
    FOR_PIXELS (x, y, ((SdRect){left - 4, top - 4, 9, 9})) {
        for (int c = 0; c < 3; c++)
            pixel(sky, x, y)[c] += (float)(height * exp(-pow(hypot(x - left, y - top), 2) / 2));
    }
}

static void test_hot_pixels_go_and_stars_stay(void)
{
    static const char *const names[] = {"fast", "balanced", "night-sky"};
    const float tone = 0.15f, sigma = 4 * LEVEL;
    g_autoptr(Picture) sky = flat_new(3, tone);
    add_star(sky, 20, 100, 0.6);
    for (int x = 40; x <= 110; x += 14)
        add_star(sky, x, 90, 6 * sigma);
    g_autoptr(Picture) noisy = with_noise(sky, sigma);
    pixel(noisy, 20, 20)[0] = 1;
    fill(noisy, (SdRect){50, 20, 1, 1}, 0.7f);
    /* As demosaicing spreads one blue site. */
    FOR_PIXELS (x, y, ((SdRect){89, 19, 3, 3})) {
        pixel(noisy, x, y)[2] += 0.6f / (float)((1 + abs(x - 90)) * (1 + abs(y - 20)));
    }

    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(SdPreset) preset = sd_preset_load(names[i], NULL);
        g_autoptr(Picture) result = denoise(noisy, preset);
        expect_at_most(most_between(result, sky, (SdRect){10, 10, 100, 20}) / sigma, 2,
                       "σ left of the hot pixels");
        expect_at_most(1 - (pixel(result, 20, 100)[1] - tone) / 0.6, 0.1, "share of a star lost");
        for (int x = 40; x <= 110; x += 14)
            expect_at_most(1 - (pixel(result, x, 90)[1] - tone) / (6 * sigma), 0.5,
                           "share of a faint star lost");

        preset->settings.hot_pixels = FALSE;
        g_autoptr(Picture) kept = denoise(noisy, preset);
        g_assert_cmpfloat(pixel(kept, 50, 20)[1], >, 0.5);
    }
}

/* Clipping lifts the mean of 5 levels under σ = 25 by 7.7. */
static void test_clipping_bias_goes(void)
{
    g_autoptr(SdPreset) preset = sd_preset_load(SD_DEFAULT_PRESET, NULL);
    preset->settings.sigma = 25;
    for (int level = 5; level < 255; level += 49) {
        g_autoptr(Picture) clean = flat_new(1, (float)(level * LEVEL));
        g_autoptr(Picture) noisy = with_noise(clean, 25 * LEVEL);
        clip(noisy);
        g_autoptr(Picture) result = denoise(noisy, preset);
        double mean = 0;
        for (gsize i = 0; i < value_count(result); i++)
            mean += result->pixels[i] / (SIDE * SIDE * LEVEL);
        expect_at_most(fabs(mean - level), 1.2, "levels of bias at %d", level);
    }
}

static void test_grain_is_luminance_alone(void)
{
    g_autoptr(SdPreset) preset = sd_preset_load(SD_DEFAULT_PRESET, NULL);
    g_autoptr(Picture) clean = flat_new(3, 0.5f), noisy = with_noise(clean, SIGMA);
    g_autoptr(Picture) smooth = denoise(noisy, preset);
    preset->settings.grain = 0.4;
    g_autoptr(Picture) grainy = denoise(noisy, preset);
    double colour = 0;
    FOR_PIXELS (x, y, clean->all) {
        const float *with = pixel(grainy, x, y), *without = pixel(smooth, x, y);
        for (int c = 1; c < 3; c++)
            colour = fmax(colour, fabsf(with[c] - without[c] - (with[0] - without[0])));
    }
    expect_at_most(colour / LEVEL, 0.001, "levels of colour in the grain");
    expect_at_most(fabs(rms_between(grainy, smooth, clean->all) / (SIGMA / sqrt(3)) - 0.4), 0.02,
                   "error in the grain's share");
}

/* The sky rises by one level in 64 rows. Rounded without dither, a row would be off by up to half.
 */
static void test_smooth_sky_does_not_band(void)
{
    g_autoptr(SdPreset) preset = sd_preset_load(SD_DEFAULT_PRESET, NULL);
    g_autoptr(Picture) sky = picture_new(4 * SIDE, 2 * SIDE, 1, FALSE);
    for (int y = 0; y < sky->all.height; y++)
        fill(sky, (SdRect){0, y, sky->all.width, 1}, (float)((150 + y / 64.0) * LEVEL));
    g_autoptr(Picture) noisy = with_noise(sky, 2 * LEVEL);
    noisy->image.step = (float)LEVEL;
    preset->settings.sigma = 2;
    g_autoptr(Picture) result = denoise(noisy, preset);
    double worst = 0;
    for (int y = 0; y < sky->all.height; y++) {
        double error = 0;
        for (int x = 0; x < sky->all.width; x++)
            error +=
                (round(*pixel(result, x, y) / LEVEL) - *pixel(sky, x, y) / LEVEL) / sky->all.width;
        worst = MAX(worst, fabs(error));
    }
    expect_at_most(worst, 0.2, "levels of error in the worst row's mean");
}

static void test_each_tone_has_its_amount(void)
{
    static const char *const off[] = {"shadows=0", "midtones=0", "highlights=0"};
    g_autoptr(Picture) clean = picture_new(3 * SIDE, SIDE, 3, FALSE);
    for (int tone = 0; tone < 3; tone++)
        fill(clean, (SdRect){tone * SIDE, 0, SIDE, SIDE}, 0.1f + 0.4f * (float)tone);
    g_autoptr(Picture) noisy = with_noise(clean, SIGMA / 2);
    for (int spared = 0; spared < 3; spared++) {
        g_autoptr(SdPreset) preset = sd_preset_load("fast", NULL);
        g_assert_true(sd_preset_override(preset, off[spared], NULL));
        g_autoptr(Picture) result = denoise(noisy, preset);
        for (int tone = 0; tone < 3; tone++) {
            const SdRect patch = inset((SdRect){tone * SIDE, 0, SIDE, SIDE}, 8);
            expect_at_most(rms_between(result, tone == spared ? noisy : clean, patch) / (SIGMA / 2),
                           tone == spared ? 0.001 : 0.06, "error in tone %d with %s", tone,
                           off[spared]);
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    g_test_add_func("/hot-pixels", test_hot_pixels_go_and_stars_stay);
    g_test_add_func("/clipping", test_clipping_bias_goes);
    g_test_add_func("/grain", test_grain_is_luminance_alone);
    g_test_add_func("/sky", test_smooth_sky_does_not_band);
    g_test_add_func("/tones", test_each_tone_has_its_amount);
    return g_test_run();
}
