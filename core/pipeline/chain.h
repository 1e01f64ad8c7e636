/* A graph of stages from the image's pixels to the result, run a tile at a time. */
#pragma once

#include "base/stage.h"

typedef struct SdChain SdChain;

SdChain *sd_chain_new(const SdImage *image);
void sd_chain_free(SdChain *chain);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SdChain, sd_chain_free)

/* The image's own channels, alpha last, as planes. */
SdStage *sd_chain_source(const SdChain *chain);
/* Takes over a stage whose inputs are in the chain. The last one added is the result. */
SdStage *sd_chain_add(SdChain *chain, SdStage stage);
/* The whole image after `level` halvings. */
SdRect sd_chain_bounds(const SdChain *chain, int level);

/* Computes `rect` of the last stage and writes it with the planes interleaved. */
gboolean sd_chain_run(const SdChain *chain, SdRect rect, SdWriteFunc write, gpointer write_data,
                      const SdJob *job, GError **error);
/* Computes the rectangle of the last stage that `planes` cover, into them. */
gboolean sd_chain_fill(const SdChain *chain, SdPlanes *planes, const SdJob *job, GError **error);
