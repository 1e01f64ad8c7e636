/* Denoising a folder from within GIMP. */
#pragma once

#include "recipe.h"

typedef struct {
    char *pattern, *folder; /* see listing.h */
    char *suffix;           /* of the results' format, or empty for each input's own */
    int quality;            /* 0 leaves it to the format */
    gboolean subfolders, replace;
} FolderRun;

/* `report` is given job->data and a line for each file that is skipped, fails or leaves something
 * out. */
gboolean files_denoise(const FolderRun *run, const Recipe *recipe,
                       void (*report)(const char *message, gpointer data), const SdJob *job,
                       GError **error);
