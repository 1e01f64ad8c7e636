/* A box as text: X,Y,WIDTH,HEIGHT. */
#include "formats.h"

#define NUMBER "(\\d{1,6})"
#define GAP "(?:\\s*[,;]\\s*|\\s+)"

gboolean sd_box_parse(const char *text, SdRect *box)
{
    g_autofree char *bare = g_strstrip(g_strdup(text));
    if (!*bare) {
        *box = (SdRect){0};
        return TRUE;
    }
    g_autoptr(GRegex) form =
        g_regex_new("^" NUMBER GAP NUMBER GAP NUMBER GAP NUMBER "$", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(form, bare, 0, &match))
        return FALSE;
    int numbers[4];
    for (int i = 0; i < 4; i++) {
        g_autofree char *digits = g_match_info_fetch(match, i + 1);
        numbers[i] = (int)g_ascii_strtoll(digits, NULL, 10);
    }
    if (MIN(numbers[2], numbers[3]) < SD_SMALLEST_BOX)
        return FALSE;
    *box = (SdRect){numbers[0], numbers[1], numbers[2], numbers[3]};
    return TRUE;
}

char *sd_box_format(SdRect box)
{
    return box.width ? g_strdup_printf("%d,%d,%d,%d", box.x, box.y, box.width, box.height)
                     : g_strdup("");
}
