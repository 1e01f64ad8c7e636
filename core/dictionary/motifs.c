/* Patches are cut around the peaks of local energy, so that repeats of one thing come out aligned.
 * A motif is the mean of a patch and of all that correlate closely with it. */
#include "dictionary/motifs.h"
#include "base/planes.h"
#include "base/pool.h"
#include "dictionary/filters.h"

#include <cblas.h>
#include <math.h>

enum {
    /* The strongest peaks are looked at: this many for the filters, and for the squares to keep. */
    PEAKS_TO_PLANT = 1024,
    PEAKS_TO_KEEP = 3072,
    /* Energy is summed over this many pixels each way, and a peak is the highest as far around. */
    REACH = 3,
    /* The times that a patch must occur, to start a filter and to be kept; and how many of one
     * motif are worth keeping. */
    REPEATS_TO_PLANT = 5,
    REPEATS_TO_KEEP = 3,
    MOST_KEPT_ALIKE = 24,
};

/* Correlations: of repeats, and of patches too like a filter to start another. */
static const float SAME = 0.88f;
static const float SIMILAR = 0.75f;
/* The share of the filters that stays generic. */
static const float GENERIC_SHARE = 1.0f / 3;

typedef struct {
    int square, x, y; /* of its patch's corner */
    float energy;
} Peak;

typedef struct {
    GArray *peaks;
    int count;
    float *patches, *correlations; /* count × taps, and count × count */
} Survey;

static void survey_clear(Survey *survey)
{
    g_clear_pointer(&survey->peaks, g_array_unref);
    sd_floats_free(survey->patches);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, survey_clear)

/* The energy around each pixel, weighted by a pyramid; 0 at the border. */
static void sum_energy(const float *square, int side, float *across, float *energy)
{
    memset(energy, 0, sizeof(float) * side * side);
    memset(across, 0, sizeof(float) * side * side);
    for (int i = -REACH; i <= REACH; i++)
        for (int at = REACH; at < side * side - REACH; at++)
            across[at] += (float)(REACH + 1 - abs(i)) * square[at + i] * square[at + i];
    for (int i = -REACH; i <= REACH; i++)
        for (int at = REACH * side; at < side * (side - REACH); at++)
            energy[at] += (float)(REACH + 1 - abs(i)) * across[at + i * side];
}

static gboolean is_peak(const float *energy, int side)
{
    for (int y = -REACH; y <= REACH; y++)
        for (int x = -REACH; x <= REACH; x++)
            if ((x || y) && energy[y * side + x] >= *energy)
                return FALSE;
    return TRUE;
}

static int by_falling_energy(gconstpointer a, gconstpointer b)
{
    const float first = ((const Peak *)a)->energy, second = ((const Peak *)b)->energy;
    return (first < second) - (first > second);
}

static GArray *find_peaks(const SdSquares *squares, int size, guint most)
{
    const int side = squares->side;
    GArray *peaks = g_array_new(FALSE, FALSE, sizeof(Peak));
    g_autofree float *energy = g_new(float, 2 * (gsize)side * side);
    for (int square = 0; square < squares->count && size / 2 > REACH; square++) {
        sum_energy(squares->pixels + square * side * side, side, energy + side * side, energy);
        for (int y = 0; y + size <= side; y++)
            for (int x = 0; x + size <= side; x++) {
                const float *centre = energy + (y + size / 2) * side + x + size / 2;
                if (is_peak(centre, side))
                    g_array_append_val(peaks, ((Peak){square, x, y, *centre}));
            }
    }
    g_array_sort(peaks, by_falling_energy);
    return g_array_set_size(peaks, MIN(peaks->len, most));
}

/* The patches have unit norm, and a taper that leaves about one letter of a page in view. */
static gboolean survey_peaks(Survey *survey, const SdSquares *squares, int size, guint most,
                             GError **error)
{
    SD_SERIAL_BLAS;
    survey->peaks = find_peaks(squares, size, most);
    const int count = survey->count = (int)survey->peaks->len, taps = size * size,
              side = squares->side;
    survey->patches = sd_floats_new((gsize)count * (taps + count), error);
    if (!survey->patches)
        return FALSE;
    g_autofree float *taper = g_new(float, size);
    for (int i = 0; i < size; i++)
        taper[i] = powf(sinf((float)G_PI * ((float)i + 0.5f) / (float)size), 4);
    for (int i = 0; i < count; i++) {
        const Peak peak = g_array_index(survey->peaks, Peak, i);
        const float *corner = squares->pixels + (peak.square * side + peak.y) * side + peak.x;
        float *patch = survey->patches + i * taps;
        for (int y = 0; y < size; y++)
            for (int x = 0; x < size; x++)
                patch[y * size + x] = taper[y] * taper[x] * corner[y * side + x];
        sd_filter_normalise(patch, size);
    }
    survey->correlations = survey->patches + count * taps;
    if (count > 0)
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, count, count, taps, 1, survey->patches,
                    taps, survey->patches, taps, 0, survey->correlations, count);
    return TRUE;
}

/* Of the peaks whose mark is `marked`, how many repeat this one. It counts as its own repeat. */
static int count_repeats(const Survey *survey, int peak, const gboolean *marks, gboolean marked)
{
    const float *correlations = survey->correlations + peak * survey->count;
    int repeats = 0;
    for (int i = 0; i < survey->count; i++)
        repeats += (marks[i] == marked) & (correlations[i] > SAME);
    return repeats;
}

/* The peak whose unclaimed repeats hold the most energy, or −1 if none has enough of them. */
static int best_peak(const Survey *survey, const gboolean *claimed)
{
    int best = -1;
    float most = 0;
    for (int i = 0; i < survey->count; i++) {
        const int repeats = claimed[i] ? 0 : count_repeats(survey, i, claimed, FALSE);
        const float energy = (float)repeats * g_array_index(survey->peaks, Peak, i).energy;
        if (repeats >= REPEATS_TO_PLANT && energy > most) {
            most = energy;
            best = i;
        }
    }
    return best;
}

gboolean sd_motifs_plant(SdModel *model, const SdSquares *squares, GError **error)
{
    g_auto(Survey) survey = {0};
    if (!survey_peaks(&survey, squares, model->size, PEAKS_TO_PLANT, error))
        return FALSE;
    const int taps = model->size * model->size;
    gboolean claimed[PEAKS_TO_PLANT] = {0};
    for (int filter = model->count - 1; (float)filter >= GENERIC_SHARE * (float)model->count;
         filter--) {
        const int best = best_peak(&survey, claimed);
        if (best < 0)
            break;
        float *motif = memset(sd_filter_at(model, filter), 0, sizeof(float) * taps);
        for (int i = 0; i < survey.count; i++) {
            const float correlation = survey.correlations[best * survey.count + i];
            for (int tap = 0; correlation > SAME && tap < taps; tap++)
                motif[tap] += survey.patches[i * taps + tap];
            claimed[i] |= correlation > SIMILAR;
        }
        sd_filter_normalise(motif, model->size);
    }
    return TRUE;
}

/* What occurs only once or twice, such as a face, is not kept; nor is where anything lay. */
gboolean sd_motifs_keep(SdModel *model, const SdSquares *squares, const GPtrArray *windows,
                        GError **error)
{
    g_auto(Survey) survey = {0};
    if (!survey_peaks(&survey, squares, SD_MOTIF_SIDE, PEAKS_TO_KEEP, error))
        return FALSE;
    guint8 *next = model->motifs = g_malloc(SD_MOST_MOTIFS * SD_MOTIF_SIDE * SD_MOTIF_SIDE);
    gboolean kept[PEAKS_TO_KEEP] = {0};
    for (int i = 0; i < survey.count && model->motif_count < SD_MOST_MOTIFS; i++) {
        const Peak peak = g_array_index(survey.peaks, Peak, i);
        const SdPlanes *window = windows->pdata[peak.square];
        const int alike = count_repeats(&survey, i, kept, TRUE);
        kept[i] = alike < MOST_KEPT_ALIKE &&
                  alike + count_repeats(&survey, i, kept, FALSE) >= REPEATS_TO_KEEP &&
                  peak.x + SD_MOTIF_SIDE <= window->rect.width &&
                  peak.y + SD_MOTIF_SIDE <= window->rect.height;
        for (int y = peak.y; kept[i] && y < peak.y + SD_MOTIF_SIDE; y++)
            for (int x = peak.x; x < peak.x + SD_MOTIF_SIDE; x++)
                *next++ = (guint8)lrintf(255 * CLAMP(window->data[y * window->stride + x], 0, 1));
        model->motif_count += kept[i];
    }
    return TRUE;
}
