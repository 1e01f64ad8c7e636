#include "network/network.h"
#include "network/weights-resource.h"

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

enum {
    MOST_INPUTS = 1024
};

/* For each layer the file holds its outputs and inputs as 32-bit integers, then its floats. */
void sd_layers_load(const char *name, SdLayer *layers, int count)
{
    g_autofree char *path = g_strconcat("/sparse-denoise/", name, ".weights", NULL);
    g_autoptr(GBytes) bytes = g_resource_lookup_data(sd_weights_get_resource(), path, 0, NULL);
    gsize size = 0;
    /* The data of an uncompressed resource lie in the program, and outlive the GBytes. */
    const gint32 *at = g_bytes_get_data(bytes, &size), *end = at + size / sizeof *at;
    for (SdLayer *layer = layers; layer < layers + count; layer++) {
        g_assert(at < end && at[0] % SD_LAYER_RUN == 0 && at[1] <= MOST_INPUTS);
        const float *weights = (const float *)(at + 2);
        *layer = (SdLayer){at[0], at[1], weights, weights + at[0] * at[1]};
        at += 2 + at[0] * (at[1] + 1);
    }
    g_assert(at == end);
}

void sd_arena_clear(SdArena *arena)
{
    g_clear_pointer(&arena->blocks, g_ptr_array_unref);
    g_clear_error(&arena->error);
}

gboolean sd_arena_check(SdArena *arena, GError **error)
{
    if (!arena->error)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&arena->error));
    return FALSE;
}

SdMaps sd_maps_new(SdArena *arena, int channels, int places, int width)
{
    /* An odd number of cache lines keeps the channels in different cache sets. */
    SdMaps maps = {channels, places, sd_round_up(places, SD_PLACE_RUN) + SD_MAX_LANES};
    const gsize slack = width ? sd_round_up(width + 1, SD_MAX_LANES) : 0;
    const gsize count = (gsize)channels * maps.stride + 2 * slack;
    float *block = arena->error ? NULL : sd_floats_new(count, &arena->error);
    if (!block)
        return maps;
    if (!arena->blocks)
        arena->blocks = g_ptr_array_new_with_free_func((GDestroyNotify)sd_floats_free);
    g_ptr_array_add(arena->blocks, memset(block, 0, count * sizeof(float)));
    maps.data = block + slack;
    return maps;
}

SdMaps sd_maps_part(SdMaps maps, int first, int channels)
{
    return (SdMaps){channels, maps.places, maps.stride, sd_maps_row(maps, first)};
}

static void run_window(const SdLayer *layer, SdMaps in, int side, int width, SdMaps out,
                       SdLayerFlags flags)
{
    g_assert(layer->inputs == in.channels * side * side && layer->outputs == out.channels);
    int offsets[MOST_INPUTS], *offset = offsets;
    for (int channel = 0; channel < in.channels; channel++)
        for (int y = -side / 2; y <= side / 2; y++)
            for (int x = -side / 2; x <= side / 2; x++)
                *offset++ = channel * in.stride + y * width + x;
    sd_dense_kernels()->run(layer, in.data, offsets, out, flags);
}

void sd_layer_run(const SdLayer *layer, SdMaps in, SdMaps out, SdLayerFlags flags)
{
    run_window(layer, in, 1, 0, out, flags);
}

void sd_layer_convolve(const SdLayer *layer, SdMaps in, int width, SdMaps out, SdLayerFlags flags)
{
    run_window(layer, in, 3, width, out, flags);
}
