/* The meter's second and third steps: pooling the cells of a sample, and reading the blocks. */
#include "meter/layers.h"

#include <math.h>

enum {
    /* Two 3×3 convolutions see this many cells each way. */
    REACH = 2,
    /* Cells vote on the picture in two ballots, and in a third for their own tone. The channel
     * after a ballot's votes is the weight that the cell gives them. */
    BALLOTS = 2,
    VOTE_CHANNELS = 32,
    TONE_BALLOT = BALLOTS * (VOTE_CHANNELS + 1),
};

/* These are those of train/meter.py. */
static const float LEAST_TURNOUT = 1e-3f;
static const float LOG_UNIT = 3, LOG_ORIGIN = -9;
static const float LEAST_LIFT[] = {0, 0.03f}, MOST_LIFT[] = {0.06f, 0.3f};
static const float MOST_PICTURE_POLICY = 0.7f, MOST_LOCAL_POLICY = 0.45f;

static SdMaps new_outputs(SdArena *arena, int layer, int places)
{
    return sd_maps_new(arena, sd_meter_layers()[layer].outputs, places, 0);
}

static void run(int layer, SdMaps in, SdMaps out, SdLayerFlags flags)
{
    sd_layer_run(&sd_meter_layers()[layer], in, out, flags);
}

/* The cells of `grid`, each knowing its surroundings, but for those within REACH of its border.
 * Past the image's bounds the last cell is repeated. The maps have no data if memory ran out. */
static SdMaps look_around(const SdPlanes *descriptions, SdRect bounds, SdRect grid, SdArena *arena)
{
    const SdLayer *layers = sd_meter_layers();
    const SdMaps hidden = new_outputs(arena, LAYER_NEAR_IN, grid.width * grid.height);
    const SdMaps cells = sd_maps_new(arena, CELL_CHANNELS, hidden.places, grid.width);
    if (!cells.data)
        return cells;
    for (int channel = 0; channel < CELL_CHANNELS; channel++) {
        float *to = sd_maps_row(cells, channel);
        for (int y = grid.y; y < grid.y + grid.height; y++) {
            const float *row =
                sd_planes_at(descriptions, channel, 0, CLAMP(y, 0, bounds.height - 1));
            for (int x = grid.x; x < grid.x + grid.width; x++)
                *to++ = row[CLAMP(x, 0, bounds.width - 1)];
        }
    }
    for (int layer = LAYER_NEAR_IN; layer <= LAYER_FAR_IN; layer += 2) {
        sd_layer_convolve(&layers[layer], cells, grid.width, hidden, SD_LAYER_RECTIFY);
        run(layer + 1, hidden, cells, SD_LAYER_ADD);
    }
    return cells;
}

/* The tone at or below a brightness, and the share that goes to the next one. */
static int find_tone(float brightness, float *share)
{
    const float place = sqrtf(CLAMP(brightness, 0, 1)) * (TONES - 1);
    const int tone = MIN((int)place, TONES - 2);
    *share = place - (float)tone;
    return tone;
}

/* Adds one cell's votes to the weighted sums, and its weight to the one after them. */
static void cast(SdMaps ballot, int place, float share, float *sums)
{
    const int votes = ballot.channels - 1;
    const float weight = share / (1 + expf(-sd_maps_row(ballot, votes)[place]));
    for (int i = 0; i < votes; i++)
        sums[i] += weight * sd_maps_row(ballot, i)[place];
    sums[votes] += weight;
}

/* From those sums to the weighted means, and the logarithm of the turnout. */
static void tally(const float *sums, SdMaps out, int place)
{
    const int votes = out.channels - 1;
    const float turnout = sums[votes] + LEAST_TURNOUT, reciprocal = 1 / turnout;
    for (int i = 0; i < votes; i++)
        sd_maps_row(out, i)[place] = sums[i] * reciprocal;
    sd_maps_row(out, votes)[place] = logf(turnout) / 3;
}

static float cell_brightness(const SdPlanes *descriptions, int x, int y)
{
    float sum = 0;
    for (int i = 0; i < CELL_SIDE * CELL_SIDE; i++)
        sum += *sd_planes_at(descriptions, sd_block_plane(BLOCK_CHANNELS, 0, 0) + i, x, y);
    return sum / (CELL_SIDE * CELL_SIDE);
}

static void count_votes(const SdPlanes *descriptions, SdMaps votes, SdMeterContext *context,
                        SdMaps tallies)
{
    const SdRect rect = descriptions->rect;
    const float each = 1 / (float)(rect.width * rect.height);
    const SdMaps on_tone = sd_maps_part(votes, TONE_BALLOT, TONE_CHANNELS + 1);
    float sums[BALLOTS][VOTE_CHANNELS + 1] = {0};
    for (int y = 0; y < rect.height; y++)
        for (int x = 0; x < rect.width; x++) {
            const int place = (y + REACH) * (rect.width + 2 * REACH) + x + REACH;
            for (int i = 0; i < BALLOTS; i++)
                cast(sd_maps_part(votes, i * (VOTE_CHANNELS + 1), VOTE_CHANNELS + 1), place, each,
                     sums[i]);
            float share;
            const int tone = find_tone(cell_brightness(descriptions, x, y), &share);
            cast(on_tone, place, each * (1 - share), context->tones[tone]);
            cast(on_tone, place, each * share, context->tones[tone + 1]);
        }
    for (int i = 0; i < BALLOTS; i++)
        tally(sums[i], sd_maps_part(tallies, i * (VOTE_CHANNELS + 1), VOTE_CHANNELS + 1), 0);
}

static void write_verdict(SdMaps whole, SdMaps policy, SdMeterVerdict *verdict)
{
    int channel = 0;
    for (int level = 0; level < SD_METER_LEVELS; level++)
        for (int i = 0; i < SD_MAX_PLANES * SD_SPECTRUM_BINS; i++)
            verdict->shapes[level][i / SD_SPECTRUM_BINS][i % SD_SPECTRUM_BINS] =
                *sd_maps_row(whole, channel++);
    verdict->tilt = *sd_maps_row(whole, channel++);
    for (int end = 0; end < 2; end++)
        verdict->clipped_sigma[end] =
            expf(fminf(*sd_maps_row(whole, channel++) + LOG_ORIGIN / 2, 0));
    for (int i = 0; i < 2; i++)
        verdict->lift[i] =
            LEAST_LIFT[i] + MOST_LIFT[i] / (1 + expf(-*sd_maps_row(whole, channel++)));
    for (int chroma = 0; chroma < 2; chroma++) {
        float bands[3];
        for (int band = 0; band < 3; band++)
            bands[band] =
                expf(MOST_PICTURE_POLICY * tanhf(*sd_maps_row(policy, 3 * chroma + band)));
        verdict->threshold_factor[chroma] = (SdEmphasis){bands[0], bands[1], bands[2]};
    }
}

gboolean sd_meter_pool(const SdPlanes *descriptions, SdMeterContext *context,
                       SdMeterVerdict *verdict, GError **error)
{
    g_auto(SdArena) arena = {0};
    const SdRect rect = descriptions->rect;
    const SdMaps cells = look_around(descriptions, rect, sd_rect_grow(rect, REACH), &arena);
    const SdMaps votes = new_outputs(&arena, LAYER_VOTES, cells.places);
    const SdMaps tallies = sd_maps_new(&arena, TONE_BALLOT, 1, 0);
    const SdMaps picture = new_outputs(&arena, LAYER_PICTURE, 1);
    const SdMaps hidden = new_outputs(&arena, LAYER_PICTURE_HIDDEN, 1);
    const SdMaps narrow = new_outputs(&arena, LAYER_PICTURE_OUT, 1);
    const SdMaps whole = new_outputs(&arena, LAYER_SPECTRA, 1);
    const SdMaps shared = new_outputs(&arena, LAYER_CONTEXT, 1);
    const SdMaps policy_hidden = new_outputs(&arena, LAYER_PICTURE_POLICY_IN, 1);
    const SdMaps policy = new_outputs(&arena, LAYER_PICTURE_POLICY_OUT, 1);
    if (!sd_arena_check(&arena, error))
        return FALSE;

    *context = (SdMeterContext){0};
    run(LAYER_VOTES, cells, votes, SD_LAYER_PLAIN);
    count_votes(descriptions, votes, context, tallies);
    run(LAYER_PICTURE, tallies, picture, SD_LAYER_RECTIFY);
    run(LAYER_PICTURE_HIDDEN, picture, hidden, SD_LAYER_RECTIFY);
    for (int channel = 0; channel < picture.channels; channel++)
        *sd_maps_row(picture, channel) += *sd_maps_row(hidden, channel);
    run(LAYER_CONTEXT, picture, shared, SD_LAYER_PLAIN);
    for (int channel = 0; channel < CELL_CHANNELS; channel++)
        context->cells[channel] = *sd_maps_row(shared, channel);

    run(LAYER_PICTURE_OUT, picture, narrow, SD_LAYER_PLAIN);
    run(LAYER_SPECTRA, narrow, whole, SD_LAYER_PLAIN);
    run(LAYER_PICTURE_POLICY_IN, picture, policy_hidden, SD_LAYER_RECTIFY);
    run(LAYER_PICTURE_POLICY_OUT, policy_hidden, policy, SD_LAYER_PLAIN);
    write_verdict(whole, policy, verdict);
    return TRUE;
}

/* Where a row or a column of blocks lies among the cells. */
typedef struct {
    int cell, within;  /* its own cell, and its place in it */
    int before, after; /* the cells whose centres it lies between, from the grid's start */
    float share;       /* of the second */
} Placing;

static Placing *place_blocks(int first, int count, int grid_start, int cells)
{
    Placing *placings = g_new(Placing, count);
    for (int i = 0; i < count; i++) {
        const int block = CLAMP(first + i, 0, CELL_SIDE * cells - 1);
        const float centre = MAX(((float)block + 0.5f) / CELL_SIDE - 0.5f, 0);
        const int before = (int)centre;
        placings[i] = (Placing){block / CELL_SIDE, block % CELL_SIDE, before - grid_start,
                                MIN(before + 1, cells - 1) - grid_start, centre - (float)before};
    }
    return placings;
}

typedef struct {
    SdRect cells, blocks;
    Placing *columns, *rows;
} Grids;

static void gather_blocks(const SdPlanes *descriptions, const Grids *grids, SdMaps blocks)
{
    const int plane_size = descriptions->rect.height * descriptions->stride;
    for (int channel = 0; channel < blocks.channels; channel++) {
        float *to = sd_maps_row(blocks, channel);
        for (const Placing *row = grids->rows; row < grids->rows + grids->blocks.height; row++) {
            const float *from =
                sd_planes_at(descriptions, sd_block_plane(channel, 0, row->within), 0, row->cell);
            for (int x = 0; x < grids->blocks.width; x++)
                *to++ = from[grids->columns[x].within * plane_size + grids->columns[x].cell];
        }
    }
}

/* Interpolates linearly from the cells' centres to the blocks': across, and then down. */
static void spread_cells(SdMaps cells, const Grids *grids, float *across, SdMaps blocks)
{
    const int width = grids->blocks.width;
    for (int channel = 0; channel < cells.channels; channel++) {
        for (int y = REACH; y < grids->cells.height - REACH; y++) {
            const float *from = sd_maps_row(cells, channel) + y * grids->cells.width;
            for (int x = 0; x < width; x++) {
                const Placing at = grids->columns[x];
                across[y * width + x] =
                    from[at.before] + at.share * (from[at.after] - from[at.before]);
            }
        }
        for (int y = 0; y < grids->blocks.height; y++) {
            const Placing at = grids->rows[y];
            const float *upper = across + at.before * width, *lower = across + at.after * width;
            float *restrict to = sd_maps_row(blocks, channel) + y * width;
            for (int x = 0; x < width; x++)
                to[x] = upper[x] + at.share * (lower[x] - upper[x]);
        }
    }
}

static void look_up_tones(const SdMeterContext *context, const float *brightness, SdMaps tones)
{
    for (int place = 0; place < tones.places; place++) {
        float share, sums[TONE_CHANNELS + 1];
        const int tone = find_tone(brightness[place], &share);
        for (int i = 0; i <= TONE_CHANNELS; i++)
            sums[i] = (1 - share) * context->tones[tone][i] + share * context->tones[tone + 1][i];
        tally(sums, tones, place);
    }
}

static void write_readings(const SdPlanes *descriptions, SdMaps variances, SdMaps policy,
                           const float *brightness, SdPlanes *out)
{
    const SdRect rect = out->rect;
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++) {
            const int place = (y - rect.y + 1) * (rect.width + 2) + x - rect.x + 1;
            const float drawn =
                *sd_planes_at(descriptions, DRAWN_PLANE, x / CELL_SIDE, y / CELL_SIDE);
            for (int i = 0; i < 2 * SD_METER_LEVELS; i++) {
                /* Training cannot tell what lies under its floor from nothing. */
                const float logarithm = LOG_UNIT * sd_maps_row(variances, i)[place] + LOG_ORIGIN;
                const float variance =
                    expf(MIN(logarithm, 2)) - SD_METER_FLOOR / (float)(1 << i / 2);
                *sd_planes_at(out, SD_READING_VARIANCE + i, x, y) = (1 - drawn) * MAX(variance, 0);
            }
            for (int i = 0; i < 2; i++) {
                const float doubled = expf(2 * CLAMP(sd_maps_row(policy, i)[place], -9, 9));
                *sd_planes_at(out, SD_READING_THRESHOLD_FACTOR + i, x, y) =
                    expf(MOST_LOCAL_POLICY * (doubled - 1) / (doubled + 1));
            }
            *sd_planes_at(out, SD_READING_BRIGHTNESS, x, y) = brightness[place];
        }
}

gboolean sd_meter_read(const SdPlanes *descriptions, SdRect cells, const SdMeterContext *context,
                       SdPlanes *readings, GError **error)
{
    const SdRect rect = readings->rect;
    const SdRect covered = sd_rect_cells(rect, CELL_SIDE, 0);
    Grids grids = {sd_rect_grow(covered, SD_READ_MARGIN), sd_rect_grow(rect, 1)};
    const int places = grids.blocks.width * grids.blocks.height;
    g_auto(SdArena) arena = {0};
    const SdMaps around = look_around(descriptions, cells, grids.cells, &arena);
    const SdMaps judged = new_outputs(&arena, LAYER_JUDGE_IN, around.places);
    const SdMaps narrow = new_outputs(&arena, LAYER_JUDGE_OUT, around.places);
    const SdMaps across = sd_maps_new(&arena, 1, grids.blocks.width * grids.cells.height, 0);
    const SdMaps blocks = sd_maps_new(&arena, BLOCK_CHANNELS + 1, places, grids.blocks.width);
    const SdMaps tones = sd_maps_new(&arena, TONE_CHANNELS + 1, places, 0);
    const SdMaps local = sd_maps_new(&arena, 2 * narrow.channels, places, 0);
    const SdMaps variances = new_outputs(&arena, LAYER_VARIANCE, places);
    const SdMaps policy_hidden = new_outputs(&arena, LAYER_LOCAL_POLICY_IN, places);
    const SdMaps policy = new_outputs(&arena, LAYER_LOCAL_POLICY_OUT, places);
    if (!sd_arena_check(&arena, error))
        return FALSE;
    g_autofree Placing *columns = grids.columns =
        place_blocks(grids.blocks.x, grids.blocks.width, grids.cells.x, cells.width);
    g_autofree Placing *rows = grids.rows =
        place_blocks(grids.blocks.y, grids.blocks.height, grids.cells.y, cells.height);

    for (int channel = 0; channel < CELL_CHANNELS; channel++)
        for (int place = 0; place < judged.places; place++)
            sd_maps_row(judged, channel)[place] = context->cells[channel];
    run(LAYER_JUDGE_IN, around, judged, SD_LAYER_ADD | SD_LAYER_RECTIFY);
    run(LAYER_JUDGE_OUT, judged, narrow, SD_LAYER_PLAIN);

    const SdMaps first = sd_maps_part(local, 0, narrow.channels);
    const float *brightness = sd_maps_row(blocks, BLOCK_CHANNELS);
    spread_cells(narrow, &grids, across.data, first);
    gather_blocks(descriptions, &grids, blocks);
    sd_layer_convolve(&sd_meter_layers()[LAYER_LOCAL], sd_maps_part(blocks, 0, BLOCK_CHANNELS),
                      grids.blocks.width, first, SD_LAYER_ADD);
    look_up_tones(context, brightness, tones);
    run(LAYER_TONE, tones, first, SD_LAYER_ADD | SD_LAYER_RECTIFY);
    run(LAYER_LOCAL_HIDDEN, first, sd_maps_part(local, first.channels, first.channels),
        SD_LAYER_RECTIFY);

    run(LAYER_VARIANCE, local, variances, SD_LAYER_PLAIN);
    run(LAYER_LOCAL_POLICY_IN, local, policy_hidden, SD_LAYER_RECTIFY);
    run(LAYER_LOCAL_POLICY_OUT, policy_hidden, policy, SD_LAYER_PLAIN);
    write_readings(descriptions, variances, policy, brightness, readings);
    return TRUE;
}

typedef struct {
    SdRect cells;
    const SdMeterContext *context;
} Reader;

static gboolean read_tile(const void *data, SdPlanes *const *in, SdPlanes *out, GError **error)
{
    const Reader *reader = data;
    return sd_meter_read(in[0], reader->cells, reader->context, out, error);
}

SdStage sd_meter_read_stage(SdStage *descriptions, SdRect cells, const SdMeasurement *measurement)
{
    const Reader reader = {cells, measurement->context};
    return (SdStage){.level = SD_BLOCK_LEVEL,
                     .planes = SD_READING_PLANES,
                     .inputs = {{descriptions, SD_READ_MARGIN}},
                     .run = read_tile,
                     .data = g_memdup2(&reader, sizeof reader),
                     .free_data = g_free};
}
