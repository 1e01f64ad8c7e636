#include "refuse.h"

#include <glib/gi18n-lib.h>

#define EXCERPT_BYTES 160

char *excerpt(const char *text, gssize length)
{
    g_autofree char *start = g_strndup(text, MIN((gsize)length, EXCERPT_BYTES));
    start[strcspn(start, "\n")] = '\0';
    for (char *at = start; *at; at++)
        *at = g_ascii_iscntrl(*at) ? '?' : *at; /* a terminal would obey it */
    return g_utf8_make_valid(start, -1);
}

gboolean refuse_for(GError **error, Cause cause)
{
    static const char *const messages[] = {
        [CAUSE_CUT_SHORT] = N_("The file is cut short"),
        [CAUSE_PAGES] = N_("The file has several pages. Split it into one file for each"),
        [CAUSE_LAYERS] = N_("The file has layers, which would be lost. Flatten it first"),
        [CAUSE_ANIMATION] = N_("Animated files are not supported"),
        [CAUSE_RAW] = N_("Camera raw files are not supported. Develop the picture first"),
        [CAUSE_CHANNELS] = N_("The picture has more channels than grey or RGB and one of alpha"),
    };
    return refuse(error, "%s", _(messages[cause]));
}

static gboolean refuse_in_detail(GError **error, const char *what, const char *detail)
{
    g_autofree char *shown = excerpt(detail ? detail : "", -1);
    return *shown ? refuse(error, "%s (%s)", what, shown) : refuse(error, "%s", what);
}

gboolean refuse_damaged(GError **error, const char *detail)
{
    return refuse_in_detail(error, _("The file is damaged"), detail);
}

gboolean refuse_kind(GError **error, const char *format, const char *detail)
{
    g_autofree char *what = g_strdup_printf(_("This kind of %s file is not supported"), format);
    return refuse_in_detail(error, what, detail);
}

gboolean refuse_encoding(GError **error, const char *detail)
{
    return refuse_in_detail(error, _("The result cannot be encoded"), detail);
}

gboolean refuse_colours(GError **error, const char *model)
{
    return refuse(error, _("%s pictures are not supported. Convert to RGB first"), model);
}

static gpointer do_nothing(gpointer data)
{
    return data;
}

gboolean check_threads(GError **error)
{
    GThread *thread = g_thread_try_new("trial", do_nothing, NULL, NULL);
    if (thread)
        g_thread_join(thread);
    return thread || refuse(error, "%s", _("This format needs a thread, and none can be started"));
}

char *describe_samples(SdSampleKind kind, int bits)
{
    return kind == SD_SAMPLE_FLOAT    ? g_strdup_printf(_("floats of %d bits"), bits)
           : kind == SD_SAMPLE_SIGNED ? g_strdup_printf(_("signed integers of %d bits"), bits)
                                      : g_strdup_printf(_("integers of %d bits"), bits);
}

gboolean refuse_samples(GError **error, SdSampleKind kind, int bits)
{
    g_autofree char *samples = describe_samples(kind, bits);
    return refuse(error, _("The samples are %s, which are not supported"), samples);
}
