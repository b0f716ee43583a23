#include "core/engine/tactics.h"

#define COLUMN_MAX ((INT64_C(1) << 53) - 1)

enum {
    PIECES_ALWAYS_SEEN = 4096,
    WORK_PER_PIECE = 4,
    WORK_PER_PEEK = 20,
};

struct cn_span cn_tactics_columns(const struct cn_shape *shape)
{
    if (!shape->cols) return (struct cn_span){-COLUMN_MAX, COLUMN_MAX};
    return (struct cn_span){0, shape->cols > COLUMN_MAX ? COLUMN_MAX : (int64_t)shape->cols - 1};
}

bool cn_tactics_is_open(const struct cn_board *board, int64_t col)
{
    const struct cn_shape *shape = cn_board_shape(board);
    return cn_span_has(cn_tactics_columns(shape), col) &&
           (!shape->rows || cn_board_height(board, col) < shape->rows);
}

bool cn_tactics_find_open(const struct cn_board *board, int64_t *col)
{
    if (cn_board_is_full(board)) return false;
    struct cn_span columns = cn_tactics_columns(cn_board_shape(board));
    uint32_t count = cn_board_count(board);
    int64_t start = (columns.first + columns.last) / 2;
    if (count) start = cn_board_piece(board, count).cell.col;
    if (start < columns.first) start = columns.first;
    if (start > columns.last) start = columns.last;

    /* Every column passed over is full, so this takes no more steps than there are pieces. */
    for (int64_t away = 0;; away = away > 0 ? -away : 1 - away) {
        *col = start + away;
        if (cn_tactics_is_open(board, *col)) return true;
    }
}

/* The columns lately tried for one player, so that a tall column is not tried for each piece. */
enum { TRIED_SLOTS = 128 };

bool cn_tactics_find_urgent(const struct cn_board *board, struct cn_effort *effort, int64_t *col)
{
    const struct cn_shape *shape = cn_board_shape(board);
    const uint32_t *players = effort->search->players;
    uint32_t count = cn_board_count(board);
    if (shape->n == 1) return cn_tactics_find_open(board, col);
    if (count < shape->n - 1) return false;

    struct cn_span columns = cn_tactics_columns(shape);
    int64_t tried[2][TRIED_SLOTS];
    for (int slot = 0; slot < TRIED_SLOTS; slot++) tried[0][slot] = tried[1][slot] = INT64_MIN;

    /* A winning cell touches a piece of the winner's. */
    bool must_block = false;
    for (uint32_t ply = count; ply > 0; ply--) {
        cn_effort_spend(effort, WORK_PER_PIECE);
        if (effort->stopped && count - ply >= PIECES_ALWAYS_SEEN) break;
        struct cn_piece piece = cn_board_piece(board, ply);
        bool is_mine = piece.player == players[0];
        if (!is_mine && (must_block || piece.player != players[1])) continue;
        if (piece.cell.col < columns.first - 1 || piece.cell.col > columns.last + 1) continue;

        for (int64_t near = piece.cell.col - 1; near <= piece.cell.col + 1; near++) {
            int64_t *slot = &tried[is_mine][(uint64_t)near % TRIED_SLOTS];
            if (*slot == near || !cn_span_has(columns, near)) continue;
            *slot = near;
            effort->spent += WORK_PER_PEEK;
            struct cn_landing landing;
            if (cn_board_peek(board, near, piece.player, &landing) != CN_WIN) continue;
            *col = near;
            if (is_mine) return true;
            must_block = true;
        }
    }
    return must_block;
}
