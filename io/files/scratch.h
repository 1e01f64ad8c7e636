/* A file in a private temporary folder, for the libraries that work only on named files. There is
 * one at a time. */
#pragma once

#include <glib.h>

typedef struct {
    char *folder, *path;
} Scratch;

/* The name ends in `suffix`, which has no dot. With no `content`, the file is not made. */
Scratch *scratch_new(const char *suffix, GBytes *content, GError **error);
GBytes *scratch_read(const Scratch *scratch, GError **error);
void scratch_free(Scratch *scratch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scratch, scratch_free)

/* Deletes the present one, if any. A signal handler may call it. */
void scratch_abandon(void);
