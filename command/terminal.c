#include "terminal.h"

#include "scratch.h"

#include <signal.h>
#include <stdio.h>

#define SUBJECT_LETTERS 32 /* so that the line does not wrap */

static char *subject;
static char *line; /* on the screen now, or NULL */
static volatile sig_atomic_t is_writing, held_signal;

static void interrupt(int number)
{
    held_signal = number;
    if (!is_writing) {
        scratch_abandon(); // NOLINT(bugprone-signal-handler): it calls only unlink() and rmdir()
        signal(number, SIG_DFL);
        raise(number);
    }
}

void terminal_set_writing(gboolean writing)
{
    is_writing = writing;
    if (held_signal)
        interrupt(held_signal);
}

/* GLib's own handlers would turn every accent and quotation mark into ? in the C locale. */
static void print_out(const char *text)
{
    fputs(text, stdout);
}

void terminal_start(void)
{
    g_set_print_handler(print_out);
    static const int endings[] = {SIGINT, SIGTERM};
    for (gsize i = 0; i < G_N_ELEMENTS(endings); i++)
        if (signal(endings[i], interrupt) == SIG_IGN)
            signal(endings[i], SIG_IGN);
#ifdef SIGXFSZ
    signal(SIGXFSZ, SIG_IGN); /* a file past the size limit is then an error like a full disk */
#endif
}

void terminal_clear(void)
{
    if (line)
        fputs("\r\033[K", stderr);
    g_clear_pointer(&line, g_free);
}

void terminal_say(const char *message)
{
    terminal_clear();
    fprintf(stderr, "%s: %s\n", GETTEXT_PACKAGE, message);
}

void terminal_subject(const char *path, int index, int count)
{
    g_autofree char *name = g_filename_display_basename(path);
    if (g_utf8_strlen(name, -1) > SUBJECT_LETTERS)
        *g_utf8_offset_to_pointer(name, SUBJECT_LETTERS) = '\0';
    g_free(subject);
    subject = count > 1 ? g_strdup_printf("[%d/%d] %s: ", index + 1, count, name)
                        : g_strconcat(name, ": ", NULL);
}

void terminal_progress(const char *stage, double fraction, G_GNUC_UNUSED gpointer data)
{
    static int on_terminal = -1;
    if (on_terminal < 0)
        on_terminal = g_log_writer_supports_color(fileno(stderr));
    if (!on_terminal)
        return;
    g_autofree char *old = line;
    line = g_strdup_printf("%s%s %d%%", subject ? subject : "", stage, (int)(100 * fraction));
    if (g_strcmp0(line, old) != 0)
        fprintf(stderr, "\r%s\033[K", line);
}
