/* Denoising a folder through GIMP's loaders and exporters: plug-in-sparse-denoise-files. */
#pragma once

#include "recipe.h"

/* The files that a pattern such as "shoot/IMG_*.jpg" names, sorted. Wildcards count only in the
 * last part, where letter case does not matter. Finding none is an error. */
GStrv files_matching(const char *pattern, GError **error);

/* `report` is given job->data and a line for each file that is skipped or fails. */
gboolean files_denoise(const char *pattern, const char *folder, const Recipe *recipe,
                       void (*report)(const char *message, gpointer data), const SdJob *job,
                       GError **error);
