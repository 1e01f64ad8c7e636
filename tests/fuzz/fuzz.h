/* A libFuzzer harness: any input is either refused with a message or survives a round trip. */
#pragma once

#include "store/formats.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Dialogs show the message, and GTK takes only UTF-8. */
static inline void check_refusal(const GError *error)
{
    g_assert_nonnull(error);
    g_assert_true(g_utf8_validate(error->message, -1, NULL));
}

static inline void check_same_atoms(const SdModel *a, const SdModel *b)
{
    g_assert_nonnull(b);
    g_assert_cmpmem(a->atoms, sizeof(float) * a->count * a->size * a->size, b->atoms,
                    sizeof(float) * b->count * b->size * b->size);
}
