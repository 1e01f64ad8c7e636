/* What must hold for any size, settings and pixel values. `-m thorough` tries many more seeds. */
#include "picture.h"

/* Each setting is left alone, at an end of its range, or anywhere in it. */
static void shuffle_settings(GRand *random, SdSettings *settings)
{
    for (const SdSetting *setting = sd_settings_list(); setting->key; setting++) {
        const double any = g_rand_double_range(random, setting->lowest, setting->highest);
        const double values[] = {setting->lowest, setting->highest,
                                 setting->type == SD_SETTING_REAL ? any : round(any)};
        const int choice = g_rand_int_range(random, 0, 6);
        if (choice < 3)
            sd_setting_put(setting, settings, values[choice]);
    }
    settings->sparsity %= settings->patch_size * settings->patch_size + 1;
    /* More rounds of the same would only take longer. */
    settings->learn_iterations %= 3;
    settings->iterations = MIN(settings->iterations, 2);
    settings->refinements = MIN(settings->refinements, 2);
}

static Picture *random_picture(GRand *random)
{
    static const float odd_values[] = {NAN, INFINITY, -INFINITY, 3e38F, -1e9F, 1e-42F, 0, 1, 100};
    const int width = (int)exp(g_rand_double_range(random, 0, 2) + g_rand_double(random) * 3);
    const int height = g_rand_int_range(random, 1, 64);
    const int channels = g_rand_boolean(random) ? 3 : 1;
    g_autoptr(Picture) clean = scene_new(width, height, channels, g_rand_boolean(random));
    Picture *picture = with_noise(clean, exp(g_rand_double_range(random, -6, 0)));
    picture->image.linear = g_rand_boolean(random);

    const double scale = g_rand_boolean(random) ? 1 : exp(g_rand_double_range(random, -20, 20));
    const double odd_share = g_rand_boolean(random) ? 0 : exp(g_rand_double_range(random, -7, 0));
    for (gsize i = 0; i < value_count(picture); i++) {
        picture->pixels[i] *= (float)scale;
        if (g_rand_double(random) < odd_share)
            picture->pixels[i] = odd_values[g_rand_int_range(random, 0, G_N_ELEMENTS(odd_values))];
    }
    if (g_rand_boolean(random))
        fill(picture, random_rect(random, picture->all), (float)g_rand_int_range(random, 0, 2));
    return picture;
}

static void check_pixel(const Picture *picture, const float *before, const float *after)
{
    const int channels = picture->image.channels;
    gboolean valid = !picture->image.has_alpha || before[channels] != 0;
    for (int c = 0; c < channels; c++)
        valid = valid && isfinite(before[c]);
    for (int c = 0; c < picture->depth; c++) {
        if (valid && c < channels)
            g_assert_true(isfinite(after[c]));
        else
            g_assert_cmpmem(after + c, sizeof(float), before + c, sizeof(float));
    }
}

static void check_model(const SdModel *model)
{
    double squares = 0;
    for (int i = 0; i < model->count * model->size * model->size; i++)
        squares += pow(model->atoms[i], 2);
    const double expected = model->kind == SD_MODEL_TRANSFORM ? 1 : model->count;
    g_assert_cmpfloat_with_epsilon(squares / expected, 1, 1e-3);
}

static void test_seed(gconstpointer seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(GPOINTER_TO_UINT(seed));
    g_autoptr(Picture) picture = random_picture(random);
    g_autoptr(SdPreset) preset = sd_preset_load(SD_DEFAULT_PRESET, NULL);
    shuffle_settings(random, &preset->settings);
    g_autofree char *text = sd_preset_to_text(preset);
    g_test_message("%d × %d × %d: %s", picture->all.width, picture->all.height, picture->depth,
                   g_strdelimit(text, "\n", ' '));

    g_autoptr(SdAnalysis) alone = analyse(picture, preset, 1), shared = analyse(picture, preset, 3);
    check_model(sd_analysis_model(alone));
    assert_same_model(alone, shared);
    g_autoptr(Picture) whole = apply(picture, alone, &preset->settings, picture->all, 1);
    FOR_PIXELS (x, y, picture->all) {
        check_pixel(picture, pixel(picture, x, y), pixel(whole, x, y));
    }
    const SdRect rect = random_rect(random, picture->all);
    g_autoptr(Picture) part = apply(picture, shared, &preset->settings, rect, 3);
    g_autoptr(Picture) expected = crop(whole, rect);
    assert_same_bits(part, expected);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (guint seed = 0; seed < (g_test_thorough() ? 1000 : 24); seed++) {
        g_autofree char *path = g_strdup_printf("/seed/%u", seed);
        g_test_add_data_func(path, GUINT_TO_POINTER(seed), test_seed);
    }
    return g_test_run();
}
