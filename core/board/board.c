/* The board keeps each run's length in the run's two end cells. An empty cell's neighbours can only
 * be ends, so a move reads two lengths a direction and writes their sum to two ends, whatever `n`
 * is. A piece that lands between two runs is no end, so its own field is free to keep the length of
 * the left one, which is all that undo needs to part them again. */
#include "core/connectn.h"

#include <assert.h>
#include <stdlib.h>

#include "core/board/cell.h"
#include "core/board/columns.h"
#include "core/board/history.h"

/* Each use has a constant slope or shares work with its caller, which inlining folds away. */
#define INLINE [[gnu::always_inline]] static inline

struct cn_board {
    struct cn_shape shape;
    struct cn_columns columns;
    struct cn_history history;
};

/* A piece, on the board or about to be, and the columns around it. Each is null while empty. */
struct site {
    int64_t col;
    uint32_t row;
    uint32_t player;
    struct cn_column *column, *left, *right;
};

/* How many of the player's pieces continue a line on each side of a site. */
struct arms {
    uint32_t left, right;
};

struct reach {
    uint32_t beneath;
    struct arms level, rising, falling;
};

const char *cn_result_text(enum cn_result result)
{
    switch (result) {
    case CN_WIN: return "the move wins";
    case CN_NO_WIN: return "the move does not win";
    case CN_BAD_COLUMN: return "the column is off the board";
    case CN_COLUMN_FULL: return "the column is full";
    case CN_BAD_PLAYER: return "the player must be from 1 to 2147483647";
    case CN_NO_MEMORY: return "out of memory";
    }
    return "unknown result";
}

struct cn_board *cn_board_create(uint32_t n)
{
    return cn_board_create_shaped(&(struct cn_shape){.n = n}, 0);
}

struct cn_board *cn_board_create_shaped(const struct cn_shape *shape, uint64_t seed)
{
    if (shape->n == 0) return nullptr;
    struct cn_board *board = malloc(sizeof *board);
    if (!board) return nullptr;

    *board = (struct cn_board){.shape = *shape};
    unsigned cell_words = shape->diagonals ? CN_CELL_WORDS_MAX : CN_CELL_WORDS_MAX - 1;
    cn_columns_init(&board->columns, cell_words, seed ? seed : (uintptr_t)board);
    return board;
}

void cn_board_destroy(struct cn_board *board)
{
    if (!board) return;
    cn_columns_finish(&board->columns);
    cn_history_finish(&board->history);
    free(board);
}

INLINE void find_neighbours(const struct cn_board *board, struct site *site)
{
    site->left = site->col > INT64_MIN ? cn_columns_find(&board->columns, site->col - 1) : nullptr;
    site->right = site->col < INT64_MAX ? cn_columns_find(&board->columns, site->col + 1) : nullptr;
}

/* Finds where a move would land. Returns CN_NO_WIN, or why the move is refused. */
INLINE enum cn_result locate(const struct cn_board *board, int64_t col, uint32_t player,
                             struct site *site)
{
    const struct cn_shape *shape = &board->shape;
    if (shape->cols && (col < 0 || (uint64_t)col >= shape->cols)) return CN_BAD_COLUMN;
    if (player < 1 || player > CN_PLAYER_MAX) return CN_BAD_PLAYER;

    struct cn_column *column = cn_columns_find(&board->columns, col);
    uint32_t row = column ? column->height : 0;
    if (shape->rows && row == shape->rows) return CN_COLUMN_FULL;
    if (board->history.count == CN_PIECES_MAX) return CN_NO_MEMORY;

    *site = (struct site){.col = col, .row = row, .player = player, .column = column};
    find_neighbours(board, site);
    return CN_NO_WIN;
}

/* The cell `steps` columns to the right of a site, or to the left if negative, along a slope. */
INLINE struct cn_cell along(const struct site *site, enum cn_slope slope, int64_t steps)
{
    return (struct cn_cell){site->col + steps, (uint32_t)(site->row + slope * steps)};
}

/* The length kept in a cell, or 0 unless the player is there. Row -1 wraps, and so is empty. */
INLINE uint32_t run_at(const struct cn_board *board, struct cn_column *column, uint32_t row,
                       enum cn_slope slope, uint32_t player)
{
    if (!column) return 0;
    /* Heights and players defeat branch prediction, so read some cell and multiply by the truth. */
    uint32_t top = column->height - 1;
    const uint32_t *cell = cn_columns_cell(&board->columns, column, row < top ? row : top);
    return cn_cell_run(cell, row, slope) * ((row <= top) & (cell[CN_WORD_PLAYER] == player));
}

INLINE struct arms measure_arms(const struct cn_board *board, const struct site *site,
                                enum cn_slope slope)
{
    return (struct arms){run_at(board, site->left, site->row - slope, slope, site->player),
                         run_at(board, site->right, site->row + slope, slope, site->player)};
}

INLINE struct reach measure(const struct cn_board *board, const struct site *site, bool diagonals)
{
    struct reach reach = {.level = measure_arms(board, site, CN_LEVEL)};
    if (site->column) {
        uint32_t row = site->row - 1;
        const uint32_t *cell = cn_columns_cell(&board->columns, site->column, row);
        reach.beneath = (cn_cell_beneath(cell, row) + 1) * (cell[CN_WORD_PLAYER] == site->player);
    }
    if (diagonals) {
        reach.rising = measure_arms(board, site, CN_RISING);
        reach.falling = measure_arms(board, site, CN_FALLING);
    }
    return reach;
}

INLINE uint32_t run_length(struct arms arms)
{
    return arms.left + 1 + arms.right;
}

INLINE uint32_t larger(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

INLINE uint32_t longest_run(const struct reach *reach)
{
    return larger(larger(run_length(reach->level), reach->beneath + 1),
                  larger(run_length(reach->rising), run_length(reach->falling)));
}

INLINE void trace(const struct site *site, enum cn_slope slope, struct arms arms,
                  struct cn_cell line[2])
{
    line[0] = along(site, slope, -(int64_t)arms.left);
    line[1] = along(site, slope, arms.right);
}

/* Says whether the site wins, and fills `landing` unless it is null. */
INLINE enum cn_result report(const struct cn_board *board, const struct site *site,
                             const struct reach *reach, struct cn_landing *landing)
{
    uint32_t longest = longest_run(reach);
    if (landing) landing->row = site->row;
    if (longest < board->shape.n) return CN_NO_WIN;
    if (!landing) return CN_WIN;

    if (longest == run_length(reach->level)) {
        trace(site, CN_LEVEL, reach->level, landing->line);
    } else if (longest == reach->beneath + 1) {
        landing->line[0] = (struct cn_cell){site->col, site->row - reach->beneath};
        landing->line[1] = (struct cn_cell){site->col, site->row};
    } else if (longest == run_length(reach->rising)) {
        trace(site, CN_RISING, reach->rising, landing->line);
    } else {
        trace(site, CN_FALLING, reach->falling, landing->line);
    }
    return CN_WIN;
}

/* Writes `length` to the piece `steps` along from the site. Returns the length that was there. */
INLINE uint32_t mark_end(struct cn_board *board, const struct site *site, enum cn_slope slope,
                         int64_t steps, uint32_t length)
{
    struct cn_cell end = along(site, slope, steps);
    struct cn_column *column = cn_columns_find(&board->columns, end.col);
    assert(column);
    uint32_t *cell = cn_columns_cell(&board->columns, column, end.row);
    uint32_t previous = cn_cell_run(cell, end.row, slope);
    cn_cell_set_run(cell, end.row, slope, length);
    return previous;
}

/* Where there is no arm, the end is the site itself. Marking it like any other end, here and in
 * part_runs(), costs less than a branch that cannot be predicted. */
INLINE void join_runs(struct cn_board *board, const struct site *site, uint32_t *cell,
                      enum cn_slope slope, struct arms arms)
{
    cn_cell_set_run(cell, site->row, slope, arms.left);
    mark_end(board, site, slope, -(int64_t)arms.left, run_length(arms));
    mark_end(board, site, slope, arms.right, run_length(arms));
}

INLINE void part_runs(struct cn_board *board, const struct site *site, const uint32_t *cell,
                      enum cn_slope slope)
{
    /* The neighbours' lengths may be stale, but they are 0 only where there is no arm. */
    struct arms arms = measure_arms(board, site, slope);
    uint32_t left = (cn_cell_run(cell, site->row, slope) - (arms.right == 0)) * (arms.left != 0);
    uint32_t right = mark_end(board, site, slope, -(int64_t)left, left) - 1 - left;
    mark_end(board, site, slope, right, right);
}

/* Makes every allocation that a move needs, and only then adds its cell. Null if memory ran out. */
INLINE uint32_t *add_cell(struct cn_board *board, const struct site *site)
{
    struct cn_columns *columns = &board->columns;
    struct cn_column *column = site->column;
    struct cn_place place = {column ? (uint32_t)(column - columns->items) : columns->count,
                             site->row};
    if (!cn_history_reserve(&board->history, place)) return nullptr;
    if (!column) {
        column = cn_columns_push(columns, site->col);
        if (!column) return nullptr;
    } else if (column->height == column->capacity) {
        if (!cn_columns_grow(columns, column, board->shape.rows)) return nullptr;
    }
    cn_history_push(&board->history, place);
    return cn_columns_cell(columns, column, column->height++);
}

/* Callers pass a constant for `diagonals`, so that a board without them runs shorter code. */
INLINE enum cn_result drop(struct cn_board *board, int64_t col, uint32_t player,
                           struct cn_landing *landing, bool diagonals)
{
    struct site site;
    enum cn_result refusal = locate(board, col, player, &site);
    if (refusal) return refusal;
    struct reach reach = measure(board, &site, diagonals);

    uint32_t *cell = add_cell(board, &site); /* The site's columns may have moved now. */
    if (!cell) return CN_NO_MEMORY;
    cn_cell_init(cell, player, reach.beneath);
    join_runs(board, &site, cell, CN_LEVEL, reach.level);
    if (diagonals) {
        cell[CN_WORD_DIAGONAL] = 0;
        join_runs(board, &site, cell, CN_RISING, reach.rising);
        join_runs(board, &site, cell, CN_FALLING, reach.falling);
    }
    return report(board, &site, &reach, landing);
}

enum cn_result cn_board_drop(struct cn_board *board, int64_t col, uint32_t player,
                             struct cn_landing *landing)
{
    return board->shape.diagonals ? drop(board, col, player, landing, true)
                                  : drop(board, col, player, landing, false);
}

enum cn_result cn_board_insert(struct cn_board *board, int64_t col, uint32_t player)
{
    return board->shape.diagonals ? drop(board, col, player, nullptr, true)
                                  : drop(board, col, player, nullptr, false);
}

enum cn_result cn_board_peek(const struct cn_board *board, int64_t col, uint32_t player,
                             struct cn_landing *landing)
{
    struct site site;
    enum cn_result refusal = locate(board, col, player, &site);
    if (refusal) return refusal;
    struct reach reach = measure(board, &site, board->shape.diagonals);
    return report(board, &site, &reach, landing);
}

void cn_board_prefetch(const struct cn_board *board, int64_t col)
{
    if (board->columns.chain_count) __builtin_prefetch(cn_columns_hash(&board->columns, col).chain);
}

bool cn_board_undo(struct cn_board *board)
{
    if (board->history.count == 0) return false;
    struct cn_place place = cn_history_pop(&board->history);
    struct cn_column *column = &board->columns.items[place.column_index];
    const uint32_t *cell = cn_columns_cell(&board->columns, column, place.row);
    struct site site = {.col = column->col, .row = place.row, .player = cell[CN_WORD_PLAYER]};
    find_neighbours(board, &site);

    part_runs(board, &site, cell, CN_LEVEL);
    if (board->shape.diagonals) {
        part_runs(board, &site, cell, CN_RISING);
        part_runs(board, &site, cell, CN_FALLING);
    }
    if (--column->height == 0) cn_columns_pop(&board->columns);
    return true;
}

uint32_t cn_board_at(const struct cn_board *board, int64_t col, uint32_t row)
{
    struct cn_column *column = cn_columns_find(&board->columns, col);
    if (!column || row >= column->height) return 0;
    return cn_columns_cell(&board->columns, column, row)[CN_WORD_PLAYER];
}

uint32_t cn_board_height(const struct cn_board *board, int64_t col)
{
    const struct cn_column *column = cn_columns_find(&board->columns, col);
    return column ? column->height : 0;
}

uint32_t cn_board_count(const struct cn_board *board)
{
    return board->history.count;
}

bool cn_board_is_full(const struct cn_board *board)
{
    const struct cn_shape *shape = &board->shape;
    uint32_t count = board->history.count;
    return count > 0 && shape->cols <= count && shape->cols * shape->rows == count;
}

const struct cn_shape *cn_board_shape(const struct cn_board *board)
{
    return &board->shape;
}

struct cn_piece cn_board_piece(const struct cn_board *board, uint32_t ply)
{
    assert(ply >= 1 && ply <= board->history.count);
    struct cn_place place = cn_history_get(&board->history, ply - 1);
    struct cn_column *column = &board->columns.items[place.column_index];
    const uint32_t *cell = cn_columns_cell(&board->columns, column, place.row);
    return (struct cn_piece){{column->col, place.row}, cell[CN_WORD_PLAYER]};
}

size_t cn_board_bytes(const struct cn_board *board)
{
    return sizeof *board + board->columns.bytes + cn_history_bytes(&board->history);
}
