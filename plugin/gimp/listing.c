#include "listing.h"

#include "batch.h"
#include "format.h"

#include <glib/gi18n-lib.h>

typedef struct {
    Listing *listing;
    const char *wanted, *results;
    gboolean subfolders, only_pictures;
    int most, seen;
} Search;

static char *fold_case(const char *file_name)
{
    g_autofree char *text = g_filename_display_name(file_name);
    return g_utf8_casefold(text, -1);
}

static int compare_paths(gconstpointer first, gconstpointer second)
{
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

static void take_file(const Search *search, const char *name, const char *path)
{
    g_autofree char *folded = fold_case(name);
    if ((*name == '.' && *search->wanted != '.') || !g_pattern_match_simple(search->wanted, folded))
        return;
    if (search->only_pictures && !format_names_picture(name))
        search->listing->passed_over++;
    else
        g_ptr_array_add(search->listing->paths, g_strdup(path));
}

/* Links to folders are not followed, since one may lead back up. */
static gboolean search_folder(Search *search, const char *folder, GError **error)
{
    g_autoptr(GDir) names = g_dir_open(folder, 0, error);
    for (const char *name; names && (name = g_dir_read_name(names));) {
        search->listing->cut_short = search->most > 0 && ++search->seen > search->most;
        if (search->listing->cut_short)
            break;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (!g_file_test(path, G_FILE_TEST_IS_DIR))
            take_file(search, name, path);
        else if (search->subfolders && *name != '.' && !g_file_test(path, G_FILE_TEST_IS_SYMLINK) &&
                 !sd_batch_is_same(path, search->results) && !search_folder(search, path, error))
            return FALSE;
    }
    return names != NULL;
}

gboolean listing_find(Listing *listing, const char *pattern, gboolean subfolders,
                      const char *results, int most, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(pattern);
    g_autofree char *last_part = g_path_get_basename(pattern);
    g_autofree char *wanted = fold_case(last_part);
    const char *dot = strrchr(wanted, '.');
    *listing = (Listing){g_ptr_array_new_with_free_func(g_free)};
    Search search = {
        listing, wanted, results, subfolders, strpbrk(dot ? dot : wanted, "*?") != NULL, most};
    if (!search_folder(&search, folder, error))
        return FALSE;
    if (listing->paths->len == 0 && !listing->cut_short) {
        g_autofree char *shown = g_filename_display_name(pattern);
        g_set_error(error, SD_ERROR, SD_ERROR_INVALID,
                    listing->passed_over ? _("No picture matches “%s”.")
                                         : _("No file matches “%s”."),
                    shown);
        return FALSE;
    }
    g_ptr_array_sort(listing->paths, compare_paths);
    return TRUE;
}

void listing_clear(Listing *listing)
{
    g_clear_pointer(&listing->paths, g_ptr_array_unref);
}
