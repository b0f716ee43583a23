/* Play without lookahead, for runs too long to fit a view. */
#ifndef CN_CORE_ENGINE_GREEDY_H
#define CN_CORE_ENGINE_GREEDY_H
#include "core/engine/foci.h"

/* Picks the column, near the foci, that does most to lengthen the mover's runs and to cut
 * the next player's. Up to `noise` is added to each merit. */
int64_t cn_greedy_choose(struct cn_board *board, const uint32_t *players,
                         const struct cn_foci *foci, uint64_t chance, int noise);
#endif
