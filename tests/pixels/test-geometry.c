/* Edges, sizes, rectangles, threads and instruction sets. */
#include "base/cpu.h"
#include "picture.h"

/* Longer than any tile. */
#define LONG_SIDE 760

static SdRect band(gboolean upright, int from, int length, int breadth)
{
    return upright ? (SdRect){0, from, breadth, length} : (SdRect){from, 0, length, breadth};
}

/* The same noisy pixels are denoised twice, the second time with the picture's first part cut
 * off. Tile edges then fall on other pixels, so a seam shows as a line that is worse in one run. */
static void test_no_seams(SdPreset *preset)
{
    enum {
        BREADTH = 64,
        CUT = 120,
        NEAR_CUT = 24
    };
    for (gboolean upright = FALSE; upright <= TRUE; upright++) {
        const SdRect all = band(upright, 0, LONG_SIDE, BREADTH);
        const SdRect rest = band(upright, CUT, LONG_SIDE - CUT, BREADTH);
        g_autoptr(Picture) clean = scene_new(all.width, all.height, 3, FALSE);
        g_autoptr(Picture) noisy = with_noise(clean, SIGMA), shorter = crop(noisy, rest);
        g_autoptr(SdAnalysis) analysis = analyse(noisy, preset, 1);
        g_autoptr(Picture) first = apply(noisy, analysis, &preset->settings, rest, 1);
        g_autoptr(Picture) second = apply(shorter, analysis, &preset->settings, shorter->all, 1);
        g_autoptr(Picture) truth = crop(clean, rest);
        double worst = 0;
        for (int at = NEAR_CUT; at < LONG_SIDE - CUT - 1; at++) {
            const SdRect line = band(upright, at, 2, BREADTH);
            const double change =
                decibels(rms_between(first, truth, line), rms_between(second, truth, line));
            worst = MAX(worst, fabs(change));
        }
        expect_at_most(worst, 2, "dB between the runs on the worst %s", upright ? "row" : "column");
    }
}

static double rms_on_edges(const Picture *a, const Picture *b)
{
    const int w = a->all.width, h = a->all.height;
    const SdRect edges[] = {{0, 0, w, 1}, {0, h - 1, w, 1}, {0, 0, 1, h}, {w - 1, 0, 1, h}};
    double squares = 0;
    for (int side = 0; side < 4; side++)
        squares += pow(rms_between(a, b, edges[side]), 2);
    return sqrt(squares / 4);
}

/* The edges against the same noisy pixels in the middle of a larger picture. They have half the
 * neighbours, which on this smooth scene costs about 3 dB. */
static void test_no_stripe_at_the_border(SdPreset *preset)
{
    const SdRect middle = {24, 24, 163, 125};
    g_autoptr(Picture) scene = scene_new(211, 173, 3, FALSE), truth = crop(scene, middle);
    g_autoptr(Picture) larger = with_noise(scene, SIGMA), noisy = crop(larger, middle);
    g_autoptr(SdAnalysis) analysis = analyse(noisy, preset, 1);
    g_autoptr(Picture) at_edge = apply(noisy, analysis, &preset->settings, noisy->all, 1);
    g_autoptr(Picture) inside = apply(larger, analysis, &preset->settings, middle, 1);
    expect_at_most(decibels(rms_on_edges(at_edge, truth), rms_on_edges(inside, truth)), 3.2,
                   "dB lost on the edges");

    /* Where the picture is flat, nothing would hide a stripe. */
    fill(truth, truth->all, 0.5F);
    g_autoptr(Picture) flat = with_noise(truth, SIGMA), result = denoise(flat, preset);
    const double within = rms_between(result, truth, inset(truth->all, 8));
    expect_at_most((rms_on_edges(result, truth) - within) / LEVEL, 0.3,
                   "levels more noise on the edges of a flat picture");
}

static void expect_same_bits(const SdPreset *preset, double sigma)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(Picture) clean = scene_new(LONG_SIDE - 199, 75, 3, FALSE);
    g_autoptr(Picture) noisy = with_noise(clean, sigma);
    g_autoptr(SdAnalysis) alone = analyse(noisy, preset, 1), shared = analyse(noisy, preset, 3);
    assert_same_model(alone, shared);
    g_autoptr(Picture) whole = apply(noisy, alone, &preset->settings, noisy->all, 1);
    for (int trial = 0; trial < 4; trial++) {
        const SdRect rect = trial ? random_rect(random, noisy->all) : noisy->all;
        g_autoptr(Picture) part = apply(noisy, shared, &preset->settings, rect, 7 - 2 * trial);
        g_autoptr(Picture) expected = crop(whole, rect);
        assert_same_bits(part, expected);
    }
}

static void test_same_bits_for_any_rectangle_and_threads(SdPreset *preset)
{
    expect_same_bits(preset, SIGMA);
}

/* Faint noise takes other passes. */
static void test_same_bits_under_faint_noise(void)
{
    g_autoptr(SdPreset) preset = sd_preset_load(SD_DEFAULT_PRESET, NULL);
    expect_same_bits(preset, 3 * LEVEL);
}

static void test_instruction_sets_agree(SdPreset *preset)
{
    const SdIsa best = sd_isa();
    for (int channels = 1; channels <= 3; channels += 2) {
        g_autoptr(Picture) clean = scene_new(SIDE - 5, SIDE - 31, channels, FALSE);
        g_autoptr(Picture) noisy = with_noise(clean, SIGMA);
        sd_isa_limit(SD_ISA_BASELINE);
        g_autoptr(Picture) baseline = denoise(noisy, preset);
        for (SdIsa isa = SD_ISA_BASELINE + 1; isa <= best; isa++) {
            sd_isa_limit(isa);
            g_autoptr(Picture) result = denoise(noisy, preset);
            expect_at_most(rms_between(result, baseline, noisy->all) / LEVEL, 0.05,
                           "levels from the baseline in set %d, %d channels", isa, channels);
        }
    }
    if (best == SD_ISA_BASELINE)
        g_test_skip("this processor has one build of the kernels");
}

static void test_any_size(SdPreset *preset)
{
    static const int sizes[][2] = {{1, 1}, {1, 97}, {97, 1}, {2, 3}, {7, 7}, {23, 9}, {65, 33}};
    for (gsize i = 0; i < 2 * G_N_ELEMENTS(sizes); i++) {
        const int width = sizes[i / 2][0], height = sizes[i / 2][1];
        g_autoptr(Picture) clean = scene_new(width, height, 3, FALSE);
        g_autoptr(Picture) noisy = with_noise(clean, SIGMA);
        preset->settings.sigma = i % 2 ? SIGMA / LEVEL : 0;
        /* A single row or a few pixels must only come to no harm. */
        const gboolean enough = MIN(width, height) >= 7;
        expect_at_most(error_after(noisy, clean, preset, clean->all) /
                           rms_between(noisy, clean, clean->all),
                       enough ? MIN(most_noise_left(preset) + 0.25, 0.9) : 1.02,
                       "noise left at %d × %d, σ %s", width, height, i % 2 ? "stated" : "measured");
    }
}

/* Both ends of the strip, to keep the slow presets' work small. */
static void test_long_strip(SdPreset *preset)
{
    g_autoptr(Picture) clean = scene_new(30000, 50, 3, FALSE), noisy = with_noise(clean, SIGMA);
    g_autoptr(SdAnalysis) analysis = analyse(noisy, preset, 2);
    for (int left = 0; left < 30000; left += 29800) {
        const SdRect end = {left, 0, 200, 50};
        g_autoptr(Picture) result = apply(noisy, analysis, &preset->settings, end, 2);
        g_autoptr(Picture) truth = crop(clean, end);
        expect_at_most(rms_between(result, truth, truth->all) / SIGMA, most_noise_left(preset),
                       "noise left");
    }
}

static void test_whole_long_strip(void)
{
    g_autoptr(SdPreset) preset = sd_preset_load("fast", NULL);
    for (gboolean upright = FALSE; upright <= TRUE; upright++) {
        const SdRect all = band(upright, 0, 30000, 50);
        g_autoptr(Picture) clean = scene_new(all.width, all.height, 1, FALSE);
        g_autoptr(Picture) noisy = with_noise(clean, SIGMA);
        expect_at_most(error_after(noisy, clean, preset, all) / SIGMA, 0.5, "noise left");
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    add_for_presets("no-seams", test_no_seams);
    add_for_presets("no-stripe-at-the-border", test_no_stripe_at_the_border);
    add_for_presets("same-bits", test_same_bits_for_any_rectangle_and_threads);
    add_for_presets("instruction-sets-agree", test_instruction_sets_agree);
    add_for_presets("any-size", test_any_size);
    add_for_presets("long-strip", test_long_strip);
    g_test_add_func("/same-bits-under-faint-noise", test_same_bits_under_faint_noise);
    g_test_add_func("/whole-long-strip", test_whole_long_strip);
    return g_test_run();
}
