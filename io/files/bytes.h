/* Looking into a file's bytes without ever reading past their end, and building new ones. */
#pragma once

#include <gio/gio.h>

/* A string literal, which may hold zeros, as a text and its length. */
#define LITERAL(text) text, sizeof(text) - 1

/* The number in `count` bytes, or 0 if they lie past the end. */
guint64 bytes_number(GBytes *bytes, guint64 at, int count, gboolean big_endian);
gboolean bytes_match(GBytes *bytes, guint64 at, const char *text, gsize length);
/* Where the text first occurs from `from` on, or -1. */
gssize bytes_find(GBytes *bytes, gsize from, const char *text, gsize length);
gboolean bytes_hold(GBytes *bytes, const char *text);
/* As much of that stretch as there is. It makes no copy. */
GBytes *bytes_slice(GBytes *bytes, guint64 at, guint64 length);
/* The bytes up to the first zero, as a string. */
char *bytes_text(GBytes *bytes, guint64 at);

void store_number(void *to, guint64 value, int count, gboolean big_endian);
void append_number(GString *to, guint64 value, int count, gboolean big_endian);
void append_bytes(GString *to, GBytes *bytes);

/* A file that grows in memory. Writing to it fails, and does not abort, when memory runs out. */
GOutputStream *memory_file_new(void);
GBytes *memory_file_finish(GOutputStream *file);
/* Takes a file, and returns it with `piece` put in at `at`. It makes no copy of the file, which may
 * be as large as the picture. */
GBytes *bytes_insert(GBytes *file, gsize at, const void *piece, gsize length, GError **error);

/* A JPEG marker, a PNG chunk or a box: its code or its four letters, and its content. */
typedef struct {
    guint32 kind;
    GBytes *data;
} Segment;

#define FOUR_LETTERS(text) ((guint32)(text)[0] << 24 | (text)[1] << 16 | (text)[2] << 8 | (text)[3])

GArray *segments_new(void);
/* Takes the data. */
void segments_add(GArray *segments, guint32 kind, GBytes *data);
/* The content of the first of that kind, or NULL. */
GBytes *segments_find(const GArray *segments, guint32 kind);
#define FOR_SEGMENTS(name, segments)                                                               \
    for (const Segment *name = (const Segment *)(segments)->data;                                  \
         name && name < (const Segment *)(segments)->data + (segments)->len; name++)
