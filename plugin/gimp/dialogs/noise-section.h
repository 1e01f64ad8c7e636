/* Says what noise is being removed and where the figures come from, and lets the user point at it.
 */
#pragma once

#include "panel.h"
#include "preview.h"

typedef struct {
    Panel *panel;
    Preview *preview;
    const Source *source;

    GtkWidget *figures, *buttons, *draw, *clear;
} NoiseSection;

/* Set the first three fields, then add it to the panel. */
void noise_section_add(NoiseSection *section);
void noise_section_refresh(const NoiseSection *section);
/* Measures the noise in this box of the drawable from now on. */
void noise_section_take_box(const NoiseSection *section, const GeglRectangle *box);
