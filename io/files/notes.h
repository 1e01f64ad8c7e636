/* The lists of what a result leaves out. */
#pragma once

#include <glib.h>

/* Adds a name to a picture's `lost` or `bound`, once. */
G_GNUC_PRINTF(2, 3) void note(GPtrArray *names, const char *format, ...);

/* The names that several formats share. */
#define NAME_GAIN_MAP _("the HDR gain map")
#define NAME_VIDEO _("the Motion Photo’s video")
#define NAME_SIGNATURE _("the C2PA signature")
#define NAME_THUMBNAIL _("the thumbnail")
#define NAME_PROFILE _("the colour profile")
#define NAME_UNREADABLE _("metadata that cannot be read")
#define NAME_SCALE _("the scale of the values")
#define NAME_COMMENT _("a comment")
