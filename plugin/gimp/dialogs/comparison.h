/* One telling part of a drawable three times: as it is, with the default preset, and with a model.
 */
#pragma once

#include "source.h"

typedef struct Comparison Comparison;

/* Takes the source over. */
Comparison *comparison_add(GtkWidget *column, Source *source);
/* Takes a reference. Models that come faster than they can be shown are passed over. */
void comparison_show(Comparison *comparison, SdModel *model);
/* Ends its work. Free it before the widgets are destroyed. */
void comparison_free(Comparison *comparison);
