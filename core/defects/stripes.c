/* Written for rows. For columns, a line is a column and x and y change places. */
#include "defects/stripes.h"
#include "base/order.h"

#include <math.h>

enum {
    /* A line is sampled in this many segments of this many pixels. */
    MOST_SEGMENTS = 24,
    FEWEST_SEGMENTS = 6,
    SEGMENT = 16,
    /* Lines are read this many at a time, and one such run is the probe. */
    RUN = 256,
    FEWEST_LINES = 64,
    /* The picture's own slope is the mean step over this many lines each way. */
    SLOPE_REACH = 16,
    /* Offsets further apart than the first of these must be unrelated, up to the second. */
    NEAR_LAG = 4,
    FAR_LAG = 24,
};

/* The median size of Gaussian noise, in standard deviations. */
static const float MEDIAN_SIZE = 0.6745f;
/* The variance of the steps must be this many times that of their error. */
static const float LEAST_EVIDENCE = 4;
/* Offsets over this many times the pixels' own noise, or over this height, are the picture's. */
static const float MOST_IN_SIGMAS = 4;
static const float MOST_HEIGHT = 0.1f;
/* Between those lags, the differences of offsets may vary in size by this factor. */
static const float MOST_ORDER = 1.9f;
/* A step of more than this many standard deviations is an edge. */
static const float EDGE_SIGMAS = 3.5f;

typedef struct {
    const SdImage *image;
    const SdEncoding *encoding;
    gboolean columns;
    int lines, length, segments, channels;
} Scan;

/* What one segment shows of the way from the line before to this one. */
typedef struct {
    float steps[3], step, tone; /* `step` is the mean of the channels; NaN if a pixel is invalid */
    float roughness;            /* the mean size of what the step leaves unexplained */
} Segment;

/* The same for a whole line. The last of the four steps is the mean of the channels. */
typedef struct {
    float steps[4];
    float error; /* the variance of these estimates */
    float roughness;
} Line;

static Segment measure_segment(const Scan *scan, const SdPlanes *strip, int line)
{
    const int along = scan->columns ? strip->stride : 1, across = scan->columns ? 1 : strip->stride;
    const float share = 1 / (float)(SEGMENT * scan->channels);
    Segment segment = {0};
    for (int c = 0; c < scan->channels; c++) {
        const float *at = sd_planes_at(strip, c, strip->rect.x, strip->rect.y) + line * across;
        float steps[SEGMENT], sum = 0, tone = 0, roughness = 0;
        for (int i = 0; i < SEGMENT; i++) {
            sum += steps[i] = at[i * along] - at[i * along - across];
            tone += at[i * along] + at[i * along - across];
        }
        for (int i = 0; i < SEGMENT; i++)
            roughness += fabsf(steps[i] - sum / SEGMENT);
        segment.steps[c] = sum / SEGMENT;
        segment.step += share * sum;
        segment.tone += share * tone / 2;
        segment.roughness += share * roughness;
    }
    /* Where nothing varies along the line, as in a border, there is no sensor to be seen. */
    if (segment.roughness == 0)
        segment.step = NAN;
    return segment;
}

static Line measure_line(const Scan *scan, const Segment *segments)
{
    float values[5][MOST_SEGMENTS];
    int count = 0;
    for (const Segment *each = segments; each < segments + scan->segments; each++) {
        for (int c = 0; c < 3; c++)
            values[c][count] = each->steps[c];
        values[3][count] = each->step;
        values[4][count] = each->roughness;
        count += !isnan(each->step);
    }
    if (count < FEWEST_SEGMENTS / 2)
        return (Line){.error = INFINITY};
    Line line = {.roughness = sd_median(values[4], count)};
    for (int c = 0; c < 4; c++)
        line.steps[c] = c < scan->channels || c == 3 ? sd_median(values[c], count) : 0;
    for (int i = 0; i < count; i++)
        values[3][i] = fabsf(values[3][i] - line.steps[3]);
    /* The variance of a median is π/2 times that of a mean. */
    const float spread = sd_median(values[3], count) / MEDIAN_SIZE;
    line.error = (float)G_PI_2 * spread * spread / (float)(count - 1);
    return line;
}

/* Least-squares sums of the segments' steps on their lines', by tone. */
typedef struct {
    double products[SD_STRIPE_TONES], squares[SD_STRIPE_TONES];
    float largest; /* of the steps that count */
} Regression;

static float tone_place(float tone)
{
    return sqrtf(CLAMP(tone, 0, 1)) * (SD_STRIPE_TONES - 1);
}

static void regress(const Scan *scan, const Segment *segments, float step, Regression *regression)
{
    const float largest = regression->largest;
    for (int i = 0; fabsf(step) < largest && i < scan->segments; i++) {
        if (isnan(segments[i].step))
            continue;
        const int tone = (int)(tone_place(segments[i].tone) + 0.5f);
        regression->products[tone] += step * CLAMP(segments[i].step, -2 * largest, 2 * largest);
        regression->squares[tone] += step * step;
    }
}

/* Measures `count` lines from `first` on, each against the one before it. */
static gboolean scan_lines(const Scan *scan, int first, int count, Line *lines,
                           Regression *regression, GError **error)
{
    g_autofree Segment *segments = g_new(Segment, (gsize)count * scan->segments);
    for (int i = 0; i < scan->segments; i++) {
        const int start = (scan->length - SEGMENT) * i / (scan->segments - 1);
        const SdRect rect = scan->columns ? (SdRect){first - 1, start, count + 1, SEGMENT}
                                          : (SdRect){start, first - 1, SEGMENT, count + 1};
        g_autoptr(SdPlanes) strip = sd_planes_read(scan->image, rect, error);
        if (!strip)
            return FALSE;
        sd_encoding_kernels()->to_perceptual(scan->encoding, strip);
        for (int line = 0; line < count; line++)
            segments[line * scan->segments + i] = measure_segment(scan, strip, line + 1);
    }
    for (int line = 0; line < count; line++) {
        lines[line] = measure_line(scan, segments + line * scan->segments);
        regress(scan, segments + line * scan->segments, lines[line].steps[3], regression);
    }
    return TRUE;
}

/* Takes the picture's own slope out of the steps. */
static void remove_slope(Line *lines, int count, float largest)
{
    g_autofree float *sums = g_new0(float, count + 1);
    for (int c = 0; c < 4; c++) {
        for (int i = 0; i < count; i++)
            sums[i + 1] = sums[i] + (fabsf(lines[i].steps[c]) < largest ? lines[i].steps[c] : 0);
        for (int i = 0; i < count; i++) {
            const int from = MAX(i - SLOPE_REACH, 0), to = MIN(i + SLOPE_REACH + 1, count);
            lines[i].steps[c] -= (sums[to] - sums[from]) / (float)(to - from);
        }
    }
}

/* The standard deviation of the change in one channel over `lag` lines, edges aside. */
static float spread_over(const Line *lines, int count, int channel, int lag)
{
    g_autofree float *sizes = g_new0(float, count);
    int measured = 0;
    for (int first = 0; first + lag <= count; first++) {
        float change = 0;
        for (int i = first; i < first + lag; i++)
            change += lines[i].steps[channel];
        sizes[measured] = fabsf(change);
        measured += isfinite(lines[first].error);
    }
    return measured ? sd_median(sizes, measured) / MEDIAN_SIZE : 0;
}

/* The standard deviation of the steps if the lines show banding, and otherwise 0. */
static float test_banding(Line *lines, int count)
{
    float errors[RUN], roughnesses[RUN];
    for (int i = 0; i < count; i++) {
        errors[i] = lines[i].error;
        roughnesses[i] = lines[i].roughness;
    }
    remove_slope(lines, count, INFINITY);
    const float step = spread_over(lines, count, 3, 1), error = sd_median(errors, count);
    if (!(step * step > LEAST_EVIDENCE * error) || step > MOST_HEIGHT * (float)G_SQRT2 ||
        step > MOST_IN_SIGMAS * sd_median(roughnesses, count))
        return 0;

    /* Over more lines, a picture's changes keep growing, and those of a regular pattern dip. */
    float least = INFINITY, most = 0;
    for (int lag = NEAR_LAG; lag <= FAR_LAG; lag++) {
        const float spread = spread_over(lines, count, 3, lag);
        least = MIN(least, spread);
        most = MAX(most, spread);
    }
    return most < MOST_ORDER * least && most < 2 * MOST_ORDER * step ? step : 0;
}

/* Minimises Σ (oᵢ − oᵢ₋₁ − stepᵢ)²/errorᵢ + Σ oᵢ²/variance, a tridiagonal system. */
static void solve_offsets(const Line *lines, int count, int channel, float *offsets)
{
    const float step = spread_over(lines, count, channel, 1) + 1e-9f, variance = step * step / 2;
    g_autofree float *ratios = g_new(float, count);
    float weight = 0, pull = 0;
    for (int i = 0; i < count; i++) {
        const Line *next = &lines[MIN(i + 1, count - 1)];
        const gboolean linked = i + 1 < count && fabsf(next->steps[channel]) < EDGE_SIGMAS * step;
        const float next_weight = linked ? variance / (next->error + 0.01f * variance) : 0;
        const float next_pull = next_weight * next->steps[channel];
        const float pivot = 1 + weight + next_weight - (i ? weight * ratios[i - 1] : 0);
        ratios[i] = next_weight / pivot;
        offsets[i] = (pull - next_pull + (i ? weight * offsets[i - 1] : 0)) / pivot;
        weight = next_weight;
        pull = next_pull;
    }
    for (int i = count - 2; i >= 0; i--)
        offsets[i] += ratios[i] * offsets[i + 1];
}

static void set_gains(const Regression *regression, SdBanding *banding)
{
    /* A tone that the picture lacks takes after those beside it. */
    for (int tone = 0; tone < SD_STRIPE_TONES; tone++) {
        double product = 0, square = 1e-30;
        for (int other = 0; other < SD_STRIPE_TONES; other++) {
            const double nearness = pow(0.02, abs(other - tone));
            product += nearness * regression->products[other];
            square += nearness * regression->squares[other];
        }
        banding->gains[tone] = (float)CLAMP(product / square, 0, 3);
    }
}

static gboolean find_banding(const Scan *scan, SdBanding *banding, const SdJob *job, GError **error)
{
    if (scan->lines < FEWEST_LINES || scan->segments < FEWEST_SEGMENTS)
        return TRUE;
    Line probe[RUN];
    Regression regression = {0};
    const int probed = MIN(RUN, scan->lines - 1);
    if (!scan_lines(scan, (scan->lines - probed + 1) / 2, probed, probe, &regression, error))
        return FALSE;
    regression.largest = EDGE_SIGMAS * test_banding(probe, probed);
    if (regression.largest == 0)
        return TRUE;

    g_autofree Line *lines = g_new0(Line, scan->lines);
    for (int first = 1; first < scan->lines; first += RUN)
        if (g_cancellable_set_error_if_cancelled(job->cancellable, error) ||
            !scan_lines(scan, first, MIN(RUN, scan->lines - first), lines + first, &regression,
                        error))
            return FALSE;
    remove_slope(lines, scan->lines, regression.largest);
    banding->lines = scan->lines;
    banding->offsets = g_new(float, (gsize)scan->channels * scan->lines);
    for (int c = 0; c < scan->channels; c++)
        solve_offsets(lines, scan->lines, c, banding->offsets + c * scan->lines);
    set_gains(&regression, banding);
    return TRUE;
}

gboolean sd_stripes_find(const SdImage *image, const SdEncoding *encoding, SdStripes *stripes,
                         const SdJob *job, GError **error)
{
    for (int columns = 0; columns < 2; columns++) {
        const int length = columns ? image->height : image->width;
        const Scan scan = {image,          encoding,
                           columns,        columns ? image->width : image->height,
                           length,         MIN(length / SEGMENT, MOST_SEGMENTS),
                           image->channels};
        if (!find_banding(&scan, columns ? &stripes->columns : &stripes->rows, job, error))
            return FALSE;
    }
    return TRUE;
}

void sd_stripes_clear(SdStripes *stripes)
{
    g_clear_pointer(&stripes->rows.offsets, g_free);
    g_clear_pointer(&stripes->columns.offsets, g_free);
}

/* A pixel that equals its neighbours in the lines before and after it has no banding. Nor has one
 * that is clipped to black or white. */
static float banding_at(const SdBanding *banding, int channel, int line, float place,
                        const float *above, const float *pixel, const float *below)
{
    if (!banding->offsets || (*above == *pixel && *below == *pixel) || *pixel == 0 || *pixel == 1)
        return 0;
    const int tone = MIN((int)place, SD_STRIPE_TONES - 2);
    const float *gains = banding->gains + tone;
    /* Past the image's edge, the lines are its mirror image. */
    const int mirrored = line < 0 ? -1 - line : MIN(line, 2 * banding->lines - 1 - line);
    return (gains[0] + (place - (float)tone) * (gains[1] - gains[0])) *
           banding->offsets[channel * banding->lines + mirrored];
}

void sd_stripes_remove(const SdStripes *stripes, int channels, SdPlanes *planes)
{
    if (!stripes->rows.offsets && !stripes->columns.offsets)
        return;
    const SdRect rect = planes->rect;
    const gsize size = sizeof(float) * rect.width;
    /* This row and the one before, as they were. */
    g_autofree float *kept = g_malloc(2 * size);
    for (int c = 0; c < channels; c++) {
        memcpy(kept, sd_planes_at(planes, c, rect.x, rect.y), size);
        for (int y = 1; y + 1 < rect.height; y++) {
            float *row = sd_planes_at(planes, c, rect.x, rect.y + y);
            const float *above = kept + (y + 1) % 2 * rect.width, *below = row + planes->stride;
            const float *own = memcpy(kept + y % 2 * rect.width, row, size);
            for (int x = 1; x + 1 < rect.width; x++) {
                const float tone = (2 * own[x] + above[x] + below[x] + own[x - 1] + own[x + 1]) / 6;
                if (isnan(tone))
                    continue;
                const float place = tone_place(tone);
                row[x] -= banding_at(&stripes->rows, c, rect.y + y, place, above + x, own + x,
                                     below + x) +
                          banding_at(&stripes->columns, c, rect.x + x, place, own + x - 1, own + x,
                                     own + x + 1);
            }
        }
    }
}
