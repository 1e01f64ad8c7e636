/* What is in the picture: things with no noise, alone or beside a noisy photo, and extreme tones.
 */
#include "picture.h"

static void expect_unchanged(const Picture *picture, const SdPreset *preset, const char *name)
{
    g_autoptr(Picture) result = denoise(picture, preset);
    expect_at_most(most_between(result, picture, picture->all) / LEVEL, 0.02,
                   "levels changed in %s, %d channels", name, picture->image.channels);
}

static void test_clean_pictures_stay(SdPreset *preset)
{
    for (int channels = 1; channels <= 3; channels += 2) {
        g_autoptr(Picture) picture = picture_new(SIDE, SIDE, channels, FALSE);
        expect_unchanged(picture, preset, "black");
        write_text(picture, inset(picture->all, 3), 1);
        expect_unchanged(picture, preset, "white text on black");
        fill(picture, picture->all, 1);
        expect_unchanged(picture, preset, "white");
        write_text(picture, inset(picture->all, 3), 0.1F);
        expect_unchanged(picture, preset, "dark text on white");
        fill(picture, picture->all, 0.4F);
        expect_unchanged(picture, preset, "flat grey");
        fill(picture, (SdRect){0, 0, 53, SIDE}, 0.7F);
        expect_unchanged(picture, preset, "two tones");

        FOR_PIXELS (x, y, picture->all) {
            const double outline = CLAMP(fabs(fmod(hypot(x - 60, y - 70), 21) - 10) - 0.5, 0, 1);
            for (int c = 0; c < channels; c++)
                pixel(picture, x, y)[c] =
                    (float)(outline * (x + 2 * y > 150 ? 0.9 : 0.3 + c * 0.2));
        }
        expect_unchanged(picture, preset, "a drawing");

        FOR_PIXELS (x, y, picture->all) {
            for (int c = 0; c < channels; c++)
                pixel(picture, x, y)[c] = (float)(round(20000 + 17.3 * x + c * 5.1 * y) / 65535);
        }
        expect_unchanged(picture, preset, "a 16-bit ramp");
    }
}

static void test_clean_surroundings_do_not_mislead(SdPreset *preset)
{
    enum {
        BORDER = 32
    };
    static const struct {
        const char *name;
        float tone;
        gboolean captioned;
        SdRect photo;
    } cases[] = {
        {"a grey border", 0.5F, FALSE, {BORDER, BORDER, SIDE, SIDE}},
        {"a black border", 0, FALSE, {BORDER - 3, BORDER + 1, SIDE, SIDE}},
        {"a caption", 0.9F, TRUE, {0, 0, SIDE, SIDE}},
        {"a burnt-out sky", 1, FALSE, {0, 2 * BORDER, SIDE, SIDE}},
    };
    g_autoptr(Picture) clean = scene_new(SIDE, SIDE, 3, FALSE), noisy = with_noise(clean, SIGMA);
    const SdRect middle = inset(clean->all, 4);
    const double alone = error_after(noisy, clean, preset, middle);

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        const SdRect photo = cases[i].photo;
        g_autoptr(Picture) page = picture_new(SIDE + 2 * photo.x, SIDE + 2 * BORDER, 3, FALSE);
        const SdRect far = {0, photo.y ? 0 : SIDE + BORDER, page->all.width, BORDER / 2};
        fill(page, page->all, cases[i].tone);
        if (cases[i].captioned)
            write_text(page, (SdRect){4, SIDE + 8, SIDE - 8, 2 * BORDER - 16}, 0.1F);
        paste(page, noisy, photo.x, photo.y);
        g_autoptr(Picture) result = denoise(page, preset), inside = crop(result, photo);
        expect_at_most(decibels(rms_between(inside, clean, middle), alone), 0.5, "dB lost to %s",
                       cases[i].name);
        expect_at_most(rms_between(result, page, far) / LEVEL, cases[i].captioned ? 0.4 : 0.1,
                       "levels changed in %s", cases[i].name);
    }
}

/* Clipping lifts each channel of these tints by its own amount: up to 2.7 levels apart. */
static void test_no_cast_in_shadows_or_highlights(SdPreset *preset)
{
    enum {
        BAND = 40
    };
    static const float tints[][3] = {
        {0.06F, 0.03F, 0.01F}, {0.02F, 0.02F, 0.02F}, {0.98F, 0.98F, 0.98F}, {0.99F, 0.97F, 0.94F}};
    g_autoptr(Picture) clean = scene_new(SIDE, 6 * BAND, 3, FALSE);
    const SdRect bands = {0, 0, SIDE, 4 * BAND};
    FOR_PIXELS (x, y, bands) {
        memcpy(pixel(clean, x, y), tints[y / BAND], sizeof tints[0]);
    }
    g_autoptr(Picture) noisy = with_noise(clean, SIGMA);
    clip(noisy);
    g_autoptr(Picture) result = denoise(noisy, preset);

    for (int i = 0; i < 4; i++) {
        const SdRect band = inset((SdRect){0, i * BAND, SIDE, BAND}, 6);
        double shift[3] = {0};
        FOR_PIXELS (x, y, band) {
            for (int c = 0; c < 3; c++)
                shift[c] +=
                    (pixel(result, x, y)[c] - tints[i][c]) / (band.width * band.height * LEVEL);
        }
        const double cast =
            fmax(shift[0], fmax(shift[1], shift[2])) - fmin(shift[0], fmin(shift[1], shift[2]));
        expect_at_most(cast, 1.5, "levels of cast in band %d", i);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    add_for_presets("clean-pictures-stay", test_clean_pictures_stay);
    add_for_presets("clean-surroundings", test_clean_surroundings_do_not_mislead);
    add_for_presets("no-cast", test_no_cast_in_shadows_or_highlights);
    return g_test_run();
}
