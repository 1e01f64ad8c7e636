#pragma once

#include "store/formats.h"

#include <string.h>

/* Fails unless `error` has this code and its message matches the glob. Clears it. */
static inline void expect_error(GError **error, SdError code, const char *pattern)
{
    g_assert_error(*error, SD_ERROR, (int)code);
    if (!g_pattern_match_simple(pattern, (*error)->message))
        g_error("“%s” does not match “%s”", (*error)->message, pattern);
    g_clear_error(error);
}

static inline const char *fixture(const char *name)
{
    return g_test_get_filename(G_TEST_DIST, "fixtures", name, NULL);
}

static inline char *fixture_text(const char *name)
{
    g_autoptr(GBytes) bytes = sd_file_read(fixture(name), NULL);
    g_assert_nonnull(bytes);
    return g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static inline void expect_same_atoms(const SdModel *a, const SdModel *b)
{
    g_assert_cmpint(a->size, ==, b->size);
    g_assert_cmpmem(a->atoms, sizeof(float) * a->count * a->size * a->size, b->atoms,
                    sizeof(float) * b->count * b->size * b->size);
}
