#include "metadata.h"

#include "bytes.h"
#include "png-file.h"
#include "refuse.h"
#include "scratch.h"

#include <glib/gi18n-lib.h>

/* Exiv2 skips what it cannot read, and says so only in its log. */
static gboolean skipped;

static void watch_log(GExiv2LogLevel level, const char *message)
{
    skipped |= level >= GEXIV2_LOG_LEVEL_ERROR || g_str_has_prefix(message, "Failed to decode");
}

/* NULL if Exiv2 cannot read the file. */
static GExiv2Metadata *open_bytes(GBytes *file, GError **error)
{
    static gsize started;
    if (g_once_init_enter(&started)) {
        gexiv2_initialize();
        g_once_init_leave(&started, TRUE);
    }
    GExiv2Metadata *metadata = gexiv2_metadata_new();
    gexiv2_log_set_handler(watch_log);
    skipped = FALSE;
    g_object_set_data_full(G_OBJECT(metadata), "file", g_bytes_ref(file),
                           (GDestroyNotify)g_bytes_unref);
    if (!gexiv2_metadata_open_buf(metadata, g_bytes_get_data(file, NULL),
                                  (glong)g_bytes_get_size(file), error))
        g_clear_object(&metadata);
    return metadata;
}

/* gexiv2 opens only whole files, so loose blocks travel in a PNG of one pixel. */
static GExiv2Metadata *open_blocks(GBytes *exif, GBytes *xmp)
{
    g_autoptr(GArray) chunks = segments_new();
    chunks_add_blocks(chunks, exif, xmp);
    g_autoptr(GBytes) carrier = png_carrier(chunks);
    return open_bytes(carrier, NULL);
}

GExiv2Metadata *metadata_new(void)
{
    return open_blocks(NULL, NULL);
}

GExiv2Metadata *metadata_of_xmp(GBytes *xmp)
{
    GExiv2Metadata *metadata = open_blocks(NULL, xmp);
    return metadata ? metadata : metadata_new();
}

static void take(Picture *picture, GExiv2Metadata *metadata, gboolean expected)
{
    const gboolean verbatim = picture->format->holds & HOLDS_VERBATIM;
    if (metadata ? skipped : expected)
        note(verbatim ? picture->bound : picture->lost, "%s", NAME_UNREADABLE);
    if (metadata) {
        g_object_unref(picture->metadata);
        picture->metadata = metadata;
    }
}

void metadata_read(Picture *picture, GBytes *file)
{
    /* Exiv2 does not know a host's every format, nor a JPEG XL file that has no boxes. */
    const gboolean expected = picture->format->codec || picture->format->attach == metadata_attach;
    take(picture, open_bytes(file, NULL), expected);
}

void metadata_read_blocks(Picture *picture, GBytes *exif, GBytes *xmp)
{
    take(picture, open_blocks(exif, xmp), TRUE);
}

gboolean metadata_replace_xmp(Picture *picture, GBytes *xmp)
{
    g_autoptr(GArray) chunks = metadata_iptc_chunks(picture, NULL);
    g_autoptr(GBytes) exif = metadata_exif(picture->metadata);
    if (!chunks)
        return FALSE;
    chunks_add_blocks(chunks, exif, xmp);
    g_autoptr(GBytes) carrier = png_carrier(chunks);
    GExiv2Metadata *metadata = open_bytes(carrier, NULL);
    if (metadata && skipped)
        g_clear_object(&metadata);
    take(picture, metadata, FALSE);
    return metadata != NULL;
}

GBytes *metadata_exif(GExiv2Metadata *metadata)
{
    return gexiv2_metadata_has_exif(metadata)
               ? gexiv2_metadata_get_exif_data(metadata, GEXIV2_BYTE_ORDER_LITTLE, NULL)
               : NULL;
}

GBytes *metadata_xmp(GExiv2Metadata *metadata)
{
    char *packet =
        gexiv2_metadata_has_xmp(metadata)
            ? gexiv2_metadata_try_generate_xmp_packet(metadata, GEXIV2_USE_COMPACT_FORMAT, 1, NULL)
            : NULL;
    return packet ? g_bytes_new_take(packet, strlen(packet)) : NULL;
}

static gboolean has_tags(const Picture *picture)
{
    g_auto(GStrv) tags = metadata_tags(picture->metadata);
    return *tags != NULL;
}

static GBytes *attach(Picture *picture, const char *suffix, GBytes *file, gboolean must,
                      GError **error)
{
    g_autoptr(Scratch) scratch = scratch_new(suffix, file, error);
    g_bytes_unref(file);
    if (!scratch)
        return NULL;
    g_autoptr(GError) cause = NULL;
    if (gexiv2_metadata_save_file(picture->metadata, scratch->path, &cause) || !must)
        return scratch_read(scratch, error);
    refuse_encoding(error, cause->message);
    return NULL;
}

GBytes *metadata_attach(Picture *picture, const Format *format, GBytes *file, GError **error)
{
    /* A host may have made up tags of its own, and then even none must replace them. */
    return has_tags(picture) || !format->codec
               ? attach(picture, format->suffixes[0], file, TRUE, error)
               : file;
}

GBytes *metadata_attach_if_possible(Picture *picture, const Format *format, GBytes *file,
                                    GError **error)
{
    return has_tags(picture) ? attach(picture, format->suffixes[0], file, FALSE, error) : file;
}

GArray *metadata_iptc_chunks(Picture *picture, GError **error)
{
    g_autoptr(GArray) chunks = segments_new();
    if (!gexiv2_metadata_has_iptc(picture->metadata))
        return g_steal_pointer(&chunks);
    g_autoptr(GBytes) carrier = attach(picture, "png", png_carrier(chunks), TRUE, error);
    g_autoptr(GArray) written = carrier ? chunks_read(carrier) : NULL;
    if (!written)
        return NULL;
    FOR_SEGMENTS (chunk, written)
        if (bytes_match(chunk->data, 0, LITERAL("Raw profile type iptc")))
            segments_add(chunks, chunk->kind, g_bytes_ref(chunk->data));
    return g_steal_pointer(&chunks);
}

GStrv metadata_tags(GExiv2Metadata *metadata)
{
    g_auto(GStrv) exif = gexiv2_metadata_get_exif_tags(metadata);
    g_auto(GStrv) xmp = gexiv2_metadata_get_xmp_tags(metadata);
    g_auto(GStrv) iptc = gexiv2_metadata_get_iptc_tags(metadata);
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_strv_builder_addv(all, (const char **)exif);
    g_strv_builder_addv(all, (const char **)xmp);
    g_strv_builder_addv(all, (const char **)iptc);
    return g_strv_builder_end(all);
}

gboolean metadata_has(GExiv2Metadata *metadata, const char *tag)
{
    return gexiv2_metadata_try_has_tag(metadata, tag, NULL);
}

gboolean tag_matches(const char *tag, const char *patterns)
{
    g_auto(GStrv) list = g_strsplit(patterns, " ", -1);
    for (char **pattern = list; *pattern; pattern++)
        if (g_pattern_match_simple(*pattern, tag))
            return TRUE;
    return FALSE;
}

gboolean metadata_clear(GExiv2Metadata *metadata, const char *patterns)
{
    g_auto(GStrv) tags = metadata_tags(metadata);
    gboolean any = FALSE;
    for (char **tag = tags; *tag; tag++)
        if (tag_matches(*tag, patterns))
            any |= gexiv2_metadata_try_clear_tag(metadata, *tag, NULL);
    return any;
}
