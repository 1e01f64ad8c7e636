#include "scratch.h"

#include <glib/gstdio.h>
#include <unistd.h>

static Scratch *present;

Scratch *scratch_new(const char *suffix, GBytes *content, GError **error)
{
    char *folder = g_dir_make_tmp("sparse-denoise-XXXXXX", error);
    if (!folder)
        return NULL;
    g_autofree char *name = g_strconcat("picture.", suffix, NULL);
    g_autoptr(Scratch) scratch = g_new(Scratch, 1);
    *scratch = (Scratch){folder, g_build_filename(folder, name, NULL)};
    g_atomic_pointer_set(&present, scratch);
    if (content && !g_file_set_contents_full(scratch->path, g_bytes_get_data(content, NULL),
                                             (gssize)g_bytes_get_size(content),
                                             G_FILE_SET_CONTENTS_NONE, 0600, error))
        return NULL;
    return g_steal_pointer(&scratch);
}

GBytes *scratch_read(const Scratch *scratch, GError **error)
{
    char *data = NULL;
    gsize length = 0;
    return g_file_get_contents(scratch->path, &data, &length, error)
               ? g_bytes_new_take(data, length)
               : NULL;
}

void scratch_free(Scratch *scratch)
{
    /* Some of GIMP's exporters write a second file beside the one that is asked for. */
    g_autoptr(GDir) listing = g_dir_open(scratch->folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(scratch->folder, name, NULL);
        g_remove(path);
    }
    g_rmdir(scratch->folder);
    g_atomic_pointer_set(&present, NULL);
    g_free(scratch->folder);
    g_free(scratch->path);
    g_free(scratch);
}

void scratch_abandon(void)
{
    const Scratch *scratch = g_atomic_pointer_get(&present);
    if (scratch) {
        unlink(scratch->path);
        rmdir(scratch->folder);
    }
}
