/* Each way that a call can be stopped, tried at points all through it. It must fail with that very
 * error; the sanitizers see to what it leaves behind. */
#include "picture.h"

typedef enum {
    FAIL_READ,
    FAIL_WRITE,
    FAIL_MEMORY,
    FAIL_CANCEL,
    FAILURE_KINDS,
} FailureKind;

/* The chance numbered `fatal` of this kind is taken. Workers allocate, so `chances` is atomic. */
static struct {
    FailureKind kind;
    int chances, fatal;
    GThread *caller;
} plan;

static gboolean strikes(FailureKind kind)
{
    return plan.kind == kind && g_atomic_int_add(&plan.chances, 1) == plan.fatal;
}

/* The linker sends the core's large allocations here. */
// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)
gpointer __real_g_try_malloc_n(gsize count, gsize size);
gpointer __wrap_g_try_malloc_n(gsize count, gsize size);

gpointer __wrap_g_try_malloc_n(gsize count, gsize size)
{
    return strikes(FAIL_MEMORY) ? NULL : __real_g_try_malloc_n(count, size);
}

/* Windows calls into a DLL by way of a pointer. */
gpointer (*__wrap___imp_g_try_malloc_n)(gsize count, gsize size) = __wrap_g_try_malloc_n;
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)

static gboolean callback_succeeds(FailureKind kind, GError **error)
{
    g_assert_true(g_thread_self() == plan.caller);
    if (!strikes(kind))
        return TRUE;
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE, "planned");
    return FALSE;
}

static gboolean read_or_fail(const SdRect *rect, float *pixels, gpointer data, GError **error)
{
    const Picture *picture = data;
    return callback_succeeds(FAIL_READ, error) && picture->image.read(rect, pixels, data, error);
}

static gboolean write_or_fail(G_GNUC_UNUSED const SdRect *rect, G_GNUC_UNUSED const float *pixels,
                              G_GNUC_UNUSED gpointer data, GError **error)
{
    return callback_succeeds(FAIL_WRITE, error);
}

static void cancel_on_progress(const char *stage, double fraction, gpointer cancellable)
{
    g_assert_nonnull(stage);
    g_assert_true(fraction >= 0 && fraction <= 1);
    if (!callback_succeeds(FAIL_CANCEL, NULL))
        g_cancellable_cancel(cancellable);
}

typedef gboolean (*Call)(const SdImage *image, const SdPreset *preset, const SdJob *job,
                         GError **error);

static gboolean call_denoise(const SdImage *image, const SdPreset *preset, const SdJob *job,
                             GError **error)
{
    const SdRect all = {0, 0, image->width, image->height};
    g_autoptr(SdAnalysis) analysis = sd_analyse(image, preset, job, error);
    return analysis &&
           sd_apply(image, analysis, &preset->settings, &all, write_or_fail, NULL, job, error);
}

static gboolean call_learn(const SdImage *image, const SdPreset *preset, const SdJob *job,
                           GError **error)
{
    g_autoptr(SdModel) model = sd_learn(image, 1, preset, NULL, job, error);
    return model != NULL;
}

/* Returns how many chances to fail there were. With `fatal` below 0 none is taken. */
static int attempt(Call call, const Picture *picture, const SdPreset *preset, FailureKind kind,
                   int fatal)
{
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(GError) error = NULL;
    const SdJob job = {2, cancellable, cancel_on_progress, cancellable};
    SdImage image = picture->image;
    image.read = read_or_fail;
    plan.kind = kind;
    plan.chances = 0;
    plan.fatal = fatal;
    const gboolean done = call(&image, preset, &job, &error);

    if (fatal < 0 || plan.chances <= fatal)
        g_assert_no_error(error);
    else if (kind == FAIL_MEMORY)
        g_assert_error(error, SD_ERROR, SD_ERROR_MEMORY);
    else if (kind == FAIL_CANCEL)
        g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    else
        g_assert_error(error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE);
    g_assert_cmpint(done, ==, error == NULL);
    return plan.chances;
}

/* `-m thorough` tries every point. */
static void check_call(Call call, const char *preset_name)
{
    g_autoptr(SdPreset) preset = sd_preset_load(preset_name, NULL);
    g_autoptr(Picture) clean = scene_new(72, 56, 3, FALSE), noisy = with_noise(clean, SIGMA);
    g_assert_true(sd_preset_override(preset, "learn-iterations=2 iterations=1", NULL));
    for (FailureKind kind = 0; kind < FAILURE_KINDS; kind++) {
        if (kind == FAIL_WRITE && call == call_learn)
            continue;
        const int chances = attempt(call, noisy, preset, kind, -1);
        const int points = kind == FAIL_MEMORY ? 12 : 3;
        const int step = g_test_thorough() ? 1 : 1 + chances / points;
        g_assert_cmpint(chances, >, 0);
        for (int fatal = chances - 1; fatal >= 0; fatal -= step)
            attempt(call, noisy, preset, kind, fatal);
    }
}

static void test_denoising(gconstpointer preset_name)
{
    check_call(call_denoise, preset_name);
}

static void test_learning(gconstpointer preset_name)
{
    check_call(call_learn, preset_name);
}

static void test_bad_arguments_touch_no_pixel(void)
{
    g_autoptr(SdPreset) preset = sd_preset_load("fast", NULL);
    g_autoptr(Picture) picture = scene_new(16, 16, 1, FALSE);
    plan.kind = FAILURE_KINDS;
    g_autoptr(SdAnalysis) analysis = analyse(picture, preset, 1);
    static const struct {
        int width, channels;
        SdRect rect;
        double strength;
        SdError code;
    } cases[] = {
        {SD_MAX_SIDE + 1, 1, {0, 0, 1, 1}, 1, SD_ERROR_LIMIT},
        {0, 1, {0, 0, 0, 0}, 1, SD_ERROR_INVALID},
        {16, 2, {0, 0, 1, 1}, 1, SD_ERROR_INVALID},
        {16, 1, {-1, 0, 4, 4}, 1, SD_ERROR_INVALID},
        {16, 1, {8, 8, G_MAXINT, 1}, 1, SD_ERROR_INVALID},
        {16, 1, {0, 0, 4, 4}, -1, SD_ERROR_INVALID},
        {16, 1, {0, 0, 4, 4}, NAN, SD_ERROR_INVALID},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        const SdImage unreadable = {cases[i].width, 16, cases[i].channels, .read = NULL};
        preset->settings.strength = cases[i].strength;
        g_assert_false(sd_apply(&unreadable, analysis, &preset->settings, &cases[i].rect, NULL,
                                NULL, &(SdJob){0}, &error));
        g_assert_error(error, SD_ERROR, (int)cases[i].code);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    plan.caller = g_thread_self();
    g_test_add_data_func("/denoising/fast", "fast", test_denoising);
    g_test_add_data_func("/denoising/balanced", "balanced", test_denoising);
    g_test_add_data_func("/denoising/dictionary", "dictionary-24", test_denoising);
    g_test_add_data_func("/learning/transform", "balanced", test_learning);
    g_test_add_data_func("/learning/dictionary", "dictionary-24", test_learning);
    g_test_add_func("/bad-arguments", test_bad_arguments_touch_no_pixel);
    return g_test_run();
}
