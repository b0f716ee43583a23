/* `hard` against a plain minimax on the real board, in endgames of every shape that it solves. */
#include "core/connectn_engine.h"
#include "core/engine/bits.h"
#include "tests/unit/unit.h"

constexpr int EMPTY_CELLS = 13;
constexpr int UNKNOWN = -100;

static const struct cn_shape shapes[] = {
    {.n = 4, .rows = 6, .cols = 7, .diagonals = true},
    {.n = 4, .rows = 7, .cols = 8, .diagonals = true},
    {.n = 4, .rows = 5, .cols = 5, .diagonals = true},
    {.n = 4, .rows = 5, .cols = 6, .diagonals = true},
    {.n = 4, .rows = 4, .cols = 6, .diagonals = false},
    {.n = 3, .rows = 4, .cols = 4, .diagonals = true},
    {.n = 3, .rows = 5, .cols = 4, .diagonals = false},
    {.n = 3, .rows = 2, .cols = 9, .diagonals = true},
    {.n = 3, .rows = 1, .cols = 32, .diagonals = true},
    {.n = 2, .rows = 7, .cols = 2, .diagonals = false},
    {.n = 5, .rows = 6, .cols = 9, .diagonals = true},
    {.n = 4, .rows = 31, .cols = 2, .diagonals = true},
    {.n = 8, .rows = 6, .cols = 9, .diagonals = true},
};

static int empty_cells(const struct cn_board *board)
{
    const struct cn_shape *shape = cn_board_shape(board);
    return (int)(shape->rows * shape->cols - cn_board_count(board));
}

static int best_score(struct cn_board *board, uint32_t player, int alpha, int beta);

/* Sooner wins and later losses score more. */
static int move_score(struct cn_board *board, int64_t col, uint32_t player, int alpha, int beta)
{
    int score = empty_cells(board);
    enum cn_result result = cn_board_insert(board, col, player);
    if (result < 0) return UNKNOWN;
    if (result == CN_NO_WIN) score = -best_score(board, 3 - player, -beta, -alpha);
    cn_board_undo(board);
    return score;
}

static int best_score(struct cn_board *board, uint32_t player, int alpha, int beta)
{
    if (cn_board_is_full(board)) return 0;
    for (int64_t col = 0; col < (int64_t)cn_board_shape(board)->cols && alpha < beta; col++) {
        int score = move_score(board, col, player, alpha, beta);
        if (score > alpha) alpha = score;
    }
    return alpha;
}

static bool can_win(const struct cn_board *board, uint32_t player)
{
    struct cn_landing landing;
    for (int64_t col = 0; col < (int64_t)cn_board_shape(board)->cols; col++) {
        if (cn_board_peek(board, col, player, &landing) == CN_WIN) return true;
    }
    return false;
}

/* Fills the board at random with no win in sight. Player 3 has left the game. */
static void fill(struct cn_board *board, int empty, uint64_t *state)
{
    for (int tries = 0; empty_cells(board) > empty; tries++) {
        uint64_t dice = cn_scramble((*state)++);
        int64_t col = (int64_t)(dice % cn_board_shape(board)->cols);
        uint32_t player = dice >> 59 ? 1 + (dice >> 32 & 1) : 3;
        if (cn_board_insert(board, col, player) < 0) continue;
        if (can_win(board, 1) || can_win(board, 2)) cn_board_undo(board);
        if (tries % 500 == 499) {
            while (cn_board_undo(board)) continue;
        }
    }
}

START_TEST(hard_plays_endgames_perfectly)
{
    struct cn_engine *engine = cn_engine_create();
    uint64_t state = (uint64_t)_i << 32;
    for (int round = 0; round < 60; round++) {
        struct cn_board *board = cn_board_create_shaped(&shapes[_i], 1);
        fill(board, EMPTY_CELLS - round % 4 - (shapes[_i].rows < 3 ? 3 : 0), &state);
        struct cn_search search = {.level = CN_LEVEL_HARD,
                                   .players = (uint32_t[]){1, 2},
                                   .player_count = 2,
                                   .seed = state,
                                   .budget_ms = 100};
        int64_t col = 0;
        ck_assert(cn_engine_choose(engine, board, &search, &col));
        ck_assert_int_eq(move_score(board, col, 1, UNKNOWN, -UNKNOWN),
                         best_score(board, 1, UNKNOWN, -UNKNOWN));
        cn_board_destroy(board);
    }
    cn_engine_destroy(engine);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, hard_plays_endgames_perfectly, 0, sizeof shapes / sizeof *shapes);
}
