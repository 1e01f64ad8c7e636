/* What pixels may hold: any range, values that are not numbers, alpha, and grey stored as RGB. */
#include "picture.h"

static void test_strength_zero_changes_no_bit(SdPreset *preset)
{
    static const float odd_values[] = {NAN, -INFINITY, -0.0F, 1e-42F, 3e38F, -7};
    preset->settings.strength = 0;
    for (int trial = 0; trial < 4; trial++) {
        g_autoptr(Picture) clean = scene_new(70, 50, trial & 1 ? 3 : 1, TRUE);
        g_autoptr(Picture) noisy = with_noise(clean, SIGMA);
        noisy->image.linear = trial >= 2;
        memcpy(pixel(noisy, 9, 9), odd_values, sizeof odd_values);
        g_autoptr(Picture) result = denoise(noisy, preset);
        assert_same_bits(result, noisy);
    }
}

typedef struct {
    const char *name;
    double scale, offset;
    gboolean linear, sixteen_bits;
} Storage;

/* The upper part of the sRGB curve, where the scene lies. */
static double to_light(double value)
{
    return pow((value + 0.055) / 1.055, 2.4);
}

static double from_light(double light)
{
    return 1.055 * pow(light, 1 / 2.4) - 0.055;
}

/* The error, back on the scene's scale, after denoising a picture stored in this way. */
static double error_when_stored(const Storage *storage, const SdPreset *preset)
{
    g_autoptr(Picture) clean = scene_new(SIDE, SIDE, 3, FALSE), noisy = with_noise(clean, SIGMA);
    noisy->image.linear = storage->linear;
    for (float *value = noisy->pixels; value < noisy->pixels + value_count(noisy); value++) {
        const double stored =
            (storage->linear ? to_light(*value) : *value) * storage->scale + storage->offset;
        *value = (float)(storage->sixteen_bits ? round(stored * 65535) / 65535 : stored);
    }
    g_autoptr(Picture) result = denoise(noisy, preset);
    for (float *value = result->pixels; value < result->pixels + value_count(result); value++) {
        const double unscaled = (*value - storage->offset) / storage->scale;
        *value = (float)(storage->linear ? from_light(unscaled) : unscaled);
    }
    return rms_between(result, clean, clean->all);
}

static void test_any_range(SdPreset *preset)
{
    static const Storage storages[] = {
        {"values up to 7", 8, 0, FALSE, FALSE},
        {"values up to 50,000", 65535, 0, FALSE, FALSE},
        {"values across 1", 1, 0.5, FALSE, FALSE},
        {"values across 0", 1, -0.5, FALSE, FALSE},
        {"12 bits in 16", 1.0 / 16, 0, FALSE, TRUE},
        {"linear light", 1, 0, TRUE, FALSE},
        {"dim linear light", 0.004, 0, TRUE, FALSE},
        {"bright linear light", 50, 0, TRUE, FALSE},
    };
    /* The amounts by tone are meant to follow what is seen, which an offset changes. */
    preset->settings.shadows = preset->settings.midtones = preset->settings.highlights = 1;
    const double plain = error_when_stored(&(Storage){.scale = 1}, preset);
    expect_at_most(plain / SIGMA, most_noise_left(preset), "noise left at full scale");
    for (const Storage *storage = storages; storage < storages + G_N_ELEMENTS(storages); storage++)
        expect_at_most(decibels(error_when_stored(storage, preset), plain), 0.3, "dB lost with %s",
                       storage->name);
}

static const SdRect holes[] = {{0, 0, 1, 1},    {20, 30, 1, 1},   {100, 17, 2, 1},
                               {64, 90, 1, 38}, {70, 40, 30, 25}, {0, 100, 24, 28}};

/* Puts `hidden` in the holes, and makes them transparent if there is alpha. */
static Picture *with_holes(const Picture *picture, float hidden)
{
    Picture *holed = crop(picture, picture->all);
    for (gsize i = 0; i < G_N_ELEMENTS(holes); i++) {
        FOR_PIXELS (x, y, holes[i]) {
            pixel(holed, x, y)[i % 3] = hidden;
            if (holed->image.has_alpha)
                pixel(holed, x, y)[3] = 0;
        }
    }
    return holed;
}

static void paste_holes(Picture *onto, const Picture *from)
{
    for (gsize i = 0; i < G_N_ELEMENTS(holes); i++) {
        g_autoptr(Picture) hole = crop(from, holes[i]);
        paste(onto, hole, holes[i].x, holes[i].y);
    }
}

/* What the holes hide comes back as it was, and leaves no mark on the model or on other pixels. */
static void check_holes(const SdPreset *preset, const Picture *clean, float one, float other)
{
    g_autoptr(Picture) noisy = with_noise(clean, SIGMA), unholed = denoise(noisy, preset);
    g_autoptr(Picture) a = with_holes(noisy, one), b = with_holes(noisy, other);
    g_autoptr(SdAnalysis) of_a = analyse(a, preset, 1), of_b = analyse(b, preset, 1);
    g_autoptr(Picture) from_a = apply(a, of_a, &preset->settings, a->all, 1);
    g_autoptr(Picture) from_b = apply(b, of_b, &preset->settings, b->all, 1);
    assert_same_model(of_a, of_b);
    paste_holes(from_b, a);
    assert_same_bits(from_a, from_b);
    for (gsize i = 3; clean->image.has_alpha && i < value_count(a); i += 4)
        g_assert_cmpfloat(from_a->pixels[i], ==, a->pixels[i]);

    paste_holes(from_a, clean);
    paste_holes(unholed, clean);
    const SdRect all = clean->all, rim = inset(holes[4], -2);
    expect_at_most(decibels(rms_between(from_a, clean, all), rms_between(unholed, clean, all)), 0.5,
                   "dB lost to the holes");
    expect_at_most(decibels(rms_between(from_a, clean, rim), rms_between(unholed, clean, rim)), 4.8,
                   "dB lost on a hole's rim");
}

static void test_not_finite_pixels_stay_alone(SdPreset *preset)
{
    g_autoptr(Picture) clean = scene_new(SIDE, SIDE, 3, FALSE);
    check_holes(preset, clean, NAN, -INFINITY);
}

static void test_alpha_stays_and_hides(SdPreset *preset)
{
    g_autoptr(Picture) clean = scene_new(SIDE, SIDE, 3, TRUE);
    FOR_PIXELS (x, y, clean->all) {
        pixel(clean, x, y)[3] = (float)(1 + (7 * x + y) % 255) / 255;
    }
    check_holes(preset, clean, 0, 40);
}

static void test_colour_strength_leaves_luminance(SdPreset *preset)
{
    static const double luma[] = {0.2126, 0.7152, 0.0722};
    g_autoptr(Picture) clean = scene_new(SIDE, SIDE, 3, FALSE), noisy = with_noise(clean, SIGMA);
    preset->settings.luminance = 0;
    g_autoptr(Picture) result = denoise(noisy, preset);
    double most = 0, chroma = 0;
    FOR_PIXELS (x, y, clean->all) {
        const float *after = pixel(result, x, y), *truth = pixel(clean, x, y);
        double change = 0;
        for (int c = 0; c < 3; c++)
            change += luma[c] * (after[c] - pixel(noisy, x, y)[c]);
        most = fmax(most, fabs(change));
        chroma += pow(after[0] - after[2] - (truth[0] - truth[2]), 2) / (2 * SIDE * SIDE);
    }
    expect_at_most(most / LEVEL, 0.01, "levels of change in luma");
    expect_at_most(sqrt(chroma) / SIGMA, 0.4, "colour noise left");
}

static Picture *as_rgb(const Picture *grey)
{
    Picture *rgb = picture_new(grey->all.width, grey->all.height, 3, FALSE);
    for (gsize i = 0; i < value_count(rgb); i++)
        rgb->pixels[i] = grey->pixels[i / 3];
    return rgb;
}

static void test_grey_as_rgb_stays_grey(SdPreset *preset)
{
    g_autoptr(Picture) clean = scene_new(SIDE, SIDE, 1, FALSE), noisy = with_noise(clean, SIGMA);
    g_autoptr(Picture) clean_rgb = as_rgb(clean), noisy_rgb = as_rgb(noisy);
    for (int stated = 0; stated <= 1; stated++) {
        preset->settings.sigma = stated * SIGMA / LEVEL;
        g_autoptr(Picture) result = denoise(noisy_rgb, preset);
        int coloured = 0;
        for (gsize i = 0; i < value_count(result); i++)
            coloured += result->pixels[i] != result->pixels[i - i % 3];
        g_assert_cmpint(coloured, ==, 0);
        expect_at_most(decibels(rms_between(result, clean_rgb, clean->all),
                                error_after(noisy, clean, preset, clean->all)),
                       0.5, "dB lost to storing as RGB, σ %s", stated ? "stated" : "measured");
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    add_for_presets("strength-zero", test_strength_zero_changes_no_bit);
    add_for_presets("any-range", test_any_range);
    add_for_presets("not-finite", test_not_finite_pixels_stay_alone);
    add_for_presets("alpha", test_alpha_stays_and_hides);
    add_for_presets("colour-strength-alone", test_colour_strength_leaves_luminance);
    add_for_presets("grey-as-rgb", test_grey_as_rgb_stays_grey);
    return g_test_run();
}
