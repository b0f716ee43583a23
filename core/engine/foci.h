/* Where play is going on, on a board too large to search whole. */
#ifndef CN_CORE_ENGINE_FOCI_H
#define CN_CORE_ENGINE_FOCI_H
#include "core/connectn_engine.h"

constexpr int CN_FOCI_MAX = 16;

struct cn_foci {
    int64_t open; /* The legal move nearest the first of `cells`. */
    int count;
    /* The last move, the mover's own of a round ago, and then other recent ones, without strays. */
    struct cn_cell cells[CN_FOCI_MAX];
};

/* The board must not be full. */
void cn_foci_init(struct cn_foci *foci, const struct cn_board *board,
                  const struct cn_search *search);

/* Whether a rival tops this column, with too few pieces around for a threat to come of it soon. A
 * player who answers every stray never builds a run. */
bool cn_foci_is_stray(const struct cn_board *board, int64_t col, uint32_t mover);
#endif
