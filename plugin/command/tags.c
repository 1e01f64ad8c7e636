#include "tags.h"

#include <string.h>

#define TYPE_LONG 4
#define TYPE_RATIONAL 5
#define TYPE_SIGNED_RATIONAL 10
#define LAST_CLASSIC_TYPE 12
#define WORD 4
#define MAX_TAGS 4096
#define MAX_DEPTH 2 /* the image, Exif, interoperability */
#define MAX_COPIED_BYTES (64 << 20)

static int type_bytes(int type)
{
    static const guint8 bytes[] = {0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8, 8, 8};
    return type < (int)G_N_ELEMENTS(bytes) ? bytes[type] : 0;
}

static gboolean lies_inside(const TagFile *file, guint64 position, guint64 bytes)
{
    return position <= file->length && bytes <= file->length - position;
}

/* 0 outside the file. */
static guint64 get(const TagFile *file, guint64 position, int bytes)
{
    guint64 value = 0;
    for (int i = 0; i < bytes && lies_inside(file, position, bytes); i++)
        value = value << 8 | file->data[position + (file->big_endian ? i : bytes - 1 - i)];
    return value;
}

static void put(GString *out, guint64 value, int bytes)
{
    for (int i = 0; i < bytes; i++)
        g_string_append_c(out, (char)(value >> 8 * i));
}

guint64 tag_file_open(TagFile *file, const void *data, gsize length)
{
    *file = (TagFile){data, length, length >= 2 && memcmp(data, "MM", 2) == 0, WORD};
    const guint64 version = get(file, 2, 2);
    if (version == 43)
        file->word = 2 * WORD;
    const gboolean known =
        (version == 42 || version == 43) && (file->big_endian || memcmp(data, "II", 2) == 0);
    return known ? get(file, file->word, file->word) : 0;
}

GArray *tags_read(const TagFile *file, guint64 *position)
{
    GArray *tags = g_array_new(FALSE, FALSE, sizeof(Tag));
    const int word = file->word;
    const int counter = word == WORD ? 2 : 8;
    const guint64 count = *position ? get(file, *position, counter) : 0;
    guint64 entry = *position + counter;
    for (guint64 i = 0; i < MIN(count, MAX_TAGS); i++, entry += 4 + 2 * word) {
        Tag tag = {file, (int)get(file, entry, 2), (int)get(file, entry + 2, 2),
                   get(file, entry + 4, word), entry + 4 + word};
        const guint64 bytes = MIN(tag.count, G_MAXUINT32) * type_bytes(tag.type);
        if (bytes > (guint64)word)
            tag.position = get(file, tag.position, word);
        if (bytes > 0 && tag.count <= G_MAXUINT32 && lies_inside(file, tag.position, bytes))
            g_array_append_val(tags, tag);
    }
    *position = count > 0 ? get(file, entry, word) : 0;
    return tags;
}

const Tag *tags_find(const GArray *tags, int id)
{
    for (guint i = 0; i < tags->len; i++)
        if (g_array_index(tags, Tag, i).id == id)
            return &g_array_index(tags, Tag, i);
    return NULL;
}

static guint64 first_number(const Tag *tag)
{
    return get(tag->file, tag->position, type_bytes(tag->type));
}

guint64 tags_number(const GArray *tags, int id, guint64 fallback)
{
    const Tag *tag = tags_find(tags, id);
    return tag ? first_number(tag) : fallback;
}

static gboolean is_directory(const Tag *tag)
{
    return tag->id == 0x8769 || tag->id == 0x8825 || tag->id == 0xA005; /* Exif, GPS, interop. */
}

static void put_values(GString *out, const Tag *tag)
{
    const gboolean rational = tag->type == TYPE_RATIONAL || tag->type == TYPE_SIGNED_RATIONAL;
    const int step = rational ? WORD : type_bytes(tag->type);
    for (guint64 at = 0; at < tag->count * type_bytes(tag->type); at += step)
        put(out, get(tag->file, tag->position + at, step), step);
}

static guint32 align(GString *out, guint64 base)
{
    put(out, 0, (int)((base + out->len) % 2));
    return (guint32)(base + out->len);
}

static int compare_ids(gconstpointer a, gconstpointer b)
{
    return ((const Tag *)a)->id - ((const Tag *)b)->id;
}

static guint32 write_directory(GArray *tags, const TagFile *home, guint64 base, GString *out,
                               int depth)
{
    g_array_sort(tags, compare_ids);
    g_autoptr(GString) entries = g_string_new(NULL);
    int count = 0;
    for (guint i = 0; i < tags->len; i++) {
        const Tag *tag = &g_array_index(tags, Tag, i);
        const guint64 bytes = tag->count * type_bytes(tag->type);
        const gboolean copyable =
            is_directory(tag) ? depth < MAX_DEPTH : tag->type <= LAST_CLASSIC_TYPE;
        const gboolean fits = tag->file == home || out->len + bytes <= MAX_COPIED_BYTES;
        if (!copyable || !fits || (i > 0 && tag[-1].id == tag->id))
            continue;

        count++;
        put(entries, tag->id, 2);
        put(entries, is_directory(tag) ? TYPE_LONG : tag->type, 2);
        put(entries, is_directory(tag) ? 1 : tag->count, WORD);
        if (is_directory(tag)) {
            guint64 position = first_number(tag);
            g_autoptr(GArray) inner = tags_read(tag->file, &position);
            put(entries, write_directory(inner, home, base, out, depth + 1), WORD);
        } else if (bytes <= WORD) {
            put_values(entries, tag);
            put(entries, 0, WORD - (int)bytes);
        } else if (tag->file == home) {
            put(entries, tag->position, WORD);
        } else {
            put(entries, align(out, base), WORD);
            put_values(out, tag);
        }
    }
    const guint32 position = align(out, base);
    put(out, count, 2);
    g_string_append_len(out, entries->str, (gssize)entries->len);
    put(out, 0, WORD);
    return position;
}

guint32 tags_write(GArray *tags, const TagFile *home, guint64 base, GString *out)
{
    return write_directory(tags, home, base, out, 0);
}
