/* A small copy of the parts of a board where play is going on, which keeps its own score.
 *
 * It is up to three patches of the board side by side, each around a recent move. A "line" is any n
 * cells of one patch that could be a run. A "side" is one of the first few players in turn order,
 * with the mover as side 0; everyone else's pieces are just in the way. */
#ifndef CN_CORE_ENGINE_VIEW_H
#define CN_CORE_ENGINE_VIEW_H
#include "core/connectn_engine.h"
#include "core/engine/bits.h"
#include "core/engine/foci.h"

constexpr int CN_VIEW_N_MAX = 12;
constexpr int CN_VIEW_SIDES_MAX = 4;
constexpr int CN_VIEW_COLS = 64;
constexpr int CN_VIEW_ROWS = 32;
constexpr int CN_VIEW_CELLS = CN_VIEW_COLS * CN_VIEW_ROWS;
/* Lines that would start before the first cell need a place too. */
constexpr int CN_VIEW_MARGIN = CN_VIEW_N_MAX * (CN_VIEW_ROWS + 1);
constexpr int CN_VIEW_LINES = (CN_VIEW_MARGIN + CN_VIEW_CELLS + CN_VIEW_N_MAX) * 4;
constexpr int CN_VIEW_FULL_WEIGHT = 16; /* Scores are kept multiplied by this. */
constexpr int CN_VIEW_LINES_PER_CELL_MAX = 4 * CN_VIEW_N_MAX;

/* What a move changes and its undo copies back. Sets of columns are bit masks. */
struct cn_view_state {
    uint64_t hash;
    uint64_t open;                    /* The columns that can be played. */
    uint64_t near;                    /* The columns close enough to a piece to matter. */
    uint64_t wins[CN_VIEW_SIDES_MAX]; /* The columns where each side would win now. */
    int score;                        /* How good this looks for side 0. */
    int threat_count;
};

struct cn_view {
    struct cn_view_state now;
    int n, sides;
    bool is_whole; /* No part of the board is left out. */
    int64_t real_cols[CN_VIEW_COLS];
    uint8_t heights[CN_VIEW_COLS], tops[CN_VIEW_COLS];
    uint32_t good_rows[CN_VIEW_SIDES_MAX]; /* The rows that a side gets as the board fills up. */

    uint8_t threats[CN_VIEW_CELLS + 1]; /* The sides that would win in each empty cell. */
    int16_t line_scores[256];
    uint8_t line_weights[CN_VIEW_LINES];
    int lines_per_cell;
    int16_t line_offsets[CN_VIEW_LINES_PER_CELL_MAX]; /* From a cell to the lines through it. */

    /* Each line, by its first cell and direction: a bit for each side in it, below a piece count.
     * Only the members above this one start as zero. */
    uint8_t lines[CN_VIEW_LINES];
    int16_t threat_scores[CN_VIEW_CELLS][CN_VIEW_SIDES_MAX];
    uint16_t threat_log[CN_VIEW_CELLS * CN_VIEW_SIDES_MAX]; /* Cells and sides, oldest first. */
};

struct cn_view_undo {
    struct cn_view_state state;
    uint8_t lines[CN_VIEW_LINES_PER_CELL_MAX];
};

/* The board's `n` must be from 2 to CN_VIEW_N_MAX. */
void cn_view_init(struct cn_view *view, const struct cn_board *board,
                  const struct cn_search *search, const struct cn_foci *foci);

/* `col` must be open, and not a win for `side`. */
void cn_view_play(struct cn_view *view, int col, int side, struct cn_view_undo *undo);
void cn_view_undo(struct cn_view *view, int col, const struct cn_view_undo *undo);

/* Roughly what that move would add to the side's standing, without making it. */
int cn_view_gain(const struct cn_view *view, int col, int side);

/* The cell where a piece would land. */
static inline int cn_view_landing(const struct cn_view *view, int col)
{
    return col * CN_VIEW_ROWS + view->heights[col];
}

static inline uint64_t cn_view_hash_after(const struct cn_view *view, int col, int side)
{
    return view->now.hash ^ cn_scramble(cn_view_landing(view, col) * CN_VIEW_SIDES_MAX + side);
}
#endif
