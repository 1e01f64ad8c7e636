/* The key-file text that presets and models share. */
#include "formats.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#define BYTE_ORDER_MARK 0xFEFF
#define NO_BREAK_SPACE 0xA0
#define MAX_LINES 10000
#define EXCERPT_LETTERS 60

char *sd_excerpt(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (char *at = valid; *at; at++)
        *at = g_ascii_iscntrl(*at) ? '?' : *at; /* a terminal would obey it */
    if (g_utf8_strlen(valid, -1) <= EXCERPT_LETTERS)
        return g_steal_pointer(&valid);
    *g_utf8_offset_to_pointer(valid, EXCERPT_LETTERS) = '\0';
    return g_strconcat(valid, "…", NULL);
}

char *sd_key_tidy(const char *key)
{
    return g_strdelimit(g_strstrip(g_ascii_strdown(key, -1)), "_ ", '-');
}

static gboolean is_word(const char *text)
{
    return g_ascii_isalpha(*text) &&
           text[strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-")] == '\0';
}

/* A byte-order mark, and the no-break spaces of text pasted from a web page, become spaces. */
static char *with_plain_spaces(const char *text, gsize length)
{
    GString *plain = g_string_sized_new(length);
    for (const char *at = text; at < text + length; at = g_utf8_next_char(at)) {
        const gunichar letter = g_utf8_get_char(at);
        g_string_append_unichar(
            plain, letter == BYTE_ORDER_MARK || letter == NO_BREAK_SPACE ? ' ' : letter);
    }
    return g_string_free(plain, FALSE);
}

static void cut_comment(char *text)
{
    for (char *at = text; *at; at++)
        if (strchr("#;", *at) && (at == text || g_ascii_isspace(at[-1]))) {
            *at = '\0';
            break;
        }
    g_strstrip(text);
}

static gboolean check_version(const char *text, GError **error)
{
    guint64 version = 0;
    if (!g_ascii_string_to_unsigned(text, 10, 1, G_MAXINT, &version, NULL)) {
        g_autofree char *shown = sd_excerpt(text);
        return SD_FAIL(error, SD_ERROR_INVALID, _("“%s” cannot be “%s”. Allowed: %s"), "version",
                       shown, G_STRINGIFY(SD_FORMAT_VERSION));
    }
    return version <= SD_FORMAT_VERSION ||
           SD_FAIL(error, SD_ERROR_NEWER,
                   _("Format version %d needs a newer Sparse Denoise; this one reads version %d"),
                   (int)version, SD_FORMAT_VERSION);
}

static gboolean refuse_line(const char *line, GError **error)
{
    g_autofree char *shown = sd_excerpt(line);
    return SD_FAIL(error, SD_ERROR_INVALID,
                   _("“%s” is neither a [Group], a key=value pair nor a # comment"), shown);
}

static gboolean parse_heading(char *line, char **group, GError **error)
{
    cut_comment(line);
    if (!g_str_has_suffix(line, "]"))
        return refuse_line(line, error);
    g_autofree char *inside = g_strndup(line + 1, strlen(line) - 2);
    g_free(*group);
    *group = sd_key_tidy(inside);
    **group = g_ascii_toupper(**group);
    return is_word(*group) || refuse_line(line, error);
}

static gboolean ends_in_quotes(const char *text, gsize length)
{
    return length >= 2 && strchr("\"'", *text) && text[length - 1] == *text;
}

/* In `"Day" and "night"` the outer quotes are no pair. */
gboolean sd_is_quoted(const char *text)
{
    const gsize length = strlen(text);
    return ends_in_quotes(text, length) &&
           (!memchr(text + 1, *text, length - 2) || ends_in_quotes(text + 1, length - 2));
}

static gboolean parse_pair(GKeyFile *file, const char *group, const char *line, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(line, "=", 2);
    g_autofree char *key = sd_key_tidy(parts[0]);
    char *value = parts[1];
    if (!value || !is_word(key))
        return refuse_line(line, error);

    g_autofree char *shown = sd_excerpt(key);
    if (!group)
        return SD_FAIL(error, SD_ERROR_INVALID,
                       _("“%s” needs a group above it, such as [Settings]"), shown);
    if (g_key_file_has_key(file, group, key, NULL))
        return SD_FAIL(error, SD_ERROR_INVALID, _("“%s” is given twice"), shown);

    /* In free text, # and quotes are just letters, but for a pair around all of it. */
    if (!g_str_equal(key, "label") && !g_str_equal(key, "description")) {
        cut_comment(value);
        g_strdelimit(value, "\"'", ' ');
    } else if (sd_is_quoted(g_strstrip(value))) {
        *strrchr(value, *value) = '\0';
        value++;
    }
    g_key_file_set_value(file, group, key, g_strstrip(value));
    return !g_str_equal(key, "version") || check_version(value, error);
}

/* GKeyFile's own reader minds letter case, refuses a byte-order mark and comments after a value,
 * and lets a repeated key win in silence, so the lines are handed to it one by one. */
GKeyFile *sd_document_parse(const char *text, gsize length, GError **error)
{
    if (!sd_file_check_length(length, error))
        return NULL;
    if (length > 0 && !g_utf8_validate_len(text, length, NULL)) {
        g_set_error_literal(error, SD_ERROR, SD_ERROR_INVALID,
                            _("This is not UTF-8 text. If you edited it, save it as UTF-8"));
        return NULL;
    }
    g_autofree char *whole = with_plain_spaces(length > 0 ? text : "", length);
    g_auto(GStrv) lines = g_strsplit(whole, strchr(whole, '\n') ? "\n" : "\r", MAX_LINES + 1);
    if (g_strv_length(lines) > MAX_LINES) {
        g_set_error(error, SD_ERROR, SD_ERROR_LIMIT,
                    _("A preset or model may have %d lines at most"), MAX_LINES);
        return NULL;
    }

    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autofree char *group = NULL;
    for (int i = 0; lines[i]; i++) {
        char *line = g_strstrip(lines[i]);
        if (*line == '\0' || strchr("#;", *line))
            continue;
        if (!(*line == '[' ? parse_heading(line, &group, error)
                           : parse_pair(file, group, line, error))) {
            g_prefix_error(error, _("Line %d: "), i + 1);
            return NULL;
        }
    }
    if (!group) {
        g_set_error_literal(error, SD_ERROR, SD_ERROR_INVALID, _("The file is empty"));
        return NULL;
    }
    return g_steal_pointer(&file);
}

static const char *first_stranger(GStrv words, const char *const *allowed)
{
    for (; words && *words; words++)
        if (!g_strv_contains(allowed, *words))
            return *words;
    return NULL;
}

gboolean sd_document_check_groups(GKeyFile *file, const char *const *allowed, GError **error)
{
    g_auto(GStrv) groups = g_key_file_get_groups(file, NULL);
    const char *stranger = first_stranger(groups, allowed);
    if (!stranger)
        return TRUE;
    g_autofree char *shown = sd_excerpt(stranger);
    g_autofree char *list = g_strjoinv("], [", (GStrv)allowed);
    return SD_FAIL(error, SD_ERROR_INVALID, _("Unknown group [%s]. Allowed: [%s]"), shown, list);
}

gboolean sd_document_check_keys(GKeyFile *file, const char *group, const char *const *allowed,
                                GError **error)
{
    g_auto(GStrv) keys = g_key_file_get_keys(file, group, NULL, NULL);
    const char *stranger = first_stranger(keys, allowed);
    if (!stranger)
        return TRUE;
    g_autofree char *shown = sd_excerpt(stranger);
    g_autofree char *list = g_strjoinv(", ", (GStrv)allowed);
    return SD_FAIL(error, SD_ERROR_INVALID, _("Unknown key “%s” in [%s]. Allowed: %s"), shown,
                   group, list);
}
