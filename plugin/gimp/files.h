/* Denoising a folder from within GIMP: plug-in-sparse-denoise-files and its -as form. */
#pragma once

#include "recipe.h"

/* The files that a pattern such as "shoot/IMG_*.jpg" names, sorted. Wildcards count only in the
 * last part, where letter case does not matter. Finding none is an error. */
GStrv files_matching(const char *pattern, GError **error);

/* `suffix` is the extension of the results' format, or empty for each input's own. `report` is
 * given job->data and a line for each file that is skipped, fails or leaves something out. */
gboolean files_denoise(const char *pattern, const char *folder, const char *suffix,
                       const Recipe *recipe, void (*report)(const char *message, gpointer data),
                       const SdJob *job, GError **error);
