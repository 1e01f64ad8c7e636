#include "bytes.h"

#include "refuse.h"

#include <errno.h>
#include <string.h>

guint64 bytes_number(GBytes *bytes, guint64 at, int count, gboolean big_endian)
{
    const guint8 *digits = g_bytes_get_region(bytes, 1, at, count);
    guint64 value = 0;
    for (int i = 0; digits && i < count; i++)
        value = value << 8 | digits[big_endian ? i : count - 1 - i];
    return value;
}

gboolean bytes_match(GBytes *bytes, guint64 at, const char *text, gsize length)
{
    const void *there = g_bytes_get_region(bytes, 1, at, length);
    return there && memcmp(there, text, length) == 0;
}

gssize bytes_find(GBytes *bytes, gsize from, const char *text, gsize length)
{
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    for (const char *at; from < size && (at = memchr(data + from, *text, size - from)); from++) {
        from = at - data;
        if (bytes_match(bytes, from, text, length))
            return (gssize)from;
    }
    return -1;
}

gboolean bytes_hold(GBytes *bytes, const char *text)
{
    return bytes_find(bytes, 0, text, strlen(text)) >= 0;
}

GBytes *bytes_slice(GBytes *bytes, guint64 at, guint64 length)
{
    const gsize size = g_bytes_get_size(bytes);
    return at < size ? g_bytes_new_from_bytes(bytes, at, MIN(length, size - at))
                     : g_bytes_new_static("", 0);
}

char *bytes_text(GBytes *bytes, guint64 at)
{
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    return at < size ? g_strndup(data + at, strnlen(data + at, size - at)) : g_strdup("");
}

void store_number(void *to, guint64 value, int count, gboolean big_endian)
{
    for (int i = 0; i < count; i++)
        ((guint8 *)to)[big_endian ? count - 1 - i : i] = (guint8)(value >> 8 * i);
}

void append_number(GString *to, guint64 value, int count, gboolean big_endian)
{
    g_string_set_size(to, to->len + count);
    store_number(to->str + to->len - count, value, count, big_endian);
}

void append_bytes(GString *to, GBytes *bytes)
{
    g_string_append_len(to, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
}

GOutputStream *memory_file_new(void)
{
    return g_memory_output_stream_new(NULL, 0, g_try_realloc, g_free);
}

GBytes *memory_file_finish(GOutputStream *file)
{
    g_output_stream_close(file, NULL, NULL);
    return g_memory_output_stream_steal_as_bytes(G_MEMORY_OUTPUT_STREAM(file));
}

GBytes *bytes_insert(GBytes *file, gsize at, const void *piece, gsize length, GError **error)
{
    if (length == 0)
        return file;
    gsize size = 0;
    char *old = g_bytes_unref_to_data(file, &size);
    char *data = g_try_realloc(old, size + length);
    if (!data) {
        g_free(old);
        refuse_encoding(error, g_strerror(ENOMEM));
        return NULL;
    }
    memmove(data + at + length, data + at, size - at);
    memcpy(data + at, piece, length);
    return g_bytes_new_take(data, size + length);
}

static void clear_segment(gpointer segment)
{
    g_bytes_unref(((Segment *)segment)->data);
}

GArray *segments_new(void)
{
    GArray *segments = g_array_new(FALSE, FALSE, sizeof(Segment));
    g_array_set_clear_func(segments, clear_segment);
    return segments;
}

void segments_add(GArray *segments, guint32 kind, GBytes *data)
{
    g_array_append_vals(segments, &(Segment){kind, data}, 1);
}

GBytes *segments_find(const GArray *segments, guint32 kind)
{
    FOR_SEGMENTS (segment, segments)
        if (segment->kind == kind)
            return segment->data;
    return NULL;
}
