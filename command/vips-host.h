/* libvips, for the formats that io/files leaves to its host. */
#pragma once

#include "picture.h"

extern const Codec vips_host;
