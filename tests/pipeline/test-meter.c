/* The meter in C against what the trainer's PyTorch gave for the same picture. */
#include "meter/layers.h"
#include "picture.h"
#include "pipeline/analysis.h"
#include "pipeline/stages.h"

/* As in train/fixture.py. */
enum {
    WIDTH = 280,
    HEIGHT = 72,
    BYTES = WIDTH * HEIGHT * 3,
    COLUMNS = 36,
    ROWS = 12,
    OUTPUTS = SD_READING_BRIGHTNESS,
};

typedef struct {
    SdMeterVerdict verdict;
    float blocks[ROWS][COLUMNS][OUTPUTS];
} Stored;

static SdStage *add_descriptions(SdChain *chain, const SdEncoding *encoding, float tilt)
{
    const SdPreparation preparation = {encoding, .tilt = tilt};
    SdStage *prepared = sd_chain_add(chain, sd_prepare_stage(sd_chain_source(chain), &preparation));
    return sd_chain_add(chain, sd_meter_describe_stage(prepared, encoding, tilt));
}

static SdPlanes *run_whole(const SdChain *chain, const SdStage *last)
{
    SdPlanes *planes = sd_planes_new(sd_chain_bounds(chain, last->level), last->planes, NULL);
    g_assert_true(sd_chain_fill(chain, planes, &(SdJob){.threads = 2}, NULL));
    return planes;
}

static double worst_reading(const SdPlanes *readings, const Stored *stored)
{
    double worst = 0;
    FOR_PIXELS (x, y, readings->rect) {
        for (int i = 0; i < OUTPUTS; i++) {
            const float floor =
                i < SD_READING_THRESHOLD_FACTOR ? SD_METER_FLOOR / (float)(1 << i / 2) : 0;
            const double ratio =
                (*sd_planes_at(readings, i, x, y) + floor) / MAX(stored->blocks[y][x][i], floor);
            worst = MAX(worst, fabs(log(ratio)));
        }
    }
    return worst;
}

static void check_meter(const Picture *picture, const Stored *stored)
{
    g_autoptr(GPtrArray) windows = sd_sample_read(&picture->image, &(SdJob){0}, NULL);
    const SdEncoding encoding = sd_encoding_find(&picture->image, windows);
    g_autoptr(SdChain) chain = sd_chain_new(&picture->image);
    g_autoptr(SdPlanes) descriptions = run_whole(chain, add_descriptions(chain, &encoding, 0));
    SdMeterContext context;
    SdMeterVerdict verdict;
    g_assert_true(sd_meter_pool(descriptions, &context, &verdict, NULL));
    for (gsize i = 0; i < sizeof verdict / sizeof(float); i++)
        expect_at_most(fabsf(((float *)&verdict)[i] - ((const float *)&stored->verdict)[i]), 1e-3,
                       "error in number %zu of the verdict", i);

    /* In tiles this time, and from planes with a tilt, which must make no difference. */
    g_autoptr(SdChain) tiled = sd_chain_new(&picture->image);
    const SdMeasurement measurement = {&context};
    const SdStage read = sd_meter_read_stage(add_descriptions(tiled, &encoding, 0.6f),
                                             descriptions->rect, &measurement);
    g_autoptr(SdPlanes) readings = run_whole(tiled, sd_chain_add(tiled, read));
    expect_at_most(worst_reading(readings, stored), 5e-3, "error in a reading's logarithm");
}

static void test_meter_equals_the_trainer(void)
{
    g_autofree char *contents = NULL;
    gsize length = 0;
    g_assert_true(g_file_get_contents(g_test_get_filename(G_TEST_DIST, "meter-outputs.bin", NULL),
                                      &contents, &length, NULL));
    g_assert_cmpuint(length, ==, BYTES + sizeof(Stored));
    g_autoptr(Picture) picture = picture_new(WIDTH, HEIGHT, 3, FALSE);
    for (int i = 0; i < BYTES; i++)
        picture->pixels[i] = (float)(guint8)contents[i] / 255;

    const SdIsa best = sd_isa();
    for (SdIsa isa = SD_ISA_BASELINE; isa <= best; isa++) {
        sd_isa_limit(isa);
        check_meter(picture, (const Stored *)(contents + BYTES));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/equals-the-trainer", test_meter_equals_the_trainer);
    return g_test_run();
}
