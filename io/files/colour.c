#include "colour.h"

#include <lcms2.h>
#include <math.h>
#include <string.h>

#define PROFILE_HEADER_BYTES 128
#define PROFILE_DATE_AT 24
#define VISIBLE_DIFFERENCE 1.0 /* ΔE */

enum {
    UNSPECIFIED = 2,
    PRIMARIES_SRGB = 1,
    TRANSFER_SRGB = 13,
    TRANSFER_PQ = 16,
    TRANSFER_HLG = 18,
};

#define D65 0.3127, 0.3290
static const double primaries[][8] = {
    [PRIMARIES_SRGB] = {D65, 0.64, 0.33, 0.30, 0.60, 0.15, 0.06},
    [5] = {D65, 0.64, 0.33, 0.29, 0.60, 0.15, 0.06},             /* BT.601, 625 lines */
    [6] = {D65, 0.630, 0.340, 0.310, 0.595, 0.155, 0.070},       /* BT.601, 525 lines */
    [9] = {D65, 0.708, 0.292, 0.170, 0.797, 0.131, 0.046},       /* BT.2020 */
    [11] = {0.314, 0.351, 0.68, 0.32, 0.265, 0.690, 0.15, 0.06}, /* DCI-P3 */
    [12] = {D65, 0.68, 0.32, 0.265, 0.690, 0.15, 0.06},          /* Display P3 */
};

/* As ICC's parametric curve: (a·x + b)^γ from x = d on, and c·x below. */
#define BT709 1 / 0.45, 1 / 1.099, 0.099 / 1.099, 1 / 4.5, 0.081
static const double transfers[][5] = {
    [1] = {BT709},  [4] = {2.2, 1},
    [5] = {2.8, 1}, [6] = {BT709},
    [8] = {1, 1},   [TRANSFER_SRGB] = {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045},
    [14] = {BT709}, [15] = {BT709},
};

#define LOOK_UP(table, code)                                                                       \
    ((code) < (int)G_N_ELEMENTS(table) && *(table)[code] ? (table)[code] : NULL)

typedef void Profile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, cmsCloseProfile)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(cmsToneCurve, cmsFreeToneCurve)

static Profile *open_profile(const Colour *colour)
{
    return colour->profile ? cmsOpenProfileFromMem(g_bytes_get_data(colour->profile, NULL),
                                                   g_bytes_get_size(colour->profile))
                           : NULL;
}

void colour_set_profile(Colour *colour, const void *profile, gsize length)
{
    g_clear_pointer(&colour->profile, g_bytes_unref);
    /* A profile starts with its length, and Exiv2 turns down a file in which it is padded. */
    guint32 stated = 0;
    if (length > PROFILE_HEADER_BYTES)
        memcpy(&stated, profile, sizeof stated);
    if (GUINT32_FROM_BE(stated) > PROFILE_HEADER_BYTES)
        length = MIN(length, GUINT32_FROM_BE(stated));
    colour->profile = length > 0 ? g_bytes_new(profile, length) : NULL;
    colour->derived = FALSE;
}

static void derive(Colour *colour, int colours, const cmsToneCurve *curve, const double *xy)
{
    xy = xy ? xy : primaries[PRIMARIES_SRGB];
    const cmsCIExyY white = {xy[0], xy[1], 1};
    const cmsCIExyYTRIPLE corners = {{xy[2], xy[3], 1}, {xy[4], xy[5], 1}, {xy[6], xy[7], 1}};
    cmsToneCurve *const curves[] = {(cmsToneCurve *)curve, (cmsToneCurve *)curve,
                                    (cmsToneCurve *)curve};
    g_autoptr(Profile) profile = colours == 1 ? cmsCreateGrayProfile(cmsD50_xyY(), curve)
                                              : cmsCreateRGBProfile(&white, &corners, curves);
    cmsUInt32Number length = 0;
    if (!profile || !cmsSaveProfileToMem(profile, NULL, &length))
        return;
    g_autofree guint8 *data = g_malloc(length);
    cmsSaveProfileToMem(profile, data, &length);
    /* A fixed date, 1 January 2000, so that two runs give the same file. */
    memcpy(data + PROFILE_DATE_AT, (guint8[12]){0x07, 0xD0, 0, 1, 0, 1}, 12);
    colour_set_profile(colour, data, length);
    colour->derived = TRUE;
}

static void derive_parametric(Colour *colour, int colours, const double *transfer, const double *xy)
{
    g_autoptr(cmsToneCurve) curve = cmsBuildParametricToneCurve(NULL, 4, transfer);
    derive(colour, colours, curve, xy);
}

void colour_set_gamma(Colour *colour, int colours, double gamma, const double *chromaticities)
{
    const double power[5] = {gamma, 1};
    derive_parametric(colour, colours, gamma > 0 ? power : transfers[TRANSFER_SRGB],
                      chromaticities);
}

static const double *primaries_of(Cicp cicp)
{
    return LOOK_UP(primaries, cicp.primaries == UNSPECIFIED ? PRIMARIES_SRGB : cicp.primaries);
}

static const double *transfer_of(Cicp cicp)
{
    return LOOK_UP(transfers, cicp.transfer == UNSPECIFIED ? TRANSFER_SRGB : cicp.transfer);
}

const char *colour_beyond_profiles(const Colour *colour)
{
    const Cicp cicp = colour->cicp;
    if (cicp.transfer == 0 || (primaries_of(cicp) && transfer_of(cicp) && !cicp.narrow))
        return NULL;
    return cicp.transfer == TRANSFER_PQ    ? "HDR, PQ"
           : cicp.transfer == TRANSFER_HLG ? "HDR, HLG"
                                           : "CICP";
}

void colour_set_cicp(Colour *colour, int colours, Cicp cicp)
{
    colour->cicp = cicp;
    if (cicp.transfer == 0 || colour_beyond_profiles(colour))
        return;
    if (primaries_of(cicp) == primaries[PRIMARIES_SRGB] &&
        transfer_of(cicp) == transfers[TRANSFER_SRGB])
        colour_set_profile(colour, NULL, 0);
    else
        derive_parametric(colour, colours, transfer_of(cicp), primaries_of(cicp));
}

static int count_channels(Profile *profile)
{
    const cmsColorSpaceSignature space = profile ? cmsGetColorSpace(profile) : cmsSigCmykData;
    return space == cmsSigGrayData ? 1 : space == cmsSigRgbData ? 3 : 0;
}

int colour_profile_channels(const Colour *colour)
{
    g_autoptr(Profile) profile = open_profile(colour);
    return count_channels(profile);
}

static const cmsToneCurve *find_curve(Profile *profile)
{
    const cmsTagSignature tag = count_channels(profile) == 1 ? cmsSigGrayTRCTag : cmsSigGreenTRCTag;
    return profile ? cmsReadTag(profile, tag) : NULL;
}

/* As GIMP sees it. */
gboolean colour_is_linear(const Colour *colour, const Raster *raster)
{
    if (!colour->profile)
        return raster->type->kind == SD_SAMPLE_FLOAT;
    g_autoptr(Profile) profile = open_profile(colour);
    const cmsToneCurve *curve = find_curve(profile);
    return curve && fabsf(cmsEvalToneCurveFloat(curve, 0.5f) - 0.5f) < 0.02f;
}

void colour_widen(Colour *colour)
{
    g_autoptr(Profile) profile = open_profile(colour);
    if (count_channels(profile) == 1 && find_curve(profile))
        derive(colour, 3, find_curve(profile), NULL);
}

/* The greys come first. */
#define GREYS 3
static const float probes[][3] = {{0.2f, 0.2f, 0.2f}, {0.5f, 0.5f, 0.5f}, {0.8f, 0.8f, 0.8f},
                                  {0.9f, 0.2f, 0.2f}, {0.2f, 0.9f, 0.2f}, {0.2f, 0.2f, 0.9f}};

static gboolean show_probes(const Colour *colour, const Raster *raster, cmsCIELab *shown)
{
    Colour assumed = {0};
    if (!colour->profile)
        colour_set_gamma(&assumed, 3, colour_is_linear(colour, raster) ? 1 : 0, NULL);
    g_autoptr(Profile) profile = open_profile(colour->profile ? colour : &assumed);
    g_autoptr(Profile) lab = cmsCreateLab4Profile(NULL);
    colour_set_profile(&assumed, NULL, 0);
    const int channels = count_channels(profile);
    cmsHTRANSFORM transform =
        channels ? cmsCreateTransform(profile, channels == 1 ? TYPE_GRAY_FLT : TYPE_RGB_FLT, lab,
                                      TYPE_Lab_DBL, INTENT_RELATIVE_COLORIMETRIC, 0)
                 : NULL;
    if (!transform)
        return FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(probes); i++)
        cmsDoTransform(transform, probes[i], &shown[i], 1);
    cmsDeleteTransform(transform);
    return TRUE;
}

gboolean colour_matches(const Colour *colour, const Raster *raster, const Colour *other,
                        const Raster *other_raster)
{
    if (colour->profile && other->profile && g_bytes_equal(colour->profile, other->profile))
        return TRUE;
    cmsCIELab ours[G_N_ELEMENTS(probes)], theirs[G_N_ELEMENTS(probes)];
    if (!show_probes(colour, raster, ours) || !show_probes(other, other_raster, theirs))
        return FALSE;
    for (gsize i = 0; i < (raster->colours == 1 ? GREYS : G_N_ELEMENTS(probes)); i++)
        if (!(cmsDeltaE(&ours[i], &theirs[i]) < VISIBLE_DIFFERENCE))
            return FALSE;
    return TRUE;
}
