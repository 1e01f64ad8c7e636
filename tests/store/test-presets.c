/* Presets as text, and changes to them. */
#include "helpers.h"

#include <locale.h>

static SdPreset *parse(const char *text, GError **error)
{
    return sd_preset_from_text(text, strlen(text), "mine.preset", error);
}

static void expect_same_settings(const SdSettings *a, const SdSettings *b)
{
    for (const SdSetting *setting = sd_settings_list(); setting->key; setting++)
        if (!sd_setting_equal(setting, a, b))
            g_error("“%s” differs", setting->key);
}

static void test_as_people_type(void)
{
    static const char *const texts[] = {
        "[Settings]\nstrength=1.5\nmodel=dictionary\nhot-pixels=false\nfilter-size=12\n",
        "\xEF\xBB\xBF[Settings]\r\nstrength=1.5\r\nmodel=dictionary\r\nhot-pixels=false\r\n"
        "filter-size=12",
        "[Settings]\rstrength=1.5\rmodel=dictionary\rhot-pixels=no\rfilter-size=12\r",
        "\n  [ settings ]  \n\tstrength = 1,5 \nMODEL= Dictionary\nHot_Pixels =OFF\n"
        "Filter size=12,0\n\n",
        "# mine\n; too\n[SETTINGS] # here\nstrength=+1.50 # firm\nmodel=dictionary ; slow\n"
        "[Preset]\nversion=1\n[Settings]\nhot-pixels=0\nfilter-size=012\n",
        "[Settings]\nstrength\u00a0= 15e-1\u00a0\nmodel=\"dictionary\"\nhot-pixels='false'\n"
        "filter-size=12\n",
    };
    SdSettings expected = sd_settings_default();
    expected.strength = 1.5;
    expected.model = SD_MODEL_DICTIONARY;
    expected.hot_pixels = FALSE;
    expected.filter_size = 12;
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(SdPreset) preset = parse(texts[i], &error);
        g_assert_no_error(error);
        expect_same_settings(&preset->settings, &expected);
        g_assert_cmpstr(preset->label, ==, "mine");
    }
}

static void test_quoted_label(void)
{
    static const char *const cases[][2] = {
        {"\"My lens #2\"", "My lens #2"}, {"' Night '", "Night"},
        {"\"Zoe's\"", "Zoe's"},           {"\"Day\" and \"night\"", "\"Day\" and \"night\""},
        {"'\"Grain\"'", "\"Grain\""},     {"6\"", "6\""},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text =
            g_strdup_printf("[Preset]\nlabel = %s\ndescription=%s", cases[i][0], cases[i][0]);
        g_autoptr(SdPreset) preset = parse(text, NULL);
        g_assert_cmpstr(preset->label, ==, cases[i][1]);
        g_assert_cmpstr(preset->description, ==, cases[i][1]);
        g_autofree char *written = sd_preset_to_text(preset);
        g_autoptr(SdPreset) again = parse(written, NULL);
        g_assert_cmpstr(again->label, ==, cases[i][1]);
    }
}

static void test_errors_name_the_cause(void)
{
    static const char *const cases[][2] = {
        {"", "*empty*"},
        {"[Settings]\nstrenght=1", "*“strenght”*strength, luminance*"},
        {"[Settings]\nstrength=9", "*“strength”*“9”*from 0 to 4"},
        {"[Settings]\nstrength=nan", "*“strength”*“nan”*"},
        {"[Settings]\nstrength=", "*“strength”*“”*"},
        {"[Settings]\nstrength=1.2.3", "*“1.2.3”*"},
        {"[Settings]\ngrain=50%s", "*“grain”*“50%s”*"},
        {"[Settings]\nlearn-iterations=1,000", "*“1,000”*whole number*"},
        {"[Settings]\npatch-size=7.5", "*“7.5”*whole number*"},
        {"[Settings]\nsolver=admm", "*“solver”*shrink, cbpdn"},
        {"[Settings]\nhot-pixels=maybe", "*true, false"},
        {"[Settings]\npatch-size=4\nsparsity=17", "*“sparsity”*0 to 16"},
        {"[Settings]\ngrain=0\nGrain=1", "*Line 3*“grain”*twice"},
        {"[Settings]\ncolor=0\ncolour=1", "*“colour”*twice"},
        {"[Settings]\neffort=most", "*“effort”*fast, balanced, best"},
        {"[Settings]\nnoise-from=1,2,300", "*“noise-from”*“1,2,300”*X,Y,WIDTH,HEIGHT*"},
        {"[Settings]\nnoise-from=1,,2,30,40", "*“noise-from”*"},
        {"[Settings]\nnoise-from=1.5,2,30,40", "*whole pixels*"},
        {"[Settings]\nnoise-from=-1,2,30,40", "*“noise-from”*"},
        {"[Settings]\nnoise-from=1,2,30,15", "*at least 16*"},
        {"[Settings]\nstrength 2", "*Line 2*“strength 2”*"},
        {"[Settings\nstrength=2", "*Line 1*"},
        {"strength=2", "*“strength”*[Settings]*"},
        {"[Setings]\nstrength=2", "*[Setings]*[Settings]*"},
        {"[Preset]\nstrength=2", "*“strength”*[Preset]*label*"},
        {"[Preset]\nversion=one", "*“version”*“one”*"},
        {"[Preset]\nlabel=caf\xE9", "*UTF-8*"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        GError *error = NULL;
        g_assert_null(parse(cases[i][0], &error));
        g_assert_true(g_str_has_prefix(error->message, "mine.preset: "));
        expect_error(&error, SD_ERROR_INVALID, cases[i][1]);
    }
}

static void test_newer_and_too_large(void)
{
    GError *error = NULL;
    g_assert_null(parse("[Settings]\nfuture=1\n[Preset]\nversion=2\n", &error));
    expect_error(&error, SD_ERROR_NEWER, "*version 2*");
    g_autofree char *huge = g_strnfill(SD_MAX_FILE_BYTES + 1, ' ');
    g_assert_null(parse(huge, &error));
    expect_error(&error, SD_ERROR_LIMIT, "*16 MiB*");
}

static void test_random_round_trips(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    g_autoptr(SdPreset) preset = parse("[Preset]\nlabel=Frame #3; <b>50%</b> C:\\new 夜", NULL);
    for (int trial = 0; trial < 100; trial++) {
        for (const SdSetting *setting = sd_settings_list(); setting->key; setting++)
            if (setting->type != SD_SETTING_BOX)
                sd_setting_put(setting, &preset->settings,
                               g_rand_double_range(random, setting->lowest,
                                                   setting->choices ? 1 : setting->highest));
        preset->settings.noise_from = (SdRect){trial, 2 * trial, 16 + trial, 500};
        preset->settings.sparsity %= 16;
        g_autofree char *text = sd_preset_to_text(preset);
        g_autoptr(SdPreset) again = parse(text, NULL);
        expect_same_settings(&again->settings, &preset->settings);
        g_assert_cmpstr(again->label, ==, "Frame #3; <b>50%</b> C:\\new 夜");
    }
}

static void test_locale(void)
{
    g_autofree char *text = fixture_text("series-v1.preset");
    g_autoptr(SdPreset) plain = parse(text, NULL);
    g_autofree char *expected = sd_preset_to_text(plain);
    if (!setlocale(LC_NUMERIC, "de_DE.UTF-8")) {
        g_test_skip("needs a German locale");
        return;
    }
    g_autoptr(SdPreset) german = parse(text, NULL);
    g_autofree char *actual = sd_preset_to_text(german);
    setlocale(LC_NUMERIC, "C");
    g_assert_cmpstr(actual, ==, expected);
}

static void test_version_1(void)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(SdPreset) preset = sd_preset_load(fixture("series-v1.preset"), &error);
    g_assert_no_error(error);
    g_assert_cmpstr(preset->name, ==, "series-v1");
    g_assert_cmpfloat(preset->settings.strength, ==, 1.25);
    g_assert_cmpfloat(preset->settings.grain, ==, 0.2);
    g_assert_cmpint(preset->model->size, ==, 4);
    g_assert_nonnull(preset->noise);
}

/* A cut in the first lines leaves a preset of defaults, as valid as one typed so. */
static void test_every_truncation(void)
{
    g_autofree char *text = g_strchomp(fixture_text("series-v1.preset"));
    const gsize first = strstr(text, "includes=") - text + strlen("includes=N");
    for (gsize length = first; length < strlen(text); length += 1 + length / 500) {
        g_autoptr(GError) error = NULL;
        g_assert_null(sd_preset_from_text(text, length, "cut", &error));
        g_assert_nonnull(error);
    }
}

static void test_backslashes_in_overrides(void)
{
    g_auto(GStrv) words = NULL;
    g_autofree char *quoted = g_shell_quote("it's");
    g_autofree char *pairs = g_strconcat("C:\\new\\a.model a\\ b ", quoted, NULL);
    g_assert_true(sd_overrides_split(pairs, &words, NULL));
#ifdef G_OS_WIN32
    g_assert_cmpstrv(words, ((const char *[]){"C:/new/a.model", "a b", "it's", NULL}));
#else
    g_assert_cmpstrv(words, ((const char *[]){"C:newa.model", "a b", "it's", NULL}));
#endif
}

static void test_overrides(void)
{
    GError *error = NULL;
    g_autoptr(SdPreset) preset = sd_preset_load("fast", NULL);
    g_autofree char *path = g_shell_quote(fixture("dictionary-v1.model"));
    g_autofree char *pairs = g_strconcat(" grain=0,5  'sigma=20' model=", path, NULL);
    g_assert_true(sd_preset_override(preset, pairs, NULL));
    g_assert_true(sd_preset_override(preset, "", NULL));
    g_assert_cmpfloat(preset->settings.sigma, ==, 20);
    g_assert_cmpint(preset->settings.model, ==, SD_MODEL_DICTIONARY);

    g_assert_false(sd_preset_override(preset, "grain=1 model=transform sigma=-1", &error));
    expect_error(&error, SD_ERROR_INVALID, "*“sigma”*“-1”*");
    g_assert_false(sd_preset_override(preset, "grain = 1", &error));
    expect_error(&error, SD_ERROR_INVALID, "*key=value*");
    g_assert_false(sd_preset_override(preset, "model=nothing", &error));
    expect_error(&error, SD_ERROR_UNKNOWN, "*“nothing”*transform, dictionary");
    g_assert_cmpfloat(preset->settings.grain, ==, 0.5);
    g_assert_nonnull(preset->model);

    g_assert_true(sd_preset_set(preset, "model", "dictionary", NULL));
    g_assert_null(preset->model);
}

static void test_box(void)
{
    static const char *const spellings[] = {"10,20,300,40", " 10, 20, 300, 40 ", "10;20;300;40",
                                            "10 20 300 40"};
    const SdRect expected = {10, 20, 300, 40};
    g_autoptr(SdPreset) preset = sd_preset_load("balanced", NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(spellings); i++) {
        g_assert_true(sd_preset_override(preset, "noise-from=", NULL));
        g_assert_cmpint(preset->settings.noise_from.width, ==, 0);
        g_assert_true(sd_preset_set(preset, "noise-from", spellings[i], NULL));
        g_assert_cmpmem(&preset->settings.noise_from, sizeof expected, &expected, sizeof expected);
    }
}

static void test_effort_is_apart_from_the_look(void)
{
    const SdSetting *effort = sd_setting_find("effort");
    g_auto(GStrv) levels = g_strsplit(effort->choices, "|", -1);
    for (int i = 0; levels[i]; i++) {
        g_autoptr(SdPreset) level = sd_preset_load(levels[i], NULL);
        g_assert_true(sd_preset_override(level, "grain=0.5 colour=1.3 hot-pixels=no", NULL));
        g_autoptr(SdPreset) film = sd_preset_load("film-scan", NULL);
        g_assert_true(sd_preset_set(film, "effort", levels[i], NULL));
        expect_same_settings(&film->settings, &level->settings);
        g_assert_cmpint(sd_setting_get(effort, &film->settings), ==, i);
    }
    /* An effort that moved these would move the sliders, or contradict a saved model. */
    for (const SdSetting *setting = sd_settings_list(); setting->key; setting++)
        if ((setting->flags & SD_SETTING_BASIC) || setting == sd_setting_find("model"))
            g_assert_false(sd_setting_follows_effort(setting));
}

static void test_a_setting_overrules_the_effort(void)
{
    g_autoptr(SdPreset) expected = sd_preset_load("best", NULL);
    expected->settings.refinements = 7;
    g_autoptr(SdPreset) typed = parse("[Settings]\nrefinements=7\nEffort = Best", NULL);
    expect_same_settings(&typed->settings, &expected->settings);
    g_autoptr(SdPreset) overridden = sd_preset_load("fast", NULL);
    g_assert_true(sd_preset_override(overridden, "refinements=7 effort=best", NULL));
    expect_same_settings(&overridden->settings, &expected->settings);
    g_assert_cmpint(sd_setting_get(sd_setting_find("effort"), &typed->settings), ==, SD_OWN_EFFORT);
}

static void test_the_effort_of_a_file_can_be_edited(void)
{
    g_autoptr(SdPreset) fast = sd_preset_load("fast", NULL), best = sd_preset_load("best", NULL);
    g_mkdir_with_parents(g_get_user_config_dir(), 0700);
    g_autofree char *path = g_build_filename(g_get_user_config_dir(), "mine.preset", NULL);
    g_autofree char *text = NULL;
    g_assert_true(sd_preset_export(fast, path, NULL));
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_autoptr(GString) edited = g_string_new(text);
    g_assert_cmpint(g_string_replace(edited, "effort=fast", "effort=best", 0), ==, 1);
    g_autoptr(SdPreset) again = parse(edited->str, NULL);
    expect_same_settings(&again->settings, &best->settings);
}

static void test_which_settings_apply(void)
{
    g_autoptr(SdPreset) preset = sd_preset_load("balanced", NULL);
    g_assert_true(sd_preset_uses(preset, sd_setting_find("colour"), 3));
    g_assert_false(sd_preset_uses(preset, sd_setting_find("colour"), 1));
    g_assert_false(sd_preset_uses(preset, sd_setting_find("lambda"), 3));
    g_assert_false(sd_preset_uses(preset, sd_setting_find("iterations"), 3));
    sd_preset_set(preset, "solver", "cbpdn", NULL);
    g_assert_true(sd_preset_uses(preset, sd_setting_find("iterations"), 3));
    g_assert_true(sd_preset_uses(preset, sd_setting_find("patch-size"), 3));
    sd_preset_set(preset, "model", fixture("transform-v1.model"), NULL);
    g_assert_false(sd_preset_uses(preset, sd_setting_find("patch-size"), 3));

    preset->settings.luminance = 0;
    g_assert_true(sd_settings_change_nothing(&preset->settings, 1));
    g_assert_false(sd_settings_change_nothing(&preset->settings, 3));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    g_test_add_func("/presets/as-people-type", test_as_people_type);
    g_test_add_func("/presets/quoted-label", test_quoted_label);
    g_test_add_func("/presets/errors-name-the-cause", test_errors_name_the_cause);
    g_test_add_func("/presets/newer-and-too-large", test_newer_and_too_large);
    g_test_add_func("/presets/random-round-trips", test_random_round_trips);
    g_test_add_func("/presets/locale", test_locale);
    g_test_add_func("/presets/version-1", test_version_1);
    g_test_add_func("/presets/every-truncation", test_every_truncation);
    g_test_add_func("/presets/overrides", test_overrides);
    g_test_add_func("/presets/backslashes-in-overrides", test_backslashes_in_overrides);
    g_test_add_func("/presets/box", test_box);
    g_test_add_func("/presets/effort-is-apart", test_effort_is_apart_from_the_look);
    g_test_add_func("/presets/setting-overrules-effort", test_a_setting_overrules_the_effort);
    g_test_add_func("/presets/effort-can-be-edited", test_the_effort_of_a_file_can_be_edited);
    g_test_add_func("/presets/which-settings-apply", test_which_settings_apply);
    return g_test_run();
}
