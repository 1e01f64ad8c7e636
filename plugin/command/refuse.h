#pragma once

#include "sparse.h"

/* Sets an error for bad input. Returns FALSE. */
G_GNUC_PRINTF(2, 3) static inline gboolean refuse(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(SD_ERROR, SD_ERROR_INVALID, format, arguments));
    va_end(arguments);
    return FALSE;
}
