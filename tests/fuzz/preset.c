#include "fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(SdPreset) preset = sd_preset_from_text((const char *)data, size, "fuzz", &error);
    if (!preset) {
        check_refusal(error);
        return 0;
    }
    g_autofree char *text = sd_preset_to_text(preset);
    g_autoptr(SdPreset) again = sd_preset_from_text(text, strlen(text), "fuzz", &error);
    g_assert_no_error(error);
    g_autofree char *text_again = sd_preset_to_text(again);
    g_assert_cmpstr(text, ==, text_again);
    return 0;
}
