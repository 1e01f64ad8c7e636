#include "metadata.h"

#include "bytes.h"
#include "refuse.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define MOST_TAGS_NAMED 6

/* Positions in the file, which Exiv2 works out anew, and its own bookkeeping. */
#define DIRECTORIES "*.ExifTag *.GPSTag *.InteroperabilityTag"
#define POINTERS "*.JPEGInterchangeFormat* Exif.MakerNote.* *.HasExtendedXMP"
/* What only says how something else is encoded. */
#define ENCODINGS                                                                                  \
    "Iptc.Envelope.CharacterSet Iptc.Envelope.ModelVersion *.RecordVersion *.YCbCrPositioning"
#define RESOLUTION "Exif.Image.?Resolution Exif.Image.ResolutionUnit"

/* The tags that only say how a file stores its pixels. Exiv2 0.27 has no names for some. */
static const char *const storage_tags[] = {
    "*SubfileType", "ImageWidth",   "ImageLength",       "ImageDepth",      "BitsPerSample",
    "Compression",  "Photometric*", "Thresholding",      "FillOrder",       "Strip*",
    "RowsPerStrip", "Tile*",        "Samples*",          "SampleFormat",    "ExtraSamples",
    "Planar*",      "Predictor",    "ColorMap",          "*SampleValue",    "T?Options",
    "JPEG*",        "YCbCrSub*",    "YCbCrCo*",          "ReferenceBlack*", "SubIFDs",
    "XMLPacket",    "IPTCNAA",      "InterColorProfile", "0x0118",          "0x0119",
    "0x80e?",       "PageNumber",
};

int metadata_orientation(GExiv2Metadata *metadata)
{
    return (int)gexiv2_metadata_try_get_orientation(metadata, NULL);
}

void metadata_set_upright(GExiv2Metadata *metadata)
{
    static const char *const tags[] = {"Exif.Image.Orientation", "Xmp.tiff.Orientation"};
    if (metadata_orientation(metadata) <= GEXIV2_ORIENTATION_NORMAL)
        return;
    for (gsize i = 0; i < G_N_ELEMENTS(tags); i++)
        if (metadata_has(metadata, tags[i]))
            gexiv2_metadata_try_set_tag_string(metadata, tags[i], "1", NULL);
    /* These are of the picture as it lay. */
    metadata_clear(metadata, "*.Pixel?Dimension");
    gexiv2_metadata_try_erase_exif_thumbnail(metadata, NULL);
}

static double get_ratio(GExiv2Metadata *metadata, const char *tag)
{
    int above = 0, below = 0;
    gexiv2_metadata_try_get_exif_tag_rational(metadata, tag, &above, &below, NULL);
    return above > 0 && below > 0 ? (double)above / below : 0;
}

static Resolution get_resolution(GExiv2Metadata *metadata)
{
    const glong unit =
        gexiv2_metadata_try_get_tag_long(metadata, "Exif.Image.ResolutionUnit", NULL);
    return (Resolution){get_ratio(metadata, "Exif.Image.XResolution"),
                        get_ratio(metadata, "Exif.Image.YResolution"),
                        unit == UNIT_NONE || unit == UNIT_CENTIMETRE ? unit : UNIT_INCH};
}

static gboolean is_stated(Resolution resolution)
{
    return resolution.x > 0 && resolution.y > 0;
}

static gboolean is_physical(Resolution resolution)
{
    return is_stated(resolution) && resolution.unit != UNIT_NONE;
}

void metadata_find_resolution(Picture *picture)
{
    const Resolution tagged = get_resolution(picture->metadata);
    if (!is_physical(picture->resolution) && is_stated(tagged))
        picture->resolution = tagged;
    if (!is_stated(picture->resolution))
        picture->resolution = (Resolution){0};
}

static void fit_resolution(Picture *picture, const Format *format)
{
    GExiv2Metadata *metadata = picture->metadata;
    const Resolution real = picture->resolution, tagged = get_resolution(metadata);
    if (format->holds & HOLDS_OWN_TAGS) {
        metadata_clear(metadata, RESOLUTION); /* its own field is these very tags */
    } else if (!(format->holds & HOLDS_EXIF)) {
        if (is_physical(real))
            note(picture->lost, "%s", _("the resolution"));
    } else if (is_physical(real) && (is_stated(tagged) || !(format->holds & HOLDS_RESOLUTION)) &&
               (real.x != tagged.x || real.y != tagged.y || real.unit != tagged.unit)) {
        gexiv2_metadata_try_set_exif_tag_rational(
            metadata, "Exif.Image.XResolution", (int)fmin(100 * real.x + 0.5, G_MAXINT), 100, NULL);
        gexiv2_metadata_try_set_exif_tag_rational(
            metadata, "Exif.Image.YResolution", (int)fmin(100 * real.y + 0.5, G_MAXINT), 100, NULL);
        gexiv2_metadata_try_set_tag_long(metadata, "Exif.Image.ResolutionUnit", real.unit, NULL);
    }
}

static char *to_utf8(const char *text)
{
    return g_utf8_validate(text, -1, NULL)
               ? g_strdup(text)
               : g_convert(text, -1, "UTF-8", "ISO-8859-1", NULL, NULL, NULL);
}

static void set_text(GExiv2Metadata *metadata, const char *tag, const char *text)
{
    /* Exiv2 would take the start of a text such as `lang=x` for an instruction. */
    const char *type = gexiv2_metadata_try_get_tag_type(tag, NULL);
    g_autofree char *plain =
        g_strconcat(g_strcmp0(type, "LangAlt") == 0 ? "lang=x-default " : "", text, NULL);
    gexiv2_metadata_try_set_tag_string(metadata, tag, plain, NULL);
}

gboolean metadata_adopt(Picture *picture, const char *tag, const char *text)
{
    g_autofree char *valid = to_utf8(text);
    if (!metadata_has(picture->metadata, tag))
        set_text(picture->metadata, tag, valid);
    g_autofree char *held = gexiv2_metadata_try_get_tag_string(picture->metadata, tag, NULL);
    return !*valid || (held && strstr(held, valid));
}

/* The places that the IPTC Photo Metadata Standard gives these datasets in XMP. */
static const char *const iptc_in_xmp[][2] = {
    {"ObjectName", "dc.title"},
    {"Caption", "dc.description"},
    {"Keywords", "dc.subject"},
    {"Byline", "dc.creator"},
    {"Copyright", "dc.rights"},
    {"BylineTitle", "photoshop.AuthorsPosition"},
    {"Headline", "photoshop.Headline"},
    {"Credit", "photoshop.Credit"},
    {"Source", "photoshop.Source"},
    {"Writer", "photoshop.CaptionWriter"},
    {"SpecialInstructions", "photoshop.Instructions"},
    {"TransmissionReference", "photoshop.TransmissionReference"},
    {"DateCreated", "photoshop.DateCreated"},
    {"City", "photoshop.City"},
    {"ProvinceState", "photoshop.State"},
    {"CountryName", "photoshop.Country"},
    {"CountryCode", "iptc.CountryCode"},
    {"SubLocation", "iptc.Location"},
};

static void move_iptc_to_xmp(Picture *picture)
{
    for (gsize i = 0; i < G_N_ELEMENTS(iptc_in_xmp); i++) {
        g_autofree char *from = g_strconcat("Iptc.Application2.", iptc_in_xmp[i][0], NULL);
        g_autofree char *to = g_strconcat("Xmp.", iptc_in_xmp[i][1], NULL);
        g_auto(GStrv) values = gexiv2_metadata_try_get_tag_multiple(picture->metadata, from, NULL);
        const gboolean vacant = !metadata_has(picture->metadata, to);
        gboolean moved = TRUE;
        for (char **value = values; value && *value; value++) {
            g_autofree char *valid = to_utf8(*value);
            if (vacant)
                set_text(picture->metadata, to, valid); /* this adds to a list */
            moved &= metadata_adopt(picture, to, valid);
        }
        if (moved)
            gexiv2_metadata_try_clear_tag(picture->metadata, from, NULL);
    }
}

#define RESOURCE_IPTC 0x0404
#define RESOURCE_IPTC_DIGEST 0x0425

void metadata_note_photoshop(Picture *picture, GBytes *resources)
{
    for (gssize at = 0; (at = bytes_find(resources, at, LITERAL("8BIM"))) >= 0; at += 4) {
        const guint64 id = bytes_number(resources, at + 4, 2, TRUE);
        if (id != RESOURCE_IPTC && id != RESOURCE_IPTC_DIGEST)
            note(picture->bound, "%s", _("Photoshop’s paths and settings"));
    }
}

gboolean metadata_drop_provenance(Picture *picture, GExiv2Metadata *metadata)
{
    const gboolean found = metadata_clear(metadata, "Xmp.dcterms.provenance");
    if (found)
        note(picture->lost, "%s", NAME_SIGNATURE);
    return found;
}

/* XMP that describes what a phone has appended to its picture. The prefixes are the makers' own. */
static void drop_claims(Picture *picture)
{
    GExiv2Metadata *metadata = picture->metadata;
    if (metadata_clear(metadata, "Xmp.hdrgm.* Xmp.HDRGainMap.*"))
        note(picture->lost, "%s", NAME_GAIN_MAP);
    if (metadata_clear(metadata, "Xmp.*Camera.MotionPhoto* Xmp.*Camera.MicroVideo*"))
        note(picture->lost, "%s", NAME_VIDEO);
    metadata_clear(metadata, "Xmp.*Container.Directory* Xmp.Device.Container* *.HasExtendedXMP");
    metadata_drop_provenance(picture, metadata);
}

void metadata_fit(Picture *picture, const Format *format)
{
    g_autoptr(GString) storage = g_string_new(DIRECTORIES " Exif.Image?.* Exif.Sub*");
    for (gsize i = 0; i < G_N_ELEMENTS(storage_tags); i++)
        g_string_append_printf(storage, " Exif.Image.%s", storage_tags[i]);
    metadata_clear(picture->metadata, storage->str);
    drop_claims(picture);
    fit_resolution(picture, format);
    if (format->holds & HOLDS_EXIF && !(format->holds & HOLDS_IPTC))
        move_iptc_to_xmp(picture);
    /* In a TIFF file it would become a second page. */
    if (format->holds & HOLDS_OWN_TAGS && metadata_has(picture->metadata, EXIF_THUMBNAIL))
        note(picture->lost, "%s", NAME_THUMBNAIL);
    if ((format->holds | (picture->format ? picture->format->holds : 0)) & HOLDS_OWN_TAGS)
        gexiv2_metadata_try_erase_exif_thumbnail(picture->metadata, NULL);
    if (format != picture->format)
        metadata_clear(picture->metadata, "Xmp.dc.format");
    if (!(format->holds & HOLDS_OWN_TAGS))
        metadata_clear(picture->metadata, "Exif.Image.ImageResources");
}

char *tag_property(const char *tag)
{
    return g_strndup(tag, strcspn(tag, "[/"));
}

/* The family's name does for a result with no metadata at all. */
static void note_family(Picture *picture, const char *prefix, const char *name, GStrv ours,
                        GHashTable *kept)
{
    g_autoptr(GPtrArray) missing = g_ptr_array_new_with_free_func(g_free);
    for (char **tag = ours; *tag; tag++) {
        if (g_str_has_prefix(*tag, prefix) && !g_hash_table_contains(kept, *tag) &&
            !tag_matches(*tag, POINTERS " " ENCODINGS " " RESOLUTION)) {
            g_autofree char *property = tag_property(*tag);
            g_autofree char *shown = excerpt(property, -1);
            note(missing, "%s", shown);
        }
    }
    if (missing->len == 0)
        return;
    if (g_hash_table_size(kept) == 0)
        note(picture->lost, "%s", name);
    else if (missing->len > MOST_TAGS_NAMED)
        note(picture->lost, _("%s tags such as %s"), name, (const char *)missing->pdata[0]);
    else
        for (guint i = 0; i < missing->len; i++)
            note(picture->lost, "%s", (const char *)missing->pdata[i]);
}

void metadata_note_losses(Picture *picture, GExiv2Metadata *result)
{
    g_auto(GStrv) ours = metadata_tags(picture->metadata);
    g_auto(GStrv) theirs = metadata_tags(result);
    g_autoptr(GHashTable) kept = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **tag = theirs; *tag; tag++)
        g_hash_table_add(kept, *tag);
    note_family(picture, "Exif.", "Exif", ours, kept);
    note_family(picture, "Xmp.", "XMP", ours, kept);
    note_family(picture, "Iptc.", "IPTC", ours, kept);
}
