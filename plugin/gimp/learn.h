/* What a model to keep is learned from, and a picture of the result. */
#pragma once

#include "source.h"

typedef enum {
    LEARN_FROM_LAYER,
    LEARN_FROM_SELECTION,
    LEARN_FROM_ALL,
} LearnFrom;

/* What a model is learned from. */
typedef struct {
    GPtrArray *sources;
    SdImage *images; /* one for each source */
    int count;
} Examples;

/* The drawables, their selected parts, or the drawable in hand in each open image. */
Examples *examples_open(const Drawable *drawables, int count, LearnFrom from, GError **error);
void examples_free(Examples *examples);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Examples, examples_free)

/* A new image of the model's filters, with no display. */
Image learn_draw_filters(const SdModel *model);
