/* The rules for writing results, which the command and GIMP's folder procedure share. */
#pragma once

#include "sparse.h"

typedef struct {
    /* Returns the whole content of the result's file. `output` is where it will go: write nothing
     * there. An error need not name the input. `index` counts the inputs from 0. `remark` may be
     * given a line to report once the result is written. */
    GBytes *(*convert)(const char *input, const char *output, int index, char **remark,
                       gpointer data, GError **error);
    /* Is given one translated UTF-8 line for each remark, and for each file that is skipped or
     * fails in a folder run. */
    void (*report)(const char *message, gpointer data);
    gpointer data;
    gboolean force;     /* replace existing results; an input is never replaced */
    const char *suffix; /* in a folder run, replaces the results' extension; may be NULL */
    const char *root;   /* in a folder run, results keep their place below it; may be NULL */
} SdBatch;

/* Converts each input to a file of the same name in `folder`, which is made if missing. Skips an
 * existing result. Goes on past a bad file and fails at the end; G_IO_ERROR_CANCELLED stops it. */
gboolean sd_batch_folder(const SdBatch *batch, const char *const *inputs, const char *folder,
                         GError **error);

/* Converts one file. An existing result is G_IO_ERROR_EXISTS. */
gboolean sd_batch_file(const SdBatch *batch, const char *input, const char *output, GError **error);

/* Whether anything made from these inputs may be written to `output`, by the same rules. */
gboolean sd_batch_check_output(const char *output, const char *const *inputs, gboolean force,
                               GError **error);

/* Whether two paths lead to one file or folder that exists. */
gboolean sd_batch_is_same(const char *first, const char *second);

/* Puts a file's name before an error's message. */
void sd_batch_blame(GError **error, const char *path);
