/* Sets of cells on a board that fits one word. Columns follow one another from the low bit up, each
 * with a spare bit on top, so that no run wraps round and a carry stays in its column. */
#ifndef CN_CORE_ENGINE_BITBOARD_H
#define CN_CORE_ENGINE_BITBOARD_H
#include "core/engine/bits.h"
#include <assert.h>

constexpr int CN_BITBOARD_N_MAX = 8;

struct cn_bitboard {
    int n;
    int stride; /* Bits to a column. */
    bool diagonals;
    uint64_t cells;
    uint64_t floor;
};

static inline uint64_t cn_bitboard_column(const struct cn_bitboard *board, int col)
{
    return cn_bit_span(col * board->stride, (col + 1) * board->stride - 2);
}

/* Where the next piece of each column would land. */
static inline uint64_t cn_bitboard_landings(const struct cn_bitboard *board, uint64_t filled)
{
    return (filled + board->floor) & board->cells;
}

/* Each column from the floor up to its lowest cell in `ceilings`, or all of it if it has none. */
static inline uint64_t cn_bitboard_up_to(const struct cn_bitboard *board, uint64_t ceilings)
{
    uint64_t stops = ceilings | ~board->cells;
    return ((stops - board->floor) ^ stops) & board->cells;
}

static inline uint64_t cn_bitboard_runs_along(uint64_t pieces, int n, int step)
{
    if (n == 4) { /* The usual game, without the loop. */
        uint64_t pairs = pieces & pieces >> step;
        return pairs & pairs >> step >> step;
    }
    for (int length = 1; length < n; length++) pieces &= pieces >> step;
    return pieces;
}

static inline bool cn_bitboard_has_run(const struct cn_bitboard *board, uint64_t pieces)
{
    uint64_t starts = cn_bitboard_runs_along(pieces, board->n, 1) |
                      cn_bitboard_runs_along(pieces, board->n, board->stride);
    if (board->diagonals) {
        starts |= cn_bitboard_runs_along(pieces, board->n, board->stride - 1) |
                  cn_bitboard_runs_along(pieces, board->n, board->stride + 1);
    }
    return starts != 0;
}

static inline uint64_t cn_bitboard_gaps_along(uint64_t pieces, int n, int step)
{
    if (n == 4) {
        uint64_t left = pieces << step, two_left = (left & pieces) << step;
        uint64_t right = pieces >> step, two_right = (right & pieces) >> step;
        return (two_left & (two_left << step | right)) | (two_right & (two_right >> step | left));
    }
    uint64_t after[CN_BITBOARD_N_MAX] = {UINT64_MAX}; /* Cells that follow so many pieces. */
    for (int k = 1; k < n; k++) after[k] = (after[k - 1] & pieces) << step;
    uint64_t gaps = 0, before = UINT64_MAX;
    for (int k = n - 1; k >= 0; k--) {
        gaps |= after[k] & before;
        before = (before & pieces) >> step;
    }
    return gaps;
}

/* The cells, empty or not, where one more of `pieces` would make a run. */
static inline uint64_t cn_bitboard_threats(const struct cn_bitboard *board, uint64_t pieces)
{
    assert(board->n >= 2 && board->stride >= 2);
    uint64_t threats = cn_bitboard_runs_along(pieces, board->n - 1, 1) << (board->n - 1) |
                       cn_bitboard_gaps_along(pieces, board->n, board->stride);
    if (board->diagonals) {
        threats |= cn_bitboard_gaps_along(pieces, board->n, board->stride - 1) |
                   cn_bitboard_gaps_along(pieces, board->n, board->stride + 1);
    }
    return threats & board->cells;
}
#endif
