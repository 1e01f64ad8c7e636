/* The `preset` and `model` actions. */
#include "batch.h"
#include "command.h"
#include "vips-host.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#define DRAWING_ZOOM 4

static gboolean may_take(const Request *request, GStrv taken, const char *name, GError **error)
{
    if (request->force || !g_strv_contains((const char *const *)taken, name))
        return TRUE;
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_EXISTS, _("The name “%s” is taken"), name);
    return FALSE;
}

gboolean may_save_preset(const Request *request, const char *name, GError **error)
{
    g_auto(GStrv) taken = sd_preset_saved_names();
    return sd_preset_check_name(name, error) && may_take(request, taken, name, error);
}

gboolean may_save_model(const Request *request, const char *name, GError **error)
{
    g_auto(GStrv) taken = sd_model_names();
    return sd_model_check_name(name, error) && may_take(request, taken, name, error);
}

/* For SOURCE FILE. */
static gboolean may_export(const Request *request, GError **error)
{
    const char *const inputs[] = {request->words[0], NULL};
    return sd_batch_check_output(request->words[1], inputs, request->force, error);
}

/* For FILE [NAME]. */
static char *name_to_import(const Request *request)
{
    if (request->words[1])
        return g_strdup(request->words[1]);
    char *name = g_filename_display_basename(request->words[0]);
    char *dot = strrchr(name, '.');
    if (dot)
        *dot = '\0';
    return name;
}

/* A damaged file is listed with its error, so that it hides no other. */
static void list(GStrv names, char *(*describe)(const char *name, GError **error))
{
    glong width = 0;
    for (char **name = names; *name; name++)
        width = MAX(width, g_utf8_strlen(*name, -1));
    for (char **name = names; *name; name++) {
        g_autoptr(GError) cause = NULL;
        g_autofree char *description = describe(*name, &cause);
        g_print("%s%*s  %s\n", *name, (int)(width - g_utf8_strlen(*name, -1)), "",
                description ? description : cause->message);
    }
}

static char *describe_named_preset(const char *name, GError **error)
{
    g_autoptr(SdPreset) preset = sd_preset_load(name, error);
    return preset ? g_strdup(preset->description) : NULL;
}

gboolean run_preset_list(G_GNUC_UNUSED const Request *request, G_GNUC_UNUSED GError **error)
{
    g_auto(GStrv) names = sd_preset_names();
    list(names, describe_named_preset);
    return TRUE;
}

gboolean run_preset_show(const Request *request, GError **error)
{
    g_autoptr(SdPreset) preset = sd_preset_load(request->words[0], error);
    if (!preset)
        return FALSE;
    g_autofree char *text = sd_preset_to_text(preset);
    g_print("%s", text);
    return TRUE;
}

gboolean run_preset_save(const Request *request, GError **error)
{
    g_autoptr(SdPreset) preset = sd_preset_copy(request->preset);
    if (request->words[1] || preset->shipped) {
        g_free(preset->description);
        preset->description = g_strdup(request->words[1] ? request->words[1] : "");
    }
    return may_save_preset(request, request->words[0], error) &&
           sd_preset_save(preset, request->words[0], error);
}

gboolean run_preset_rename(const Request *request, GError **error)
{
    return sd_preset_rename(request->words[0], request->words[1], error);
}

gboolean run_preset_delete(const Request *request, GError **error)
{
    return sd_preset_delete(request->words[0], error);
}

gboolean run_preset_import(const Request *request, GError **error)
{
    g_autoptr(SdPreset) preset = sd_preset_load(request->words[0], error);
    g_autofree char *name = name_to_import(request);
    return preset && may_save_preset(request, name, error) && sd_preset_save(preset, name, error);
}

gboolean run_preset_export(const Request *request, GError **error)
{
    g_autoptr(SdPreset) preset = sd_preset_load(request->words[0], error);
    return preset && may_export(request, error) &&
           sd_preset_export(preset, request->words[1], error);
}

char *describe_model(const SdModel *model)
{
    const gboolean transform = model->kind == SD_MODEL_TRANSFORM;
    GString *text = g_string_new(NULL);
    if (transform)
        g_string_printf(text, _("Transform of %d×%d patches"), model->size, model->size);
    else
        g_string_printf(text,
                        g_dngettext(GETTEXT_PACKAGE, "Dictionary of %d filter, %d×%d",
                                    "Dictionary of %d filters, %d×%d", model->count),
                        model->count, model->size, model->size);
    const double figure = transform ? model->condition : model->l0_infinity;
    if (figure > 0)
        g_string_append_printf(text,
                               transform ? _("; sparsification error %.4g, condition number %.4g")
                                         : _("; objective %.6g, ℓ0,∞ norm %.0f"),
                               model->cost, figure);
    return g_string_free(text, FALSE);
}

static char *describe_named_model(const char *name, GError **error)
{
    g_autoptr(SdModel) model = sd_model_load(name, error);
    return model ? describe_model(model) : NULL;
}

gboolean run_model_list(G_GNUC_UNUSED const Request *request, G_GNUC_UNUSED GError **error)
{
    g_auto(GStrv) names = sd_model_names();
    list(names, describe_named_model);
    return TRUE;
}

gboolean run_model_rename(const Request *request, GError **error)
{
    return sd_model_rename(request->words[0], request->words[1], error);
}

gboolean run_model_delete(const Request *request, GError **error)
{
    return sd_model_delete(request->words[0], error);
}

gboolean run_model_import(const Request *request, GError **error)
{
    g_autoptr(SdModel) model = sd_model_load(request->words[0], error);
    g_autofree char *name = name_to_import(request);
    return model && may_save_model(request, name, error) && sd_model_save(model, name, error);
}

gboolean run_model_export(const Request *request, GError **error)
{
    g_autoptr(SdModel) model = sd_model_load(request->words[0], error);
    return model && may_export(request, error) && sd_model_export(model, request->words[1], error);
}

gboolean run_model_draw(const Request *request, GError **error)
{
    g_autoptr(SdModel) model = sd_model_load(request->words[0], error);
    const Format *format = model ? format_of_name(request->words[1], &vips_host, error) : NULL;
    if (!format || !may_export(request, error))
        return FALSE;
    int width = 0;
    int height = 0;
    g_autofree guint8 *pixels = sd_model_draw(model, &width, &height);
    g_autoptr(Picture) picture = picture_new(
        raster_plain(DRAWING_ZOOM * width, DRAWING_ZOOM * height, 1, sd_sample_type("u8")),
        &vips_host);
    if (!picture_prepare(picture, error))
        return FALSE;
    for (int y = 0; y < picture->raster.height; y++)
        for (int x = 0; x < picture->raster.width; x++)
            *raster_at(&picture->raster, x, y) =
                pixels[y / DRAWING_ZOOM * width + x / DRAWING_ZOOM];
    g_autoptr(GBytes) file = picture_write(picture, format, 0, error);
    return file && sd_file_write(request->words[1], g_bytes_get_data(file, NULL),
                                 g_bytes_get_size(file), request->force, error);
}
