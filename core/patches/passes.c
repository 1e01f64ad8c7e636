/* Makes the passes into stages. */
#include "patches/kernels.h"
#include "patches/patches.h"
#include "transform/transform.h"

#include <math.h>

/* A group needs this many places each way to choose its patches from. */
enum {
    FEWEST_CORNERS = 8
};

static void free_plan(gpointer data)
{
    SdPassPlan *plan = data;
    for (int plane = 0; plane < plan->planes; plane++)
        sd_basis_clear(&plan->bases[plane]);
    g_free(plan);
}

static SdPassPlan *new_plan(const SdPass *pass)
{
    SdPassPlan *plan = g_new0(SdPassPlan, 1);
    plan->planes = pass->luma_only ? 1 : pass->image->noisy->planes;
    plan->refinement = pass->refinement;
    plan->selective = pass->selective;
    plan->gain_shift = sd_gain_shift(pass->image);

    const SdModel *luma = pass->refinement ? NULL : pass->transform;
    /* Chroma gains nothing from a learned transform, but its patches must be as large as luma's. */
    g_autoptr(SdModel) chroma =
        luma && luma->size != SD_DCT_SIDE ? sd_transform_dct(luma->size) : NULL;
    for (int plane = 0; plane < plan->planes; plane++)
        sd_basis_init(&plan->bases[plane], plane == 0 ? luma : chroma,
                      &pass->image->spectra[plane]);
    const int side = plan->bases[0].side;
    /* In a sliver of an image, patches reach into its mirror image. */
    plan->corners = (SdRect){0, 0, MAX(pass->bounds.width - side + 1, FEWEST_CORNERS),
                             MAX(pass->bounds.height - side + 1, FEWEST_CORNERS)};
    return plan;
}

static SdStage new_stage(const SdPass *pass, SdPassPlan *plan, int margin, SdStageFunc run)
{
    const SdNoisyImage *image = pass->image;
    return (SdStage){
        .level = image->noisy->level,
        .planes = plan->planes,
        .inputs = {[SD_IN_NOISY] = {image->noisy, margin, plan->planes},
                   [SD_IN_GAIN] = sd_gain_input(image, margin),
                   [SD_IN_ESTIMATE] = {pass->estimate, margin, pass->luma_only}},
        .run = run,
        .data = plan,
        .free_data = free_plan,
    };
}

SdStage sd_sliding_stage(const SdPass *pass, int spacing)
{
    SdPassPlan *plan = new_plan(pass);
    const int side = plan->bases[0].side;
    /* A coarser scale gives only its low frequencies, so its patches may lie further apart. Past
     * twice their side, some pixel could be left uncovered. */
    plan->spacing =
        MIN(MIN(spacing + 3 * (pass->image->noisy->level > 0), 2 * side), SD_MAX_SPACING);
    return new_stage(pass, plan, side - 1, sd_sliding_kernels()->run);
}

SdStage sd_group_stage(const SdPass *pass, const SdSettings *settings)
{
    SdPassPlan *plan = new_plan(pass);
    const int side = plan->bases[0].side;
    const int step = MIN(settings->group_step, side);
    /* A chessboard with squares of this side has as many references as a grid of that step. */
    plan->square = (int)lround(step * G_SQRT2 / 2);
    plan->group_size = settings->large_groups ? SD_MAX_GROUP : SD_MAX_GROUP / 2;
    /* A pilot gains next to nothing from the furthest patches. The search takes eight rows of
     * candidates at a time. */
    const int radius = settings->search_radius;
    const gboolean is_pilot = !pass->refinement && settings->refinements > 0;
    plan->radius = sd_round_up(is_pilot ? radius - radius / 3 : radius, 4);

    SdStage stage = new_stage(pass, plan, plan->radius + side, sd_group_kernels()->sum);
    stage.planes *= 2;
    stage.spill = plan->radius + side;
    return stage;
}

SdStage sd_average_stage(const SdPass *pass, SdStage *sums)
{
    const SdPassPlan *plan = sums->data;
    return (SdStage){
        .level = sums->level,
        .planes = pass->estimate->planes,
        .inputs = {{sums, plan->bases[0].side - 1}, {pass->estimate, 0}},
        .run = sd_group_kernels()->average,
        .data = sums->data,
    };
}
