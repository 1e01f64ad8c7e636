#include "jpeg-markers.h"

#include "headers.h"
#include "jpeg-xmp.h"
#include "metadata.h"
#include "refuse.h"

#include <glib/gi18n-lib.h>

/* The Multi-Picture Format: a marker with an index of the pictures that follow the first. It is a
 * TIFF directory, and its offsets count from that directory's header. */
#define INDEX_PREFIX "MPF\0"
#define INDEX_HEADER_AT 4
#define TAG_ENTRIES 0xB002
#define TAG_BYTES 12
#define ENTRY_BYTES 16
#define ENTRY_SIZE_AT 4
#define ENTRY_OFFSET_AT 8
#define CLASS_MULTI_FRAME 2

#define MARKER_BOXES MARKER_APP(11) /* C2PA and JPEG XT, which both depend on the coded picture */
#define MARKER_SCAN 0xDA

typedef struct {
    gboolean big_endian;
    guint64 first, end; /* of the entries, in the marker */
} Index;

static gboolean is_index(const Segment *marker)
{
    return marker->kind == MARKER_APP(2) && bytes_match(marker->data, 0, LITERAL(INDEX_PREFIX));
}

static Index read_index(GBytes *data)
{
    const gboolean big = bytes_match(data, INDEX_HEADER_AT, LITERAL("MM"));
    const guint64 directory = INDEX_HEADER_AT + bytes_number(data, INDEX_HEADER_AT + 4, 4, big);
    for (guint64 i = 0; i < bytes_number(data, directory, 2, big); i++) {
        const guint64 tag = directory + 2 + i * TAG_BYTES;
        const guint64 first = INDEX_HEADER_AT + bytes_number(data, tag + 8, 4, big);
        const guint64 end = first + bytes_number(data, tag + 4, 4, big) / ENTRY_BYTES * ENTRY_BYTES;
        if (bytes_number(data, tag, 2, big) == TAG_ENTRIES && end <= g_bytes_get_size(data))
            return (Index){big, first, end};
    }
    return (Index){0};
}

/* Most indexes list previews or a gain map. A stereo pair's lists views that all matter. */
static gboolean lists_views(GBytes *data)
{
    const Index index = read_index(data);
    for (guint64 at = index.first; at < index.end; at += ENTRY_BYTES)
        if ((bytes_number(data, at, 4, index.big_endian) >> 16 & 0xFF) == CLASS_MULTI_FRAME)
            return TRUE;
    return FALSE;
}

static gboolean is_converted(const Segment *marker)
{
    static const char *const prefixes[] = {"JFIF",        "Exif",  "http://ns.adobe.com/x",
                                           "ICC_PROFILE", "Adobe", "urn:iso:std:iso:ts:21496"};
    for (gsize i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (bytes_match(marker->data, 0, prefixes[i], strlen(prefixes[i])))
            return TRUE;
    return is_index(marker);
}

static void inspect_marker(Picture *picture, const Segment *marker)
{
    if (marker->kind == MARKER_COMMENT) {
        g_autofree char *text = bytes_text(marker->data, 0);
        if (!metadata_adopt(picture, "Xmp.exif.UserComment", text))
            note(picture->bound, "%s", NAME_COMMENT);
    } else if (marker->kind == MARKER_BOXES) {
        if (!note_signature(picture, marker->data) &&
            !g_ptr_array_find_with_equal_func(picture->lost, NAME_SIGNATURE, g_str_equal, NULL))
            note(picture->lost, _("the marker APP%u"), marker->kind - MARKER_APP(0));
    } else if (bytes_match(marker->data, 0, LITERAL("Photoshop 3.0"))) {
        metadata_note_photoshop(picture, marker->data);
    } else if (!is_converted(marker)) {
        note(picture->bound, _("the marker APP%u"), marker->kind - MARKER_APP(0));
    }
}

static void inspect_trailer(Picture *picture, GBytes *trailer)
{
    const gboolean gain_map = bytes_hold(trailer, "hdr-gain-map") ||
                              bytes_hold(trailer, "hdrgainmap") ||
                              bytes_hold(trailer, "iso:ts:21496");
    const gboolean video = bytes_hold(trailer, "ftyp") && bytes_hold(trailer, "moov");
    gsize size = 0;
    const guint8 *data = g_bytes_get_data(trailer, &size);
    if (gain_map)
        note(picture->bound, "%s", NAME_GAIN_MAP);
    if (video)
        note(picture->bound, "%s", NAME_VIDEO);
    /* Bytes that are all alike only pad the file. */
    if (!gain_map && !video && size > 1 && memcmp(data, data + 1, size - 1) != 0)
        note(picture->bound, "%s", _("the previews or other data after the picture"));
}

/* Given the whole file, Exiv2 would give up on all of it for one flaw in another marker. */
static void read_metadata(Picture *picture, const GArray *markers)
{
    GString *file = g_string_new("\xFF\xD8");
    FOR_SEGMENTS (marker, markers)
        if (marker->kind == MARKER_APP(1) || marker->kind == MARKER_APP(13)) {
            append_number(file, 0xFF00 | marker->kind, 2, TRUE);
            append_number(file, 2 + g_bytes_get_size(marker->data), 2, TRUE);
            append_bytes(file, marker->data);
        }
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(g_string_append(file, "\xFF\xD9"));
    metadata_read(picture, bytes);
    jpeg_xmp_join(picture, markers);
}

gboolean markers_inspect(Picture *picture, const GArray *markers, GBytes *trailer, GError **error)
{
    read_metadata(picture, markers);
    FOR_SEGMENTS (marker, markers) {
        if (is_index(marker) && lists_views(marker->data))
            return refuse_for(error, CAUSE_PAGES);
        inspect_marker(picture, marker);
    }
    inspect_trailer(picture, trailer);
    return TRUE;
}

static GBytes *without_provenance(Picture *picture, GBytes *data)
{
    if (!bytes_match(data, 0, LITERAL(XMP_PREFIX)) || !bytes_hold(data, "provenance"))
        return g_bytes_ref(data);
    g_autoptr(GBytes) old = bytes_slice(data, sizeof XMP_PREFIX - 1, G_MAXUINT16);
    GExiv2Metadata *metadata = metadata_of_xmp(old);
    const gboolean changed = metadata_drop_provenance(picture, metadata);
    g_autoptr(GBytes) packet = metadata_xmp(metadata);
    g_object_unref(metadata);
    if (!changed || !packet)
        return changed ? NULL : g_bytes_ref(data);
    GString *marker = g_string_new_len(LITERAL(XMP_PREFIX));
    append_bytes(marker, packet);
    return g_string_free_to_bytes(marker);
}

GArray *markers_carried(Picture *picture, const GArray *original, GBytes *trailer)
{
    GArray *markers = segments_new();
    FOR_SEGMENTS (marker, original) {
        /* An editor may have cut the other pictures off and left their index. */
        const gboolean stale =
            marker->kind == MARKER_BOXES || (is_index(marker) && g_bytes_get_size(trailer) == 0);
        GBytes *data = stale ? NULL : without_provenance(picture, marker->data);
        if (data)
            segments_add(markers, marker->kind, data);
    }
    return markers;
}

/* Where the content of the index's marker starts in a file, or 0. */
static gsize find_index(GBytes *file, gsize *length)
{
    for (gsize at = 2; at < g_bytes_get_size(file);) {
        const guint64 code = bytes_number(file, at, 2, TRUE);
        if (code >> 8 != 0xFF || code == 0xFFFF || code == 0xFF00) {
            at++; /* a stray byte */
            continue;
        }
        *length = MAX(bytes_number(file, at + 2, 2, TRUE), 2) - 2;
        if ((code & 0xFF) == MARKER_SCAN)
            break;
        if ((code & 0xFF) == MARKER_APP(2) && bytes_match(file, at + 4, LITERAL(INDEX_PREFIX)))
            return at + 4;
        at += 4 + *length;
    }
    return 0;
}

/* Videos and makers' own data are found from the file's end, so only the index has to change. */
GBytes *markers_append_trailer(GBytes *result, GBytes *original, GBytes *trailer, GError **error)
{
    gsize length = 0;
    const gsize old_start = find_index(original, &length), start = find_index(result, &length);
    const gsize old_end = g_bytes_get_size(original) - g_bytes_get_size(trailer);
    gsize end = g_bytes_get_size(result);
    if (start) {
        guint8 *bytes = g_bytes_unref_to_data(result, &end);
        g_autoptr(GBytes) data = g_bytes_new(bytes + start, length);
        const Index index = read_index(data);
        for (guint64 at = index.first; at < index.end; at += ENTRY_BYTES) {
            const guint64 offset = bytes_number(data, at + ENTRY_OFFSET_AT, 4, index.big_endian);
            if (offset == 0)
                store_number(bytes + start + at + ENTRY_SIZE_AT, end, 4, index.big_endian);
            else
                store_number(bytes + start + at + ENTRY_OFFSET_AT,
                             offset + (end - start) - (old_end - old_start), 4, index.big_endian);
        }
        result = g_bytes_new_take(bytes, end);
    }
    return bytes_insert(result, end, g_bytes_get_data(trailer, NULL), g_bytes_get_size(trailer),
                        error);
}
