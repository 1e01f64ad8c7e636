/* plug-in-sparse-learn. */
#include "dialogs/dialogs.h"
#include "job.h"
#include "learn.h"
#include "procedures.h"

#include <glib/gi18n-lib.h>

#define BASE_PRESET "dictionary-24"

enum {
    PRESET,
    OVERRIDES,
    SOURCE,
    NAME,
    PATH,
    SUGGEST,
    DRAW,
};

static const char *const source_words[] = {
    [LEARN_FROM_LAYER] = "layer",
    [LEARN_FROM_SELECTION] = "selection",
    [LEARN_FROM_ALL] = "all",
};

static gboolean parse_source(const char *word, LearnFrom *from, GError **error)
{
    for (guint i = 0; i < G_N_ELEMENTS(source_words); i++) {
        if (g_ascii_strcasecmp(word, source_words[i]) == 0) {
            *from = i;
            return TRUE;
        }
    }
    g_set_error(error, SD_ERROR, SD_ERROR_INVALID,
                _("“source” must be layer, selection or all, not “%s”."), word);
    return FALSE;
}

/* Backing out of the second dialog is no failure, since the model has been saved. */
static gboolean use_model(const Call *call, const char *name, GError **error)
{
    g_auto(Recipe) recipe = {0};
    g_autoptr(GError) cause = NULL;
    if ((recipe_load(&recipe, SD_DEFAULT_PRESET, "", &cause) &&
         recipe_set_model(&recipe, name, &cause) &&
         denoise_with_dialog(call->drawables, call->count, &recipe, &cause)) ||
        g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&cause));
    return FALSE;
}

static gboolean run_dialog(Call *call, GError **error)
{
    g_auto(Recipe) recipe = {0};
    LearnFrom from = LEARN_FROM_LAYER;
    parse_source(call->text[SOURCE], &from, NULL);
    if (!recipe_recall(&recipe, call->text[PRESET], call->text[OVERRIDES], BASE_PRESET, error))
        return FALSE;
    g_autofree char *to_use = NULL;
    if (!learn_dialog_run(call->drawables, call->count, &from, &recipe, &to_use))
        return call_cancelled(error);
    g_autofree char *overrides = recipe_overrides(&recipe);
    call_set_text(call, PRESET, recipe.name);
    call_set_text(call, OVERRIDES, overrides);
    call_set_text(call, SOURCE, source_words[from]);
    return !to_use || use_model(call, to_use, error);
}

static SdModel *learn(const Examples *examples, SdPreset *preset, gboolean suggest, GError **error)
{
    const SdJob job = job_in_gimp(_("Learn Sparse Model"));
    suggest = suggest && preset->settings.model == SD_MODEL_DICTIONARY;
    JobPart first = {&job, 0, suggest ? 0.5 : 0}, second = {&job, first.to, 1};
    const SdJob suggesting = job_part(&first), learning = job_part(&second);
    if (suggest) {
        preset->settings.filter_count =
            sd_suggest_filter_count(examples->images, examples->count, preset, &suggesting, error);
        if (preset->settings.filter_count == 0)
            return NULL;
    }
    return sd_learn(examples->images, examples->count, preset, NULL, &learning, error);
}

static gboolean run(Call *call, GError **error)
{
    if (call->interactive)
        return run_dialog(call, error);

    const char *name = call->text[NAME], *path = call->text[PATH];
    if (!*name && !*path && !call->number[DRAW]) {
        g_set_error_literal(error, SD_ERROR, SD_ERROR_INVALID,
                            _("The model would be lost: give it a name or a path."));
        return FALSE;
    }
    LearnFrom from;
    g_auto(Recipe) recipe = {0};
    if ((*name && !sd_model_check_name(name, error)) ||
        !parse_source(call->text[SOURCE], &from, error) ||
        !recipe_load(&recipe, call->text[PRESET], call->text[OVERRIDES], error))
        return FALSE;
    g_autoptr(Examples) examples = examples_open(call->drawables, call->count, from, error);
    if (!examples)
        return FALSE;
    g_autoptr(SdModel) model = learn(examples, recipe.preset, call->number[SUGGEST] != 0, error);
    if (!model || (*name && !sd_model_save(model, name, error)) ||
        (*path && !sd_model_export(model, path, error)))
        return FALSE;
    if (call->number[DRAW])
        call->result = learn_draw_filters(model);
    return TRUE;
}

const Procedure learn_procedure = {
    .name = "plug-in-sparse-learn",
    .label = N_("Sparse Model _Learning…"),
    .blurb = N_("Learn a dictionary or a transform from the picture, and save it"),
    .help = "Learns the kind of model that the preset names. A model given in the overrides is "
            "the start.",
    .takes_drawables = TRUE,
    .asks_on_repeat = TRUE,
    .arguments =
        {
            [PRESET] = {"preset", ARGUMENT_TEXT, "A preset's name, or the path of a preset file",
                        .text = BASE_PRESET},
            [OVERRIDES] = {"overrides", ARGUMENT_TEXT,
                           "Other settings, such as \"filter-size=12 filter-count=32\"",
                           .text = "learn-iterations=100"},
            [SOURCE] = {"source", ARGUMENT_TEXT, "layer, selection, or all for all open images",
                        .text = "layer"},
            [NAME] = {"name", ARGUMENT_TEXT, "The name to save the model under, or empty",
                      .text = ""},
            [PATH] = {"path", ARGUMENT_TEXT, "A model file or .npy file to write, or empty",
                      .text = ""},
            [SUGGEST] = {"suggest", ARGUMENT_SWITCH, "Choose a dictionary's number of filters"},
            [DRAW] = {"draw", ARGUMENT_SWITCH, "Return the filters as a new image"},
        },
    .result = "The filters, if they were asked for",
    .run = run,
};
