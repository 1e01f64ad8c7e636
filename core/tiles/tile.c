/* The work on one tile: gather its inputs from finished tiles, and run its stage. */
#include "tiles/tile.h"

#include "base/pixels.h"

/* Reflects a coordinate into 0 … size − 1, repeating the edge pixel. */
static int mirror(int position, int size)
{
    const int folded = position - sd_floor_divide(position, 2 * size) * 2 * size;
    return folded < size ? folded : 2 * size - 1 - folded;
}

/* A coarse tile at the image's edge can reach so far past it that the mirror image is not among the
 * gathered pixels. The nearest gathered one then stands in, so such a stage asks for a margin
 * that is one of its own pixels wider than it uses. */
static void mirror_past_edges(const SdPlanes *planes, int plane, SdRect bounds)
{
    const SdRect all = planes->rect, inside = sd_rect_intersect(all, bounds);
    const int right = inside.x + inside.width, bottom = inside.y + inside.height;
    for (int x = all.x; x < all.x + all.width; x++) {
        if (x >= inside.x && x < right)
            continue;
        const int from = MAX(mirror(x, bounds.width), inside.x);
        for (int y = inside.y; y < bottom; y++)
            *sd_planes_at(planes, plane, x, y) = *sd_planes_at(planes, plane, from, y);
    }
    for (int y = all.y; y < all.y + all.height; y++)
        if (y < inside.y || y >= bottom)
            memcpy(sd_planes_at(planes, plane, all.x, y),
                   sd_planes_at(planes, plane, all.x, MAX(mirror(y, bounds.height), inside.y)),
                   all.width * sizeof(float));
}

static SdPlanes *gather(const SdTile *tile, const SdStageInput *input, GError **error)
{
    const SdStage *source = input->stage;
    SdPlanes *planes = sd_planes_new(sd_stage_reach(tile->stage, input, tile->rect),
                                     input->planes ? input->planes : source->planes, error);
    if (!planes)
        return NULL;
    if (source->spill)
        sd_planes_zero(planes);

    for (int plane = 0; plane < planes->count; plane++) {
        /* The needs are in raster order, which fixes the order of the sum. */
        for (guint i = 0; i < tile->needs->len; i++) {
            const SdTile *need = tile->needs->pdata[i];
            if (need->stage == source)
                (source->spill ? sd_pixel_kernels()->add : sd_planes_copy)(planes, plane,
                                                                           need->planes, plane);
        }
        mirror_past_edges(planes, plane, sd_chain_bounds(tile->chain, source->level));
    }
    return planes;
}

static gboolean run_stage(SdTile *tile)
{
    const SdStage *stage = tile->stage;
    SdPlanes *in[SD_STAGE_MAX_INPUTS] = {NULL};
    gboolean ok = TRUE;
    for (int i = 0; ok && i < SD_STAGE_MAX_INPUTS && stage->inputs[i].stage; i++) {
        in[i] = gather(tile, &stage->inputs[i], &tile->error);
        ok = in[i] != NULL;
    }
    if (ok && stage->spill)
        sd_planes_zero(tile->planes);
    ok = ok && stage->run(stage->data, in, tile->planes, &tile->error);
    for (int i = 0; i < SD_STAGE_MAX_INPUTS; i++)
        sd_planes_free(in[i]);
    return ok;
}

void sd_tile_compute(SdTile *tile)
{
    const SdStage *stage = tile->stage;
    tile->planes =
        sd_planes_new(sd_rect_grow(tile->rect, stage->spill), stage->planes, &tile->error);
    if (!tile->planes)
        return;

    if (stage == sd_chain_source(tile->chain)) {
        sd_pixel_kernels()->split(tile->pixels, tile->planes);
        g_clear_pointer(&tile->pixels, sd_floats_free);
    } else if (run_stage(tile) && tile->readers->len == 0) {
        tile->pixels = sd_floats_new((gsize)tile->rect.width * tile->rect.height * stage->planes,
                                     &tile->error);
        if (tile->pixels)
            sd_pixel_kernels()->interleave(tile->planes, tile->pixels);
    }
}

void sd_tile_free(SdTile *tile)
{
    g_ptr_array_unref(tile->needs);
    g_ptr_array_unref(tile->readers);
    sd_planes_free(tile->planes);
    sd_floats_free(tile->pixels);
    g_clear_error(&tile->error);
    g_free(tile);
}
