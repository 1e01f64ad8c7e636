#include <math.h>

#include "dictionary/dictionary.h"
#include "dictionary/filters.h"
#include "dictionary/learn.h"
#include "pipeline/analysis.h"
#include "planted.h"

enum {
    SIDE = 48,
    AREA = SIDE * SIDE,
    IMAGES = 4,
    PLANTED_SIZE = 6,
    PLANTED_COUNT = 3,
    SIZE = 12
};

static const SdJob ONE_THREAD = {.threads = 1};

typedef struct {
    GRand *random;
    SdModel *planted, *start;
    float pixels[IMAGES * AREA];
    SdTraining training;
} Fixture;

static void set_up(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    f->random = g_rand_new_with_seed(1);
    f->planted = random_filters(f->random, PLANTED_SIZE, PLANTED_COUNT);
    for (gsize r = 0; r < IMAGES; r++) {
        g_autofree float *maps = sparse_maps(f->random, PLANTED_COUNT, SIDE, 8);
        synthesise(f->planted, maps, SIDE, f->pixels + r * AREA);
    }
    g_autoptr(SdModel) small = random_filters(f->random, PLANTED_SIZE / 2, PLANTED_COUNT + 2);
    f->start = sd_filters_resize(small, SIZE, small->count);
    f->training = (SdTraining){f->pixels, SIDE, IMAGES, 0.1f, 150, NULL, FALSE};
}

static void tear_down(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    sd_model_unref(f->planted);
    sd_model_unref(f->start);
    g_rand_free(f->random);
}

/* The largest correlation of two filters, at any shift and of either sign. */
static double likeness(const SdModel *a, int i, const SdModel *b, int j)
{
    double best = 0;
    for (int dy = -a->size; dy < b->size; dy++)
        for (int dx = -a->size; dx < b->size; dx++) {
            double sum = 0;
            for (int y = MAX(0, -dy); y < MIN(a->size, b->size - dy); y++)
                for (int x = MAX(0, -dx); x < MIN(a->size, b->size - dx); x++)
                    sum += sd_filter_at(a, i)[y * a->size + x] *
                           sd_filter_at(b, j)[(y + dy) * b->size + x + dx];
            best = fmax(best, fabs(sum));
        }
    return best;
}

static void assert_found(const SdModel *planted, const SdModel *learned)
{
    for (int i = 0; i < planted->count; i++) {
        double best = 0;
        for (int j = 0; j < learned->count; j++)
            best = fmax(best, likeness(planted, i, learned, j));
        g_assert_cmpfloat(best, >, 0.99);
    }
}

static void assert_unit_norm(const SdModel *model)
{
    for (int k = 0; k < model->count; k++) {
        double energy = 0;
        for (int i = 0; i < model->size * model->size; i++)
            energy += pow(sd_filter_at(model, k)[i], 2);
        g_assert_cmpfloat_with_epsilon(energy, 1, 1e-5);
    }
    g_assert_true(isfinite(model->cost));
}

static gsize bytes_of(const SdModel *model)
{
    return sizeof(float) * model->count * model->size * model->size;
}

static void test_planted_filters(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    g_autoptr(SdModel) learned = sd_learn_dictionary(&f->training, f->start, &ONE_THREAD, NULL);
    assert_unit_norm(learned);
    assert_found(f->planted, learned);
}

/* Two planted filters and a third that gradient steps alone cannot turn into the missing one. */
static void test_dead_filter(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    g_autoptr(SdModel) start = sd_filters_resize(f->planted, SIZE, PLANTED_COUNT);
    for (int i = 0; i < SIZE * SIZE; i++)
        sd_filter_at(start, 2)[i] = 1.0f / SIZE;
    f->training.lambda = 0.8f;
    g_autoptr(SdModel) learned = sd_learn_dictionary(&f->training, start, &ONE_THREAD, NULL);
    assert_found(f->planted, learned);
}

/* Identical filters get identical maps and gradients, so only renewal can part them. */
static void test_duplicate_filter(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    g_autoptr(SdModel) start = sd_filters_resize(f->planted, SIZE, PLANTED_COUNT + 1);
    memcpy(sd_filter_at(start, 2), start->atoms, 2 * sizeof(float) * SIZE * SIZE);
    f->training.lambda = 0.5f;
    g_autoptr(SdModel) learned = sd_learn_dictionary(&f->training, start, &ONE_THREAD, NULL);
    assert_found(f->planted, learned);
}

static void test_same_bits_at_any_thread_count(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    f->training.iterations = 50;
    g_autoptr(SdModel) first = sd_learn_dictionary(&f->training, f->start, &ONE_THREAD, NULL);
    for (int threads = 1; threads <= 5; threads += 2) {
        g_autoptr(SdModel) again =
            sd_learn_dictionary(&f->training, f->start, &(SdJob){.threads = threads}, NULL);
        g_assert_cmpmem(first->atoms, bytes_of(first), again->atoms, bytes_of(again));
        g_assert_cmpfloat(first->cost, ==, again->cost);
    }
}

static gboolean keep_three(SdModel *model, int iteration, gpointer seen)
{
    g_ptr_array_add(seen, sd_model_ref(model));
    return iteration < 3;
}

static void test_stopping_keeps_the_model(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    g_autoptr(GPtrArray) seen = g_ptr_array_new_with_free_func((GDestroyNotify)sd_model_unref);
    f->training.watch = keep_three;
    g_autoptr(SdModel) stopped =
        sd_learn_dictionary(&f->training, f->start, &(SdJob){.data = seen}, NULL);
    g_assert_cmpuint(seen->len, ==, 3);
    g_assert_true(stopped == seen->pdata[2]);
    g_assert_cmpfloat(stopped->cost, <, ((SdModel *)seen->pdata[0])->cost);
    g_assert_cmpfloat(stopped->l0_infinity, >, 0);
}

static void cancel(G_GNUC_UNUSED const char *stage, double fraction, gpointer cancellable)
{
    g_assert_cmpfloat(fraction, <, 0.1);
    g_cancellable_cancel(cancellable);
}

static void test_cancelling(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(GError) error = NULL;
    const SdJob job = {2, cancellable, cancel, cancellable};
    g_assert_null(sd_learn_dictionary(&f->training, f->start, &job, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static GPtrArray *windows_new(GRand *random, int width, int height, double contrast)
{
    GPtrArray *windows = g_ptr_array_new_with_free_func((GDestroyNotify)sd_planes_free);
    SdPlanes *window = sd_planes_new((SdRect){5, 7, width, height}, 1, NULL);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            *sd_planes_at(window, 0, 5 + x, 7 + y) =
                (float)(0.5 + contrast * random_normal(random));
    g_ptr_array_add(windows, window);
    return windows;
}

static void test_any_shape(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    /* The window's width and height, then the filters' size and count. */
    static const int shapes[][4] = {{1, 1, 8, 6},    {1, 40, 24, 24}, {37, 2, 9, 7},
                                    {20, 20, 72, 6}, {33, 17, 8, 72}, {50, 50, 25, 31}};
    SdSettings settings = sd_settings_default();
    settings.learn_iterations = 5;
    for (gsize i = 0; i < G_N_ELEMENTS(shapes); i++) {
        g_autoptr(GPtrArray) windows = windows_new(f->random, shapes[i][0], shapes[i][1], 0.2);
        settings.filter_size = shapes[i][2];
        settings.filter_count = shapes[i][3];
        g_autoptr(SdModel) model =
            sd_learn_filters(windows, &(SdPreset){.settings = settings}, NULL, &ONE_THREAD, NULL);
        g_assert_cmpint(model->size, ==, settings.filter_size);
        g_assert_cmpint(model->count, ==, settings.filter_count);
        assert_unit_norm(model);
    }
}

static void test_flat_images_teach_nothing(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    g_autoptr(GPtrArray) windows = windows_new(f->random, 30, 20, 0);
    SdSettings settings = sd_settings_default();
    settings.learn_iterations = 60;
    g_autoptr(SdModel) model = sd_learn_filters(
        windows, &(SdPreset){.settings = settings, .model = f->start}, NULL, &ONE_THREAD, NULL);
    g_assert_cmpfloat(model->cost, ==, 0);
    for (int i = 0; i < model->count * SIZE * SIZE; i++)
        g_assert_cmpfloat_with_epsilon(model->atoms[i], f->start->atoms[i], 1e-5);
    g_assert_cmpint(sd_suggest_from_windows(windows, settings, &ONE_THREAD, NULL), ==, 6);
}

static void test_richer_images_call_for_more_filters(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    g_autoptr(GPtrArray) windows = windows_new(f->random, SIDE, SIDE, 0.2);
    SdSettings settings = sd_settings_default();
    settings.filter_size = 8;
    const int for_noise = sd_suggest_from_windows(windows, settings, &ONE_THREAD, NULL);
    const SdPlanes *window = windows->pdata[0];
    for (int i = 0; i < SIDE * window->stride; i++) /* dots, which one filter codes */
        window->data[i] = i / window->stride % 12 == 6 && i % window->stride % 12 == 6 ? 1 : 0;
    g_assert_cmpint(sd_suggest_from_windows(windows, settings, &ONE_THREAD, NULL), <, for_noise);
}

static void test_resizing_keeps_the_filters(Fixture *f, G_GNUC_UNUSED gconstpointer data)
{
    g_autoptr(SdModel) padded = sd_filters_resize(f->planted, 21, 4 * PLANTED_COUNT);
    g_autoptr(SdModel) cropped = sd_filters_resize(padded, PLANTED_SIZE + 1, PLANTED_COUNT);
    assert_found(f->planted, cropped);
    for (int k = 0; k < padded->count; k++)
        for (int other = 0; other < k; other++)
            g_assert_cmpfloat(likeness(padded, k, padded, other), <, 0.9);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
#define ADD(name) g_test_add("/learn/" #name, Fixture, NULL, set_up, test_##name, tear_down)
    ADD(planted_filters);
    ADD(dead_filter);
    ADD(duplicate_filter);
    ADD(same_bits_at_any_thread_count);
    ADD(stopping_keeps_the_model);
    ADD(cancelling);
    ADD(any_shape);
    ADD(flat_images_teach_nothing);
    ADD(richer_images_call_for_more_filters);
    ADD(resizing_keeps_the_filters);
    return g_test_run();
}
