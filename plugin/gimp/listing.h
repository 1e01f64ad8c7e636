/* Finding the files that a folder run takes. */
#pragma once

#include <glib.h>

typedef struct {
    GPtrArray *paths;   /* sorted */
    int passed_over;    /* files that match, but are no pictures */
    gboolean cut_short; /* there may be more */
} Listing;

/* Lists what a pattern such as "shoot/IMG_*" names. Wildcards count only in the last part, where
 * letter case does not matter. Unless that states an extension, only pictures are taken. Subfolders
 * are searched on request, but never `results`. `most` bounds the names looked at, unless it is 0.
 * Finding nothing is an error. */
gboolean listing_find(Listing *listing, const char *pattern, gboolean subfolders,
                      const char *results, int most, GError **error);
void listing_clear(Listing *listing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Listing, listing_clear)
