/* The board against a model that scans cell by cell, on seeded random play with undo. */
#include <string.h>

#include "core/connectn.h"
#include "tests/unit/unit.h"

constexpr int WIDTH = 24;
constexpr int MOVES_MAX = 400;
constexpr int STEPS = 3000;
constexpr int GAMES = 400;

/* Play is on WIDTH places, where place x stands for the column `cols[x]`. */
struct model {
    struct cn_shape shape;
    int64_t cols[WIDTH];
    uint32_t heights[WIDTH];
    uint32_t players[WIDTH][MOVES_MAX];
    int places[MOVES_MAX];
    uint32_t rows[MOVES_MAX];
    uint32_t count;
};

static uint32_t random_below(uint64_t *state, uint32_t bound)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 33) % bound;
}

static bool adjacent(const struct model *model, int x, int next)
{
    if (next < 0 || next >= WIDTH) return false;
    int64_t low = model->cols[x < next ? x : next];
    return low < INT64_MAX && low + 1 == model->cols[x < next ? next : x];
}

/* Walks from a piece to the end of its run. Returns the steps taken. */
static uint32_t walk(const struct model *model, int x, int y, int dx, int dy, struct cn_cell *end)
{
    uint32_t steps = 0;
    while ((dx == 0 || adjacent(model, x, x + dx)) && y + dy >= 0 &&
           y + dy < (int)model->heights[x + dx] &&
           model->players[x + dx][y + dy] == model->players[x][y]) {
        x += dx;
        y += dy;
        steps++;
    }
    *end = (struct cn_cell){model->cols[x], (uint32_t)y};
    return steps;
}

static enum cn_result model_drop(struct model *model, int x, uint32_t player,
                                 struct cn_landing *landing)
{
    static const int directions[4][2] = {{1, 0}, {0, 1}, {1, 1}, {1, -1}};
    const struct cn_shape *shape = &model->shape;
    int64_t col = model->cols[x];
    if (shape->cols && (col < 0 || col >= (int64_t)shape->cols)) return CN_BAD_COLUMN;
    if (shape->rows && model->heights[x] == shape->rows) return CN_COLUMN_FULL;

    uint32_t row = landing->row = model->heights[x]++;
    model->players[x][row] = player;
    model->places[model->count] = x;
    model->rows[model->count++] = row;

    uint32_t longest = 0;
    for (int i = 0; i < (shape->diagonals ? 4 : 2); i++) {
        int dx = directions[i][0], dy = directions[i][1];
        struct cn_cell ends[2];
        uint32_t length = 1 + walk(model, x, (int)row, -dx, -dy, &ends[0]) +
                          walk(model, x, (int)row, dx, dy, &ends[1]);
        if (length <= longest) continue;
        longest = length;
        memcpy(landing->line, ends, sizeof ends);
    }
    return longest >= shape->n ? CN_WIN : CN_NO_WIN;
}

static bool same_cell(struct cn_cell a, struct cn_cell b)
{
    return a.col == b.col && a.row == b.row;
}

static bool same_landing(enum cn_result result, const struct cn_landing *a,
                         const struct cn_landing *b)
{
    if (result < 0) return true;
    if (a->row != b->row) return false;
    return result != CN_WIN ||
           (same_cell(a->line[0], b->line[0]) && same_cell(a->line[1], b->line[1]));
}

static bool move_agrees(struct cn_board *board, struct model *model, int x, uint32_t player)
{
    struct cn_landing expected = {}, peeked, dropped;
    enum cn_result result = model_drop(model, x, player, &expected);
    cn_board_prefetch(board, model->cols[x]);
    return cn_board_peek(board, model->cols[x], player, &peeked) == result &&
           cn_board_drop(board, model->cols[x], player, &dropped) == result &&
           same_landing(result, &expected, &peeked) && same_landing(result, &expected, &dropped);
}

static bool undo_agrees(struct cn_board *board, struct model *model)
{
    if (model->count == 0) return !cn_board_undo(board);
    model->heights[model->places[--model->count]]--;
    return cn_board_undo(board);
}

static bool pieces_agree(const struct cn_board *board, const struct model *model)
{
    if (cn_board_count(board) != model->count) return false;
    for (int x = 0; x < WIDTH; x++) {
        if (cn_board_height(board, model->cols[x]) != model->heights[x]) return false;
        if (cn_board_at(board, model->cols[x], model->heights[x]) != 0) return false;
    }
    for (uint32_t i = 0; i < model->count; i++) {
        int x = model->places[i];
        struct cn_cell cell = {model->cols[x], model->rows[i]};
        struct cn_piece piece = cn_board_piece(board, i + 1);
        if (!same_cell(piece.cell, cell) || piece.player != model->players[x][cell.row] ||
            cn_board_at(board, cell.col, cell.row) != piece.player)
            return false;
    }
    return true;
}

static void play_at_random(int seed)
{
    /* The last origin runs past INT64_MAX and on from INT64_MIN. */
    static const uint64_t origins[] = {0, (uint64_t)-2, (uint64_t)-1000000007, INT64_MAX - 3};
    static struct model model;
    uint64_t random = (uint64_t)seed;
    model = (struct model){.shape = {.n = 1 + random_below(&random, 7), .diagonals = seed % 3}};
    if (random_below(&random, 3) == 0) model.shape.rows = 1 + random_below(&random, 12);
    if (seed % 4 < 2 && random_below(&random, 2)) model.shape.cols = 1 + random_below(&random, 20);
    for (int x = 0; x < WIDTH; x++) model.cols[x] = (int64_t)(origins[seed % 4] + (uint64_t)x);
    uint32_t width = 1 + random_below(&random, WIDTH);
    uint32_t stranger_odds = 2 + random_below(&random, 8); /* Rare strangers make long runs. */

    struct cn_board *board = cn_board_create_shaped(&model.shape, random);
    for (int step = 0; step < STEPS; step++) {
        bool agrees = true;
        if (model.count == MOVES_MAX || random_below(&random, 12) == 0) {
            uint32_t most = random_below(&random, 40) ? 8 : MOVES_MAX;
            for (uint32_t left = 1 + random_below(&random, most); left > 0 && agrees; left--)
                agrees = undo_agrees(board, &model);
            agrees = agrees && pieces_agree(board, &model);
        } else {
            bool stranger = random_below(&random, stranger_odds) == 0;
            uint32_t player = stranger ? CN_PLAYER_MAX - random_below(&random, 2) : 1;
            agrees = move_agrees(board, &model, (int)random_below(&random, width), player);
        }
        if (!agrees) ck_abort_msg("seed %d differs at step %d", seed, step);
    }
    ck_assert(pieces_agree(board, &model));
    cn_board_destroy(board);
}

START_TEST(random_play_matches_a_naive_scan)
{
    for (int seed = 0; seed < GAMES; seed++) play_at_random(seed);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, random_play_matches_a_naive_scan);
}
