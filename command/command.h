/* The command line, parsed, and the actions that it may ask for. */
#pragma once

#include "picture.h"

typedef enum {
    TAKES_SETTINGS = 1 << 0, /* --preset, and an option for each setting */
    TAKES_PICTURES = 1 << 1, /* --threads, --encoding */
    TAKES_FORCE = 1 << 2,
    TAKES_FOLDER = 1 << 3, /* --output-dir, --format, --quality */
    TAKES_TARGET = 1 << 4, /* --output, --save */
    TAKES_JSON = 1 << 5,
    ALWAYS_DICTIONARY = 1 << 6, /* whatever model the preset names */
} OptionSets;

typedef struct {
    GStrv words; /* the arguments that are not options; never NULL */
    SdPreset *preset;
    char *output_dir, *format, *output, *save, *encoding;
    int threads, quality;
    gboolean force, json, version;
} Request;

typedef struct {
    const char *name;      /* one or two words; empty for denoising */
    const char *arguments; /* untranslated, like the summary */
    const char *summary;
    int fewest, most; /* arguments */
    OptionSets options;
    gboolean (*run)(const Request *request, GError **error);
} Action;

/* Sets an error for bad usage, and is FALSE. */
#define MISUSE(error, ...)                                                                         \
    (g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, __VA_ARGS__), FALSE)

/* options.c */
gboolean request_parse(Request *request, const Action *action, const char *epilogue,
                       GStrv *arguments, GError **error);
void request_clear(Request *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)
/* Opens a picture, in the encoding that the request states if it does. */
Picture *request_open(const Request *request, const char *path, gboolean header_only,
                      GError **error);

/* denoise.c */
gboolean run_denoise(const Request *request, GError **error);

/* study.c */
gboolean run_learn(const Request *request, GError **error);
gboolean run_suggest(const Request *request, GError **error);
gboolean run_measure(const Request *request, GError **error);

/* manage.c */
gboolean run_preset_list(const Request *request, GError **error);
gboolean run_preset_show(const Request *request, GError **error);
gboolean run_preset_save(const Request *request, GError **error);
gboolean run_preset_rename(const Request *request, GError **error);
gboolean run_preset_delete(const Request *request, GError **error);
gboolean run_preset_import(const Request *request, GError **error);
gboolean run_preset_export(const Request *request, GError **error);
gboolean run_model_list(const Request *request, GError **error);
gboolean run_model_rename(const Request *request, GError **error);
gboolean run_model_delete(const Request *request, GError **error);
gboolean run_model_import(const Request *request, GError **error);
gboolean run_model_export(const Request *request, GError **error);
gboolean run_model_draw(const Request *request, GError **error);
/* Whether a preset or model may be saved under the name: it is free, or --force was given. */
gboolean may_save_preset(const Request *request, const char *name, GError **error);
gboolean may_save_model(const Request *request, const char *name, GError **error);
/* One line on what the model is and what its learning ended on. */
char *describe_model(const SdModel *model);
