#include "jpeg-xmp.h"

#include "metadata.h"

#include <glib/gi18n-lib.h>

#define MARKER_ROOM 65000
#define DIGEST_BYTES 32
#define PART_HEADER (sizeof XMP_EXTENSION_PREFIX - 1 + DIGEST_BYTES + 8)
#define FIELD_BYTES 64 /* a guess at one field of a structure, with its markup */

/* Each part has a digest, the whole's length and its own offset, and they come in order. */
static GString *join_parts(const GArray *markers)
{
    GString *packet = g_string_new(NULL);
    FOR_SEGMENTS (marker, markers)
        if (bytes_match(marker->data, 0, LITERAL(XMP_EXTENSION_PREFIX))) {
            g_autoptr(GBytes) part = bytes_slice(marker->data, PART_HEADER, G_MAXUINT16);
            append_bytes(packet, part);
        }
    return packet;
}

/* Puts the extension's descriptions after those of the standard packet. */
static GBytes *merge(GBytes *standard, const char *extension)
{
    const char *opening = strstr(extension, "<rdf:RDF");
    const char *start = opening ? strchr(opening, '>') : NULL;
    const char *end = start ? g_strrstr(start, "</rdf:RDF>") : NULL;
    const gssize at = bytes_find(standard, 0, LITERAL("</rdf:RDF>"));
    if (!end || at < 0)
        return NULL;
    GString *whole = g_string_new(NULL);
    append_bytes(whole, standard);
    return g_string_free_to_bytes(g_string_insert_len(whole, at, start + 1, end - start - 1));
}

void jpeg_xmp_join(Picture *picture, const GArray *markers)
{
    g_autoptr(GString) extension = join_parts(markers);
    if (extension->len == 0)
        return;
    g_autoptr(GBytes) standard = metadata_xmp(picture->metadata);
    g_autoptr(GBytes) whole = standard ? merge(standard, extension->str) : NULL;
    if (!whole || !metadata_replace_xmp(picture, whole))
        note(picture->bound, "%s", NAME_UNREADABLE);
}

/* From each property's name to about how many bytes it takes. */
static GHashTable *weigh_properties(GExiv2Metadata *metadata, GStrv tags)
{
    GHashTable *sizes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (char **tag = tags; *tag; tag++) {
        char *property = tag_property(*tag);
        g_autofree char *value = g_str_equal(property, *tag)
                                     ? gexiv2_metadata_try_get_tag_string(metadata, *tag, NULL)
                                     : NULL;
        const gsize size = GPOINTER_TO_SIZE(g_hash_table_lookup(sizes, property)) + FIELD_BYTES +
                           (value ? strlen(value) : 0);
        g_hash_table_insert(sizes, property, GSIZE_TO_POINTER(size));
    }
    return sizes;
}

/* Clears the properties of more than `limit` bytes, or else the others. */
static void clear_by_size(GExiv2Metadata *metadata, GHashTable *sizes, gsize limit, gboolean large)
{
    g_auto(GStrv) tags = gexiv2_metadata_get_xmp_tags(metadata);
    for (char **tag = tags; *tag; tag++) {
        g_autofree char *property = tag_property(*tag);
        if ((GPOINTER_TO_SIZE(g_hash_table_lookup(sizes, property)) > limit) == large)
            gexiv2_metadata_try_clear_tag(metadata, *tag, NULL);
    }
}

static gboolean fits(GExiv2Metadata *metadata)
{
    g_autoptr(GBytes) packet = metadata_xmp(metadata);
    return !packet || g_bytes_get_size(packet) <= MARKER_ROOM;
}

void jpeg_xmp_split(Picture *picture, GArray *markers)
{
    GExiv2Metadata *standard = picture->metadata;
    if (fits(standard))
        return;
    g_autoptr(GBytes) whole = metadata_xmp(standard);
    g_auto(GStrv) tags = gexiv2_metadata_get_xmp_tags(standard);
    g_autoptr(GHashTable) sizes = weigh_properties(standard, tags);
    gsize limit = MARKER_ROOM;
    do {
        limit /= 2;
        clear_by_size(standard, sizes, limit, TRUE);
    } while (limit > 0 && !fits(standard));

    GExiv2Metadata *rest = metadata_of_xmp(whole);
    clear_by_size(rest, sizes, limit, FALSE);
    g_autofree char *packet = gexiv2_metadata_try_generate_xmp_packet(
        rest, GEXIV2_USE_COMPACT_FORMAT | GEXIV2_OMIT_PACKET_WRAPPER, 0, NULL);
    g_object_unref(rest);
    if (!packet) {
        note(picture->lost, "%s", NAME_UNREADABLE);
        return;
    }
    g_autofree char *lower = g_compute_checksum_for_string(G_CHECKSUM_MD5, packet, -1);
    g_autofree char *digest = g_ascii_strup(lower, -1);
    gexiv2_metadata_try_register_xmp_namespace("http://ns.adobe.com/xmp/note/", "xmpNote", NULL);
    gexiv2_metadata_try_set_tag_string(standard, "Xmp.xmpNote.HasExtendedXMP", digest, NULL);
    for (gsize at = 0, length = strlen(packet); at < length; at += MARKER_ROOM) {
        GString *part = g_string_append(g_string_new_len(LITERAL(XMP_EXTENSION_PREFIX)), digest);
        append_number(part, length, 4, TRUE);
        append_number(part, at, 4, TRUE);
        g_string_append_len(part, packet + at, (gssize)MIN(length - at, MARKER_ROOM));
        segments_add(markers, MARKER_APP(1), g_string_free_to_bytes(part));
    }
}
