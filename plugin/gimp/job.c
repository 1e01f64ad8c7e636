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
