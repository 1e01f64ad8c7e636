/* XMP in JPEG. A marker holds 64 kB, so a larger packet is split by property: the smallest stay in
 * the standard marker, and the others go into an extension of as many markers as it takes. */
#pragma once

#include "jpeg-markers.h"

#define XMP_PREFIX "http://ns.adobe.com/xap/1.0/\0"
#define XMP_EXTENSION_PREFIX "http://ns.adobe.com/xmp/extension/\0"

/* Adds the extension, which Exiv2 does not read, to the picture's metadata. */
void jpeg_xmp_join(Picture *picture, const GArray *markers);
/* Moves what does not fit from the picture's metadata into markers. */
void jpeg_xmp_split(Picture *picture, GArray *markers);
