/* The meter's first step: from the pixels of each cell to its description. */
#include "base/pixels.h"
#include "meter/features.h"
#include "meter/layers.h"

#include <math.h>

/* A cell that the image's edge cuts is filled with its mirror image, which may lie a cell away. */
enum {
    MARGIN = (1 << SD_CELL_LEVEL) + 4
};

/* For is_drawn(): shares of a block's pixels, and the logarithm of the energy that makes an edge.
 */
static const float LEAST_REPEATED = 0.15f, REPEATED_AT_EDGES = 0.3f, MOST_AT_FLOOR = 0.3f;
static const float EDGE_ENERGY = -4.5f;
static const int EDGE_RINGS = 4;

typedef struct {
    SdEncoding encoding;
    float tilt;
} Describer;

const SdLayer *sd_meter_layers(void)
{
    static SdLayer layers[LAYER_COUNT];
    static gsize loaded;
    if (g_once_init_enter(&loaded)) {
        sd_layers_load("meter", layers, LAYER_COUNT);
        g_once_init_leave(&loaded, TRUE);
    }
    return layers;
}

gboolean sd_meter_features(const SdEncoding *encoding, float tilt, const SdPlanes *planes,
                           SdRect area, const SdMaps features[SD_METER_LEVELS], GError **error)
{
    g_autoptr(SdPlanes) coarse = NULL;
    for (int level = 0;; level++) {
        sd_feature_kernels()->extract(encoding, tilt, planes, area, features[level]);
        if (level + 1 == SD_METER_LEVELS)
            return TRUE;
        area = (SdRect){area.x / 2, area.y / 2, area.width / 2, area.height / 2};
        SdPlanes *halved = sd_planes_new(area, planes->count, error);
        if (!halved)
            return FALSE;
        sd_pixel_kernels()->halve(planes, halved);
        sd_planes_free(coarse);
        planes = coarse = halved;
    }
}

/* Gives the first channels of `coarse` the means of each 2×2 of `fine`, and the next the maxima. */
static void pool_squares(SdMaps fine, int width, SdMaps coarse)
{
    for (int channel = 0; channel < fine.channels; channel++) {
        float *restrict means = sd_maps_row(coarse, channel);
        float *restrict maxima = sd_maps_row(coarse, fine.channels + channel);
        for (int first = 0; first < coarse.places; first += width / 2) {
            const float *upper = sd_maps_row(fine, channel) + 4 * first, *lower = upper + width;
            for (gssize x = 0; x < width / 2; x++) {
                const float a = upper[2 * x], b = upper[2 * x + 1];
                const float c = lower[2 * x], d = lower[2 * x + 1];
                means[first + x] = 0.25f * (a + b + c + d);
                maxima[first + x] = MAX(MAX(a, b), MAX(c, d));
            }
        }
    }
}

static void write_cells(SdMaps cells, SdPlanes *out)
{
    const SdRect rect = out->rect;
    for (int channel = 0; channel < cells.channels; channel++)
        for (int y = 0; y < rect.height; y++)
            memcpy(sd_planes_at(out, channel, rect.x, rect.y + y),
                   sd_maps_row(cells, channel) + y * rect.width, sizeof(float) * rect.width);
}

static void write_blocks(const float *values, int channel, SdPlanes *out)
{
    const SdRect rect = out->rect;
    for (int y = 0; y < CELL_SIDE * rect.height; y++, values += CELL_SIDE * rect.width)
        for (int x = 0; x < CELL_SIDE; x++) {
            float *row = sd_planes_at(out, sd_block_plane(channel, x, y % CELL_SIDE), rect.x,
                                      rect.y + y / CELL_SIDE);
            for (int cell = 0; cell < rect.width; cell++)
                row[cell] = values[CELL_SIDE * cell + x];
        }
}

/* Hard edges between runs of exactly equal pixels come from a program, never from a sensor. The
 * network alone can take a drawing of an unfamiliar style for a little noisy. Counts of photons
 * have such runs too, but at the floor. */
static gboolean is_drawn(SdMaps features, int first, int width)
{
    float edges = 0, repeated_at_edges = 0, at_floor = 0;
    for (int i = 0; i < CELL_SIDE * CELL_SIDE; i++) {
        const int block = first + i / CELL_SIDE * width + i % CELL_SIDE;
        const float repeated = sd_maps_row(features, SD_FEATURE_REPEATED)[block];
        if (repeated < LEAST_REPEATED)
            return FALSE;
        gboolean edge = FALSE;
        for (int ring = 0; ring < EDGE_RINGS; ring++)
            edge |= sd_maps_row(features, SD_FEATURE_LOWEST_RING + ring)[block] > EDGE_ENERGY;
        edges += (float)edge;
        repeated_at_edges += edge ? repeated : 0;
        at_floor += sd_maps_row(features, SD_FEATURE_AT_FLOOR)[block] / (CELL_SIDE * CELL_SIDE);
    }
    return repeated_at_edges > REPEATED_AT_EDGES * edges && at_floor < MOST_AT_FLOOR;
}

/* A quad is 2×2 blocks, and a cell 2×2 quads. Each takes the pooled channels of its parts, and the
 * features of the one block that it is at its own scale. */
static gboolean describe(const void *data, SdPlanes *const *in, SdPlanes *out, GError **error)
{
    const Describer *describer = data;
    const SdLayer *layers = sd_meter_layers();
    const int cells = out->rect.width * out->rect.height, quads = 4 * cells, blocks = 4 * quads;
    g_auto(SdArena) arena = {0};
    const SdMaps block_in = sd_maps_new(&arena, SD_FINEST_FEATURES, blocks, 0);
    const SdMaps block_wide = sd_maps_new(&arena, layers[LAYER_BLOCK_IN].outputs, blocks, 0);
    const SdMaps block = sd_maps_new(&arena, layers[LAYER_BLOCK_HIDDEN].outputs, blocks, 0);
    const SdMaps block_out = sd_maps_new(&arena, BLOCK_CHANNELS, blocks, 0);
    const SdMaps quad_in = sd_maps_new(&arena, layers[LAYER_QUAD_IN].inputs, quads, 0);
    const SdMaps quad_wide = sd_maps_new(&arena, layers[LAYER_QUAD_IN].outputs, quads, 0);
    const SdMaps quad = sd_maps_new(&arena, layers[LAYER_QUAD_OUT].outputs, quads, 0);
    const SdMaps cell_in = sd_maps_new(&arena, layers[LAYER_CELL].inputs, cells, 0);
    const SdMaps cell = sd_maps_new(&arena, CELL_CHANNELS, cells, 0);
    if (!sd_arena_check(&arena, error))
        return FALSE;

    const SdMaps features[] = {block_in,
                               sd_maps_part(quad_in, 2 * block.channels, SD_BLOCK_FEATURES),
                               sd_maps_part(cell_in, 2 * quad.channels, SD_BLOCK_FEATURES)};
    if (!sd_meter_features(&describer->encoding, describer->tilt, in[0],
                           sd_rect_grow(in[0]->rect, -MARGIN), features, error))
        return FALSE;
    sd_layer_run(&layers[LAYER_BLOCK_IN], block_in, block_wide, SD_LAYER_RECTIFY);
    sd_layer_run(&layers[LAYER_BLOCK_HIDDEN], block_wide, block, SD_LAYER_RECTIFY);
    sd_layer_run(&layers[LAYER_BLOCK_OUT], block, block_out, SD_LAYER_PLAIN);
    pool_squares(block, CELL_SIDE * out->rect.width, quad_in);
    sd_layer_run(&layers[LAYER_QUAD_IN], quad_in, quad_wide, SD_LAYER_RECTIFY);
    sd_layer_run(&layers[LAYER_QUAD_OUT], quad_wide, quad, SD_LAYER_RECTIFY);
    pool_squares(quad, 2 * out->rect.width, cell_in);
    sd_layer_run(&layers[LAYER_CELL], cell_in, cell, SD_LAYER_RECTIFY);

    write_cells(cell, out);
    for (int channel = 0; channel < BLOCK_CHANNELS; channel++)
        write_blocks(sd_maps_row(block_out, channel), channel, out);
    write_blocks(sd_maps_row(block_in, SD_FEATURE_BRIGHTNESS), BLOCK_CHANNELS, out);
    const SdRect rect = out->rect;
    for (int y = 0; y < rect.height; y++)
        for (int x = 0; x < rect.width; x++)
            *sd_planes_at(out, DRAWN_PLANE, rect.x + x, rect.y + y) = (float)is_drawn(
                block_in, CELL_SIDE * (y * CELL_SIDE * rect.width + x), CELL_SIDE * rect.width);
    return TRUE;
}

SdStage sd_meter_describe_stage(SdStage *planes, const SdEncoding *encoding, float tilt)
{
    const Describer describer = {*encoding, tilt};
    sd_meter_layers(); /* loads them before any worker starts */
    return (SdStage){.level = SD_CELL_LEVEL,
                     .planes = DESCRIPTION_PLANES,
                     .inputs = {{planes, MARGIN}},
                     .run = describe,
                     .data = g_memdup2(&describer, sizeof describer),
                     .free_data = g_free};
}
