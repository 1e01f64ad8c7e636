/* Presets and models by name. Each test has a configuration folder of its own. */
#include "helpers.h"

#include <glib/gstdio.h>

#define SHIPPED                                                                                    \
    "fast balanced best dictionary-24 dictionary-30 colour-only portrait film-scan night-sky "     \
    "document"

static void expect_names(GStrv names, const char *expected)
{
    g_autofree char *actual = g_strjoinv(" ", names);
    g_strfreev(names);
    g_assert_cmpstr(actual, ==, expected);
}

static void test_shipped(void)
{
    expect_names(sd_preset_names(), SHIPPED);
    g_auto(GStrv) names = sd_preset_names();
    for (char **name = names; *name; name++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(SdPreset) preset = sd_preset_load(*name, &error);
        g_assert_no_error(error);
        g_assert_true(preset->shipped);
        g_assert_cmpstr(preset->name, ==, *name);
        g_assert_cmpstr(preset->description, !=, "");
    }
    GError *error = NULL;
    g_assert_null(sd_preset_load("quick", &error));
    expect_error(&error, SD_ERROR_UNKNOWN, "*“quick”*fast, balanced, best*");
}

static void test_save_rename_delete(void)
{
    GError *error = NULL;
    g_autoptr(SdPreset) preset = sd_preset_load("Fast", NULL);
    g_assert_true(sd_preset_save(preset, "b", NULL));
    preset->settings.grain = 0.25;
    g_assert_true(sd_preset_save(preset, "b", NULL));
    g_assert_true(sd_preset_save(preset, "a", NULL));
    expect_names(sd_preset_names(), SHIPPED " a b");

    g_assert_false(sd_preset_rename("b", "a", &error));
    expect_error(&error, SD_ERROR_INVALID, "*“a” is taken");
    g_assert_true(sd_preset_rename("b", "c", NULL));
    g_autoptr(SdPreset) renamed = sd_preset_load("c", NULL);
    g_assert_cmpstr(renamed->label, ==, "c");
    g_assert_cmpfloat(renamed->settings.grain, ==, 0.25);
    g_assert_false(renamed->shipped);

    g_assert_true(sd_preset_delete("a", NULL));
    g_assert_false(sd_preset_delete("a", &error));
    expect_error(&error, SD_ERROR_UNKNOWN, "*“a”*");
    g_assert_false(sd_preset_save(preset, "Best", &error));
    expect_error(&error, SD_ERROR_INVALID, "*built in*");
    g_assert_false(sd_preset_delete("best", &error));
    expect_error(&error, SD_ERROR_INVALID, "*built in*");
    expect_names(sd_preset_names(), SHIPPED " c");
}

static void expect_loads(const char *name, const char *expected, gboolean shipped)
{
    g_autoptr(SdPreset) preset = sd_preset_load(name, NULL);
    g_assert_nonnull(preset);
    g_assert_cmpstr(preset->name, ==, expected);
    g_assert_cmpint(preset->shipped, ==, shipped);
}

static void test_other_spellings(void)
{
    expect_loads("color-only", "colour-only", TRUE);
    expect_loads("Colour noise only", "colour-only", TRUE);
    expect_loads("color noise only", "colour-only", TRUE);
    expect_loads("Film scan", "film-scan", TRUE);
    expect_loads("Dictionary, 30 filters", "dictionary-30", TRUE);
    expect_loads("PORTRAIT", "portrait", TRUE);
    g_assert_true(sd_setting_find("Color") == sd_setting_find("colour"));
}

static void test_own_names_come_first(void)
{
    GError *error = NULL;
    g_autoptr(SdPreset) preset = sd_preset_load("fast", NULL);
    g_assert_true(sd_preset_save(preset, "Film scan", NULL));
    expect_loads("Film scan", "Film scan", FALSE);
    g_assert_true(sd_preset_delete("Film scan", NULL));

    g_assert_true(sd_preset_save(preset, "portrait", NULL));
    expect_loads("portrait", "portrait", FALSE);
    expect_names(sd_preset_names(), "fast balanced best dictionary-24 dictionary-30 colour-only "
                                    "film-scan night-sky document portrait");
    g_autoptr(SdPreset) shipped = sd_preset_load_shipped("portrait", NULL);
    g_assert_true(shipped->shipped);
    g_assert_true(sd_preset_rename("portrait", "faces", NULL));
    expect_loads("portrait", "portrait", TRUE);
    g_assert_false(sd_preset_delete("portrait", &error));
    expect_error(&error, SD_ERROR_INVALID, "*built in*");
}

static void test_odd_names_work(void)
{
    static const char *const names[] = {
        "ISO 6400", "it's \"<b>\" & 50%s", "夜空", "a..b", "-f", "1:2 *?|", "CON", "nul.2", "Com1"};
    g_autoptr(SdPreset) preset = sd_preset_load("fast", NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        g_assert_true(sd_preset_save(preset, names[i], NULL));
        g_autoptr(SdPreset) again = sd_preset_load(names[i], NULL);
        g_assert_cmpstr(again->name, ==, names[i]);
        expect_names(sd_preset_saved_names(), names[i]);
        g_assert_true(sd_preset_delete(names[i], NULL));
    }
}

static char *shelf_path(const char *file)
{
    return g_build_filename(g_get_user_config_dir(), "sparse-denoise", "presets", file, NULL);
}

static void test_file_names(void)
{
#ifdef G_OS_WIN32
    const char *const files[] = {"1\uF03A2\uF03F.preset", "\uF043ON.preset", "CONE.preset"};
#else
    const char *const files[] = {"1:2?.preset", "CON.preset", "CONE.preset"};
#endif
    const char *const names[] = {"1:2?", "CON", "CONE"};
    g_autoptr(SdPreset) preset = sd_preset_load("fast", NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        g_assert_true(sd_preset_save(preset, names[i], NULL));
        g_autofree char *path = shelf_path(files[i]);
        g_assert_true(g_file_test(path, G_FILE_TEST_IS_REGULAR));
    }
}

static void test_names_that_differ_in_case(void)
{
    g_autoptr(SdPreset) preset = sd_preset_load("fast", NULL);
    g_assert_true(sd_preset_save(preset, "portrait", NULL));
    g_assert_true(sd_preset_rename("portrait", "Portrait", NULL));
    expect_names(sd_preset_saved_names(), "Portrait");
    expect_loads("portrait", "portrait", TRUE);
    g_assert_false(sd_preset_delete("PORTRAIT", NULL));

    g_autofree char *respelt = shelf_path("PORTRAIT.preset");
    const gboolean blind = g_file_test(respelt, G_FILE_TEST_EXISTS);
    preset->settings.grain = 0.25;
    g_assert_cmpint(sd_preset_save(preset, "PORTRAIT", NULL), ==, !blind);
    g_assert_false(sd_preset_rename("PORTRAIT", "Portrait", NULL));
    g_autoptr(SdPreset) kept = sd_preset_load("Portrait", NULL);
    g_assert_cmpfloat(kept->settings.grain, !=, 0.25);
}

static void test_names_stay_in_the_folder(void)
{
    g_autofree char *too_long = g_strnfill(61, 'a');
    const char *const names[] = {"../outside", "..", ".hidden", "a/b",      "a\\b", "",
                                 " a",         "a ", "a\nb",    "a.preset", "\xFF", too_long};
    g_autoptr(SdPreset) preset = sd_preset_load("fast", NULL);
    g_assert_true(sd_preset_save(preset, "mine", NULL));
    g_autofree char *outside =
        g_build_filename(g_get_user_config_dir(), "sparse-denoise", "outside.preset", NULL);
    g_assert_true(g_file_set_contents(outside, "kept", -1, NULL));

    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        GError *error = NULL;
        g_assert_false(sd_preset_save(preset, names[i], &error));
        expect_error(&error, SD_ERROR_INVALID, "*cannot be a name*");
        g_assert_false(sd_preset_rename("mine", names[i], NULL));
        g_assert_false(sd_preset_rename(names[i], "other", NULL));
        g_assert_false(sd_preset_delete(names[i], NULL));
    }
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(outside, &text, NULL, NULL));
    g_assert_cmpstr(text, ==, "kept");
    expect_names(sd_preset_names(), SHIPPED " mine");
}

static void test_models(void)
{
    GError *error = NULL;
    g_autoptr(SdModel) model = sd_model_load(fixture("transform-v1.model"), NULL);
    g_assert_true(sd_model_save(model, "sky", NULL));
    g_assert_false(sd_model_save(model, "Dictionary", &error));
    expect_error(&error, SD_ERROR_INVALID, "*built in*");
    g_assert_true(sd_model_rename("sky", "sea", NULL));
    expect_names(sd_model_names(), "sea");

    g_autoptr(SdModel) again = sd_model_load("sea", NULL);
    expect_same_atoms(again, model);
    g_assert_cmpfloat(again->cost, ==, model->cost);
    g_assert_true(sd_model_delete("sea", NULL));
    expect_names(sd_model_names(), "");
}

static void test_writing_over_a_file(void)
{
    g_mkdir_with_parents(g_get_user_config_dir(), 0700);
    g_autofree char *path = g_build_filename(g_get_user_config_dir(), "file", NULL);
    g_assert_true(sd_file_write(path, "old", 3, FALSE, NULL));
    g_chmod(path, 0600);
    g_autoptr(GError) error = NULL;
    g_assert_false(sd_file_write(path, "refused", 7, FALSE, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_EXISTS);
    g_assert_true(sd_file_write(path, "newer", 5, TRUE, NULL));

    GStatBuf status;
    g_assert_cmpint(g_stat(path, &status), ==, 0);
    g_assert_cmpint(status.st_size, ==, 5);
#ifdef G_OS_UNIX
    g_assert_cmpint(status.st_mode & 0777, ==, 0600);
#endif
    g_autoptr(GDir) folder = g_dir_open(g_get_user_config_dir(), 0, NULL);
    g_assert_cmpstr(g_dir_read_name(folder), ==, "file");
    g_assert_null(g_dir_read_name(folder));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    g_test_add_func("/shelf/shipped", test_shipped);
    g_test_add_func("/shelf/save-rename-delete", test_save_rename_delete);
    g_test_add_func("/shelf/other-spellings", test_other_spellings);
    g_test_add_func("/shelf/own-names-come-first", test_own_names_come_first);
    g_test_add_func("/shelf/odd-names-work", test_odd_names_work);
    g_test_add_func("/shelf/file-names", test_file_names);
    g_test_add_func("/shelf/names-that-differ-in-case", test_names_that_differ_in_case);
    g_test_add_func("/shelf/names-stay-in-the-folder", test_names_stay_in_the_folder);
    g_test_add_func("/shelf/models", test_models);
    g_test_add_func("/shelf/writing-over-a-file", test_writing_over_a_file);
    return g_test_run();
}
