#include "job.h"

#include "host.h"

int job_threads(void)
{
    g_autofree char *text = gimp_gimprc_query("num-processors");
    return text ? (int)g_ascii_strtoll(text, NULL, 10) : 0;
}

static void show_in_gimp(const char *stage, double fraction, G_GNUC_UNUSED gpointer data)
{
    static const char *shown;
    if (g_intern_string(stage) != shown) {
        shown = g_intern_string(stage);
        gimp_progress_set_text(stage);
    }
    gimp_progress_update(fraction);
}

SdJob job_in_gimp(const char *title)
{
    gimp_progress_init(title);
    return (SdJob){.threads = job_threads(), .progress = show_in_gimp};
}

static void show_part(const char *stage, double fraction, gpointer data)
{
    const JobPart *part = data;
    part->whole->progress(stage, part->from + fraction * (part->to - part->from),
                          part->whole->data);
}

SdJob job_part(JobPart *part)
{
    return (SdJob){part->whole->threads, part->whole->cancellable, show_part, part};
}

/* GEGL would otherwise keep a second copy of the layer and of the result in this process. */
#define TILE_CACHE_BYTES ((guint64)128 << 20)

void job_start_gegl(void)
{
    gegl_init(NULL, NULL);
    g_object_set(gegl_config(), "tile-cache-size", TILE_CACHE_BYTES, NULL);
}
