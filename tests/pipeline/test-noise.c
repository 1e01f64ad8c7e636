/* The measured noise against noise that was planted. */
#include "noise/noise.h"
#include "picture.h"
#include "store/store.h"

enum {
    LARGE = 384
};

static SdNoise *measure(const Picture *picture)
{
    g_autoptr(GError) error = NULL;
    SdNoise *noise = sd_measure(&picture->image, &(SdJob){0}, &error);
    g_assert_no_error(error);
    return noise;
}

/* In the image's own values. */
static double sigma_at(const SdNoise *noise, double tone)
{
    const double scale = noise->encoding.scale;
    return scale * sqrtf(sd_noise_channel_variance(noise) * sd_noise_gain(noise, tone / scale));
}

static void expect_near(double value, double truth, double share, const char *what)
{
    expect_at_most(fabs(value / truth - 1), share, "error in %s", what);
}

/* Each pixel's noise is the sum over a square of white noise, scaled to σ. */
static Picture *with_coarse_noise(const Picture *clean, double sigma, int side)
{
    g_autoptr(Picture) zeros = picture_new(clean->all.width + side, clean->all.height + side,
                                           clean->image.channels, FALSE);
    g_autoptr(Picture) white = with_noise(zeros, sigma / side);
    Picture *noisy = crop(clean, clean->all);
    FOR_PIXELS (x, y, clean->all) {
        for (int i = 0; i < side * side; i++)
            for (int c = 0; c < clean->image.channels; c++)
                pixel(noisy, x, y)[c] += pixel(white, x + i % side, y + i / side)[c];
    }
    return noisy;
}

static void test_white_noise(void)
{
    for (int channels = 1; channels <= 3; channels += 2)
        for (int sigma = 3; sigma <= 75; sigma *= 5) {
            g_autoptr(Picture) clean = scene_new(LARGE, LARGE, channels, FALSE);
            g_autoptr(Picture) noisy = with_noise(clean, sigma * LEVEL);
            clip(noisy);
            g_autoptr(SdNoise) noise = measure(noisy);
            expect_near(noise->encoding.scale * sqrtf(sd_noise_channel_variance(noise)),
                        sigma * LEVEL, 0.06, "σ before clipping");
            expect_near(sd_spectrum_peakedness(&noise->spectra[0][0]), 1, 1e-4, "whiteness");
        }
}

static void test_noise_that_grows_with_brightness(void)
{
    g_autoptr(Picture) zeros = picture_new(LARGE, LARGE, 3, FALSE);
    for (int side = 1; side <= 2; side++) {
        g_autoptr(Picture) picture = with_coarse_noise(zeros, 1, side);
        FOR_PIXELS (x, y, picture->all) {
            const double tone = 0.1 + 0.7 * x / LARGE;
            for (int c = 0; c < 3; c++)
                pixel(picture, x, y)[c] =
                    (float)(tone + 0.04 * sqrt(tone) * pixel(picture, x, y)[c]);
        }
        g_autoptr(SdNoise) noise = measure(picture);
        expect_near(sigma_at(noise, 0.7) / sigma_at(noise, 0.2), sqrt(0.7 / 0.2), 0.1,
                    "the growth");
    }
}

/* A sum over 2×2 has the power density σ²·4·cos²(πu)·cos²(πv). */
static void test_spectrum_of_smeared_noise(void)
{
    g_autoptr(Picture) clean = scene_new(LARGE, LARGE, 1, FALSE);
    g_autoptr(Picture) noisy = with_coarse_noise(clean, SIGMA, 2);
    g_autoptr(SdNoise) noise = measure(noisy);
    const double unit = sd_noise_gain(noise, 0.45f) * pow(noise->encoding.scale, 2);
    for (int u = 1; u <= 5; u += 2)
        for (int v = 1; v <= 5; v += 2)
            expect_near(sqrt(unit * sd_spectrum_at(&noise->spectra[0][0], u / 16.0f, v / 16.0f)),
                        2 * SIGMA * cos(G_PI * u / 16) * cos(G_PI * v / 16), 0.2, "the density");
}

static void test_noise_on_a_filter(void)
{
    enum {
        FILTER = 12,
        AREA = FILTER * FILTER
    };
    SdSpectrum spectrum;
    for (int bin = 0; bin < SD_SPECTRUM_BINS; bin++) {
        const int u = bin % SD_SPECTRUM_SIDE, v = bin / SD_SPECTRUM_SIDE;
        spectrum.variance[bin] = (float)pow(2 * cos(G_PI * u / 16) * cos(G_PI * v / 16), 2);
    }
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int trial = 0; trial < 20; trial++) {
        const double across = g_rand_double_range(random, 0, 2),
                     down = g_rand_double_range(random, 0, 2);
        float filter[AREA];
        double spread[FILTER + 1][FILTER + 1] = {0}, truth = 0;
        for (int i = 0; i < AREA; i++) {
            const int x = i % FILTER, y = i / FILTER;
            filter[i] = (float)(cos(across * x + down * y) * sin(G_PI * (x + 0.5) / FILTER) *
                                sin(G_PI * (y + 0.5) / FILTER));
            for (int j = 0; j < 4; j++)
                spread[y + j / 2][x + j % 2] += filter[i] / 2;
        }
        for (int y = 0; y <= FILTER; y++)
            for (int x = 0; x <= FILTER; x++)
                truth += spread[y][x] * spread[y][x];
        expect_near(sd_spectrum_on_filter(&spectrum, filter, FILTER), truth, 0.06, "the variance");
    }
}

static void test_coarse_noise_goes(void)
{
    g_autoptr(SdPreset) preset = sd_preset_load(SD_DEFAULT_PRESET, NULL);
    g_autoptr(Picture) clean = picture_new(LARGE, LARGE, 3, FALSE);
    FOR_PIXELS (x, y, clean->all) {
        for (int c = 0; c < 3; c++)
            pixel(clean, x, y)[c] = hypot(x - 150, y - 200) < 110 ? 0.7f - 0.1f * c : 0.3f;
    }
    g_autoptr(Picture) noisy = with_coarse_noise(clean, SIGMA, 5);
    expect_at_most(error_after(noisy, clean, preset, clean->all) / SIGMA, 0.22, "noise left");
}

static void test_small_subject_on_a_transparent_layer(void)
{
    g_autoptr(Picture) layer = picture_new(2400, 1800, 1, TRUE);
    g_autoptr(Picture) clean = scene_new(100, 100, 1, TRUE), noisy = with_noise(clean, SIGMA);
    paste(layer, noisy, 250, 245);
    g_autoptr(SdNoise) noise = measure(layer);
    expect_near(sigma_at(noise, 0.45), SIGMA, 0.1, "σ");
}

static void test_profile_survives_a_key_file(void)
{
    g_autoptr(Picture) clean = scene_new(SIDE, SIDE, 3, FALSE);
    g_autoptr(Picture) noisy = with_coarse_noise(clean, SIGMA, 2);
    g_autoptr(SdNoise) noise = measure(noisy);
    g_autoptr(GKeyFile) file = g_key_file_new();
    sd_noise_write(noise, file, "Noise");
    g_autoptr(SdNoise) back = sd_noise_read(file, "Noise", NULL);
    g_assert_cmpmem(noise, sizeof *noise, back, sizeof *back);

    g_autoptr(GError) error = NULL;
    g_key_file_set_value(file, "Noise", "firmness", "1;nan");
    g_assert_null(sd_noise_read(file, "Noise", &error));
    g_assert_error(error, SD_ERROR, SD_ERROR_INVALID);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    g_test_add_func("/white", test_white_noise);
    g_test_add_func("/brightness", test_noise_that_grows_with_brightness);
    g_test_add_func("/spectrum", test_spectrum_of_smeared_noise);
    g_test_add_func("/on-a-filter", test_noise_on_a_filter);
    g_test_add_func("/coarse", test_coarse_noise_goes);
    g_test_add_func("/small-subject", test_small_subject_on_a_transparent_layer);
    g_test_add_func("/key-file", test_profile_survives_a_key_file);
    return g_test_run();
}
