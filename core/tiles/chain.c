#include "tiles/chain.h"

static void free_stage(gpointer data)
{
    SdStage *stage = data;
    if (stage->free_data)
        stage->free_data(stage->data);
    g_free(stage);
}

SdChain *sd_chain_new(const SdImage *image)
{
    SdChain *chain = g_new0(SdChain, 1);
    chain->image = *image;
    chain->stages = g_ptr_array_new_with_free_func(free_stage);
    sd_chain_add(chain, (SdStage){.planes = image->channels + (image->has_alpha ? 1 : 0)});
    return chain;
}

void sd_chain_free(SdChain *chain)
{
    g_ptr_array_unref(chain->stages);
    g_free(chain);
}

SdStage *sd_chain_source(const SdChain *chain)
{
    return chain->stages->pdata[0];
}

SdStage *sd_chain_add(SdChain *chain, SdStage stage)
{
    SdStage *added = g_memdup2(&stage, sizeof stage);
    g_ptr_array_add(chain->stages, added);
    return added;
}

SdRect sd_chain_bounds(const SdChain *chain, int level)
{
    return (SdRect){0, 0, ((chain->image.width - 1) >> level) + 1,
                    ((chain->image.height - 1) >> level) + 1};
}

SdRect sd_stage_reach(const SdStage *stage, const SdStageInput *input, SdRect rect)
{
    const int halvings = input->stage->level - stage->level;
    return sd_rect_grow(halvings >= 0 ? sd_rect_cells(rect, 1 << halvings, 0)
                                      : sd_rect_of_cells(rect, 1 << -halvings, 0),
                        input->margin);
}
