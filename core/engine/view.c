#include "core/engine/view.h"
#include "core/engine/bits.h"
#include "core/engine/patches.h"
#include <string.h>

static_assert(2 * CN_PATCH_COLS_MAX <= CN_VIEW_COLS, "the patches must fit side by side");

constexpr int ALL_SIDES = (1 << CN_VIEW_SIDES_MAX) - 1;
constexpr int ONE_PIECE = 1 << CN_VIEW_SIDES_MAX;
constexpr int DEAD_LINE = ALL_SIDES;

constexpr int REACH = 2; /* Columns further than this from every piece are not searched. */
/* On a board no wider, every column is, as a move to spare can decide it. */
constexpr int NARROW_COLS = 12;

constexpr int HALF_WEIGHT_CELLS = 3;
constexpr int THREAT_SCORE = 30;
constexpr int GOOD_ROW_SCORE = 80;
constexpr int GOOD_ROW_SCORE_LOST_PER_ROW = 5;
constexpr int STACKED_THREAT_SCORE = 100;

static int first_line(int cell)
{
    return (CN_VIEW_MARGIN + cell) * 4;
}

static int cell_step(int direction)
{
    return cn_directions[direction].cols * CN_VIEW_ROWS + cn_directions[direction].rows;
}

static bool is_empty(const struct cn_view *view, int cell)
{
    return cell % CN_VIEW_ROWS >= view->heights[cell / CN_VIEW_ROWS];
}

/* Side 0 plays against all the rest, who share one side's weight between them. */
static int for_side(const struct cn_view *view, int side, int score)
{
    return side == 0 ? score : -score / (view->sides - 1);
}

/* A line or a threat counts for less, the more cells must be filled before it can be played.
 * Without this, play on a board with no top runs off up a tower, where nothing can be won. */
static int weight(int cells_beneath)
{
    return CN_VIEW_FULL_WEIGHT * HALF_WEIGHT_CELLS / (HALF_WEIGHT_CELLS + cells_beneath);
}

static int threat_score(const struct cn_view *view, int cell, int side)
{
    int row = cell % CN_VIEW_ROWS, height = view->heights[cell / CN_VIEW_ROWS];
    if (row == height) return 0; /* It will be blocked at once. */
    int below = view->threats[cell - 1];
    int above = row + 1 < CN_VIEW_ROWS ? view->threats[cell + 1] : 0;
    if (below & ~(1 << side)) return 0; /* The game would end a move sooner. */

    int score = THREAT_SCORE;
    int row_score = GOOD_ROW_SCORE - GOOD_ROW_SCORE_LOST_PER_ROW * row;
    if (view->good_rows[side] >> row & 1 && row_score > 0) score += row_score;
    if ((below | above) >> side & 1) score += STACKED_THREAT_SCORE;
    return score * weight(2 * (row - height));
}

/* Notes the threat in the one empty cell of a line. */
static void add_threat(struct cn_view *view, int line, int side)
{
    int cell = line / 4 - CN_VIEW_MARGIN;
    while (!is_empty(view, cell)) cell += cell_step(line % 4);
    if (view->threats[cell] >> side & 1) return;

    view->threat_scores[cell][side] = (int16_t)for_side(view, side, threat_score(view, cell, side));
    view->now.score += view->threat_scores[cell][side];
    view->threats[cell] |= 1 << side;
    view->threat_log[view->now.threat_count++] = cell * CN_VIEW_SIDES_MAX + side;
    int col = cell / CN_VIEW_ROWS;
    if (cell == cn_view_landing(view, col)) view->now.wins[side] |= cn_bit(col);
}

static uint8_t line_with(uint8_t line, int sides)
{
    return (line | sides) + ONE_PIECE;
}

/* Counts a piece in the lines through its cell, and saves what they were. */
static void add_to_lines(struct cn_view *view, int cell, int sides, uint8_t *saved)
{
    uint8_t *lines = &view->lines[first_line(cell)];
    const uint8_t *weights = &view->line_weights[first_line(cell)];
    int count = view->lines_per_cell, change = 0;
    for (int i = 0; i < count; i++) {
        int offset = view->line_offsets[i];
        uint8_t before = lines[offset], after = line_with(before, sides);
        saved[i] = before;
        lines[offset] = after;
        change += weights[offset] * (view->line_scores[after] - view->line_scores[before]);
    }
    view->now.score += change;
}

static void find_threats(struct cn_view *view, int cell, int side)
{
    int one_short = (view->n - 1) * ONE_PIECE | 1 << side;
    for (int i = 0; i < view->lines_per_cell; i++) {
        int line = first_line(cell) + view->line_offsets[i];
        if (view->lines[line] == one_short) add_threat(view, line, side);
    }
}

static uint64_t columns_near(int col)
{
    uint64_t near = cn_bit(col);
    for (int step = 0; step < REACH; step++) near |= near << 1 | near >> 1;
    return near;
}

void cn_view_play(struct cn_view *view, int col, int side, struct cn_view_undo *undo)
{
    struct cn_view_state *now = &view->now;
    undo->state = *now;
    now->hash = cn_view_hash_after(view, col, side);
    int cell = cn_view_landing(view, col);
    int above = view->threats[cell + 1];
    if (++view->heights[col] == view->tops[col]) {
        now->open &= ~cn_bit(col);
        above = 0;
    }
    for (int each = 0; each < CN_VIEW_SIDES_MAX; each++) {
        now->wins[each] = (now->wins[each] & ~cn_bit(col)) | (uint64_t)(above >> each & 1) << col;
    }
    for (int blocked = view->threats[cell]; blocked; blocked &= blocked - 1) {
        now->score -= view->threat_scores[cell][cn_lowest_index(blocked)];
    }
    now->near |= columns_near(col);
    add_to_lines(view, cell, 1 << side, undo->lines);
    find_threats(view, cell, side);
}

void cn_view_undo(struct cn_view *view, int col, const struct cn_view_undo *undo)
{
    for (int i = undo->state.threat_count; i < view->now.threat_count; i++) {
        int threat = view->threat_log[i];
        view->threats[threat / CN_VIEW_SIDES_MAX] ^= 1 << threat % CN_VIEW_SIDES_MAX;
    }
    view->now = undo->state;
    view->heights[col]--;
    uint8_t *lines = &view->lines[first_line(cn_view_landing(view, col))];
    for (int i = 0, count = view->lines_per_cell; i < count; i++) {
        lines[view->line_offsets[i]] = undo->lines[i];
    }
}

int cn_view_gain(const struct cn_view *view, int col, int side)
{
    int first = first_line(cn_view_landing(view, col)), gain = 0;
    for (int i = 0; i < view->lines_per_cell; i++) {
        int line = first + view->line_offsets[i];
        uint8_t before = view->lines[line], after = line_with(before, 1 << side);
        gain += view->line_weights[line] * (view->line_scores[after] - view->line_scores[before]);
    }
    return side == 0 ? gain : -gain;
}

static int weigh_line(const struct cn_view *view, int col, int row, struct cn_direction step)
{
    int cells_beneath = 0;
    for (int i = 0; i < view->n; i++, col += step.cols, row += step.rows) {
        cells_beneath += row > view->heights[col] ? row - view->heights[col] : 0;
    }
    /* A pile is always blocked in time. */
    return step.cols ? weight(cells_beneath) : weight(cells_beneath) * 3 / 8;
}

/* Brings to life the lines that lie within a block of cells. */
static void open_lines(struct cn_view *view, int first_col, int cols, int rows)
{
    for (int direction = 0; direction < view->lines_per_cell / view->n; direction++) {
        int across = cn_directions[direction].cols * (view->n - 1);
        int up = cn_directions[direction].rows * (view->n - 1);
        for (int col = first_col; col + across < first_col + cols; col++) {
            for (int row = up < 0 ? -up : 0; row < rows && row + up < rows; row++) {
                int line = first_line(col * CN_VIEW_ROWS + row) + direction;
                view->lines[line] = 0;
                view->line_weights[line] = weigh_line(view, col, row, cn_directions[direction]);
            }
        }
    }
}

static void measure_column(struct cn_view *view, const struct cn_board *board, uint32_t mover,
                           int col, uint32_t first_row)
{
    uint32_t height = cn_board_height(board, view->real_cols[col]);
    /* A column whose top is out of sight, above or below, is filled to the brim. */
    bool is_open = height >= first_row && height - first_row < view->tops[col];
    view->heights[col] = is_open ? height - first_row : view->tops[col];
    if (is_open) view->now.open |= cn_bit(col);
    if (height > first_row && !cn_foci_is_stray(board, view->real_cols[col], mover))
        view->now.near |= columns_near(col);
}

static void copy_column(struct cn_view *view, const struct cn_board *board, const uint32_t *players,
                        int col, uint32_t first_row)
{
    for (int row = 0; row < view->heights[col]; row++) {
        uint32_t player = cn_board_at(board, view->real_cols[col], first_row + row);
        int sides = ALL_SIDES;
        for (int side = 0; side < view->sides; side++) {
            if (players[side] == player) sides = 1 << side;
        }
        uint8_t unused[CN_VIEW_LINES_PER_CELL_MAX];
        add_to_lines(view, col * CN_VIEW_ROWS + row, sides, unused);
    }
}

static void copy_patch(struct cn_view *view, const struct cn_board *board, const uint32_t *players,
                       const struct cn_patch *patch)
{
    uint32_t rows = cn_board_shape(board)->rows;
    rows = rows && rows - patch->first_row < CN_VIEW_ROWS ? rows - patch->first_row : CN_VIEW_ROWS;
    for (int i = 0; i < cn_patch_cols(patch); i++) {
        int col = patch->first_col + i;
        view->real_cols[col] = patch->span.first + i;
        view->tops[col] = rows;
        measure_column(view, board, players[0], col, patch->first_row);
    }
    open_lines(view, patch->first_col, cn_patch_cols(patch), (int)rows);
    for (int i = 0; i < cn_patch_cols(patch); i++) {
        copy_column(view, board, players, patch->first_col + i, patch->first_row);
    }
}

/* Notes the threats that were on the board already, from the floor up. */
static void find_all_threats(struct cn_view *view)
{
    for (int col = 0; col < CN_VIEW_COLS; col++) {
        for (int row = 0; row < view->heights[col]; row++) {
            for (int side = 0; side < view->sides; side++) {
                find_threats(view, col * CN_VIEW_ROWS + row, side);
            }
        }
    }
}

/* Each piece adds more than the one before, so that building one line beats starting or spoiling
 * another. The last adds less, as it is also scored as a threat. */
static int line_score(int n, int pieces)
{
    int score = 2 * pieces * (pieces + 1);
    return pieces == n - 1 ? score - 2 * (pieces - 1) : score;
}

static void set_rules(struct cn_view *view, const struct cn_shape *shape, uint32_t player_count)
{
    view->n = (int)shape->n;
    view->sides = player_count < CN_VIEW_SIDES_MAX ? (int)player_count : CN_VIEW_SIDES_MAX;
    view->is_whole = shape->cols && shape->cols <= CN_PATCH_COLS_MAX && shape->rows &&
                     shape->rows <= CN_VIEW_ROWS;
    for (int direction = 0; direction < cn_direction_count(shape); direction++) {
        for (int back = 0; back < view->n; back++) {
            view->line_offsets[view->lines_per_cell++] =
                (int16_t)(direction - back * cell_step(direction) * 4);
        }
    }

    for (int side = 0; side < view->sides; side++) {
        for (int pieces = 1; pieces < view->n; pieces++) {
            view->line_scores[pieces * ONE_PIECE | 1 << side] =
                (int16_t)for_side(view, side, line_score(view->n, pieces));
        }
    }
}

/* As a board fills, whoever moves last can answer on top of each move and so take every second row
 * from the top. Threats are worth most on the rows that their owner will get. */
static void share_rows(struct cn_view *view, const struct cn_board *board)
{
    const struct cn_shape *shape = cn_board_shape(board);
    int last_mover = (shape->rows * shape->cols - cn_board_count(board)) % 2 == 0;
    view->good_rows[last_mover] = shape->rows % 2 ? 0x55555555 : 0xaaaaaaaa;
    view->good_rows[!last_mover] = ~view->good_rows[last_mover];
}

void cn_view_init(struct cn_view *view, const struct cn_board *board,
                  const struct cn_search *search, const struct cn_foci *foci)
{
    memset(view, 0, offsetof(struct cn_view, lines));
    memset(view->lines, DEAD_LINE, sizeof view->lines);
    set_rules(view, cn_board_shape(board), search->player_count);

    struct cn_patch patches[CN_PATCHES_MAX];
    int count = cn_patches_choose(board, foci, patches);
    for (int i = 0; i < count; i++) copy_patch(view, board, search->players, &patches[i]);
    if (view->is_whole && view->sides == 2) share_rows(view, board);
    find_all_threats(view);

    view->now.near |= columns_near((int)(foci->open - patches[0].span.first));
    if (view->is_whole && cn_board_shape(board)->cols <= NARROW_COLS) view->now.near = UINT64_MAX;
}
