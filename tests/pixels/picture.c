#include "picture.h"

static gboolean contains(SdRect outer, const SdRect *rect)
{
    return rect->x >= outer.x && rect->y >= outer.y && rect->width > 0 && rect->height > 0 &&
           rect->x + rect->width <= outer.x + outer.width &&
           rect->y + rect->height <= outer.y + outer.height;
}

static gboolean picture_read(const SdRect *rect, float *pixels, gpointer data,
                             G_GNUC_UNUSED GError **error)
{
    const Picture *picture = data;
    const gsize row = (gsize)rect->width * picture->depth;
    g_assert_true(contains(picture->all, rect));
    for (int y = 0; y < rect->height; y++)
        memcpy(pixels + y * row, pixel(picture, rect->x, rect->y + y), row * sizeof(float));
    return TRUE;
}

gboolean picture_write(const SdRect *rect, const float *pixels, gpointer data,
                       G_GNUC_UNUSED GError **error)
{
    const Picture *picture = data;
    const gsize row = (gsize)rect->width * picture->depth;
    g_assert_true(contains(picture->all, rect));
    for (int y = 0; y < rect->height; y++)
        memcpy(pixel(picture, rect->x, rect->y + y), pixels + y * row, row * sizeof(float));
    return TRUE;
}

Picture *picture_new(int width, int height, int channels, gboolean has_alpha)
{
    Picture *picture = g_new(Picture, 1);
    picture->image = (SdImage){width, height, channels, has_alpha, FALSE, picture_read, picture};
    picture->all = (SdRect){0, 0, width, height};
    picture->depth = channels + (has_alpha ? 1 : 0);
    picture->pixels = g_new0(float, value_count(picture));
    return picture;
}

void picture_free(Picture *picture)
{
    g_free(picture->pixels);
    g_free(picture);
}

SdRect inset(SdRect rect, int margin)
{
    rect.x += margin;
    rect.y += margin;
    rect.width -= 2 * margin;
    rect.height -= 2 * margin;
    return rect;
}

SdRect random_rect(GRand *random, SdRect within)
{
    const int x = g_rand_int_range(random, 0, within.width);
    const int y = g_rand_int_range(random, 0, within.height);
    const int width = g_rand_int_range(random, 1, within.width - x + 1);
    const int height = g_rand_int_range(random, 1, within.height - y + 1);
    return (SdRect){within.x + x, within.y + y, width, height};
}

Picture *scene_new(int width, int height, int channels, gboolean has_alpha)
{
    Picture *scene = picture_new(width, height, channels, has_alpha);
    FOR_PIXELS (x, y, scene->all) {
        const double disc = CLAMP(13 - hypot(x % 53 - 24, y % 47 - 20), 0, 1);
        const double stripes = MAX(sin(x / 19.0) * sin(y / 17.0 + 2) - 0.3, 0);
        float *values = pixel(scene, x, y);
        for (int c = 0; c < channels; c++)
            values[c] = (float)(0.42 + 0.12 * sin(x / 37.0 + y / 29.0 + 0.5 * c) +
                                disc * (0.16 - 0.03 * c) + 0.14 * stripes * sin(0.8 * x + 0.5 * y));
        if (has_alpha)
            values[channels] = 1;
    }
    return scene;
}

Picture *crop(const Picture *picture, SdRect rect)
{
    const SdImage *image = &picture->image;
    Picture *part = picture_new(rect.width, rect.height, image->channels, image->has_alpha);
    part->image.linear = image->linear;
    image->read(&rect, part->pixels, image->data, NULL);
    return part;
}

Picture *with_noise(const Picture *clean, double sigma)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Picture *noisy = crop(clean, clean->all);
    FOR_PIXELS (x, y, noisy->all) {
        for (int c = 0; c < noisy->image.channels; c++) {
            const double radius = sigma * sqrt(-2 * log(1 - g_rand_double(random)));
            pixel(noisy, x, y)[c] += (float)(radius * cos(2 * G_PI * g_rand_double(random)));
        }
    }
    return noisy;
}

void paste(Picture *onto, const Picture *picture, int left, int top)
{
    const SdRect place = {left, top, picture->all.width, picture->all.height};
    picture_write(&place, picture->pixels, onto, NULL);
}

void fill(Picture *picture, SdRect rect, float value)
{
    FOR_PIXELS (x, y, rect) {
        for (int c = 0; c < picture->image.channels; c++)
            pixel(picture, x, y)[c] = value;
    }
}

void write_text(Picture *picture, SdRect area, float ink)
{
    static const SdRect strokes[] = {{0, 0, 1, 7}, {4, 0, 1, 7}, {2, 0, 1, 7},
                                     {0, 0, 5, 1}, {0, 3, 5, 1}, {0, 6, 5, 1}};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int y = area.y; y + 7 <= area.y + area.height; y += 11) {
        for (int x = area.x, letter = 1; x + 5 <= area.x + area.width; x += 7, letter++) {
            for (int i = 0; i < 3; i++) {
                SdRect stroke = strokes[g_rand_int_range(random, 0, G_N_ELEMENTS(strokes))];
                stroke = letter % 6 ? stroke : (SdRect){2, 6, 1, 1};
                stroke.x += x;
                stroke.y += y;
                fill(picture, stroke, ink);
            }
        }
    }
}

void clip(Picture *picture)
{
    for (gsize i = 0; i < value_count(picture); i++)
        picture->pixels[i] = CLAMP(picture->pixels[i], 0, 1);
}

SdAnalysis *analyse(const Picture *picture, const SdPreset *preset, int threads)
{
    g_autoptr(GError) error = NULL;
    SdAnalysis *analysis =
        sd_analyse(&picture->image, preset, &(SdJob){.threads = threads}, &error);
    g_assert_no_error(error);
    return analysis;
}

typedef struct {
    Picture *result, *writes;
    GThread *caller;
} Target;

static gboolean write_counted(const SdRect *rect, const float *pixels, gpointer data,
                              GError **error)
{
    const Target *target = data;
    g_assert_true(g_thread_self() == target->caller);
    picture_write(rect, pixels, target->result, error);
    FOR_PIXELS (x, y, *rect) {
        *pixel(target->writes, x, y) += 1;
    }
    return TRUE;
}

Picture *apply(const Picture *picture, const SdAnalysis *analysis, const SdSettings *settings,
               SdRect rect, int threads)
{
    const SdImage *image = &picture->image;
    g_autoptr(Picture) result = crop(picture, picture->all);
    g_autoptr(Picture) writes = picture_new(image->width, image->height, 1, FALSE);
    g_autoptr(GError) error = NULL;
    Target target = {result, writes, g_thread_self()};
    const SdJob job = {.threads = threads};
    const gboolean done =
        sd_apply(image, analysis, settings, &rect, write_counted, &target, &job, &error);
    g_assert_no_error(error);
    g_assert_true(done);
    FOR_PIXELS (x, y, picture->all) {
        g_assert_cmpint((int)*pixel(writes, x, y), ==, contains(rect, &(SdRect){x, y, 1, 1}));
    }
    return crop(result, rect);
}

Picture *denoise(const Picture *picture, const SdPreset *preset)
{
    g_autoptr(SdAnalysis) analysis = analyse(picture, preset, 1);
    return apply(picture, analysis, &preset->settings, picture->all, 1);
}

double rms_between(const Picture *a, const Picture *b, SdRect rect)
{
    double sum = 0;
    FOR_PIXELS (x, y, rect) {
        for (int c = 0; c < a->image.channels; c++)
            sum += pow(pixel(a, x, y)[c] - pixel(b, x, y)[c], 2);
    }
    return sqrt(sum / rect.width / rect.height / a->image.channels);
}

double most_between(const Picture *a, const Picture *b, SdRect rect)
{
    double most = 0;
    FOR_PIXELS (x, y, rect) {
        for (int c = 0; c < a->image.channels; c++) {
            const double difference = fabsf(pixel(a, x, y)[c] - pixel(b, x, y)[c]);
            most = isnan(difference) ? INFINITY : MAX(most, difference);
        }
    }
    return most;
}

double error_after(const Picture *noisy, const Picture *clean, const SdPreset *preset, SdRect rect)
{
    g_autoptr(Picture) result = denoise(noisy, preset);
    return rms_between(result, clean, rect);
}

double most_noise_left(const SdPreset *preset)
{
    /* The first four keep noise on purpose. */
    static const struct {
        const char *name;
        double share;
    } limits[] = {{"colour-only", 0.77},
                  {"night-sky", 0.47},
                  {"film-scan", 0.37},
                  {"portrait", 0.35},
                  {"fast", 0.26}};
    for (gsize i = 0; i < G_N_ELEMENTS(limits); i++)
        if (g_str_equal(preset->name, limits[i].name))
            return limits[i].share;
    return 0.2;
}

void expect_at_most(double value, double limit, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const gboolean within = value <= limit;
    g_test_message("%s%s: %.3g, limit %.3g", within ? "" : "FAILED ", what, value, limit);
    if (!within)
        g_test_fail();
}

double decibels(double error, double reference)
{
    return 20 * log10(error / reference);
}

void assert_same_bits(const Picture *a, const Picture *b)
{
    g_assert_cmpmem(a->pixels, value_count(a) * sizeof(float), b->pixels,
                    value_count(b) * sizeof(float));
}

void assert_same_model(const SdAnalysis *a, const SdAnalysis *b)
{
    const SdModel *first = sd_analysis_model(a), *second = sd_analysis_model(b);
    g_assert_cmpmem(first->atoms, sizeof(float) * first->count * first->size * first->size,
                    second->atoms, sizeof(float) * second->count * second->size * second->size);
}

typedef struct {
    void (*test)(SdPreset *preset);
    SdPreset *preset;
} PresetCase;

static void run_case(gconstpointer data)
{
    const PresetCase *preset_case = data;
    preset_case->test(preset_case->preset);
}

static void free_case(gpointer data)
{
    sd_preset_free(((PresetCase *)data)->preset);
    g_free(data);
}

void add_for_presets(const char *name, void (*test)(SdPreset *preset))
{
    g_auto(GStrv) names = sd_preset_names();
    for (char **preset_name = names; *preset_name; preset_name++) {
        g_autoptr(SdPreset) preset = sd_preset_load(*preset_name, NULL);
        if (!preset || !preset->shipped)
            continue;
        g_autofree char *path = g_strdup_printf("/%s/%s", name, *preset_name);
        const PresetCase preset_case = {test, g_steal_pointer(&preset)};
        g_test_add_data_func_full(path, g_memdup2(&preset_case, sizeof preset_case), run_case,
                                  free_case);
    }
}
