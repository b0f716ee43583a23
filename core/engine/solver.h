/* Exact play for two, on boards that fit one word. */
#ifndef CN_CORE_ENGINE_SOLVER_H
#define CN_CORE_ENGINE_SOLVER_H
#include "core/engine/effort.h"
#include "core/engine/moves.h"

constexpr int CN_SOLVER_TABLE_BITS = 19;

/* Need not be initialised. */
struct cn_solver_table {
    uint64_t slots[1 << CN_SOLVER_TABLE_BITS];
};

bool cn_solver_fits(const struct cn_shape *shape, uint32_t player_count);

/* Given every legal move, leaves the one that wins soonest, or else draws, or else loses last. If
 * `effort` runs out, it leaves a move proved to win, or else those not proved worse than another.
 * The mover must have no win in one. */
void cn_solver_narrow(struct cn_solver_table *table, const struct cn_board *board,
                      struct cn_effort *effort, struct cn_moves *moves);
#endif
