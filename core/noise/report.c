/* Says what a noise profile holds, on the 0–255 scale that users state noise on. */
#include "noise/noise.h"

#include <glib/gi18n-lib.h>
#include <math.h>

enum {
    BRIGHTNESS_ROWS = 5
};

/* From our values to the image's own, in 255ths. */
static double unit(const SdNoise *noise)
{
    return 255 * sd_encoding_unit(&noise->encoding);
}

/* Scaled so that white noise of σ in each channel reads σ, in luma and in chroma. */
static double sigma(const SdNoise *noise, int level, gboolean chroma)
{
    const int channels = noise->encoding.channels;
    if (chroma && channels == 1)
        return 0;
    const double variance =
        chroma ? (sd_noise_variance(noise, level, 1) + sd_noise_variance(noise, level, 2)) / 2
               : sd_noise_variance(noise, level, 0);
    return unit(noise) * sqrt(variance * channels);
}

/* The side of a square of pixels that share one value of the noise: 1 for white noise. */
static double grain_size(const SdNoise *noise, gboolean chroma)
{
    double size = 1;
    for (int level = 1; level < noise->levels && sigma(noise, 0, chroma) > 0; level++)
        size = MAX(size, (1 << level) * sigma(noise, level, chroma) / sigma(noise, 0, chroma));
    return size;
}

static float row_luma(const SdNoise *noise, int row)
{
    return sd_noise_step_luma(noise, row * (SD_GAIN_STEPS - 1) / (BRIGHTNESS_ROWS - 1));
}

static double row_factor(const SdNoise *noise, int row)
{
    return sqrtf(sd_noise_gain(noise, row_luma(noise, row)));
}

/* Whether there is enough to print: 0.1 in 255 of the picture's own range. */
static gboolean has_noise(const SdNoise *noise)
{
    return noise->levels > 0 && 255 * sqrtf(sd_noise_channel_variance(noise)) >= 0.1f;
}

char *sd_noise_summary(const SdNoise *noise)
{
    if (!has_noise(noise))
        return g_strdup(_("No noise was found."));
    if (noise->encoding.channels == 1)
        return g_strdup_printf(_("Luminance noise: %.1f of 255, speck size %.1f px"),
                               sigma(noise, 0, FALSE), grain_size(noise, FALSE));
    return g_strdup_printf(_("Luminance noise: %.1f of 255, speck size %.1f px\n"
                             "Colour noise: %.1f of 255, speck size %.1f px"),
                           sigma(noise, 0, FALSE), grain_size(noise, FALSE), sigma(noise, 0, TRUE),
                           grain_size(noise, TRUE));
}

char *sd_noise_report(const SdNoise *noise)
{
    GString *text = g_string_new(NULL);
    g_autofree char *summary = sd_noise_summary(noise);
    g_string_append_printf(text, "%s\n", summary);
    if (!has_noise(noise))
        return g_string_free(text, FALSE);

    g_string_append_printf(text, "\n%s\n", _("By scale (pixels, luminance, colour):"));
    for (int level = 0; level < noise->levels; level++)
        g_string_append_printf(text, "%8d %8.2f %8.2f\n", 1 << level, sigma(noise, level, FALSE),
                               sigma(noise, level, TRUE));
    g_string_append_printf(text, "\n%s\n", _("By brightness (level, luminance, colour):"));
    for (int row = 0; row < BRIGHTNESS_ROWS; row++)
        g_string_append_printf(text, "%8.1f %8.2f %8.2f\n", unit(noise) * row_luma(noise, row),
                               row_factor(noise, row) * sigma(noise, 0, FALSE),
                               row_factor(noise, row) * sigma(noise, 0, TRUE));
    return g_string_free(text, FALSE);
}

static void append_number(GString *json, const char *key, double value, const char *after)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append_printf(json, "\"%s\": %s%s", key,
                           g_ascii_formatd(number, sizeof number, "%.4g", value), after);
}

static void append_sigmas(GString *json, const SdNoise *noise, int level, double factor,
                          const char *after)
{
    append_number(json, "luminance", factor * sigma(noise, level, FALSE), ", ");
    append_number(json, "colour", factor * sigma(noise, level, TRUE), after);
}

char *sd_noise_json(const SdNoise *noise)
{
    GString *json = g_string_new("{\n  ");
    append_sigmas(json, noise, 0, 1, ",\n  ");
    append_number(json, "luminance-grain", grain_size(noise, FALSE), ", ");
    append_number(json, "colour-grain", grain_size(noise, TRUE), ",\n  \"by-scale\": [");
    for (int level = 0; level < noise->levels; level++) {
        g_string_append(json, level ? ",\n    {" : "\n    {");
        append_number(json, "pixels", 1 << level, ", ");
        append_sigmas(json, noise, level, 1, "}");
    }
    g_string_append(json, "\n  ],\n  \"by-brightness\": [");
    for (int row = 0; row < BRIGHTNESS_ROWS && noise->levels > 0; row++) {
        g_string_append(json, row ? ",\n    {" : "\n    {");
        append_number(json, "level", unit(noise) * row_luma(noise, row), ", ");
        append_sigmas(json, noise, 0, row_factor(noise, row), "}");
    }
    g_string_append(json, "\n  ]\n}\n");
    return g_string_free(json, FALSE);
}
