#include "comparison.h"

#include "thumbnail.h"
#include "worker.h"

#include <glib/gi18n-lib.h>

#define WIDTH 220
#define HEIGHT 190

struct Comparison {
    Source *source;
    GeglRectangle part;
    GtkWidget *original, *usual, *learned;
    GeglBuffer *usual_pixels, *learned_pixels; /* NULL until there are any */
    SdModel *waiting;

    /* The other thread has these while it is busy. */
    Worker worker;
    SdPreset *preset;
    GeglBuffer *result;
};

static void paint(GtkWidget *area, GeglBuffer *buffer, const GeglRectangle *part)
{
    if (!buffer)
        return;
    g_autofree guint8 *pixels = g_malloc_n((gsize)part->width * part->height, 4);
    gegl_buffer_get(buffer, part, 1, babl_format("R'G'B'A u8"), pixels, GEGL_AUTO_ROWSTRIDE,
                    GEGL_ABYSS_NONE);
    gimp_preview_area_draw(GIMP_PREVIEW_AREA(area), 0, 0, part->width, part->height,
                           GIMP_RGBA_IMAGE, pixels, part->width * 4);
}

/* An area forgets its pixels when it is given its size. */
static void paint_all(const Comparison *comparison)
{
    paint(comparison->original, comparison->source->bridge->buffer, &comparison->part);
    paint(comparison->usual, comparison->usual_pixels, &comparison->part);
    paint(comparison->learned, comparison->learned_pixels, &comparison->part);
}

static gboolean denoise(gpointer data, const SdJob *job, GError **error)
{
    const Comparison *comparison = data;
    const SdBridge *bridge = comparison->source->bridge;
    const SdImage image = worker_image(&bridge->image);
    g_autoptr(SdAnalysis) analysis = sd_analyse(&image, comparison->preset, job, error);
    return analysis && worker_apply(bridge, analysis, &comparison->preset->settings,
                                    &comparison->part, comparison->result, NULL, job, error);
}

static void start(Comparison *comparison);

static void denoised(gpointer data, const GError *error)
{
    Comparison *comparison = data;
    GeglBuffer **shown =
        comparison->preset->model ? &comparison->learned_pixels : &comparison->usual_pixels;
    if (!error)
        g_set_object(shown, comparison->result);
    g_clear_object(&comparison->result);
    g_clear_pointer(&comparison->preset, sd_preset_free);
    paint_all(comparison);
    if (comparison->waiting)
        start(comparison);
}

/* With the model that waits, or at first with none. */
static void start(Comparison *comparison)
{
    comparison->preset = sd_preset_load_shipped(SD_DEFAULT_PRESET, NULL);
    comparison->preset->model = g_steal_pointer(&comparison->waiting);
    if (comparison->preset->model)
        comparison->preset->settings.model = comparison->preset->model->kind;
    comparison->result = gegl_buffer_new(&comparison->part, comparison->source->bridge->stored);
    worker_start(&comparison->worker, denoise, denoised);
}

static GtkWidget *add_area(Comparison *comparison, GtkWidget *row, const char *title)
{
    GtkWidget *column = pack(row, column_new());
    gtk_label_set_xalign(GTK_LABEL(pack(column, gtk_label_new(title))), 0);
    GtkWidget *area = pack(pack(column, row_new()), picture_area_new());
    gtk_widget_set_size_request(area, comparison->part.width, comparison->part.height);
    g_signal_connect_data(area, "size-allocate", G_CALLBACK(paint_all), comparison, NULL,
                          G_CONNECT_SWAPPED | G_CONNECT_AFTER);
    return area;
}

Comparison *comparison_add(GtkWidget *column, Source *source)
{
    Comparison *comparison = g_new(Comparison, 1);
    /* One thread, which leaves the others to the learning. */
    *comparison = (Comparison){source, thumbnail_find_showcase(source, WIDTH, HEIGHT),
                               .worker = {.threads = 1, .data = comparison}};
    GtkWidget *row = pack(column, row_new());
    comparison->original = add_area(comparison, row, _("Before"));
    comparison->usual = add_area(comparison, row, _("With the default"));
    comparison->learned = add_area(comparison, row, _("With this model"));
    start(comparison);
    return comparison;
}

void comparison_show(Comparison *comparison, SdModel *model)
{
    g_clear_pointer(&comparison->waiting, sd_model_unref);
    comparison->waiting = sd_model_ref(model);
    if (!worker_is_busy(&comparison->worker))
        start(comparison);
}

void comparison_free(Comparison *comparison)
{
    g_clear_pointer(&comparison->waiting, sd_model_unref);
    worker_cancel(&comparison->worker);
    worker_wait(&comparison->worker);
    GtkWidget *const areas[] = {comparison->original, comparison->usual, comparison->learned};
    for (gsize i = 0; i < G_N_ELEMENTS(areas); i++)
        g_signal_handlers_disconnect_by_data(areas[i], comparison);
    g_clear_object(&comparison->usual_pixels);
    g_clear_object(&comparison->learned_pixels);
    source_free(comparison->source);
    g_free(comparison);
}
