/* Users' text, where Windows reads it differently from other systems. */
#include "formats.h"

#include <string.h>

#ifdef G_OS_WIN32
/* What Windows forbids in a file name is moved to this private block of Unicode, as Cygwin and WSL
 * do it. */
#define PRIVATE_BLOCK 0xF000

static gboolean names_a_device(const char *name)
{
    return g_regex_match_simple("^(CON|PRN|AUX|NUL|CONIN\\$|CONOUT\\$|(COM|LPT)[0-9¹²³]) *(\\.|$)",
                                name, G_REGEX_CASELESS, 0);
}

char *sd_file_name(const char *name, const char *suffix)
{
    GString *file = g_string_new("");
    for (const char *at = name; *at; at++)
        if (strchr(":*?\"<>|", *at) || (at == name && names_a_device(name)))
            g_string_append_unichar(file, PRIVATE_BLOCK + *at);
        else
            g_string_append_c(file, *at);
    return g_string_free(g_string_append(file, suffix), FALSE);
}

char *sd_name_of_file(const char *file, const char *suffix)
{
    GString *name = g_string_new("");
    const char *end = file + strlen(file) - strlen(suffix);
    for (const char *at = file; at < end; at = g_utf8_next_char(at)) {
        const gunichar letter = g_utf8_get_char(at);
        const gboolean moved = letter > PRIVATE_BLOCK && letter < PRIVATE_BLOCK + 0x80;
        g_string_append_unichar(name, moved ? letter - PRIVATE_BLOCK : letter);
    }
    return g_string_free(name, FALSE);
}

/* A backslash escapes only a space or a quote. Any other parts a path, as a slash does too. */
gboolean sd_overrides_split(const char *pairs, GStrv *words, GError **error)
{
    g_autofree char *text = g_strdup(pairs);
    for (char *at = text; (at = strchr(at, '\\')); at++)
        if (!strchr(" '\"", at[1]))
            *at = '/';
    return g_shell_parse_argv(text, NULL, words, error);
}
#else
char *sd_file_name(const char *name, const char *suffix)
{
    return g_strconcat(name, suffix, NULL);
}

char *sd_name_of_file(const char *file, const char *suffix)
{
    return g_strndup(file, strlen(file) - strlen(suffix));
}

gboolean sd_overrides_split(const char *pairs, GStrv *words, GError **error)
{
    return g_shell_parse_argv(pairs, NULL, words, error);
}
#endif
