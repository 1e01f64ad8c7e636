#include "tiff-file.h"

#include "bytes.h"

#include <stdio.h>

static tmsize_t read_bytes(thandle_t handle, void *to, tmsize_t count)
{
    TiffFile *file = handle;
    const gssize got =
        G_IS_INPUT_STREAM(file->stream)
            ? g_input_stream_read(G_INPUT_STREAM(file->stream), to, count, NULL, NULL)
            : 0;
    file->ran_out |= got < count;
    return got;
}

static tmsize_t write_bytes(thandle_t handle, void *from, tmsize_t count)
{
    const TiffFile *file = handle;
    return g_output_stream_write(G_OUTPUT_STREAM(file->stream), from, count, NULL, NULL);
}

static toff_t seek(thandle_t handle, toff_t offset, int whence)
{
    TiffFile *file = handle;
    const GSeekType type = whence == SEEK_SET   ? G_SEEK_SET
                           : whence == SEEK_CUR ? G_SEEK_CUR
                                                : G_SEEK_END;
    if (g_seekable_seek(G_SEEKABLE(file->stream), (goffset)offset, type, NULL, NULL))
        return g_seekable_tell(G_SEEKABLE(file->stream));
    file->ran_out = TRUE;
    return (toff_t)-1;
}

static toff_t measure(thandle_t handle)
{
    const toff_t position = seek(handle, 0, SEEK_CUR), size = seek(handle, 0, SEEK_END);
    seek(handle, position, SEEK_SET);
    return size;
}

static int close_nothing(G_GNUC_UNUSED thandle_t handle)
{
    return 0;
}

G_GNUC_PRINTF(4, 0)
static int keep_message(G_GNUC_UNUSED TIFF *tiff, void *data, G_GNUC_UNUSED const char *module,
                        const char *format, va_list arguments)
{
    TiffFile *file = data;
    if (file && !file->message)
        file->message = g_strdup_vprintf(format, arguments);
    return TRUE;
}

gboolean tiff_open(TiffFile *file, GBytes *content)
{
    file->stream = content ? G_OBJECT(g_memory_input_stream_new_from_bytes(content))
                           : G_OBJECT(memory_file_new());
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    TIFFOpenOptionsSetErrorHandlerExtR(options, keep_message, file);
    TIFFOpenOptionsSetWarningHandlerExtR(options, keep_message, NULL);
    file->tiff = TIFFClientOpenExt("TIFF", content ? "r" : "w", file, read_bytes, write_bytes, seek,
                                   close_nothing, measure, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    return file->tiff != NULL;
}

void tiff_close(TiffFile *file)
{
    g_clear_pointer(&file->tiff, TIFFClose);
    g_clear_object(&file->stream);
    g_clear_pointer(&file->message, g_free);
}

int tiff_short(TIFF *tiff, guint32 tag)
{
    guint16 value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}
