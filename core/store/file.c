/* Reading within a limit, and writing all or nothing. */
#define _GNU_SOURCE
#include "formats.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <string.h>

void sd_blame(GError **error, const char *origin)
{
    g_autofree char *shown = g_filename_display_name(origin);
    g_prefix_error(error, "%s: ", shown);
}

gboolean sd_blame_errno(GError **error, const char *path)
{
    const int cause = errno;
    g_set_error_literal(error, G_IO_ERROR, g_io_error_from_errno(cause), g_strerror(cause));
    sd_blame(error, path);
    return FALSE;
}

gboolean sd_has_suffix(const char *path, const char *suffix)
{
    const char *dot = strrchr(path, '.');
    return dot && g_ascii_strcasecmp(dot, suffix) == 0;
}

gboolean sd_file_check_length(guint64 length, GError **error)
{
    return length <= SD_MAX_FILE_BYTES ||
           SD_FAIL(error, SD_ERROR_LIMIT, _("A preset or model may be %d MiB at most"),
                   SD_MAX_FILE_BYTES >> 20);
}

GBytes *sd_file_read(const char *path, GError **error)
{
    GStatBuf status;
    if (g_stat(path, &status) != 0) {
        sd_blame_errno(error, path);
        return NULL;
    }
    char *data = NULL;
    gsize length = 0;
    if (!S_ISREG(status.st_mode))
        g_set_error_literal(error, SD_ERROR, SD_ERROR_INVALID, _("This is not an ordinary file"));
    else if (sd_file_check_length(status.st_size, error) &&
             g_file_get_contents(path, &data, &length, error))
        return g_bytes_new_take(data, length);
    sd_blame(error, path);
    return NULL;
}

#ifdef O_TMPFILE
static gboolean write_all(int file, const char *data, gsize length)
{
    while (length > 0) {
        const gssize written = write(file, data, length);
        if (written < 0 && errno != EINTR)
            return FALSE;
        data += MAX(written, 0);
        length -= MAX(written, 0);
    }
    return fsync(file) == 0;
}

/* A link never replaces a file, so replacing goes by way of a spare name. */
static gboolean give_name(int file, const char *folder, const char *path, gboolean replace)
{
    g_autofree char *handle = g_strdup_printf("/proc/self/fd/%d", file);
    if (linkat(AT_FDCWD, handle, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0)
        return TRUE;
    if (errno != EEXIST || !replace)
        return FALSE;

    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *spare = g_strconcat(folder, "/.", unique, NULL);
    if (linkat(AT_FDCWD, handle, AT_FDCWD, spare, AT_SYMLINK_FOLLOW) != 0)
        return FALSE;
    const gboolean renamed = g_rename(spare, path) == 0;
    const int cause = errno;
    g_unlink(spare);
    errno = cause;
    return renamed;
}
#endif

gboolean sd_file_write(const char *path, const void *data, gsize length, gboolean replace,
                       GError **error)
{
    GStatBuf old;
    const gboolean exists = g_stat(path, &old) == 0;
    if (exists && !replace) {
        errno = EEXIST;
        return sd_blame_errno(error, path);
    }
    const int mode = exists ? (int)(old.st_mode & 0777) : 0666; /* a private file stays private */
#ifdef O_TMPFILE
    /* The file has no name until it is whole, so not even a kill leaves a part of it behind. */
    g_autofree char *folder = g_path_get_dirname(path);
    const int file = g_file_test("/proc/self/fd", G_FILE_TEST_IS_DIR)
                         ? open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode)
                         : -1;
    if (file >= 0) {
        const gboolean done =
            (write_all(file, data, length) && give_name(file, folder, path, replace)) ||
            sd_blame_errno(error, path);
        close(file);
        return done;
    }
#elif defined(G_OS_WIN32)
    /* The call below cannot replace a file whose path lies outside the system's code page. */
    g_autoptr(GFile) file = g_file_new_for_path(path);
    if (exists)
        return g_file_replace_contents(file, data, length, NULL, FALSE,
                                       G_FILE_CREATE_REPLACE_DESTINATION, NULL, NULL, error);
#endif
    /* Memory cards, network folders and other systems: GLib writes a spare file and renames it. */
    return g_file_set_contents_full(path, data, (gssize)length,
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                    mode, error);
}
