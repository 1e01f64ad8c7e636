/* Dictionaries as NumPy arrays in SPORCO's layout: (rows, columns, filters). */
#include "formats.h"

#include <glib/gi18n-lib.h>
#include <math.h>
#include <string.h>

#define MAGIC "\x93NUMPY"
#define MAGIC_BYTES 6
#define MAX_HEADER_BYTES 10000 /* NumPy's own limit */
#define ALIGNMENT 64

typedef struct {
    int size, count;
    int item_bytes;
    gboolean big_endian, fortran_order;
    const guint8 *items;
} Array;

gboolean sd_npy_recognise(GBytes *bytes)
{
    return g_bytes_get_size(bytes) >= MAGIC_BYTES &&
           memcmp(g_bytes_get_data(bytes, NULL), MAGIC, MAGIC_BYTES) == 0;
}

static gboolean refuse_damaged(GError **error)
{
    return SD_FAIL(error, SD_ERROR_INVALID, _("The NumPy array is cut short or damaged"));
}

/* The header is a Python dict. Returns what the pattern's group matches in the key's value. */
static char *header_value(const char *header, const char *key, const char *pattern)
{
    g_autofree char *whole = g_strdup_printf("['\"]%s['\"]\\s*:\\s*%s", key, pattern);
    g_autoptr(GRegex) regex = g_regex_new(whole, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, header, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* SPORCO pads a shape with axes of length 1, as in (L, L, 1, 1, K). */
static gboolean parse_shape(const char *text, Array *array, GError **error)
{
    g_auto(GStrv) words = g_strsplit(text, ",", -1);
    gint64 long_axes[3] = {1, 1, 1};
    int axes = 0;
    int long_count = 0;
    for (char **word = words; *word && *g_strstrip(*word); word++, axes++) {
        gint64 length = 0;
        if (!g_ascii_string_to_signed(*word, 10, 0, G_MAXINT64, &length, NULL))
            return refuse_damaged(error);
        if (length != 1 && long_count++ < 3)
            long_axes[long_count - 1] = length;
    }
    if (axes < 3 || long_count > 3 || long_axes[0] != long_axes[1]) {
        g_autofree char *shown = sd_excerpt(text);
        return SD_FAIL(error, SD_ERROR_INVALID,
                       _("The array's shape is (%s). Allowed: (L, L, K), for K grey filters of "
                         "L×L pixels"),
                       shown);
    }
    if (!sd_model_check_shape(SD_MODEL_DICTIONARY, long_axes[0], long_axes[2], error))
        return FALSE;
    array->size = (int)long_axes[0];
    array->count = (int)long_axes[2];
    return TRUE;
}

static gboolean parse_header(const char *header, Array *array, GError **error)
{
    static const char *const types[] = {"<f4", "<f8", ">f4", ">f8", NULL};
    g_autofree char *type = header_value(header, "descr", "['\"]?([^'\"]+)");
    g_autofree char *order = header_value(header, "fortran_order", "(True|False)");
    g_autofree char *shape = header_value(header, "shape", "\\(([0-9, ]*)\\)");
    if (!type || !order || !shape)
        return refuse_damaged(error);
    if (!g_strv_contains(types, type)) {
        g_autofree char *shown = sd_excerpt(type);
        return SD_FAIL(error, SD_ERROR_INVALID,
                       _("The array's type is “%s”. Allowed: float32, float64"), shown);
    }
    array->big_endian = type[0] == '>';
    array->item_bytes = g_ascii_digit_value(type[2]);
    array->fortran_order = g_str_equal(order, "True");
    return parse_shape(shape, array, error);
}

static guint64 read_unsigned(const guint8 *bytes, int count, gboolean big_endian)
{
    guint64 value = 0;
    for (int i = 0; i < count; i++)
        value = value << 8 | bytes[big_endian ? i : count - 1 - i];
    return value;
}

static gboolean parse_array(GBytes *bytes, Array *array, GError **error)
{
    gsize length = 0;
    const guint8 *data = g_bytes_get_data(bytes, &length);
    if (length < ALIGNMENT || !sd_npy_recognise(bytes))
        return refuse_damaged(error);
    const int version = data[MAGIC_BYTES];
    if (version > 3)
        return SD_FAIL(error, SD_ERROR_NEWER,
                       _("NumPy format version %d needs a newer Sparse Denoise"), version);

    const int counter_bytes = version == 1 ? 2 : 4;
    const gsize start = MAGIC_BYTES + 2 + counter_bytes;
    const gsize header_bytes = read_unsigned(data + MAGIC_BYTES + 2, counter_bytes, FALSE);
    if (header_bytes > MIN(length - start, MAX_HEADER_BYTES))
        return refuse_damaged(error);
    g_autofree char *header = g_strndup((const char *)data + start, header_bytes);
    if (!parse_header(header, array, error))
        return FALSE;
    array->items = data + start + header_bytes;
    const gsize item_count = (gsize)array->size * array->size * array->count;
    return length - start - header_bytes == item_count * array->item_bytes || refuse_damaged(error);
}

static double item_at(const Array *array, int pixel, int filter)
{
    const int row = pixel / array->size;
    const int column = pixel % array->size;
    const gsize index = array->fortran_order ? (filter * array->size + column) * array->size + row
                                             : pixel * array->count + filter;
    const union {
        guint64 bits;
        float narrow;
        double wide;
    } item = {read_unsigned(array->items + index * array->item_bytes, array->item_bytes,
                            array->big_endian)};
    return array->item_bytes == sizeof(float) ? item.narrow : item.wide;
}

SdModel *sd_npy_read(GBytes *bytes, GError **error)
{
    Array array = {0};
    if (!parse_array(bytes, &array, error))
        return NULL;
    g_autoptr(SdModel) model = sd_model_new(SD_MODEL_DICTIONARY, array.size, array.count);
    const int area = array.size * array.size;
    for (int filter = 0; filter < array.count; filter++) {
        double energy = 0;
        for (int pixel = 0; pixel < area; pixel++)
            energy += pow(item_at(&array, pixel, filter), 2);
        if (!isnormal(energy)) {
            g_set_error(error, SD_ERROR, SD_ERROR_INVALID,
                        _("Filter %d, counted from 0, is all zeros or not finite"), filter);
            return NULL;
        }
        /* A filter that has unit norm already keeps its bits. */
        const double norm = fabs(energy - 1) < 1e-4 ? 1 : sqrt(energy);
        for (int pixel = 0; pixel < area; pixel++)
            model->atoms[filter * area + pixel] = (float)(item_at(&array, pixel, filter) / norm);
    }
    return g_steal_pointer(&model);
}

GBytes *sd_npy_write(const SdModel *model)
{
    GString *file = g_string_new_len(MAGIC "\1\0\0\0", MAGIC_BYTES + 4);
    const gsize start = file->len;
    g_string_append_printf(file, "{'descr': '<f4', 'fortran_order': False, 'shape': (%d, %d, %d)}",
                           model->size, model->size, model->count);
    while ((file->len + 1) % ALIGNMENT != 0)
        g_string_append_c(file, ' ');
    g_string_append_c(file, '\n');
    file->str[MAGIC_BYTES + 2] = (char)(file->len - start);

    const int area = model->size * model->size;
    for (int pixel = 0; pixel < area; pixel++)
        for (int atom = 0; atom < model->count; atom++)
            g_string_append_len(file, (const char *)&model->atoms[atom * area + pixel],
                                sizeof(float));
    return g_string_free_to_bytes(file);
}
