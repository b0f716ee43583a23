#include "core/engine/tactics.h"

constexpr int64_t COLUMN_MAX = (INT64_C(1) << 53) - 1;

constexpr int PIECES_ALWAYS_SEEN = 4096;
constexpr int BATCH_PIECES = 64;
constexpr int TRIED_SLOTS = 128;
constexpr int WORK_PER_PIECE = 20;
constexpr int WORK_PER_PEEK = 25;

struct cn_col_span cn_tactics_columns(const struct cn_shape *shape)
{
    if (!shape->cols) return (struct cn_col_span){-COLUMN_MAX, COLUMN_MAX};
    return (struct cn_col_span){0,
                                shape->cols > COLUMN_MAX ? COLUMN_MAX : (int64_t)shape->cols - 1};
}

bool cn_tactics_is_open(const struct cn_board *board, int64_t col)
{
    const struct cn_shape *shape = cn_board_shape(board);
    return cn_col_span_has(cn_tactics_columns(shape), col) &&
           (!shape->rows || cn_board_height(board, col) < shape->rows);
}

struct scan {
    const struct cn_board *board;
    struct cn_effort *effort;
    struct cn_col_span columns;
    /* The columns lately tried for each side, so that a tall one is not tried for each piece. */
    int64_t tried[2][TRIED_SLOTS];
};

/* On a sparse board, this spares nearly every piece its tries. Where `n` is 4 or more, a winning
 * cell touches either the top of a pile or a run that crosses columns, and this piece
 * is neither. */
static bool is_too_lonely(const struct cn_board *board, struct cn_cell cell)
{
    return cell.row == 0 && cn_board_shape(board)->n >= 4 &&
           !cn_board_height(board, cell.col - 1) && !cn_board_height(board, cell.col + 1);
}

/* Every winning cell touches a piece of the winner's. This tries those that may touch `piece`. */
static bool find_win_near(struct scan *scan, struct cn_piece piece, int side, int64_t *col)
{
    if (piece.cell.col < scan->columns.first - 1 || piece.cell.col > scan->columns.last + 1)
        return false;
    if (is_too_lonely(scan->board, piece.cell)) return false;
    for (int64_t near = piece.cell.col - 1; near <= piece.cell.col + 1; near++) {
        int64_t *slot = &scan->tried[side][(uint64_t)near % TRIED_SLOTS];
        if (*slot == near || !cn_col_span_has(scan->columns, near)) continue;
        *slot = near;
        scan->effort->spent += WORK_PER_PEEK;
        if (cn_board_peek(scan->board, near, piece.player, nullptr) == CN_WIN) {
            *col = near;
            return true;
        }
    }
    return false;
}

/* Reads a batch of pieces from `ply` back, and returns how many. A huge board does not fit the
 * cache, and this way the waits for memory overlap. */
static uint32_t read_batch(const struct cn_board *board, uint32_t ply, struct cn_piece *batch)
{
    uint32_t count = ply < BATCH_PIECES ? ply : BATCH_PIECES;
    for (uint32_t i = 0; i < count; i++) batch[i] = cn_board_piece(board, ply - i);
    for (uint32_t i = 0; i < count; i++) cn_board_prefetch(board, batch[i].cell.col);
    return count;
}

bool cn_tactics_find_urgent(const struct cn_board *board, struct cn_effort *effort, int64_t *col)
{
    const struct cn_shape *shape = cn_board_shape(board);
    const uint32_t *players = effort->search->players;
    uint32_t pieces = cn_board_count(board);
    if (pieces < shape->n - 1) return false;

    struct scan scan = {.board = board, .effort = effort, .columns = cn_tactics_columns(shape)};
    for (int i = 0; i < TRIED_SLOTS; i++) scan.tried[0][i] = scan.tried[1][i] = INT64_MIN;

    bool must_block = false;
    for (uint32_t seen = 0; seen < pieces && (!effort->stopped || seen < PIECES_ALWAYS_SEEN);) {
        struct cn_piece batch[BATCH_PIECES];
        uint32_t count = read_batch(board, pieces - seen, batch);
        for (uint32_t i = 0; i < count; i++) {
            if (batch[i].player == players[0] && find_win_near(&scan, batch[i], 0, col))
                return true;
            if (batch[i].player == players[1] && !must_block)
                must_block = find_win_near(&scan, batch[i], 1, col);
        }
        seen += count;
        cn_effort_spend(effort, (uint64_t)count * WORK_PER_PIECE);
    }
    return must_block;
}
