/* What the files of this folder share. docs/formats.md describes the formats. */
#pragma once

#include "sparse.h"

#define SD_FORMAT_VERSION 1
#define SD_MAX_FILE_BYTES (16 << 20)

#define SD_PRESET_SUFFIX ".preset"
#define SD_MODEL_SUFFIX ".model"
#define SD_NPY_SUFFIX ".npy"

/* Sets an SD_ERROR and returns FALSE. */
#define SD_FAIL(error, code, ...) (g_set_error(error, SD_ERROR, code, __VA_ARGS__), FALSE)

/* file.c */

/* Refuses a file past the limit without reading it. */
GBytes *sd_file_read(const char *path, GError **error);
gboolean sd_file_check_length(guint64 length, GError **error);
gboolean sd_has_suffix(const char *path, const char *suffix);
/* Puts the name of a file before the message. */
void sd_blame(GError **error, const char *origin);
/* Sets the error from errno, and returns FALSE. */
gboolean sd_blame_errno(GError **error, const char *path);

/* names.c */

/* Undoes sd_file_name(), for a file that has the suffix. */
char *sd_name_of_file(const char *file, const char *suffix);

/* document.c */

/* Reads a key file as people type it. Groups come out Capitalised, keys in lower-case-with-hyphens.
 * A file from a later version is refused as such, whatever else it holds. */
GKeyFile *sd_document_parse(const char *text, gsize length, GError **error);
/* Refuses other groups, or other keys in a group, than the ones allowed. */
gboolean sd_document_check_groups(GKeyFile *file, const char *const *allowed, GError **error);
gboolean sd_document_check_keys(GKeyFile *file, const char *group, const char *const *allowed,
                                GError **error);
/* A key in its usual spelling. */
char *sd_key_tidy(const char *key);
/* Whether the reader would take a pair of quotes off this free text. */
gboolean sd_is_quoted(const char *text);
/* A user's text, made short and valid enough to quote in a message. */
char *sd_excerpt(const char *text);

/* settings.c */

/* One form for all spellings of a setting's or a shipped preset's name. */
char *sd_name_tidy(const char *name);
int sd_effort_of(const SdSettings *settings);

static inline gboolean sd_setting_is_number(const SdSetting *setting)
{
    return setting->type != SD_SETTING_BOX && setting->type != SD_SETTING_LEVEL;
}

static inline SdRect *sd_setting_box(const SdSetting *setting, const SdSettings *settings)
{
    return G_STRUCT_MEMBER_P(settings, setting->offset);
}

/* setting-text.c */

gboolean sd_number_parse(const char *text, double *value);
char *sd_number_format(double value);
gboolean sd_setting_parse(const SdSetting *setting, const char *text, double *value,
                          GError **error);
/* Parses and puts a value of any type. */
gboolean sd_setting_read(const SdSetting *setting, SdSettings *settings, const char *text,
                         GError **error);
/* As sd_setting_find(), with an error that lists the settings. */
const SdSetting *sd_setting_require(const char *key, GError **error);

/* box.c */

gboolean sd_box_parse(const char *text, SdRect *box);
char *sd_box_format(SdRect box);

/* model-shape.c */

gboolean sd_model_check_shape(SdModelKind kind, gint64 size, gint64 count, GError **error);

/* model-file.c */

#define SD_MODEL_GROUP "Model"

SdModel *sd_model_read(GKeyFile *file, GError **error);
void sd_model_write(const SdModel *model, GKeyFile *file);
/* A model file or a NumPy array, told apart by content. */
SdModel *sd_model_from_bytes(GBytes *bytes, GError **error);

/* npy.c */

gboolean sd_npy_recognise(GBytes *bytes);
SdModel *sd_npy_read(GBytes *bytes, GError **error);
GBytes *sd_npy_write(const SdModel *model);

/* shipped.c */

/* The shipped name that this is, in any letter case, if users may not take it; otherwise NULL. */
const char *sd_reserved_preset_name(const char *name);
/* The shipped preset that has this name or label, in English or the user's language; or NULL. */
SdPreset *sd_shipped_preset_called(const char *name);
