/* The denoising stage on one tile, with a pilot that is only a blur. */
#include <math.h>

#include "dictionary/dictionary.h"
#include "dictionary/filters.h"
#include "planted.h"
#include "store/store.h"

enum {
    SIDE = 70,
    MARGIN = 40,
    NOISY = 0,
    PILOT,
    GAIN,
    INPUTS
};

static const SdRect TILE = {0, 0, SIDE, SIDE};
static const float SIGMA = 0.05f;

typedef struct {
    SdPlanes *clean, *in[INPUTS];
    SdSpectrum spectrum;
    SdModel *dictionary;
} Fixture;

static SdSpectrum white(float variance)
{
    SdSpectrum spectrum;
    for (int bin = 0; bin < SD_SPECTRUM_BINS; bin++)
        spectrum.variance[bin] = variance;
    return spectrum;
}

static float blurred_at(const SdPlanes *planes, int x, int y)
{
    float sum = 0;
    for (int i = 0; i < 9; i++)
        sum += *sd_planes_at(planes, 0, x + i % 3 - 1, y + i / 3 - 1);
    return sum / 9;
}

/* Rings with sharp edges, under white noise. */
static void set_up(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    const SdRect all = sd_rect_grow(TILE, MARGIN);
    f->clean = sd_planes_new(all, 1, NULL);
    for (int i = 0; i < INPUTS; i++)
        f->in[i] = sd_planes_new(all, 1, NULL);
    for (int y = all.y; y < all.y + all.height; y++)
        for (int x = all.x; x < all.x + all.width; x++) {
            const float clean = (int)(hypot(x, y) / 15) % 2 ? 0.25f : 0.75f;
            *sd_planes_at(f->clean, 0, x, y) = clean;
            *sd_planes_at(f->in[NOISY], 0, x, y) = clean + SIGMA * (float)random_normal(random);
            *sd_planes_at(f->in[GAIN], 0, x, y) = 1;
        }
    for (int y = all.y + 1; y < all.y + all.height - 1; y++)
        for (int x = all.x + 1; x < all.x + all.width - 1; x++)
            *sd_planes_at(f->in[PILOT], 0, x, y) = blurred_at(f->in[NOISY], x, y);
    f->spectrum = white(SIGMA * SIGMA);
    f->dictionary = sd_shipped_dictionary(24, NULL);
}

static void tear_down(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    sd_planes_free(f->clean);
    for (int i = 0; i < INPUTS; i++)
        sd_planes_free(f->in[i]);
    sd_model_unref(f->dictionary);
}

static SdPlanes *denoise(const Fixture *f, SdRect rect)
{
    SdStage source = {.planes = 1}, stage;
    const SdNoisyImage image = {&source, &source, {f->spectrum}};
    SdSettings settings = sd_settings_default();
    settings.refinements = 0; /* the pilot here is a mere blur */
    g_assert_true(sd_dictionary_stage(&stage, &image, &source, f->dictionary, &settings, NULL));
    g_assert_cmpint(stage.fixed_tile, >=, SIDE);
    SdPlanes *in[INPUTS], *out = sd_planes_new(rect, 1, NULL);
    for (int i = 0; i < INPUTS; i++) {
        in[i] = sd_planes_new(sd_rect_grow(rect, stage.inputs[i].margin), 1, NULL);
        sd_planes_copy(in[i], 0, f->in[i], 0);
    }
    g_assert_true(stage.run(stage.data, in, out, NULL));
    for (int i = 0; i < INPUTS; i++)
        sd_planes_free(in[i]);
    stage.free_data(stage.data);
    return out;
}

static double distance(const SdPlanes *a, const SdPlanes *b, SdRect rect)
{
    double sum = 0;
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++)
            sum += pow(*sd_planes_at(a, 0, x, y) - *sd_planes_at(b, 0, x, y), 2);
    return sqrt(sum / rect.width / rect.height);
}

static void test_improves_on_its_pilot(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    static const int shapes[][2] = {{24, 24}, {8, 7}, {72, 31}};
    g_autoptr(SdModel) shipped = sd_model_ref(f->dictionary);
    for (gsize i = 0; i < G_N_ELEMENTS(shapes); i++) {
        sd_model_unref(f->dictionary);
        f->dictionary = sd_filters_resize(shipped, shapes[i][0], shapes[i][1]);
        g_autoptr(SdPlanes) out = denoise(f, TILE);
        g_assert_cmpfloat(distance(out, f->clean, TILE), <,
                          0.95 * distance(f->in[PILOT], f->clean, TILE));
    }
}

static void test_no_noise_no_change(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    sd_planes_copy(f->in[PILOT], 0, f->in[NOISY], 0);
    f->spectrum = white(1e-13f);
    g_autoptr(SdPlanes) out = denoise(f, TILE);
    g_assert_cmpfloat(distance(out, f->in[NOISY], TILE), <, 1e-6);
}

static void test_gain_scales_the_spectrum(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    g_autoptr(SdPlanes) expected = denoise(f, TILE);
    f->spectrum = white(SIGMA * SIGMA / 9);
    g_autoptr(SdPlanes) gentler = denoise(f, TILE);
    const SdPlanes *gain = f->in[GAIN];
    for (int i = 0; i < gain->stride * gain->rect.height; i++)
        gain->data[i] = 9;
    g_autoptr(SdPlanes) out = denoise(f, TILE);
    g_assert_cmpfloat(distance(out, expected, TILE), <, 1e-6);
    g_assert_cmpfloat(distance(gentler, expected, TILE), >, 1e-3);
}

/* Noise that is the same all down a column falls on upright filters alone, so it must be treated
 * more firmly than if it were said to run the other way. */
static void test_each_filter_has_its_threshold(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    const SdRect all = f->clean->rect;
    sd_planes_zero(f->clean);
    sd_planes_zero(f->in[PILOT]);
    for (int x = all.x; x < all.x + all.width; x++) {
        const float streak = SIGMA * (float)random_normal(random);
        for (int y = all.y; y < all.y + all.height; y++)
            *sd_planes_at(f->in[NOISY], 0, x, y) = streak;
    }
    double left[2];
    for (int turned = 0; turned < 2; turned++) {
        f->spectrum = white(1e-13f);
        for (int i = 0; i < SD_SPECTRUM_SIDE; i++)
            f->spectrum.variance[turned ? i * SD_SPECTRUM_SIDE : i] = 8 * SIGMA * SIGMA;
        g_autoptr(SdPlanes) out = denoise(f, TILE);
        left[turned] = distance(out, f->clean, TILE);
    }
    g_assert_cmpfloat(left[0], <, 0.75 * left[1]);
}

static void test_tile_edges_do_not_show(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    g_autoptr(SdPlanes) whole = denoise(f, TILE);
    g_autoptr(SdPlanes) half = denoise(f, (SdRect){SIDE / 2, 0, SIDE / 2, SIDE});
    g_assert_cmpfloat(distance(whole, half, (SdRect){SIDE / 2, 0, 1, SIDE}), <, SIGMA / 25);
}

static void test_instruction_sets_agree(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    const SdIsa best = sd_isa();
    sd_isa_limit(SD_ISA_BASELINE);
    g_autoptr(SdPlanes) baseline = denoise(f, TILE);
    for (SdIsa isa = SD_ISA_BASELINE; isa <= best; isa++) {
        sd_isa_limit(isa);
        g_autoptr(SdPlanes) out = denoise(f, TILE);
        g_assert_cmpfloat(distance(out, baseline, TILE), <, 1e-6);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
#define ADD(name) g_test_add("/stage/" #name, Fixture, NULL, set_up, test_##name, tear_down)
    ADD(improves_on_its_pilot);
    ADD(no_noise_no_change);
    ADD(gain_scales_the_spectrum);
    ADD(each_filter_has_its_threshold);
    ADD(tile_edges_do_not_show);
    ADD(instruction_sets_agree);
    return g_test_run();
}
