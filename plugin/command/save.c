/* Saving into memory. libvips's own buffers end the program when they cannot grow. */
#include "format.h"
#include "refuse.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    char *data;
    gsize length, room, position;
    gboolean starved;
} Buffer;

static gint64 write_bytes(G_GNUC_UNUSED VipsTargetCustom *target, const void *bytes, gint64 count,
                          Buffer *buffer)
{
    const gsize end = buffer->position + count;
    if (end >= buffer->room) {
        const gsize room = end + end / 4 + 1;
        char *larger = g_try_realloc(buffer->data, room);
        if (!larger) {
            buffer->starved = TRUE;
            return -1;
        }
        buffer->data = larger;
        buffer->room = room;
    }
    if (buffer->position > buffer->length)
        memset(buffer->data + buffer->length, 0, buffer->position - buffer->length);
    memcpy(buffer->data + buffer->position, bytes, count);
    buffer->position = end;
    buffer->length = MAX(buffer->length, end);
    return count;
}

static gint64 seek(G_GNUC_UNUSED VipsTargetCustom *target, gint64 offset, int whence,
                   Buffer *buffer)
{
    const gsize from = whence == SEEK_SET   ? 0
                       : whence == SEEK_CUR ? buffer->position
                                            : buffer->length;
    buffer->position = from + offset;
    return (gint64)buffer->position;
}

GBytes *format_save(const Format *format, VipsImage *image, GError **error, ...)
{
    Buffer buffer = {0};
    VipsTargetCustom *target = vips_target_custom_new();
    g_signal_connect(target, "write", G_CALLBACK(write_bytes), &buffer);
    g_signal_connect(target, "seek", G_CALLBACK(seek), &buffer);
    va_list options;
    va_start(options, error);
    const int status = vips_call_split(format->saver, options, image, target);
    va_end(options);
    g_object_unref(target);

    if (status == 0 && !buffer.starved)
        return g_bytes_new_take(buffer.data, buffer.length);
    g_free(buffer.data);
    if (buffer.starved)
        refuse(error, "%s (%s)", _("The result cannot be encoded"), g_strerror(ENOMEM));
    else
        picture_vips_failed(_("The result cannot be encoded"), error);
    return NULL;
}
