/* What a picture's values mean as colours. */
#pragma once

#include "raster.h"

/* The code points of ITU-T H.273, which PNG calls cICP and HEIF calls nclx. */
typedef struct {
    int primaries, transfer; /* 0 when the file has none */
    gboolean narrow;         /* black is above 0, as in video */
} Cicp;

typedef struct {
    GBytes *profile;  /* ICC. With none, floats are linear and integers are sRGB. */
    gboolean derived; /* the profile is ours, made from what the file says by other means */
    Cicp cicp;
} Colour;

/* Each says what the values mean, in place of what was said before. Chromaticities are the x and y
 * of white, red, green and blue, or NULL for those of sRGB. A gamma of 0 is the curve of sRGB. */
void colour_set_profile(Colour *colour, const void *profile, gsize length);
void colour_set_gamma(Colour *colour, int colours, double gamma, const double *chromaticities);
void colour_set_cicp(Colour *colour, int colours, Cicp cicp);

/* The name of an encoding that only its code points can state, such as "HDR (PQ)", or NULL. */
const char *colour_beyond_profiles(const Colour *colour);
/* The number of colours that the profile is for, or 0 if it is missing or of no use. */
int colour_profile_channels(const Colour *colour);
gboolean colour_is_linear(const Colour *colour, const Raster *raster);
/* Makes a grey profile one for RGB. */
void colour_widen(Colour *colour);
/* Whether equal values would look the same in both pictures. */
gboolean colour_matches(const Colour *colour, const Raster *raster, const Colour *other,
                        const Raster *other_raster);
