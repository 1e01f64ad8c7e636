/* Pictures in memory with a known truth, denoised through the public interface. */
#pragma once

#include "sparse.h"

#include <math.h>

#define LEVEL (1.0 / 255)
#define SIGMA (10 * LEVEL)
#define SIDE 128

typedef struct {
    SdImage image; /* reads `pixels` */
    SdRect all;
    int depth; /* floats in a pixel */
    float *pixels;
} Picture;

/* All zeros. */
Picture *picture_new(int width, int height, int channels, gboolean has_alpha);
void picture_free(Picture *picture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Picture, picture_free)

static inline float *pixel(const Picture *picture, int x, int y)
{
    return picture->pixels + ((gsize)y * picture->all.width + x) * picture->depth;
}

static inline gsize value_count(const Picture *picture)
{
    return (gsize)picture->all.width * picture->all.height * picture->depth;
}

#define FOR_PIXELS(x, y, rect)                                                                     \
    for (int y = (rect).y; (y) < (rect).y + (rect).height; (y)++)                                  \
        for (int x = (rect).x; (x) < (rect).x + (rect).width; (x)++)

SdRect inset(SdRect rect, int margin);
SdRect random_rect(GRand *random, SdRect within);

/* Gradients, discs and stripes between 0.2 and 0.8, opaque. */
Picture *scene_new(int width, int height, int channels, gboolean has_alpha);
/* A copy with white noise, not clipped. */
Picture *with_noise(const Picture *clean, double sigma);
Picture *crop(const Picture *picture, SdRect rect);
void paste(Picture *onto, const Picture *picture, int left, int top);
/* Sets the colour channels. */
void fill(Picture *picture, SdRect rect, float value);
/* Rows of made-up 5 × 7 letters in one-pixel strokes, with a lone full stop after each word. */
void write_text(Picture *picture, SdRect area, float ink);
void clip(Picture *picture);

/* An SdWriteFunc whose data is a Picture. */
gboolean picture_write(const SdRect *rect, const float *pixels, gpointer data, GError **error);

/* These assert that the call succeeds, and apply() that it writes each pixel of `rect` once and no
 * other. Its result has the size of `rect`. */
SdAnalysis *analyse(const Picture *picture, const SdPreset *preset, int threads);
Picture *apply(const Picture *picture, const SdAnalysis *analysis, const SdSettings *settings,
               SdRect rect, int threads);
Picture *denoise(const Picture *picture, const SdPreset *preset);

/* The root mean square and the largest difference, over the colour channels. */
double rms_between(const Picture *a, const Picture *b, SdRect rect);
double most_between(const Picture *a, const Picture *b, SdRect rect);
/* The error in `rect` after denoising. */
double error_after(const Picture *noisy, const Picture *clean, const SdPreset *preset, SdRect rect);

/* The share of white noise that a shipped preset may leave in scene_new(). */
double most_noise_left(const SdPreset *preset);

/* Fails the test, but lets it go on, unless value ≤ limit. */
void expect_at_most(double value, double limit, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* A ratio of two errors. */
double decibels(double error, double reference);
void assert_same_bits(const Picture *a, const Picture *b);
void assert_same_model(const SdAnalysis *a, const SdAnalysis *b);

/* Adds /NAME/PRESET for every shipped preset. The test may change the preset it is given. */
void add_for_presets(const char *name, void (*test)(SdPreset *preset));
