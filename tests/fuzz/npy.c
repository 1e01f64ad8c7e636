#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) bytes = g_bytes_new_static(data, size);
    g_autoptr(SdModel) model = sd_npy_read(bytes, &error);
    if (!model) {
        check_refusal(error);
        return 0;
    }
    g_autoptr(GBytes) written = sd_npy_write(model);
    g_autoptr(SdModel) again = sd_npy_read(written, NULL);
    check_same_atoms(model, again);
    return 0;
}
