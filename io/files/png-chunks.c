#include "png-chunks.h"

#include "metadata.h"
#include "png-file.h"
#include "refuse.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define FIXED_POINT 100000.0
#define METRES_IN_INCH 0.0254

/* In IHDR. */
#define DEPTH_AT 8
#define COLOUR_TYPE_AT 9
#define PALETTE 3

/* Those that only store the pixels. iDOT is Apple's index into IDAT. */
#define STORAGE "IHDR PLTE IDAT IEND tRNS hIST iDOT"
/* Those that any format has a place for, and the date, which the file system has too. */
#define CONVERTED "iCCP sRGB gAMA cHRM cICP pHYs eXIf tEXt zTXt iTXt tIME"
/* Those that stay true when the pixels change, though their names do not say so. */
#define LASTING "mDCV mDCv cLLI cLLi sBIT bKGD sCAL pCAL sTER sPLT"

static gboolean is_one_of(const Segment *chunk, const char *kinds)
{
    for (gsize at = 0; at < strlen(kinds); at += 5)
        if (chunk->kind == FOUR_LETTERS(kinds + at))
            return TRUE;
    return FALSE;
}

static GBytes *find(const GArray *chunks, const char *kind)
{
    return segments_find(chunks, FOUR_LETTERS(kind));
}

static void add(GArray *chunks, const char *kind, GString *data)
{
    segments_add(chunks, FOUR_LETTERS(kind), g_string_free_to_bytes(data));
}

/* A lower-case last letter marks a chunk that is safe to copy. */
static gboolean lasts(const Segment *chunk)
{
    return (g_ascii_islower(chunk->kind & 0xFF) && g_ascii_islower(chunk->kind >> 24)) ||
           is_one_of(chunk, CONVERTED " " LASTING);
}

/* The standard's order of precedence is cICP, iCCP, sRGB, and then gAMA with cHRM. */
static void find_colours(Picture *picture, const GArray *chunks)
{
    Colour *colour = &picture->colour;
    GBytes *cicp = find(chunks, "cICP"), *gamma = find(chunks, "gAMA"), *xy = find(chunks, "cHRM");
    if (find(chunks, "iCCP") && !colour->profile)
        note(picture->bound, "%s", NAME_PROFILE);
    if (cicp) {
        colour_set_cicp(colour, picture->raster.colours,
                        (Cicp){(int)bytes_number(cicp, 0, 1, TRUE),
                               (int)bytes_number(cicp, 1, 1, TRUE),
                               !bytes_number(cicp, 3, 1, TRUE)});
    } else if (!colour->profile && !find(chunks, "sRGB") && (gamma || xy)) {
        double chromaticities[8];
        for (int i = 0; xy && i < 8; i++)
            chromaticities[i] = (double)bytes_number(xy, 4 * (guint64)i, 4, TRUE) / FIXED_POINT;
        const double stored = gamma ? (double)bytes_number(gamma, 0, 4, TRUE) / FIXED_POINT : 0;
        /* Programs write 1/2.2 to mean sRGB. */
        const double power = stored == 0 || fabs(1 / stored - 2.2) < 0.01 ? 0 : 1 / stored;
        colour_set_gamma(colour, picture->raster.colours, power, xy ? chromaticities : NULL);
        if (colour_matches(colour, &picture->raster, &(Colour){0}, &picture->raster))
            colour_set_profile(colour, NULL, 0);
    }
}

gboolean chunks_inspect(Picture *picture, const GArray *chunks, GError **error)
{
    if (find(chunks, "acTL"))
        return refuse_for(error, CAUSE_ANIMATION);
    FOR_SEGMENTS (chunk, chunks) {
        char letters[4];
        store_number(letters, chunk->kind, 4, TRUE);
        g_autofree char *kind = excerpt(letters, 4);
        if (is_one_of(chunk, "caBX"))
            note(picture->lost, "%s", NAME_SIGNATURE);
        else if (!is_one_of(chunk, STORAGE " " CONVERTED))
            note(lasts(chunk) ? picture->bound : picture->lost, _("the chunk “%s”"), kind);
    }
    GBytes *density = find(chunks, "pHYs");
    if (density) {
        const gboolean in_metres = bytes_number(density, 8, 1, TRUE) == 1;
        const double scale = in_metres ? 100 : 1;
        picture->resolution = (Resolution){(double)bytes_number(density, 0, 4, TRUE) / scale,
                                           (double)bytes_number(density, 4, 4, TRUE) / scale,
                                           in_metres ? UNIT_CENTIMETRE : UNIT_NONE};
    }
    find_colours(picture, chunks);
    return TRUE;
}

/* The background is stated as a pixel is, and those have been expanded. */
static GString *expand_background(GBytes *background, const GArray *chunks)
{
    GBytes *header = find(chunks, "IHDR"), *palette = find(chunks, "PLTE");
    const guint64 depth = bytes_number(header, DEPTH_AT, 1, TRUE);
    GString *expanded = g_string_new(NULL);
    if (bytes_number(header, COLOUR_TYPE_AT, 1, TRUE) == PALETTE && palette)
        for (int c = 0; c < 3; c++)
            append_number(
                expanded,
                bytes_number(palette, 3 * bytes_number(background, 0, 1, TRUE) + c, 1, TRUE), 2,
                TRUE);
    else if (depth < 8)
        append_number(expanded, bytes_number(background, 0, 2, TRUE) * 255 / ((1 << depth) - 1), 2,
                      TRUE);
    else
        append_bytes(expanded, background);
    return expanded;
}

GArray *chunks_carried(Picture *picture)
{
    g_autoptr(GArray) original = chunks_read(picture->file);
    const gboolean xmp_changed = metadata_drop_provenance(picture, picture->metadata);
    GArray *chunks = segments_new();
    FOR_SEGMENTS (chunk, original) {
        if (is_one_of(chunk, "bKGD")) {
            add(chunks, "bKGD", expand_background(chunk->data, original));
        } else if (is_one_of(chunk, "sBIT")) {
            GString *bits = g_string_new(NULL);
            append_bytes(bits, chunk->data);
            if (bits->len < (gsize)picture->raster.bands) /* a transparent colour became alpha */
                append_number(bits, picture->raster.bits, 1, TRUE);
            add(chunks, "sBIT", bits);
        } else if (xmp_changed && bytes_match(chunk->data, 0, LITERAL(XMP_KEYWORD))) {
            g_autoptr(GBytes) xmp = metadata_xmp(picture->metadata);
            chunks_add_blocks(chunks, NULL, xmp);
        } else if (lasts(chunk)) {
            segments_add(chunks, chunk->kind, g_bytes_ref(chunk->data));
        }
    }
    return chunks;
}

GArray *chunks_converted(Picture *picture, GError **error)
{
    GArray *chunks = metadata_iptc_chunks(picture, error);
    if (!chunks)
        return NULL;
    /* Exiv2 would keep Exif in a text chunk, where browsers do not look for the orientation. */
    g_autoptr(GBytes) exif = metadata_exif(picture->metadata);
    g_autoptr(GBytes) xmp = metadata_xmp(picture->metadata);
    chunks_add_blocks(chunks, exif, xmp);

    const Cicp cicp = picture->colour.cicp;
    if (colour_beyond_profiles(&picture->colour))
        add(chunks, "cICP",
            g_string_new_len((char[]){(char)cicp.primaries, (char)cicp.transfer, 0, 1}, 4));
    const Resolution resolution = picture->resolution;
    if (resolution.unit > UNIT_NONE || resolution.x != resolution.y) {
        const double scale = resolution.unit == UNIT_INCH ? 1 / METRES_IN_INCH : 100;
        GString *density = g_string_new(NULL);
        append_number(density, lrint(fmin(scale * resolution.x, G_MAXINT32)), 4, TRUE);
        append_number(density, lrint(fmin(scale * resolution.y, G_MAXINT32)), 4, TRUE);
        append_number(density, resolution.unit != UNIT_NONE, 1, TRUE);
        add(chunks, "pHYs", density);
    }
    return chunks;
}
