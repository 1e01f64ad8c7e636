/* Replacing filters that learning cannot move: those that no map uses, and those that repeat
 * another at some shift. */
#pragma once

#include "dictionary/cbpdn.h"

/* Puts the patches that the solvers reconstruct worst in such filters' places, and clears their
 * maps. A filter stays if no patch is missed by more than λ, as on flat images. Returns how many
 * were replaced, or −1 on error. The bank is left for the caller to bring up to date. */
int sd_renew_filters(SdModel *model, SdCbpdn *const *solvers, int count, GError **error);
