/* Model files. tests/command checks the NumPy arrays against NumPy itself. */
#include "helpers.h"
#include "store/store.h"

#include <math.h>

static SdModel *parse(const void *data, gsize length, GError **error)
{
    g_autoptr(GBytes) bytes = g_bytes_new(data, length);
    return sd_model_from_bytes(bytes, error);
}

static void test_version_1(void)
{
    g_autoptr(SdModel) dictionary = sd_model_load(fixture("dictionary-v1.model"), NULL);
    g_assert_cmpint(dictionary->kind, ==, SD_MODEL_DICTIONARY);
    g_assert_cmpint(dictionary->size, ==, 8);
    g_assert_cmpint(dictionary->count, ==, 6);
    g_assert_cmpfloat(dictionary->l0_infinity, ==, 214);
    g_autoptr(SdModel) array = sd_model_load(fixture("dictionary-v1.npy"), NULL);
    expect_same_atoms(array, dictionary);

    /* It was learned with α = 1, so WWᵀ = I/16. */
    g_autoptr(SdModel) transform = sd_model_load(fixture("transform-v1.model"), NULL);
    g_assert_cmpint(transform->kind, ==, SD_MODEL_TRANSFORM);
    g_assert_cmpint(transform->count, ==, 16);
    for (int a = 0; a < 16; a++)
        for (int b = 0; b < 16; b++) {
            double product = 0;
            for (int i = 0; i < 16; i++)
                product += transform->atoms[16 * a + i] * transform->atoms[16 * b + i];
            g_assert_cmpfloat_with_epsilon(product, a == b ? 1.0 / 16 : 0, 1e-6);
        }
}

static void test_every_truncation(void)
{
    static const char *const names[] = {"transform-v1.model", "dictionary-v1.npy"};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(GBytes) whole = sd_file_read(fixture(names[i]), NULL);
        for (gsize length = 0; length < g_bytes_get_size(whole) - 1; length++) {
            g_autoptr(GError) error = NULL;
            g_assert_null(parse(g_bytes_get_data(whole, NULL), length, &error));
            g_assert_nonnull(error);
        }
    }
}

static void expect_edit_refused(const char *from, const char *to, SdError code, const char *pattern)
{
    g_autofree char *original = fixture_text("dictionary-v1.model");
    g_autoptr(GString) text = g_string_new(original);
    g_assert_cmpuint(g_string_replace(text, from, to, 1), ==, 1);
    GError *error = NULL;
    g_assert_null(parse(text->str, text->len, &error));
    expect_error(&error, code, pattern);
}

static void test_damage(void)
{
    expect_edit_refused("version=1", "version=2", SD_ERROR_NEWER, "*version 2*");
    expect_edit_refused("count=6", "count=7", SD_ERROR_INVALID, "*size and count*");
    expect_edit_refused("count=6", "count=2000000000", SD_ERROR_LIMIT, "*256 filters*");
    expect_edit_refused("kind=dictionary", "kind=transform", SD_ERROR_LIMIT, "*square*");
    expect_edit_refused("kind=dictionary", "kind=net", SD_ERROR_INVALID, "*“kind”*“net”*");
    expect_edit_refused("atoms=", "atoms=A#", SD_ERROR_INVALID, "*damaged*");

    g_autofree char *text = fixture_text("dictionary-v1.model");
    char *letter = strstr(text, "atoms=") + 100;
    *letter = *letter == 'A' ? 'B' : 'A';
    GError *error = NULL;
    g_assert_null(parse(text, strlen(text), &error));
    expect_error(&error, SD_ERROR_INVALID, "*checksum*");
}

/* With the right checksum, as another program might write them. */
static void test_unusable_atoms(void)
{
    static const float values[] = {NAN, INFINITY, 100};
    static const char *const names[] = {"transform-v1.model", "dictionary-v1.model"};
    for (gsize i = 0; i < G_N_ELEMENTS(values) * 2; i++) {
        g_autoptr(SdModel) model = sd_model_load(fixture(names[i % 2]), NULL);
        model->atoms[20] = values[i / 2];
        g_autoptr(GKeyFile) file = g_key_file_new();
        sd_model_write(model, file);
        GError *error = NULL;
        g_assert_null(sd_model_read(file, &error));
        expect_error(&error, SD_ERROR_INVALID, "*finite and normalised*");
    }
}

static void test_drawing(void)
{
    g_autoptr(SdModel) model = sd_model_new(SD_MODEL_DICTIONARY, 4, 6);
    model->atoms[4 * 16 + 1] = 0.5f;
    model->atoms[4 * 16 + 4] = -0.5f;
    int width = 0;
    int height = 0;
    g_autofree guint8 *pixels = sd_model_draw(model, &width, &height);
    g_assert_cmpint(width, ==, 16);
    g_assert_cmpint(height, ==, 11);
    const guint8 *fifth = pixels + 6 * width + 6;
    g_assert_cmpint(fifth[-1], ==, 0);
    g_assert_cmpint(fifth[0], ==, 128);
    g_assert_cmpint(fifth[1], ==, 255);
    g_assert_cmpint(fifth[width], ==, 1);
}

static void test_nearest_shipped_dictionary(void)
{
    static const int cases[][2] = {{6, 24}, {24, 24}, {26, 24}, {28, 30}, {72, 30}};
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(SdModel) model = sd_shipped_dictionary(cases[i][0], NULL);
        g_assert_cmpint(model->count, ==, cases[i][1]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    g_test_add_func("/models/version-1", test_version_1);
    g_test_add_func("/models/every-truncation", test_every_truncation);
    g_test_add_func("/models/damage", test_damage);
    g_test_add_func("/models/unusable-atoms", test_unusable_atoms);
    g_test_add_func("/models/drawing", test_drawing);
    g_test_add_func("/models/nearest-shipped-dictionary", test_nearest_shipped_dictionary);
    return g_test_run();
}
