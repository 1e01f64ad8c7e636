/* The passes' kernels against brute force and against invariants. */
#include "patches/kernels.h"
#include "patches/patches.h"
#include "picture.h"
#include "transform/transform.h"

/* Matching looks at the pixels on one colour of a chessboard. */
static double distance(const SdPlanes *planes, SdPoint a, SdPoint b, int side)
{
    double sum = 0;
    FOR_PIXELS (x, y, ((SdRect){0, 0, side, side})) {
        if ((x + y) % 2 == 0)
            sum += pow(*sd_planes_at(planes, 0, a.x + x, a.y + y) -
                           *sd_planes_at(planes, 0, b.x + x, b.y + y),
                       2);
    }
    return sum;
}

static void check_group(const SdPassPlan *plan, const SdPlanes *planes, SdPoint corner, int count)
{
    const int side = plan->bases[0].side, radius = plan->radius;
    SdPoint group[SD_MAX_GROUP];
    sd_match_kernels()->match(plan, planes, corner, count, group);
    g_assert_true(group[0].x == corner.x && group[0].y == corner.y);

    /* Distances are compared to 11 bits. */
    const double slack = 1 + 1.0 / 1024;
    const SdRect allowed = sd_rect_intersect(
        plan->corners, (SdRect){corner.x - radius, corner.y - radius, 2 * radius, 2 * radius});
    const double furthest = distance(planes, corner, group[count - 1], side);
    int found = 0;
    FOR_PIXELS (x, y, allowed) {
        gboolean chosen = FALSE;
        for (int i = 0; i < count; i++)
            chosen |= group[i].x == x && group[i].y == y;
        const double own = distance(planes, corner, (SdPoint){x, y}, side);
        g_assert_true(chosen ? own <= slack * furthest : slack * own >= furthest);
        found += chosen;
    }
    g_assert_cmpint(found, ==, count);
}

static void test_matching_finds_the_nearest(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    g_autoptr(SdPlanes) planes = sd_planes_new((SdRect){-48, -48, 160, 160}, 1, NULL);
    sd_planes_zero(planes);
    /* The flat part makes ties. */
    FOR_PIXELS (x, y, ((SdRect){-48, -48, 90, 160})) {
        *sd_planes_at(planes, 0, x, y) = (float)g_rand_double(random);
    }
    g_autofree SdPassPlan *plan = g_new0(SdPassPlan, 1);
    plan->corners = (SdRect){0, 0, 64, 64};
    for (int trial = 0; trial < 60; trial++) {
        sd_isa_limit(trial % (SD_ISA_AVX512 + 1));
        plan->bases[0].side = trial % 2 ? SD_DCT_SIDE : g_rand_int_range(random, 4, 17);
        plan->radius = 4 * g_rand_int_range(random, 2, SD_MAX_SEARCH_RADIUS / 4 + 1);
        const SdPoint corner = {g_rand_int_range(random, 0, 64), g_rand_int_range(random, 0, 64)};
        check_group(plan, planes, corner, 16 << g_rand_int_range(random, 0, 3));
    }
    sd_isa_limit(SD_ISA_AVX512);
}

/* With next to no noise nothing is shrunk, so whatever is lost is lost by the transforms, the
 * lattice, the weights or the scales. */
static void test_passes_rebuild_the_image(void)
{
    static const char *const variants[] = {
        "group-step=0 learn-iterations=0 spacing=3",
        "group-step=0 refinements=0 patch-size=5 spacing=9 alpha=3",
        "refinements=0 patch-size=6 alpha=2 search-radius=8",
        "refinements=2 group-step=7 search-radius=9",
        "large-groups=true group-step=8 search-radius=8",
    };
    g_autoptr(Picture) scene = scene_new(45, 38, 3, FALSE), rough = with_noise(scene, SIGMA);
    for (gsize i = 0; i < G_N_ELEMENTS(variants); i++) {
        g_autoptr(SdPreset) preset = sd_preset_load(SD_DEFAULT_PRESET, NULL);
        g_assert_true(
            sd_preset_override(preset, "sigma=0.01 learn-iterations=1 hot-pixels=false", NULL));
        g_assert_true(sd_preset_override(preset, variants[i], NULL));
        g_autoptr(Picture) result = denoise(rough, preset);
        expect_at_most(most_between(result, rough, rough->all) / LEVEL, 0.25, "levels lost with %s",
                       variants[i]);
    }
}

/* The meter's last cell holds a single row and column here, and the rest of it is mirrored. */
static void test_last_pixel_of_a_cut_cell(void)
{
    g_autoptr(SdPreset) preset = sd_preset_load("fast", NULL);
    for (int side = 33; side <= 321; side += 32) {
        g_autoptr(Picture) scene = scene_new(side, side, 1, FALSE),
                           noisy = with_noise(scene, SIGMA);
        g_autoptr(SdAnalysis) analysis = analyse(noisy, preset, 1);
        const SdRect last = {side - 1, side - 1, 1, 1};
        g_autoptr(Picture) whole = apply(noisy, analysis, &preset->settings, noisy->all, 1);
        g_autoptr(Picture) part = apply(noisy, analysis, &preset->settings, last, 1);
        g_autoptr(Picture) expected = crop(whole, last);
        assert_same_bits(part, expected);
    }
}

static void test_singular_transform_is_refused(void)
{
    g_autoptr(SdModel) model = sd_transform_dct(4);
    g_assert_true(sd_transform_check(model, NULL));
    memcpy(model->atoms + 16, model->atoms + 32, 16 * sizeof(float));
    g_autoptr(GError) error = NULL;
    g_assert_false(sd_transform_check(model, &error));
    g_assert_error(error, SD_ERROR, SD_ERROR_INVALID);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/matching", test_matching_finds_the_nearest);
    g_test_add_func("/rebuilding", test_passes_rebuild_the_image);
    g_test_add_func("/cut-cell", test_last_pixel_of_a_cut_cell);
    g_test_add_func("/singular", test_singular_transform_is_refused);
    return g_test_run();
}
