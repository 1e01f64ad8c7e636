/* Loading a file so that it can be exported again as it came. */
#pragma once

#include "host.h"

/* Refuses a file that GIMP would not write back with the same format, depth and colours. */
Image export_load(const char *path, Export *how, GError **error);
/* The content of the exported file. `original` is the path that the image was loaded from. */
GBytes *export_bytes(Image image, const char *original, const Export *how, GError **error);
