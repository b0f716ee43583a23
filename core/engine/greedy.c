#include "core/engine/greedy.h"
#include "core/engine/bits.h"
#include "core/engine/tactics.h"

constexpr int SHORT_RUN = 4;  /* A rival's run that is no longer is not worth a move. */
constexpr int STEPS_MAX = 32; /* Longer runs all count the same, which bounds the cost. */

/* How many of the player's pieces follow `from` without a gap. */
static int count_run(const struct cn_board *board, struct cn_cell from, int cols, int rows,
                     uint32_t player)
{
    int length = 0;
    for (int64_t col = from.col + cols, row = (int64_t)from.row + rows;
         length < STEPS_MAX && row >= 0 && cn_board_at(board, col, (uint32_t)row) == player;
         col += cols, row += rows) {
        length++;
    }
    return length;
}

static bool gives_win(struct cn_board *board, const uint32_t *players, int64_t col)
{
    struct cn_landing landing;
    if (cn_board_insert(board, col, players[0]) < 0) return false;
    bool wins = cn_board_peek(board, col, players[1], &landing) == CN_WIN;
    cn_board_undo(board);
    return wins;
}

static int merit(const struct cn_board *board, const uint32_t *players, int64_t col)
{
    struct cn_cell cell = {col, cn_board_height(board, col)};
    int total = 0;
    for (int i = 0; i < cn_direction_count(cn_board_shape(board)); i++) {
        struct cn_direction step = cn_directions[i];
        for (int side = 0; side < 2; side++) {
            int length = count_run(board, cell, step.cols, step.rows, players[side]) +
                         count_run(board, cell, -step.cols, -step.rows, players[side]);
            if (side == 1 && length <= SHORT_RUN) continue;
            /* A pile has one end, so blocking it can wait. Other runs may grow at both. */
            int weight = step.cols ? 16 + 16 * side : 8 - 4 * side;
            total += weight * length * length;
        }
    }
    return total;
}

int64_t cn_greedy_choose(struct cn_board *board, const uint32_t *players,
                         const struct cn_foci *foci, uint64_t chance, int noise)
{
    int64_t best = foci->open;
    int best_merit = -1;
    for (int i = 0; i <= foci->count; i++) {
        int64_t middle = i < foci->count ? foci->cells[i].col : foci->open;
        for (int64_t col = middle - 1; col <= middle + 1; col++) {
            if (!cn_tactics_is_open(board, col)) continue;
            int luck = (int)(cn_scramble(chance + (uint64_t)col) % (uint64_t)(noise + 1));
            int col_merit = merit(board, players, col) + luck;
            if (col_merit > best_merit && !gives_win(board, players, col)) {
                best = col;
                best_merit = col_merit;
            }
        }
    }
    return best;
}
