/* The sizes and counts of atoms that a file of any format may hold. */
#include "formats.h"

#include <glib/gi18n-lib.h>

/* Wider than what we learn, for dictionaries that were learned elsewhere. */
#define MIN_SIZE 4
#define MAX_FILTER_SIZE 72
#define MAX_FILTERS 256
#define MAX_PATCH_SIZE 16

gboolean sd_model_check_shape(SdModelKind kind, gint64 size, gint64 count, GError **error)
{
    if (kind == SD_MODEL_TRANSFORM)
        return (size >= MIN_SIZE && size <= MAX_PATCH_SIZE && count == size * size) ||
               SD_FAIL(error, SD_ERROR_LIMIT,
                       _("A transform must have a size from %d to %d, and its square as count"),
                       MIN_SIZE, MAX_PATCH_SIZE);
    return (size >= MIN_SIZE && size <= MAX_FILTER_SIZE && count >= 1 && count <= MAX_FILTERS) ||
           SD_FAIL(error, SD_ERROR_LIMIT,
                   _("A dictionary must have 1 to %d filters, each %d to %d pixels a side"),
                   MAX_FILTERS, MIN_SIZE, MAX_FILTER_SIZE);
}
