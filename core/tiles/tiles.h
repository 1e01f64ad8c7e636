/* The tile scheduler, which runs a chain of stages and knows nothing of denoising.
 *
 * chain.c holds the graph, tile.c computes one tile of one stage, plan.c lists the tiles that a
 * rectangle needs, and run.c hands them to the workers. Each uses only those before it. */
#pragma once

#include "tiles/chain.h"

/* Computes `rect` of the last stage and writes it with the planes interleaved. */
gboolean sd_chain_run(const SdChain *chain, SdRect rect, SdWriteFunc write, gpointer write_data,
                      const SdJob *job, GError **error);
/* Computes the rectangle of the last stage that `planes` cover, into them. */
gboolean sd_chain_fill(const SdChain *chain, SdPlanes *planes, const SdJob *job, GError **error);
