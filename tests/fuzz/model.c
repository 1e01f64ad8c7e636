#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) bytes = g_bytes_new_static(data, size);
    g_autoptr(SdModel) model = sd_model_from_bytes(bytes, &error);
    if (!model) {
        check_refusal(error);
        return 0;
    }
    g_autoptr(GKeyFile) file = g_key_file_new();
    sd_model_write(model, file);
    g_autoptr(SdModel) again = sd_model_read(file, NULL);
    check_same_atoms(model, again);
    int width = 0;
    int height = 0;
    g_free(sd_model_draw(model, &width, &height));
    return 0;
}
