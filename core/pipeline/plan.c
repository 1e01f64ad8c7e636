#include "pipeline/tiles.h"

static const int TILE_SIDE = 256;

/* One stage's tiles. The grid depends on the chain alone; `wanted` cuts it down to this run. */
typedef struct {
    const SdStage *stage;
    int side, shift;
    SdRect wanted;
    SdRect cells; /* the columns and rows of the grid that meet `wanted` */
    SdTile **tiles;
} Grid;

typedef struct {
    const SdChain *chain;
    Grid *grids;
    GQueue *order;
} Plan;

SdRect sd_stage_reach(const SdStage *stage, const SdStageInput *input, SdRect rect)
{
    const int halvings = input->stage->level - stage->level;
    return sd_rect_grow(halvings >= 0 ? sd_rect_cells(rect, 1 << halvings, 0)
                                      : sd_rect_of_cells(rect, 1 << -halvings, 0),
                        input->margin);
}

/* Where the tiles of an input lie that add to what `rect` reads. */
static SdRect needed_area(const SdChain *chain, const SdStage *stage, const SdStageInput *input,
                          SdRect rect)
{
    return sd_rect_intersect(sd_rect_grow(sd_stage_reach(stage, input, rect), input->stage->spill),
                             sd_chain_bounds(chain, input->stage->level));
}

static Grid *grid_of(const Plan *plan, const SdStage *stage)
{
    guint index = 0;
    g_ptr_array_find(plan->chain->stages, stage, &index);
    return &plan->grids[index];
}

/* Settles a grid once all its readers have spoken, and passes its demands on to its inputs. */
static void lay_grid(const Plan *plan, Grid *grid, const SdStage *stage)
{
    grid->stage = stage;
    grid->side = stage->fixed_tile ? stage->fixed_tile : TILE_SIDE >> stage->level;
    const int lead = grid->shift;
    if (stage->fixed_tile)
        grid->shift = 0;
    grid->cells = sd_rect_cells(grid->wanted, grid->side, grid->shift);
    if (stage->fixed_tile)
        grid->wanted = sd_rect_intersect(sd_rect_of_cells(grid->cells, grid->side, 0),
                                         sd_chain_bounds(plan->chain, stage->level));
    grid->tiles = g_new0(SdTile *, (gsize)grid->cells.width * grid->cells.height);

    for (const SdStageInput *input = stage->inputs;
         input < stage->inputs + SD_STAGE_MAX_INPUTS && input->stage; input++) {
        Grid *source = grid_of(plan, input->stage);
        source->wanted =
            sd_rect_union(source->wanted, needed_area(plan->chain, stage, input, grid->wanted));
        /* An input's grid is shifted by the margin, so that it has to run ahead of its reader by
         * just that much, not by a whole row of tiles. */
        const int edge = lead + stage->fixed_tile;
        const SdRect reach = sd_stage_reach(stage, input, (SdRect){0, 0, edge, edge});
        source->shift = MAX(source->shift, reach.x + reach.width + input->stage->spill);
    }
}

static SdTile *plan_tile(const Plan *plan, Grid *grid, int column, int row);

// NOLINTNEXTLINE(misc-no-recursion): as deep as the chain is long
static void plan_area(const Plan *plan, Grid *grid, SdRect area, SdTile *reader)
{
    const SdRect cells = sd_rect_cells(area, grid->side, grid->shift);
    for (int row = cells.y; row < cells.y + cells.height; row++)
        for (int column = cells.x; column < cells.x + cells.width; column++) {
            SdTile *tile = plan_tile(plan, grid, column, row);
            if (reader && !g_ptr_array_find(reader->needs, tile, NULL)) {
                g_ptr_array_add(reader->needs, tile);
                g_ptr_array_add(tile->readers, reader);
                reader->unmet_needs++;
                tile->unfinished_readers++;
            }
        }
}

// NOLINTNEXTLINE(misc-no-recursion)
static SdTile *plan_tile(const Plan *plan, Grid *grid, int column, int row)
{
    SdTile **slot =
        &grid->tiles[(row - grid->cells.y) * grid->cells.width + column - grid->cells.x];
    if (*slot)
        return *slot;

    const SdStage *stage = grid->stage;
    SdTile *tile = *slot = g_new0(SdTile, 1);
    tile->chain = plan->chain;
    tile->stage = stage;
    tile->rect = sd_rect_intersect(
        sd_rect_of_cells((SdRect){column, row, 1, 1}, grid->side, grid->shift), grid->wanted);
    tile->needs = g_ptr_array_new();
    tile->readers = g_ptr_array_new();
    for (int i = 0; i < SD_STAGE_MAX_INPUTS && stage->inputs[i].stage; i++)
        plan_area(plan, grid_of(plan, stage->inputs[i].stage),
                  needed_area(plan->chain, stage, &stage->inputs[i], tile->rect), tile);
    g_queue_push_tail(plan->order, tile);
    return tile;
}

void sd_tiles_plan(const SdChain *chain, SdRect rect, GQueue *order)
{
    const int count = (int)chain->stages->len;
    g_autofree Grid *grids = g_new0(Grid, count);
    const Plan plan = {chain, grids, order};

    grids[count - 1].wanted = rect;
    for (int i = count - 1; i >= 0; i--)
        if (grids[i].wanted.width)
            lay_grid(&plan, &grids[i], chain->stages->pdata[i]);
    plan_area(&plan, &grids[count - 1], rect, NULL);

    for (int i = 0; i < count; i++)
        g_free(grids[i].tiles);
}
