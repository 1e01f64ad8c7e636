/* Why a file is refused, in the words of its user. */
#pragma once

#include "samples.h"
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

/* The causes that several formats share. */
typedef enum {
    CAUSE_CUT_SHORT,
    CAUSE_PAGES,
    CAUSE_LAYERS,
    CAUSE_ANIMATION,
    CAUSE_RAW,
    CAUSE_CHANNELS,
} Cause;

/* Each is like refuse(). A `detail` is a library's own message. */
gboolean refuse_for(GError **error, Cause cause);
gboolean refuse_damaged(GError **error, const char *detail);
gboolean refuse_kind(GError **error, const char *format, const char *detail);
gboolean refuse_colours(GError **error, const char *model);
gboolean refuse_samples(GError **error, SdSampleKind kind, int bits);
gboolean refuse_encoding(GError **error, const char *detail);

/* Some codecs wait for ever, or abort, if they can start no thread. */
gboolean check_threads(GError **error);

/* Such as "floats of 16 bits". */
char *describe_samples(SdSampleKind kind, int bits);
/* Text from a file or a library, as one short line that is safe to show. */
char *excerpt(const char *text, gssize length);
