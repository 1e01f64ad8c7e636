/* Planning takes two passes. The first goes from the result back to the source, and finds the area
 * that is wanted of each stage and the grid that its tiles lie on. The second visits the result's
 * tiles in raster order, and lists each after all the tiles that it reads, depth first. */
#include "tiles/plan.h"

/* In pixels of the full image, so a coarser stage has smaller tiles. */
static const int TILE_SIDE = 256;

/* One stage's tiles. The side and the origin depend on the chain alone, never on the rectangle that
 * is asked for, so a preview's tiles are those of the full run. */
typedef struct {
    const SdStage *stage;
    int side;
    int origin;    /* a tile's corner lies at (origin, origin) */
    SdRect wanted; /* all that its readers read */
    SdRect cells;  /* the columns and rows of the grid that meet `wanted` */
    SdTile **tiles;
} Grid;

typedef struct {
    const SdChain *chain;
    Grid *grids;
    GQueue *order;
} Plan;

/* The area of an input whose tiles a rectangle of the stage needs. Tiles that spill are needed from
 * that much further away. */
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

/* Lays out a stage's grid, and adds what it needs to its inputs' grids. The grids of all its
 * readers must have been laid out. */
static void lay_grid(const Plan *plan, Grid *grid, const SdStage *stage)
{
    grid->stage = stage;
    grid->side = stage->fixed_tile ? stage->fixed_tile : TILE_SIDE >> stage->level;
    const int lead = grid->origin; /* how far this stage runs ahead of the result */
    if (stage->fixed_tile)
        grid->origin = 0;
    grid->cells = sd_rect_cells(grid->wanted, grid->side, grid->origin);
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
        source->origin = MAX(source->origin, reach.x + reach.width + input->stage->spill);
    }
}

static SdTile *plan_tile(const Plan *plan, Grid *grid, int column, int row);

/* Plans the tiles that meet an area, and makes them needs of `reader` unless that is NULL. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the chain is long
static void plan_area(const Plan *plan, Grid *grid, SdRect area, SdTile *reader)
{
    const SdRect cells = sd_rect_cells(area, grid->side, grid->origin);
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
        sd_rect_of_cells((SdRect){column, row, 1, 1}, grid->side, grid->origin), grid->wanted);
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
