/* Writing a picture: what the format cannot hold is refused, converted or named. */
#include "metadata.h"
#include "picture.h"
#include "refuse.h"

#include <glib/gi18n-lib.h>

static const Codec *codec_of(const Picture *picture, const Format *format)
{
    return format->codec ? format->codec : picture->host;
}

/* NULL if the format has no type that loses nothing. */
static const SdSampleType *choose_type(const Format *format, const Raster *raster)
{
    if (format->deepest && raster->bits > format->deepest)
        return NULL;
    if (g_strv_contains(format->types, raster->type->name))
        return raster->type;
    return raster->type == sd_sample_type("half") && g_strv_contains(format->types, "float")
               ? sd_sample_type("float")
               : NULL;
}

static gboolean refuse_depth(GError **error, const Format *format, const Raster *raster)
{
    g_autofree char *samples = describe_samples(raster->type->kind, raster->bits);
    return refuse(error, _("%s cannot keep %s. Write a TIFF file instead"), format->name, samples);
}

static gboolean refuse_alpha(GError **error, const Format *format)
{
    return refuse(error, _("%s cannot keep alpha. Write a PNG or TIFF file instead"), format->name);
}

static gboolean refuse_profile(GError **error, const Format *format)
{
    return refuse(error,
                  _("%s cannot keep the colour profile, so the colours would change. Write a TIFF "
                    "file instead"),
                  format->name);
}

static gboolean check_colours(const Picture *picture, const Format *format, GError **error)
{
    const Raster *raster = &picture->raster;
    const char *encoding = colour_beyond_profiles(&picture->colour);
    if (encoding &&
        (!(format->holds & HOLDS_CICP) || (picture->colour.cicp.narrow && format != &png_format)))
        return refuse(
            error, _("%s cannot say how these colours are encoded (%s). Write a PNG file instead"),
            format->name, encoding);
    if (raster->colours == 3 && !(format->holds & HOLDS_RGB))
        return refuse(error, _("%s cannot keep colour"), format->name);
    return format->holds & HOLDS_PROFILE || !colour_profile_channels(&picture->colour) ||
           colour_matches(&picture->colour, raster, &(Colour){0}, raster) ||
           refuse_profile(error, format);
}

static gboolean check_format(const Picture *picture, const Format *format, GError **error)
{
    const Raster *raster = &picture->raster;
    const Codec *codec = codec_of(picture, format);
    if (codec->can_write && !codec->can_write(format, error))
        return FALSE;
    if (!choose_type(format, raster))
        return refuse_depth(error, format, raster);
    if (raster->alpha && !(format->holds & HOLDS_ALPHA))
        return refuse_alpha(error, format);
    if ((format->longest_side && MAX(raster->width, raster->height) > format->longest_side) ||
        (format->most_bytes && raster_bytes(raster) > format->most_bytes))
        return refuse(error, _("The picture is too large to be written as %s"), format->name);
    return check_colours(picture, format, error);
}

static gboolean fit_pixels(Picture *picture, const Format *format, GError **error)
{
    Raster *raster = &picture->raster;
    if (format->holds & HOLDS_ANY_BANDS)
        return TRUE;
    if (raster->bands > raster->colours + (raster->alpha > 0))
        note(picture->lost, "%s", _("a spare channel"));
    if (!raster_make_plain(raster, format->holds & HOLDS_GREY ? raster->colours : 3,
                           choose_type(format, raster), error))
        return FALSE;
    if (format->holds & HOLDS_ORIENTATION)
        return TRUE;
    const int orientation = metadata_orientation(picture->metadata);
    const Resolution old = picture->resolution;
    if (orientation >= GEXIV2_ORIENTATION_ROT_90_HFLIP)
        picture->resolution = (Resolution){old.y, old.x, old.unit};
    if (orientation > GEXIV2_ORIENTATION_NORMAL && metadata_has(picture->metadata, EXIF_THUMBNAIL))
        note(picture->lost, "%s", NAME_THUMBNAIL);
    metadata_set_upright(picture->metadata);
    return raster_turn(raster, orientation, error);
}

static void fit_profile(Picture *picture, const Format *format)
{
    Colour *colour = &picture->colour;
    if (picture->raster.colours == 3)
        colour_widen(colour);
    const gboolean usable =
        format == picture->format || colour_profile_channels(colour) == picture->raster.colours;
    if (colour->profile && (!usable || !(format->holds & HOLDS_PROFILE))) {
        if (!colour->derived)
            note(picture->lost, "%s", NAME_PROFILE);
        colour_set_profile(colour, NULL, 0);
    }
}

/* A host's exporter does not say what it drops, and versions differ, so the result is asked. */
static gboolean check_result(Picture *picture, const Picture *result, gboolean lossy,
                             GError **error)
{
    const Format *format = result->format;
    const Raster *ours = &picture->raster, *theirs = &result->raster;
    if (theirs->bits < ours->bits)
        return refuse_depth(error, format, ours);
    if (!colour_matches(&picture->colour, ours, &result->colour, theirs))
        return refuse_profile(error, format);
    if (picture->colour.profile && !picture->colour.derived && !result->colour.profile)
        note(picture->lost, "%s", NAME_PROFILE);
    if (theirs->width == ours->width && theirs->height == ours->height && !result->indexed &&
        (lossy || raster_matches(ours, theirs)))
        return TRUE;
    if (ours->alpha && !theirs->alpha)
        return refuse_alpha(error, format);
    return refuse(error, _("Written as %s, the pixels would change. Write a TIFF file instead"),
                  format->name);
}

static gboolean read_back(Picture *picture, const Format *format, GBytes *file, int quality,
                          GError **error)
{
    g_autoptr(GError) cause = NULL;
    const gboolean lossy = quality > 0 && (format == &webp_format || format == &jxl_format);
    g_autoptr(Picture) result =
        picture_parse(file, format, picture->host, format->codec || lossy, &cause);
    if (!result)
        return refuse_encoding(error, cause->message);
    metadata_note_losses(picture, result->metadata);
    return format->codec || check_result(picture, result, lossy, error);
}

GBytes *picture_write(Picture *picture, const Format *format, int quality, GError **error)
{
    const Codec *codec = codec_of(picture, format);
    if (format == picture->format && format->holds & HOLDS_VERBATIM)
        return codec->write(picture, format, quality, error);

    for (guint i = 0; format != picture->format && i < picture->bound->len; i++)
        note(picture->lost, "%s", (const char *)picture->bound->pdata[i]);
    if (!check_format(picture, format, error) || !fit_pixels(picture, format, error))
        return NULL;
    fit_profile(picture, format);
    metadata_fit(picture, format);
    g_autoptr(GBytes) file = codec->write(picture, format, quality, error);
    if (format->codec)
        g_clear_pointer(&picture->raster.samples, g_free); /* Exiv2 makes two copies of a file */
    if (file && format->attach)
        file = format->attach(picture, format, file, error);
    return file && read_back(picture, format, file, quality, error) ? g_steal_pointer(&file) : NULL;
}

GBytes *picture_denoise(Picture *picture, const SdPreset *preset, const SdJob *job,
                        const Format *format, int quality, char **remark, GError **error)
{
    const gboolean idle = sd_settings_change_nothing(&preset->settings, picture->raster.colours);
    if (idle && format == picture->format && quality == 0)
        return g_bytes_ref(picture->file); /* encoding a JPEG again would change it */
    if (!check_format(picture, format, error) ||
        (!idle && !raster_denoise(&picture->raster, picture->linear, preset, job, error)))
        return NULL;
    if (job->progress)
        job->progress(_("Writing"), 1, job->data);
    GBytes *file = picture_write(picture, format, quality, error);
    if (file && picture->lost->len > 0) {
        g_ptr_array_add(picture->lost, NULL);
        g_autofree char *names = g_strjoinv(", ", (GStrv)picture->lost->pdata);
        *remark = g_strdup_printf(_("Left out: %s"), names);
    }
    return file;
}
