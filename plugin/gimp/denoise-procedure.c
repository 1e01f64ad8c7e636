/* plug-in-sparse-denoise: its arguments, and the way from them to a dialog or to the work. */
#include "denoise.h"
#include "dialogs/dialogs.h"
#include "job.h"
#include "memory.h"
#include "procedures.h"

#include <glib/gi18n-lib.h>

enum {
    PRESET,
    STRENGTH,
    OVERRIDES,
};

static gboolean scale_strength(SdPreset *preset, double factor, GError **error)
{
    SdSettings alone = sd_settings_default();
    alone.strength = factor;
    preset->settings.strength *= factor;
    return sd_settings_check(&alone, error) && sd_settings_check(&preset->settings, error);
}

static gboolean denoise_in_gimp(const GPtrArray *sources, const Recipe *recipe,
                                SdAnalysis *analysis, GError **error)
{
    const SdJob job = job_in_gimp(_("Sparse Denoise"));
    return denoise_sources(sources, recipe, analysis, &job, error);
}

gboolean denoise_with_dialog(const Drawable *drawables, int count, Recipe *recipe, GError **error)
{
    g_autoptr(GPtrArray) sources = source_open_all(drawables, count, error);
    g_autoptr(SdAnalysis) analysis = NULL;
    if (!sources || !denoise_check_sources(sources, FALSE, error))
        return FALSE;
    if (!denoise_dialog_run(sources->pdata[0], recipe, &analysis))
        return call_cancelled(error);
    for (guint i = 1; i < sources->len; i++)
        source_cover_all(sources->pdata[i], ((const Source *)sources->pdata[0])->covers_all);
    memory_keep_recipe(recipe);
    return denoise_in_gimp(sources, recipe, analysis, error);
}

static gboolean ask(Call *call, GError **error)
{
    g_auto(Recipe) recipe = {0};
    if (!recipe_recall(&recipe, call->text[PRESET], call->text[OVERRIDES], SD_DEFAULT_PRESET,
                       error) ||
        !denoise_with_dialog(call->drawables, call->count, &recipe, error))
        return FALSE;
    g_autofree char *overrides = recipe_overrides(&recipe);
    call_set_text(call, PRESET, recipe.name);
    call_set_text(call, OVERRIDES, overrides);
    call->number[STRENGTH] = 1;
    return TRUE;
}

static gboolean run(Call *call, GError **error)
{
    if (call->interactive)
        return ask(call, error);
    g_autoptr(GPtrArray) sources = source_open_all(call->drawables, call->count, error);
    g_auto(Recipe) recipe = {0};
    return sources && recipe_load(&recipe, call->text[PRESET], call->text[OVERRIDES], error) &&
           scale_strength(recipe.preset, call->number[STRENGTH], error) &&
           denoise_in_gimp(sources, &recipe, NULL, error);
}

const Procedure denoise_procedure = {
    .name = "plug-in-sparse-denoise",
    .label = N_("Sparse _Denoise…"),
    .blurb = N_("Remove noise with a model learned from the picture"),
    .help = "Measures the noise on the whole drawable, learns a transform or a dictionary from it, "
            "and denoises the selected part.",
    .takes_drawables = TRUE,
    .arguments =
        {
            [PRESET] = {"preset", ARGUMENT_TEXT, "A preset's name, or the path of a preset file",
                        .text = SD_DEFAULT_PRESET},
            [STRENGTH] = {"strength", ARGUMENT_NUMBER,
                          "Scales the preset's strength, from 0 (no change) to 4", .number = 1},
            [OVERRIDES] = {"overrides", ARGUMENT_TEXT,
                           "Other settings, such as \"grain=0.3 result=new-layer\"", .text = ""},
        },
    .run = run,
};
