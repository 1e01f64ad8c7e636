/* The Sparse Denoise library: all that a front end may call.
 *
 * Denoising has two phases. sd_analyse() reads a bounded sample and returns the noise and the
 * learned model. sd_apply() returns any rectangle denoised. A pixel's result does not depend on
 * the rectangle or on the thread count, so a preview shows the very bits of the full run.
 *
 * Every callback runs on the thread that called the function, never on a worker. Finished models,
 * noise profiles and analyses never change, so threads may share them. */
#pragma once

#include <gio/gio.h>

/* Errors. A cancelled call fails with G_IO_ERROR_CANCELLED; file errors keep GLib's domains. */

#define SD_ERROR (sd_error_quark())
GQuark sd_error_quark(void);

typedef enum {
    SD_ERROR_INVALID, /* a bad setting, name, argument or file content */
    SD_ERROR_UNKNOWN, /* no preset or model of that name */
    SD_ERROR_NEWER,   /* a file from a later version */
    SD_ERROR_LIMIT,   /* past a stated limit */
    SD_ERROR_MEMORY,  /* a large buffer could not be had */
} SdError;

/* Writes a whole file or, after any failure, leaves the old one and nothing else. Without `replace`
 * an existing file is G_IO_ERROR_EXISTS. */
gboolean sd_file_write(const char *path, const void *data, gsize length, gboolean replace,
                       GError **error);

typedef struct {
    int x, y, width, height;
} SdRect;

/* Settings: see settings.def. */

typedef enum {
    SD_MODEL_TRANSFORM,
    SD_MODEL_DICTIONARY,
} SdModelKind;

typedef enum {
    SD_SOLVER_SHRINK,
    SD_SOLVER_CBPDN,
} SdSolver;

typedef struct {
#define SD_REAL(field, ...) double field;
#define SD_WHOLE(field, ...) int field;
#define SD_SWITCH(field, ...) gboolean field;
#define SD_CHOICE(field, ...) int field;
#define SD_BOX(field, ...) SdRect field; /* all zeros for none */
#define SD_EFFORT(...)
#include "settings.def"
#undef SD_REAL
#undef SD_WHOLE
#undef SD_SWITCH
#undef SD_CHOICE
#undef SD_BOX
#undef SD_EFFORT
} SdSettings;

typedef enum {
    SD_SETTING_BASIC = 1 << 0,          /* in view in a dialog; the others are advanced */
    SD_SETTING_EFFORT = 1 << 1,         /* trades time for quality; dialogs leave it to "effort" */
    SD_SETTING_ANALYSED = 1 << 2,       /* a change calls for a new analysis */
    SD_SETTING_LEARNED = 1 << 3,        /* steers learning, so a saved model overrules it */
    SD_SETTING_FOR_COLOUR = 1 << 4,     /* applies only to colour images */
    SD_SETTING_FOR_TRANSFORM = 1 << 5,  /* applies only to that model */
    SD_SETTING_FOR_DICTIONARY = 1 << 6, /* applies only to that model */
    SD_SETTING_FOR_CBPDN = 1 << 7,      /* applies only where that solver runs */
    SD_SETTING_ZERO_IS_AUTO = 1 << 8,   /* 0 leaves the value to the filter */
} SdSettingFlags;

typedef enum {
    SD_SETTING_REAL,
    SD_SETTING_WHOLE,
    SD_SETTING_SWITCH,
    SD_SETTING_CHOICE,
    SD_SETTING_BOX,
    SD_SETTING_LEVEL, /* of effort: a choice that is read from, and put into, other settings */
} SdSettingType;

#define SD_SMALLEST_BOX 16 /* pixels each way; a smaller box holds too little noise to measure */
#define SD_OWN_EFFORT (-1) /* what "effort" reads where the settings match none of its words */

typedef struct {
    const char *key;
    SdSettingType type;
    SdSettingFlags flags;
    double fallback, lowest, highest;
    const char *choices;      /* "word|word", or NULL */
    const char *label, *help; /* untranslated */
    size_t offset;            /* in SdSettings */
} SdSetting;

/* All settings, in the order of settings.def, ended by one whose key is NULL. */
const SdSetting *sd_settings_list(void);
/* NULL for an unknown key. "color" will do for "colour". */
const SdSetting *sd_setting_find(const char *key);
/* These two are for every type but a box. */
double sd_setting_get(const SdSetting *setting, const SdSettings *settings);
void sd_setting_put(const SdSetting *setting, SdSettings *settings, double value);
gboolean sd_setting_equal(const SdSetting *setting, const SdSettings *a, const SdSettings *b);
/* Whether "effort" decides this setting. */
gboolean sd_setting_follows_effort(const SdSetting *setting);
/* A setting's present value as files spell it; NULL for SD_OWN_EFFORT. */
char *sd_setting_text(const SdSetting *setting, const SdSettings *settings);
/* A number as files spell it, and the values allowed as a translated phrase. */
char *sd_setting_format(const SdSetting *setting, double value);
char *sd_setting_allowed(const SdSetting *setting);
/* What a dialog calls one of the words of a choice; translated. */
const char *sd_choice_label(const char *word);
SdSettings sd_settings_default(void);
gboolean sd_settings_check(const SdSettings *settings, GError **error);
/* TRUE when the strengths leave an image of this many colour channels as it is. A front end then
 * skips the work, since its pixels may be more precise than floats. */
gboolean sd_settings_change_nothing(const SdSettings *settings, int channels);

/* Models */

#define SD_MOTIF_SIDE 24
#define SD_MOST_MOTIFS 1024

typedef struct SdModel {
    SdModelKind kind;
    int size;     /* side of an atom, in pixels */
    int count;    /* atoms; size² for a transform */
    float *atoms; /* count × size × size: unit-norm filters, or the rows of W with ‖W‖_F = 1 */
    /* What learning ended on; 0 where it is not known. */
    double cost;        /* a dictionary's objective; a transform's ‖WY − X‖²/‖WY‖² */
    double l0_infinity; /* a dictionary's local ℓ0,∞ norm */
    double condition;   /* a transform's condition number κ */
    /* A dictionary may bring the transform for its pilot, and squares of 8-bit luma, in no order,
     * that recurred in the pictures that it was learned from. */
    struct SdModel *pilot;
    int motif_count;
    guint8 *motifs;
} SdModel;

/* The atoms start as zeros. */
SdModel *sd_model_new(SdModelKind kind, int size, int count);
SdModel *sd_model_ref(SdModel *model);
void sd_model_unref(SdModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SdModel, sd_model_unref)

/* Loads one of the user's saved models by name, or a model or .npy file by path. */
SdModel *sd_model_load(const char *name_or_path, GError **error);
/* Writes atomically: as a NumPy array if the path ends in .npy, otherwise as a model file. */
gboolean sd_model_export(const SdModel *model, const char *path, GError **error);
/* Saves among the user's models, replacing one of that name. */
gboolean sd_model_save(const SdModel *model, const char *name, GError **error);
/* Whether sd_model_save() would take this name: ask before a long run of learning. */
gboolean sd_model_check_name(const char *name, GError **error);
/* Renaming never replaces another model. */
gboolean sd_model_rename(const char *name, const char *new_name, GError **error);
gboolean sd_model_delete(const char *name, GError **error);
/* The names of the user's saved models, sorted. */
GStrv sd_model_names(void);
/* The atoms side by side as 8-bit grey pixels, each scaled to its own peak. */
guint8 *sd_model_draw(const SdModel *model, int *width, int *height);

/* Noise profiles */

typedef struct SdNoise SdNoise;

SdNoise *sd_noise_ref(SdNoise *noise);
void sd_noise_unref(SdNoise *noise);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SdNoise, sd_noise_unref)

/* Two translated lines for a dialog. */
char *sd_noise_summary(const SdNoise *noise);
/* All that was found, as translated tables or as JSON. */
char *sd_noise_report(const SdNoise *noise);
char *sd_noise_json(const SdNoise *noise);

/* Presets: settings, and optionally a model and a noise profile to use instead of the image's. */

#define SD_DEFAULT_PRESET "balanced"

typedef struct {
    char *name;                /* what scripts call it; never translated */
    char *label, *description; /* for people; translated for shipped presets; never NULL */
    gboolean shipped;
    SdSettings settings;
    SdModel *model; /* or NULL; its kind is settings.model */
    SdNoise *noise; /* or NULL; a stated sigma overrules it */
} SdPreset;

/* Loads a shipped or user preset by name, a preset file by path or, failing those, a shipped preset
 * by its label. The error for an unknown name lists the known ones. */
SdPreset *sd_preset_load(const char *name_or_path, GError **error);
/* Takes one of sd_preset_shipped_names(), and never gives a preset of the user's in its place. */
SdPreset *sd_preset_load_shipped(const char *name, GError **error);
SdPreset *sd_preset_copy(const SdPreset *preset);
void sd_preset_free(SdPreset *preset);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SdPreset, sd_preset_free)

/* Sets one setting from text. "model" also takes whatever sd_model_load() takes. */
gboolean sd_preset_set(SdPreset *preset, const char *key, const char *value, GError **error);
/* Sets key=value pairs, separated by spaces and quoted as in a shell. "effort" is set first. */
gboolean sd_preset_override(SdPreset *preset, const char *pairs, GError **error);
/* Splits such text into its pairs. Fails as g_shell_parse_argv() does. */
gboolean sd_overrides_split(const char *pairs, GStrv *words, GError **error);
/* A file name that this system allows, for the preset or model of that name. */
char *sd_file_name(const char *name, const char *suffix);
/* Makes the preset bring this profile, in place of any box, which would overrule it. */
void sd_preset_keep_noise(SdPreset *preset, SdNoise *noise);
/* Whether a setting has any effect with this preset, on this many colour channels. */
gboolean sd_preset_uses(const SdPreset *preset, const SdSetting *setting, int channels);

/* The whole preset, model and noise included, as the text of a preset file. */
char *sd_preset_to_text(const SdPreset *preset);
/* `origin` names the text in errors. */
SdPreset *sd_preset_from_text(const char *text, gsize length, const char *origin, GError **error);
gboolean sd_preset_export(const SdPreset *preset, const char *path, GError **error);

/* The first is in menu order and the second sorted. The third joins them, without any shipped
 * preset whose name the user has taken. */
const char *const *sd_preset_shipped_names(void);
GStrv sd_preset_saved_names(void);
GStrv sd_preset_names(void);
/* Whether sd_preset_save() would take this name. */
gboolean sd_preset_check_name(const char *name, GError **error);
/* These three act on the user's presets and refuse a reserved name. Saving replaces a preset of
 * that name; renaming does not. */
gboolean sd_preset_save(const SdPreset *preset, const char *name, GError **error);
gboolean sd_preset_rename(const char *name, const char *new_name, GError **error);
gboolean sd_preset_delete(const char *name, GError **error);

/* Images */

#define SD_MAX_SIDE 524288 /* pixels; GIMP's own limit */

/* Pixels travel as packed rows of interleaved floats, grey or RGB and then straight alpha if there
 * is any. 0 is black and 1 is white, but any value may occur. A rectangle lies inside the image. */
typedef gboolean (*SdReadFunc)(const SdRect *rect, float *pixels, gpointer data, GError **error);
typedef gboolean (*SdWriteFunc)(const SdRect *rect, const float *pixels, gpointer data,
                                GError **error);

typedef struct {
    int width, height;
    int channels; /* 1 or 3, alpha not counted */
    gboolean has_alpha;
    gboolean linear; /* the values are linear light, not perceptually encoded */
    SdReadFunc read;
    gpointer data;
    /* If the result will be rounded so coarsely that a sky could band, the step: 1/255 for 8 bits.
     * Otherwise 0. */
    float step;
} SdImage;

/* `stage` is translated. `fraction` runs from 0 to 1 within one call of the library. */
typedef void (*SdProgressFunc)(const char *stage, double fraction, gpointer data);

/* How to run a call. All zeros is valid. */
typedef struct {
    int threads;               /* 0 for every core */
    GCancellable *cancellable; /* or NULL */
    SdProgressFunc progress;   /* or NULL */
    gpointer data;
} SdJob;

/* Denoising */

typedef struct SdAnalysis SdAnalysis;

/* Measures the noise alone. */
SdNoise *sd_measure(const SdImage *image, const SdJob *job, GError **error);

/* Measures the noise and learns the model, where the preset does not bring them. The result is the
 * same on every run, and depends only on the settings marked SD_SETTING_ANALYSED. */
SdAnalysis *sd_analyse(const SdImage *image, const SdPreset *preset, const SdJob *job,
                       GError **error);
SdAnalysis *sd_analysis_ref(SdAnalysis *analysis);
void sd_analysis_unref(SdAnalysis *analysis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SdAnalysis, sd_analysis_unref)

/* Whether sd_analyse() would give this analysis again for the same image and that preset. */
gboolean sd_analysis_serves(const SdAnalysis *analysis, const SdPreset *preset);
/* Both are borrowed. */
SdNoise *sd_analysis_noise(const SdAnalysis *analysis);
SdModel *sd_analysis_model(const SdAnalysis *analysis);

/* Denoises `rect`, and hands each of its pixels to `write` once, a tile at a time. Alpha, and
 * pixels that are transparent or not finite, come back as they were. `write` must not change what
 * the image's `read` returns. */
gboolean sd_apply(const SdImage *image, const SdAnalysis *analysis, const SdSettings *settings,
                  const SdRect *rect, SdWriteFunc write, gpointer write_data, const SdJob *job,
                  GError **error);

/* As sd_apply(), but writes one float for each pixel: the standard deviation of the noise that the
 * filter takes to be in a channel there, on the perceptual scale where white is 1. */
gboolean sd_map_noise(const SdImage *image, const SdAnalysis *analysis, const SdRect *rect,
                      SdWriteFunc write, gpointer write_data, const SdJob *job, GError **error);

/* The part of a picture, of this size and within `area`, that best shows both noise and detail.
 * `grey` is the picture made small, in packed rows, with 0 where it is transparent. */
SdRect sd_find_showcase(const guint8 *grey, int stride, SdRect area, int width, int height);

/* Learning a model to keep */

/* Shows the model after each iteration, counted from 1. Take a reference to keep it. Return FALSE
 * to stop, which keeps what has been learned. */
typedef gboolean (*SdWatchFunc)(SdModel *model, int iteration, gpointer data);

/* Learns the kind of model that the settings name from a bounded sample of all the images. The
 * preset's model, if it has one, is the start. `watch` may be NULL; it is given job->data. */
SdModel *sd_learn(const SdImage *images, int count, const SdPreset *preset, SdWatchFunc watch,
                  const SdJob *job, GError **error);

/* The number of filters at which ℓ0,∞ levels off for these images, or 0 on error. */
int sd_suggest_filter_count(const SdImage *images, int count, const SdPreset *preset,
                            const SdJob *job, GError **error);
