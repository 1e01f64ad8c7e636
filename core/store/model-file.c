/* A model as the [Model] group of a key file. */
#include "formats.h"

#include <glib/gi18n-lib.h>
#include <math.h>
#include <string.h>

/* Of the transform that a dictionary may bring. */
#define PILOT_SIZE 8
#define PILOT_AREA (PILOT_SIZE * PILOT_SIZE)

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN); /* atoms are stored as they lie in memory */

static gsize atom_bytes(const SdModel *model)
{
    return sizeof(float) * model->count * model->size * model->size;
}

static gsize motif_bytes(const SdModel *model)
{
    return (gsize)model->motif_count * SD_MOTIF_SIDE * SD_MOTIF_SIDE;
}

static char *checksum(const SdModel *model)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(sum, (const guchar *)model->atoms, (gssize)atom_bytes(model));
    if (model->pilot)
        g_checksum_update(sum, (const guchar *)model->pilot->atoms,
                          (gssize)atom_bytes(model->pilot));
    g_checksum_update(sum, model->motifs, (gssize)motif_bytes(model));
    return g_strdup(g_checksum_get_string(sum));
}

static char *read_text(GKeyFile *file, const char *key, GError **error)
{
    char *text = g_key_file_get_value(file, SD_MODEL_GROUP, key, NULL);
    if (!text)
        g_set_error(error, SD_ERROR, SD_ERROR_INVALID,
                    _("The model is cut short or damaged: “%s” is missing"), key);
    return text;
}

/* Reads a key by the rules of a setting. */
static gboolean read_value(GKeyFile *file, SdSetting rule, double *value, GError **error)
{
    g_autofree char *text = read_text(file, rule.key, error);
    return text && sd_setting_parse(&rule, text, value, error);
}

static SdSetting number_rule(const char *key, SdSettingType type)
{
    const double highest = type == SD_SETTING_WHOLE ? G_MAXINT : G_MAXDOUBLE;
    return (SdSetting){.key = key, .type = type, .highest = highest};
}

static SdSetting kind_rule(void)
{
    SdSetting rule = *sd_setting_find("model");
    rule.key = "kind";
    return rule;
}

/* The denoiser divides by these norms, and takes their stated scale for granted. */
static gboolean has_stated_norms(const SdModel *model)
{
    const int area = model->size * model->size;
    const double tolerance = 1e-2;
    double total = 0;
    for (int atom = 0; atom < model->count; atom++) {
        double energy = 0;
        for (int i = atom * area; i < (atom + 1) * area; i++)
            energy += (double)model->atoms[i] * model->atoms[i];
        if (!(energy > 0) || (model->kind == SD_MODEL_DICTIONARY && fabs(energy - 1) > tolerance))
            return FALSE;
        total += energy;
    }
    return model->kind == SD_MODEL_DICTIONARY || fabs(total - 1) <= tolerance;
}

/* The bytes of an optional key; none if it is missing. */
static guchar *read_bytes(GKeyFile *file, const char *key, gsize *length)
{
    g_autofree char *text = g_key_file_get_value(file, SD_MODEL_GROUP, key, NULL);
    return g_base64_decode(text ? text : "", length);
}

/* Whatever has the wrong length is left out, and the checksum then tells. */
static void read_extras(GKeyFile *file, SdModel *dictionary)
{
    gsize length = 0;
    g_autofree guchar *pilot = read_bytes(file, "pilot", &length);
    if (length == sizeof(float) * PILOT_AREA * PILOT_AREA) {
        dictionary->pilot = sd_model_new(SD_MODEL_TRANSFORM, PILOT_SIZE, PILOT_AREA);
        memcpy(dictionary->pilot->atoms, pilot, length);
    }
    dictionary->motifs = read_bytes(file, "motifs", &length);
    dictionary->motif_count = (int)MIN(length / SD_MOTIF_SIDE / SD_MOTIF_SIDE, SD_MOST_MOTIFS);
}

static gboolean read_atoms(GKeyFile *file, SdModel *model, GError **error)
{
    g_autofree char *text = read_text(file, "atoms", error);
    g_autofree char *stated = text ? read_text(file, "sha256", error) : NULL;
    if (!stated)
        return FALSE;
    gsize length = 0;
    g_autofree guchar *bytes = g_base64_decode(text, &length);
    if (length != atom_bytes(model))
        return SD_FAIL(error, SD_ERROR_INVALID,
                       _("The model is damaged: its atoms do not match its size and count"));
    memcpy(model->atoms, bytes, length);
    if (model->kind == SD_MODEL_DICTIONARY)
        read_extras(file, model);
    g_autofree char *actual = checksum(model);
    if (g_ascii_strcasecmp(actual, stated) != 0)
        return SD_FAIL(error, SD_ERROR_INVALID,
                       _("The model is damaged: its atoms do not match its checksum"));
    return (has_stated_norms(model) && (!model->pilot || has_stated_norms(model->pilot))) ||
           SD_FAIL(error, SD_ERROR_INVALID,
                   _("The model is damaged: its atoms are not finite and normalised"));
}

SdModel *sd_model_read(GKeyFile *file, GError **error)
{
    static const char *const keys[] = {"version", "kind",  "size",   "count",  "cost", "measure",
                                       "atoms",   "pilot", "motifs", "sha256", NULL};
    double kind = 0;
    double size = 0;
    double count = 0;
    if (!sd_document_check_keys(file, SD_MODEL_GROUP, keys, error) ||
        !read_value(file, kind_rule(), &kind, error) ||
        !read_value(file, number_rule("size", SD_SETTING_WHOLE), &size, error) ||
        !read_value(file, number_rule("count", SD_SETTING_WHOLE), &count, error) ||
        !sd_model_check_shape((SdModelKind)kind, (gint64)size, (gint64)count, error))
        return NULL;

    g_autoptr(SdModel) model = sd_model_new((SdModelKind)kind, (int)size, (int)count);
    if (!read_value(file, number_rule("cost", SD_SETTING_REAL), &model->cost, error) ||
        !read_value(file, number_rule("measure", SD_SETTING_REAL),
                    model->kind == SD_MODEL_TRANSFORM ? &model->condition : &model->l0_infinity,
                    error) ||
        !read_atoms(file, model, error))
        return NULL;
    return g_steal_pointer(&model);
}

static void write_taking(GKeyFile *file, const char *key, char *text)
{
    g_key_file_set_value(file, SD_MODEL_GROUP, key, text);
    g_free(text);
}

static char *format_figure(double figure)
{
    return sd_number_format(isfinite(figure) && figure > 0 ? figure : 0);
}

void sd_model_write(const SdModel *model, GKeyFile *file)
{
    write_taking(file, "version", sd_number_format(SD_FORMAT_VERSION));
    write_taking(file, "kind", sd_setting_format(sd_setting_find("model"), model->kind));
    write_taking(file, "size", sd_number_format(model->size));
    write_taking(file, "count", sd_number_format(model->count));
    write_taking(file, "cost", format_figure(model->cost));
    write_taking(
        file, "measure",
        format_figure(model->kind == SD_MODEL_TRANSFORM ? model->condition : model->l0_infinity));
    write_taking(file, "atoms", g_base64_encode((const guchar *)model->atoms, atom_bytes(model)));
    if (model->pilot)
        write_taking(
            file, "pilot",
            g_base64_encode((const guchar *)model->pilot->atoms, atom_bytes(model->pilot)));
    if (model->motif_count > 0)
        write_taking(file, "motifs", g_base64_encode(model->motifs, motif_bytes(model)));
    write_taking(file, "sha256", checksum(model));
}

SdModel *sd_model_from_bytes(GBytes *bytes, GError **error)
{
    static const char *const groups[] = {SD_MODEL_GROUP, NULL};
    if (sd_npy_recognise(bytes))
        return sd_npy_read(bytes, error);
    g_autoptr(GKeyFile) file =
        sd_document_parse(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
    return file && sd_document_check_groups(file, groups, error) ? sd_model_read(file, error)
                                                                 : NULL;
}

gboolean sd_model_export(const SdModel *model, const char *path, GError **error)
{
    if (sd_has_suffix(path, SD_NPY_SUFFIX)) {
        g_autoptr(GBytes) bytes = sd_npy_write(model);
        return sd_file_write(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), TRUE,
                             error);
    }
    g_autoptr(GKeyFile) file = g_key_file_new();
    sd_model_write(model, file);
    g_autofree char *text = g_key_file_to_data(file, NULL, NULL);
    return sd_file_write(path, text, strlen(text), TRUE, error);
}
