#include "defects/specks.h"
#include "base/order.h"

#include <math.h>

enum {
    LAYER_COUNT = 3,
    /* The network gives log-odds for the 3×3 pixels around an outlier. */
    CENTRE = 4,
    STROKE_LENGTH = 4,
    BATCH = 4 * SD_PLACE_RUN,
    /* The most outliers in a window, and the most pixels in all, that the analysis looks at. */
    MOST_SURVEYED = 4096,
    ROUGHNESS_SAMPLES = 16384,
};

/* An outlier is this many standard deviations of the noise high, within these limits. */
static const float LEAST_IN_SIGMAS = 4.2f;
static const float LOWEST = 0.08f, HIGHEST = 0.45f;
/* The network's log-odds are for a picture in which half of the outliers are faults. A picture's
 * own share moves them within these limits, which lean towards keeping detail. */
static const float LEAST_PRIOR = -6, MOST_PRIOR = 0.5f;
/* Only in a picture this full of faults is one mended that lies among strokes. */
static const float PRIOR_AMONG_STROKES = -2;
/* In finding that share, each outlier's log-odds count this much lower. Otherwise hundreds of
 * doubtful stars would vouch for one another. */
static const float DOUBT = 2.5f;
/* Against the outlier's height: the root mean square misfit of a tent, its rise two pixels
 * out, and the other two channels at its centre. */
static const float TENT_MISFIT = 0.04f, TENT_SKIRT = 0.018f, TENT_OTHERS = 0.12f;
/* A picture has salt and pepper if this share of its pixels are faults at black or at white. */
static const float PEPPERED_SHARE = 0.002f;
/* Of a faulty pixel's channels, those that are off by this share of the worst are replaced. */
static const float FAULTY_CHANNEL = 0.3f;

static const SdLayer *layers(void)
{
    static SdLayer list[LAYER_COUNT];
    static gsize loaded;
    if (g_once_init_enter(&loaded)) {
        sd_layers_load("specks", list, LAYER_COUNT);
        g_once_init_leave(&loaded, TRUE);
    }
    return list;
}

/* For white noise, the median size of a second difference is 0.6745·√6·σ. */
float sd_specks_least(const GPtrArray *windows, int channels)
{
    g_autofree float *sizes = g_new(float, ROUGHNESS_SAMPLES);
    int count = 0;
    for (guint i = 0; i < windows->len; i++) {
        const SdPlanes *window = windows->pdata[i];
        const SdRect rect = window->rect;
        const gint64 width = rect.width - 2, area = width * rect.height;
        const gint64 share = MIN(ROUGHNESS_SAMPLES / windows->len, area);
        for (gint64 n = 0; n < share; n++) {
            const gint64 place = n * area / share;
            const float *at =
                sd_planes_at(window, (int)(n % channels), rect.x + (int)(place % width),
                             rect.y + (int)(place / width));
            sizes[count] = fabsf(at[0] - 2 * at[1] + at[2]);
            count += !isnan(sizes[count]);
        }
    }
    const float sigma = count ? sd_median(sizes, count) / 1.652f : 0;
    return CLAMP(LEAST_IN_SIGMAS * sigma, LOWEST, HIGHEST);
}

typedef struct {
    SdPoint at;
    float odds[9]; /* logarithms */
    gboolean among_strokes, saturated;
} Verdict;

/* Whether a channel of this pixel is black or white, while few of its neighbours are near that. */
static gboolean is_saturated_alone(const SdPlanes *planes, int channels, SdPoint at, float least)
{
    for (int c = 0; c < channels; c++) {
        const float *pixel = sd_planes_at(planes, c, at.x, at.y);
        if (*pixel != 0 && !(fabsf(*pixel - 1) < 1e-3f))
            continue;
        int near = 0;
        for (int i = 0; i < 9; i++) {
            const float other = pixel[(i / 3 - 1) * planes->stride + i % 3 - 1];
            near += i != CENTRE && !(fabsf(other - *pixel) > least);
        }
        if (near <= 1)
            return TRUE;
    }
    return FALSE;
}

/* Whether thin lines of the outlier's own kind lie near it, as letters do near a full stop. The
 * network knows common fonts only, and a lost decimal point is worse than a speck. */
static gboolean is_among_strokes(const SdPlanes *planes, int channels, SdPoint at)
{
    const int steps[] = {1, planes->stride}, reach = SD_SPECK_SIGHT - 2;
    const float *centre = sd_planes_at(planes, 0, at.x, at.y);
    float paper = 0, ink = 0;
    for (int c = 0; c < channels; c++) {
        const float *pixel = sd_planes_at(planes, c, at.x, at.y);
        float around[] = {pixel[-2], pixel[2], pixel[-2 * steps[1]], pixel[2 * steps[1]]};
        const float median = sd_median(around, G_N_ELEMENTS(around));
        if (fabsf(*pixel - median) > fabsf(ink)) {
            centre = pixel;
            paper = median;
            ink = *pixel - median;
        }
    }
    for (int way = 0; way < 2; way++)
        for (int line = -reach; line <= reach; line++) {
            const int along = steps[way], across = steps[!way];
            for (int i = -SD_SPECK_SIGHT, run = 0; i <= SD_SPECK_SIGHT; i++) {
                const float *pixel = centre + line * across + i * along;
                const float beside = (pixel[-2 * across] + pixel[2 * across]) / 2;
                const gboolean inked = (*pixel - paper) * ink > 0.5f * ink * ink &&
                                       (*pixel - beside) * ink > 0.35f * ink * ink;
                run = inked ? run + 1 : 0;
                if (run == STROKE_LENGTH)
                    return TRUE;
            }
        }
    return FALSE;
}

/* Linear interpolation spreads a hot red or blue site into a tent of 3×3, in that colour alone. A
 * lens makes no such shape, but the network cannot tell it from a small coloured light. */
static gboolean is_tent(SdMaps inputs, int outlier)
{
    float misfit = 0, skirt = 0;
    for (int y = -3; y <= 3; y++)
        for (int x = -3; x <= 3; x++) {
            const float tent = (float)(MAX(2 - abs(x), 0) * MAX(2 - abs(y), 0)) / 4;
            for (int i = 0; i < 3; i++) {
                const float error =
                    sd_maps_row(inputs, sd_speck_input(i, x, y))[outlier] - (i ? 0 : tent);
                misfit += error * error / (3 * 7 * 7);
            }
            const int ring = MAX(abs(x), abs(y));
            const float share = ring == 2 ? 1.0f / 16 : ring == 3 ? -1.0f / 24 : 0;
            skirt += share * sd_maps_row(inputs, sd_speck_input(0, x, y))[outlier];
        }
    const float others = fabsf(sd_maps_row(inputs, sd_speck_input(1, 0, 0))[outlier]) +
                         fabsf(sd_maps_row(inputs, sd_speck_input(2, 0, 0))[outlier]);
    return misfit < TENT_MISFIT * TENT_MISFIT && skirt < TENT_SKIRT && others < TENT_OTHERS;
}

/* Appends a Verdict for each of the outliers, but for those near an invalid pixel. */
static gboolean judge(const SdPlanes *planes, int channels, float least, const GArray *outliers,
                      GArray *verdicts, GError **error)
{
    if (outliers->len == 0)
        return TRUE;
    g_auto(SdArena) arena = {0};
    SdMaps maps[LAYER_COUNT + 1];
    for (int i = 0; i <= LAYER_COUNT; i++)
        maps[i] = sd_maps_new(&arena, i ? layers()[i - 1].outputs : SD_SPECK_INPUTS, BATCH, 0);
    if (!sd_arena_check(&arena, error))
        return FALSE;

    for (guint first = 0; first < outliers->len; first += BATCH) {
        const SdPoint *points = &g_array_index(outliers, SdPoint, first);
        const int count = (int)MIN(BATCH, outliers->len - first);
        for (int i = 0; i < count; i++)
            sd_outlier_kernels()->describe(planes, channels, points[i], least, maps[0].data + i,
                                           maps[0].stride);
        for (int i = 0; i < LAYER_COUNT; i++) {
            maps[i + 1].places = count;
            sd_layer_run(&layers()[i], maps[i], maps[i + 1],
                         i + 1 < LAYER_COUNT ? SD_LAYER_RECTIFY : SD_LAYER_PLAIN);
        }
        for (int i = 0; i < count; i++) {
            Verdict verdict = {points[i]};
            float sum = 0;
            for (int input = 0; input < SD_SPECK_INPUTS; input++)
                sum += sd_maps_row(maps[0], input)[i];
            const gboolean tent = is_tent(maps[0], i);
            for (int pixel = 0; pixel < 9; pixel++)
                verdict.odds[pixel] =
                    tent ? -2 * LEAST_PRIOR : sd_maps_row(maps[LAYER_COUNT], pixel)[i];
            if (isnan(sum))
                continue;
            verdict.among_strokes =
                verdict.odds[CENTRE] > 0 && is_among_strokes(planes, channels, verdict.at);
            verdict.saturated = is_saturated_alone(planes, channels, verdict.at, least);
            g_array_append_val(verdicts, verdict);
        }
    }
    return TRUE;
}

/* The log-odds of the share of outliers that are faults, by expectation–maximisation. Two outliers
 * that are none are counted in, so that a few doubtful ones prove nothing. */
static float find_prior(const GArray *verdicts)
{
    g_autofree float *odds = g_new(float, verdicts->len + 1);
    for (guint i = 0; i < verdicts->len; i++) {
        const Verdict *verdict = &g_array_index(verdicts, Verdict, i);
        odds[i] = verdict->among_strokes ? 0 : expf(CLAMP(verdict->odds[CENTRE] - DOUBT, -20, 20));
    }
    float prior = 0.1f;
    for (int round = 0; round < 12; round++) {
        float faults = 0;
        for (guint i = 0; i < verdicts->len; i++)
            faults += odds[i] * prior / (odds[i] * prior + 1);
        prior = faults / ((float)verdicts->len + 2 - faults);
    }
    return CLAMP(logf(prior + 1e-9f), LEAST_PRIOR, MOST_PRIOR);
}

gboolean sd_specks_find(const GPtrArray *windows, int channels, SdSpecks *specks, GError **error)
{
    layers(); /* loads them before any worker starts */
    specks->least = sd_specks_least(windows, channels);
    g_autoptr(GArray) verdicts = g_array_new(FALSE, FALSE, sizeof(Verdict));
    double outlier_share = 0;
    for (guint i = 0; i < windows->len; i++) {
        const SdPlanes *window = windows->pdata[i];
        g_autoptr(GArray) outliers = g_array_new(FALSE, FALSE, sizeof(SdPoint));
        sd_outlier_kernels()->find(window, channels, sd_rect_grow(window->rect, -SD_SPECK_SIGHT),
                                   specks->least, outliers);
        outlier_share +=
            (double)outliers->len / window->rect.width / window->rect.height / windows->len;
        const guint count = MIN(outliers->len, MOST_SURVEYED / windows->len);
        for (guint kept = 0; kept < count; kept++)
            g_array_index(outliers, SdPoint, kept) =
                g_array_index(outliers, SdPoint, (gsize)kept * outliers->len / count);
        if (!judge(window, channels, specks->least, g_array_set_size(outliers, count), verdicts,
                   error))
            return FALSE;
    }
    specks->prior = find_prior(verdicts);
    int saturated = 0;
    for (guint i = 0; i < verdicts->len; i++) {
        const Verdict *each = &g_array_index(verdicts, Verdict, i);
        saturated +=
            each->saturated && !each->among_strokes && each->odds[CENTRE] + specks->prior > 0;
    }
    specks->peppered = outlier_share * saturated > PEPPERED_SHARE * verdicts->len;
    return TRUE;
}

/* Which pixels of a rectangle are faulty. */
typedef struct {
    SdRect rect;
    guint8 *marks;
} Faults;

static guint8 *mark_at(const Faults *faults, int x, int y)
{
    return faults->marks + (y - faults->rect.y) * faults->rect.width + x - faults->rect.x;
}

/* Marks a pixel, and lists it for repair if it lies in `rect`. */
static void mark(const Faults *faults, SdPoint at, SdRect rect, GArray *faulty)
{
    if (!*mark_at(faults, at.x, at.y) && sd_rect_intersect((SdRect){at.x, at.y, 1, 1}, rect).width)
        g_array_append_val(faulty, at);
    *mark_at(faults, at.x, at.y) = TRUE;
}

/* A faulty pixel takes the median of its sound neighbours, from further out if it has few. */
static void replace(const SdPlanes *in, const Faults *faults, SdPoint at, SdPlanes *out)
{
    float sound[3][24], medians[3], errors[3], worst = 0;
    int count = 0;
    for (int reach = 1; reach <= 2 && count < 3; reach++)
        for (int y = at.y - reach; y <= at.y + reach; y++)
            for (int x = at.x - reach; x <= at.x + reach; x++) {
                if (MAX(abs(x - at.x), abs(y - at.y)) < reach || *mark_at(faults, x, y))
                    continue;
                for (int c = 0; c < out->count; c++)
                    sound[c][count] = *sd_planes_at(in, c, x, y);
                count++;
            }
    for (int c = 0; count && c < out->count; c++) {
        medians[c] = sd_median(sound[c], count);
        errors[c] = fabsf(*sd_planes_at(in, c, at.x, at.y) - medians[c]);
        worst = MAX(worst, errors[c]);
    }
    for (int c = 0; count && c < out->count; c++)
        if (errors[c] > FAULTY_CHANNEL * worst)
            *sd_planes_at(out, c, at.x, at.y) = medians[c];
}

gboolean sd_specks_mend(const SdSpecks *specks, const SdPlanes *in, SdPlanes *out, GError **error)
{
    const SdRect rect = out->rect, searched = sd_rect_grow(rect, SD_SPECK_MARGIN - SD_SPECK_SIGHT);
    g_autoptr(GArray) outliers = g_array_new(FALSE, FALSE, sizeof(SdPoint));
    g_autoptr(GArray) verdicts = g_array_new(FALSE, FALSE, sizeof(Verdict));
    sd_outlier_kernels()->find(in, out->count, searched, specks->least, outliers);
    if (!judge(in, out->count, specks->least, outliers, verdicts, error))
        return FALSE;

    Faults faults = {sd_rect_grow(searched, 1)};
    g_autofree guint8 *marks = faults.marks =
        g_malloc0((gsize)faults.rect.width * faults.rect.height);
    g_autoptr(GArray) faulty = g_array_new(FALSE, FALSE, sizeof(SdPoint));
    for (guint i = 0; i < verdicts->len; i++) {
        const Verdict *verdict = &g_array_index(verdicts, Verdict, i);
        if (verdict->among_strokes && specks->prior < PRIOR_AMONG_STROKES)
            continue;
        for (int pixel = 0; verdict->odds[CENTRE] + specks->prior > 0 && pixel < 9; pixel++) {
            const SdPoint at = {verdict->at.x + pixel % 3 - 1, verdict->at.y + pixel / 3 - 1};
            if (pixel == CENTRE || verdict->odds[pixel] > 0)
                mark(&faults, at, rect, faulty);
        }
    }
    /* Salt and pepper on an edge or a pattern is no outlier, but its value gives it away. */
    for (int y = searched.y; specks->peppered && y < searched.y + searched.height; y++)
        for (int x = searched.x; x < searched.x + searched.width; x++)
            if (is_saturated_alone(in, out->count, (SdPoint){x, y}, specks->least))
                mark(&faults, (SdPoint){x, y}, rect, faulty);
    for (guint i = 0; i < faulty->len; i++)
        replace(in, &faults, g_array_index(faulty, SdPoint, i), out);
    return TRUE;
}
