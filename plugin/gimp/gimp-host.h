/* GIMP's loaders and exporters, for the formats that io/files leaves to its host. */
#pragma once

#include "picture.h"

extern const Codec gimp_host;
