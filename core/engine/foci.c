#include "core/engine/foci.h"
#include "core/engine/tactics.h"

constexpr int REACH_MAX = 11; /* Bounds the cost where `n` is large. */

bool cn_foci_is_stray(const struct cn_board *board, int64_t col, uint32_t mover)
{
    const struct cn_shape *shape = cn_board_shape(board);
    if (!cn_col_span_has(cn_tactics_columns(shape), col)) return true;
    int reach = shape->n > REACH_MAX ? REACH_MAX : (int)shape->n - 1;
    uint32_t pieces_max = (uint32_t)((reach - 1) / 2), height = cn_board_height(board, col);
    uint32_t pieces = height;
    for (int away = 1; away <= reach && pieces <= pieces_max; away++) {
        pieces += cn_board_height(board, col - away) + cn_board_height(board, col + away);
    }
    return pieces <= pieces_max && cn_board_at(board, col, height - 1) != mover;
}

static void add_focus(struct cn_foci *foci, const struct cn_board *board, uint32_t ply,
                      uint32_t mover)
{
    struct cn_cell cell = cn_board_piece(board, ply).cell;
    if (!cn_foci_is_stray(board, cell.col, mover)) foci->cells[foci->count++] = cell;
}

/* Every column passed over is full, so this takes no more steps than there are pieces. */
static int64_t open_column_near(const struct cn_board *board, int64_t start)
{
    struct cn_col_span columns = cn_tactics_columns(cn_board_shape(board));
    if (!cn_col_span_has(columns, start)) start = start < 0 ? columns.first : columns.last;
    int64_t away = 0;
    while (!cn_tactics_is_open(board, start + away)) away = away > 0 ? -away : 1 - away;
    return start + away;
}

void cn_foci_init(struct cn_foci *foci, const struct cn_board *board,
                  const struct cn_search *search)
{
    uint32_t plies = cn_board_count(board), round = search->player_count;
    foci->count = 0;
    for (uint32_t age = 0; age < plies && age < CN_FOCI_MAX - 1; age++) {
        add_focus(foci, board, plies - age, search->players[0]);
        if (age == 0 && plies >= round)
            add_focus(foci, board, plies + 1 - round, search->players[0]);
    }

    struct cn_col_span columns = cn_tactics_columns(cn_board_shape(board));
    int64_t start = (columns.first + columns.last) / 2;
    if (plies) start = foci->count ? foci->cells[0].col : cn_board_piece(board, plies).cell.col;
    foci->open = open_column_near(board, start);
}
