/* Shows part of a drawable at 100% or closer, beside its result. It computes no result itself. */
#pragma once

#include "source.h"

typedef struct View View;

/* Adds the picture and its toolbar. `moved` is called when another part comes into sight. The view
 * lives as long as its widgets. */
View *view_add(GtkWidget *column, const Source *source, void (*moved)(gpointer data),
               gpointer data);

/* The part of the drawable that is in sight; empty until the view has a size. */
GeglRectangle view_visible(const View *view);
/* Takes a reference to the denoised pixels of the buffer's extent. */
void view_set_result(View *view, GeglBuffer *result);
