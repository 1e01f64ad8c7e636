/* A graph of stages from the image's pixels to the result. */
#pragma once

#include "base/stage.h"

typedef struct {
    SdImage image;
    GPtrArray *stages; /* inputs come before their readers, and the source first */
} SdChain;

SdChain *sd_chain_new(const SdImage *image);
void sd_chain_free(SdChain *chain);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SdChain, sd_chain_free)

/* The image's own channels, alpha last, as planes. */
SdStage *sd_chain_source(const SdChain *chain);
/* Takes over a stage whose inputs are in the chain. The last one added is the result. */
SdStage *sd_chain_add(SdChain *chain, SdStage stage);
/* The whole image after `level` halvings. */
SdRect sd_chain_bounds(const SdChain *chain, int level);
/* The part of an input that a rectangle of the stage reads. It may reach past the image. */
SdRect sd_stage_reach(const SdStage *stage, const SdStageInput *input, SdRect rect);
