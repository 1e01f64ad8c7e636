/* Times sd_analyse() and sd_apply() on pixels in memory, and prints the figures as JSON.
 *
 *   time-core PRESET OVERRIDES THREADS ISA WIDTH HEIGHT CHANNELS REPEATS_ACROSS REPEATS_DOWN IN OUT
 *
 * IN and OUT are raw floats. The image is IN repeated, so that a huge one takes no memory here and
 * all growth is the core's. OUT is the first repeat, denoised. ISA counts as SdIsa does. */
#include "base/cpu.h"
#include "base/planes.h"

#include <stdlib.h>
#include <time.h>

typedef struct {
    SdRect rect;
    int channels;
    float *pixels;
} Photo;

typedef struct {
    double wall, cpu, caller_cpu;
} Clocks;

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static Clocks clocks(void)
{
    return (Clocks){seconds(CLOCK_MONOTONIC), seconds(CLOCK_PROCESS_CPUTIME_ID),
                    seconds(CLOCK_THREAD_CPUTIME_ID)};
}

/* Linux's high-water mark. That of getrusage() would start at the parent process's size. */
static double peak_megabytes(void)
{
    g_autofree char *status = NULL;
    if (!g_file_get_contents("/proc/self/status", &status, NULL, NULL))
        return 0;
    return g_ascii_strtod(strstr(status, "VmHWM:") + strlen("VmHWM:"), NULL) * 1024 / 1e6;
}

static float *pixel_at(const Photo *photo, int x, int y)
{
    const gsize row = y - photo->rect.y;
    return photo->pixels + (row * photo->rect.width + x - photo->rect.x) * photo->channels;
}

static gboolean read_repeated(const SdRect *rect, float *pixels, gpointer data,
                              G_GNUC_UNUSED GError **error)
{
    const Photo *photo = data;
    const int width = photo->rect.width, right = rect->x + rect->width;
    for (int y = rect->y; y < rect->y + rect->height; y++) {
        for (int x = rect->x, run; x < right; x += run, pixels += (gsize)run * photo->channels) {
            run = MIN(right - x, width - x % width);
            memcpy(pixels, pixel_at(photo, x % width, y % photo->rect.height),
                   sizeof(float) * run * photo->channels);
        }
    }
    return TRUE;
}

static gboolean write_first(const SdRect *rect, const float *pixels, gpointer data,
                            G_GNUC_UNUSED GError **error)
{
    const Photo *photo = data, tile = {*rect, photo->channels, (float *)pixels};
    const SdRect both = sd_rect_intersect(*rect, photo->rect);
    for (int y = both.y; y < both.y + both.height; y++)
        memcpy(pixel_at(photo, both.x, y), pixel_at(&tile, both.x, y),
               sizeof(float) * both.width * photo->channels);
    return TRUE;
}

static gboolean run(char **argv, GError **error)
{
    enum {
        PRESET = 1,
        OVERRIDES,
        THREADS,
        ISA,
        WIDTH,
        HEIGHT,
        CHANNELS,
        ACROSS,
        DOWN,
        IN,
        OUT
    };
    int number[IN];
    for (int i = THREADS; i < IN; i++)
        number[i] = (int)g_ascii_strtoll(argv[i], NULL, 10);
    sd_isa_limit(number[ISA]);

    gsize bytes;
    g_autofree char *noisy = NULL;
    g_autoptr(SdPreset) preset = sd_preset_load(argv[PRESET], error);
    if (!preset || !sd_preset_override(preset, argv[OVERRIDES], error) ||
        !g_file_get_contents(argv[IN], &noisy, &bytes, error))
        return FALSE;
    g_autofree char *result = g_memdup2(noisy, bytes);
    Photo in = {{0, 0, number[WIDTH], number[HEIGHT]}, number[CHANNELS], (float *)noisy};
    Photo out = {in.rect, in.channels, (float *)result};
    const SdRect all = {0, 0, number[WIDTH] * number[ACROSS], number[HEIGHT] * number[DOWN]};
    const SdImage image = {all.width, all.height, in.channels, .read = read_repeated, .data = &in};
    const SdJob job = {.threads = number[THREADS]};

    const double megabytes = peak_megabytes();
    const Clocks start = clocks();
    g_autoptr(SdAnalysis) analysis = sd_analyse(&image, preset, &job, error);
    const Clocks analysed = clocks();
    if (!analysis ||
        !sd_apply(&image, analysis, &preset->settings, &all, write_first, &out, &job, error))
        return FALSE;
    const Clocks end = clocks();

    g_print("{\"cpu\": %g, \"wall\": %g, \"analysis_wall\": %g, \"apply_caller_cpu\": %g, "
            "\"megabytes\": %g}\n",
            end.cpu - start.cpu, end.wall - start.wall, analysed.wall - start.wall,
            end.caller_cpu - analysed.caller_cpu, peak_megabytes() - megabytes);
    return g_file_set_contents_full(argv[OUT], result, (gssize)bytes, G_FILE_SET_CONTENTS_NONE,
                                    0600, error);
}

/* The machine's limit for dense arithmetic on one core, by the OpenBLAS that the core links. */
int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    if (argc != 12 || !run(argv, &error)) {
        g_printerr("time-core: %s\n", error ? error->message : "start me through bench/run");
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
