/* libconnectn: Connect-N on a board that may be endless.
 *
 *     struct cn_board *board = cn_board_create(4);
 *     if (cn_board_insert(board, col, player) == CN_WIN) ...
 *     cn_board_destroy(board);
 *
 * A move costs O(1) whatever `n` is, and memory follows the pieces placed. Boards share nothing,
 * so each may be used from its own thread. */
#ifndef CONNECTN_H
#define CONNECTN_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define CN_API __attribute__((visibility("default")))
#else
#define CN_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define CN_PLAYER_MAX 2147483647 /* Players count from 1. */
#define CN_PIECES_MAX 2147483647 /* On one board. A move past it gets CN_NO_MEMORY. */

/* What became of a move. Errors are negative, and leave the board as it was. */
enum cn_result {
    CN_WIN = 1,
    CN_NO_WIN = 0,
    CN_BAD_COLUMN = -1,
    CN_COLUMN_FULL = -2,
    CN_BAD_PLAYER = -3,
    CN_NO_MEMORY = -4,
};

/* A short phrase in static storage, such as "the column is full". */
CN_API const char *cn_result_text(enum cn_result result);

struct cn_shape {
    uint32_t n;     /* The run length that wins, at least 1. */
    uint32_t rows;  /* Pieces that a column holds, or 0 for no limit. */
    uint64_t cols;  /* Columns are 0 to cols-1, or with 0, any int64_t. */
    bool diagonals; /* Whether diagonal runs win too. */
};

struct cn_cell {
    int64_t col;
    uint32_t row; /* From 0, at the bottom. */
};

struct cn_piece {
    struct cn_cell cell;
    uint32_t player;
};

struct cn_landing {
    uint32_t row;
    /* Set only by a win: the two ends of the whole run, the left (or else lower) one first. Of
     * several runs it is the longest, and of equals the first of: level, upright,
     * rising, falling. */
    struct cn_cell line[2];
};

struct cn_board;

/* An unbounded board where `n` in a row or a column wins; diagonals do not count. Returns NULL if
 * `n` is 0 or memory ran out. */
CN_API struct cn_board *cn_board_create(uint32_t n);

/* A board of any shape. `seed` keys its column table: where strangers choose the columns, pass a
 * random one, or 0 to have one made from the board's address. It never changes a result. */
CN_API struct cn_board *cn_board_create_shaped(const struct cn_shape *shape, uint64_t seed);

CN_API void cn_board_destroy(struct cn_board *board); /* Accepts NULL. */

/* Drops a piece, and says whether it is part of `n` in a row. Play may go on after a win. */
CN_API enum cn_result cn_board_insert(struct cn_board *board, int64_t col, uint32_t player);

/* The same, and on success fills `landing` unless it is NULL. */
CN_API enum cn_result cn_board_drop(struct cn_board *board, int64_t col, uint32_t player,
                                    struct cn_landing *landing);

/* What cn_board_drop() would answer, without the move. */
CN_API enum cn_result cn_board_peek(const struct cn_board *board, int64_t col, uint32_t player,
                                    struct cn_landing *landing);

/* A hint that a move in `col` comes soon. On a board larger than the processor's cache, hinting at
 * the next dozen moves before making them saves some waiting for memory. */
CN_API void cn_board_prefetch(const struct cn_board *board, int64_t col);

/* Takes back the last move, in O(1) and without allocating. False if the board is empty. */
CN_API bool cn_board_undo(struct cn_board *board);

/* The player whose piece is in that cell, or 0. */
CN_API uint32_t cn_board_at(const struct cn_board *board, int64_t col, uint32_t row);

CN_API uint32_t cn_board_height(const struct cn_board *board, int64_t col);
CN_API uint32_t cn_board_count(const struct cn_board *board); /* Pieces on the board. */
CN_API bool cn_board_is_full(const struct cn_board *board);
CN_API const struct cn_shape *cn_board_shape(const struct cn_board *board);

/* The piece that move number `ply` placed, for `ply` from 1 to cn_board_count(), in O(1). */
CN_API struct cn_piece cn_board_piece(const struct cn_board *board, uint32_t ply);

/* Heap bytes that the board holds, in O(1). */
CN_API size_t cn_board_bytes(const struct cn_board *board);

#ifdef __cplusplus
}
#endif
#endif
