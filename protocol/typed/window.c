#include "protocol/typed/window.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/memory.h"

/* A board up to this high is shown whole, if its width allows. */
constexpr int WHOLE_ROWS_MAX = 15;
constexpr int ROWS_MAX = 12;
constexpr int ROWS_MIN = 6;
constexpr int ENDLESS_COLS = 19; /* -9 to 9 at first. */
constexpr int MARGIN = 2;        /* Cells kept in view around the last move. */
constexpr int SHORT_LABEL_MAX = 3;

/* The cells in view, and the characters that each thing takes. */
struct frame {
    int64_t left, right, bottom, top;
    int gutter_width, cell_width;
    bool has_long_labels;
};

void cn_window_note_move(struct cn_window *window, uint32_t ply, int64_t col)
{
    if (ply == 1 || col < window->leftmost) window->leftmost = col;
    if (ply == 1 || col > window->rightmost) window->rightmost = col;
}

static int width_of(int64_t number)
{
    return snprintf(nullptr, 0, "%" PRId64, number);
}

/* The first of `count` numbers around `middle`, kept within `min` to `max`. */
static int64_t first_around(int64_t middle, int64_t count, int64_t min, int64_t max)
{
    return CN_MAX(CN_MIN(middle - count / 2, max - count + 1), min);
}

static int64_t first_col(const struct cn_rules *rules)
{
    return rules->cols ? 0 : -CN_WHOLE_MAX;
}

static int64_t last_col(const struct cn_rules *rules)
{
    return rules->cols ? (int64_t)rules->cols - 1 : CN_WHOLE_MAX;
}

static int64_t last_row(const struct cn_rules *rules)
{
    return (int64_t)(rules->rows ? rules->rows : CN_MOVES_MAX) - 1;
}

static void place_frame(struct frame *frame, struct cn_cell middle, const struct cn_rules *rules)
{
    int64_t rows = rules->rows && rules->rows <= WHOLE_ROWS_MAX ? rules->rows : ROWS_MAX;
    for (;; rows = ROWS_MAX) {
        frame->bottom = first_around(middle.row, rows, 0, last_row(rules));
        frame->top = frame->bottom + rows - 1;
        frame->gutter_width = CN_MAX(width_of(frame->top), 2);

        int64_t cols = (CN_SCREEN_COLUMNS - frame->gutter_width - 3) / frame->cell_width;
        cols = CN_MIN(cols, rules->cols ? rules->cols : ENDLESS_COLS);
        frame->left = first_around(middle.col, cols, first_col(rules), last_col(rules));
        frame->right = frame->left + cols - 1;
        /* Unless all is in view, lines are needed to say what is not. */
        if (rows <= ROWS_MAX || cols == rules->cols) return;
    }
}

/* The width that a cell needs for the marks and labels in the frame. */
static int measure_frame(struct frame *frame, const struct cn_board *board)
{
    uint32_t highest = 0;
    for (int64_t col = frame->left; col <= frame->right; col++) {
        int64_t top = CN_MIN(frame->top, (int64_t)cn_board_height(board, col) - 1);
        for (int64_t row = frame->bottom; row <= top; row++) {
            uint32_t player = cn_board_at(board, col, (uint32_t)row);
            highest = CN_MAX(highest, player);
        }
    }
    int mark_width = (int)strlen(cn_show_mark(highest).text) + 2;
    int label_width = CN_MAX(width_of(frame->left), width_of(frame->right));
    frame->has_long_labels = label_width > CN_MAX(SHORT_LABEL_MAX, frame->cell_width - 1);
    return frame->has_long_labels ? mark_width : CN_MAX(mark_width, label_width + 1);
}

static struct frame frame_of(const struct cn_window *window, const struct cn_room *room)
{
    struct frame frame = {.cell_width = 3};
    for (;; frame.cell_width++) {
        place_frame(&frame, window->middle, &room->charter.rules);
        if (measure_frame(&frame, room->board) <= frame.cell_width) return frame;
    }
}

static bool shows_col(const struct frame *frame, int64_t col, int margin)
{
    return col - margin >= frame->left && col + margin <= frame->right;
}

static bool shows_row(const struct frame *frame, int64_t row, int margin)
{
    return CN_MAX(row - margin, 0) >= frame->bottom && row + margin <= frame->top;
}

/* Centres on `middle`, in each direction where `cell` is too near the edge. */
static void bring_into_view(struct cn_window *window, const struct cn_room *room,
                            struct cn_cell cell, int margin, struct cn_cell middle)
{
    struct frame frame = frame_of(window, room);
    if (!shows_row(&frame, cell.row, margin)) window->middle.row = middle.row;
    if (!shows_col(&frame, cell.col, margin)) window->middle.col = middle.col;
    /* Other rows may hold wider marks, which leave room for fewer columns. */
    frame = frame_of(window, room);
    if (!shows_col(&frame, cell.col, margin)) window->middle.col = middle.col;
}

void cn_window_follow(struct cn_window *window, const struct cn_room *room)
{
    uint32_t ply = cn_board_count(room->board);
    if (ply == 0) {
        window->middle = (struct cn_cell){};
        return;
    }
    if (room->has_line) {
        const struct cn_cell *ends = room->line;
        struct cn_cell middle = {(ends[0].col + ends[1].col) / 2, (ends[0].row + ends[1].row) / 2};
        bring_into_view(window, room, ends[0], 0, middle);
        bring_into_view(window, room, ends[1], 0, middle);
    }
    struct cn_cell last = cn_board_piece(room->board, ply).cell;
    bring_into_view(window, room, last, room->has_line ? 0 : MARGIN, last);
}

static bool is_on_line(const struct cn_cell ends[2], int64_t col, int64_t row)
{
    int64_t across = ends[1].col - ends[0].col, up = (int64_t)ends[1].row - ends[0].row;
    int64_t step = across ? col - ends[0].col : row - ends[0].row;
    return step >= 0 && step <= CN_MAX(across, up) && col == ends[0].col + (across ? step : 0) &&
           row == ends[0].row + step * ((up > 0) - (up < 0));
}

static const char *brackets_for(const struct cn_room *room, int64_t col, int64_t row)
{
    struct cn_cell last = cn_board_piece(room->board, cn_board_count(room->board)).cell;
    if (col == last.col && row == last.row) return "()";
    return room->has_line && is_on_line(room->line, col, row) ? "[]" : "  ";
}

static void pad(struct cn_buffer *line, size_t size)
{
    memset(cn_buffer_reserve(line, size), ' ', size);
    line->size += size;
}

static void put_cell(struct cn_buffer *line, const struct frame *frame, const struct cn_room *room,
                     struct cn_cell cell, const struct cn_screen *screen)
{
    uint32_t player = cn_board_at(room->board, cell.col, cell.row);
    const char *brackets = player ? brackets_for(room, cell.col, cell.row) : "  ";
    struct cn_phrase mark = cn_show_mark(player);
    pad(line, (size_t)frame->cell_width - strlen(mark.text) - 2);
    cn_buffer_add(line, &brackets[0], 1);
    cn_screen_paint(screen, line, player, mark.text);
    cn_buffer_add(line, &brackets[1], 1);
}

/* Empty rows are left out above the first, unless they are all that there is up to the top. */
static int64_t top_row_drawn(const struct frame *frame, const struct cn_room *room)
{
    if (frame->top == last_row(&room->charter.rules)) return frame->top;
    int64_t top = frame->bottom + ROWS_MIN - 1;
    for (int64_t col = frame->left; col <= frame->right; col++)
        top = CN_MAX(top, (int64_t)cn_board_height(room->board, col));
    return frame->bottom ? frame->top : CN_MIN(top, frame->top);
}

/* A wall is drawn only where the board ends. */
static void draw_rows(const struct frame *frame, const struct cn_room *room,
                      struct cn_screen *screen, struct cn_buffer *line)
{
    const struct cn_rules *rules = &room->charter.rules;
    char left_wall = frame->left == first_col(rules) ? '|' : ':';
    char right_wall = frame->right == last_col(rules) ? '|' : ':';
    for (int64_t row = top_row_drawn(frame, room); row >= frame->bottom; row--) {
        line->size = 0;
        for (int64_t col = frame->left; col <= frame->right; col++)
            put_cell(line, frame, room, (struct cn_cell){col, (uint32_t)row}, screen);
        cn_screen_line(screen, "%*" PRId64 " %c%s%c", frame->gutter_width, row, left_wall,
                       cn_buffer_text(line), right_wall);
    }
}

/* Where the last character of a column's marks and label goes. */
static size_t offset_of(const struct frame *frame, int64_t col)
{
    return (size_t)(frame->gutter_width + (col - frame->left + 1) * frame->cell_width);
}

/* Long numbers show their last two digits, and a second line spells out as many as fit. */
static void draw_labels(const struct frame *frame, struct cn_screen *screen, struct cn_buffer *line)
{
    line->size = 0;
    pad(line, (size_t)frame->gutter_width + 1);
    for (int64_t col = frame->left; col <= frame->right; col++) {
        if (frame->has_long_labels)
            cn_buffer_printf(line, "%*.2d", frame->cell_width, abs((int)(col % 100)));
        else
            cn_buffer_printf(line, "%*" PRId64, frame->cell_width, col);
    }
    cn_screen_line(screen, "%s", cn_buffer_text(line));
    if (!frame->has_long_labels) return;

    line->size = 0;
    int64_t spacing = frame->right - frame->left >= 10 ? 5 : 1;
    for (int64_t col = frame->left; col <= frame->right; col++) {
        size_t offset = offset_of(frame, col);
        if (col % spacing || offset <= line->size) continue;
        if (offset + 1 + (size_t)width_of(col) > CN_SCREEN_COLUMNS) break;
        pad(line, offset - line->size);
        cn_buffer_printf(line, "^%" PRId64, col);
    }
    cn_screen_line(screen, "%s", cn_buffer_text(line));
}

static void list_count(struct cn_buffer *line, int64_t count, const char *where)
{
    if (count) cn_buffer_printf(line, "%s%" PRId64 " %s", line->size ? ", " : "", count, where);
}

static void tell_outside(const struct cn_window *window, const struct frame *frame,
                         const struct cn_board *board, struct cn_screen *screen,
                         struct cn_buffer *line)
{
    int64_t above = 0, below = 0, beside = cn_board_count(board);
    for (int64_t col = frame->left; col <= frame->right; col++) {
        int64_t height = cn_board_height(board, col);
        above += CN_MAX(height - 1 - frame->top, 0);
        below += CN_MIN(height, frame->bottom);
        beside -= height;
    }
    bool is_left = window->leftmost<frame->left, is_right = window->rightmost> frame->right;
    line->size = 0;
    list_count(line, above, "above");
    list_count(line, below, "below");
    list_count(line, beside, !is_left ? "to the right" : is_right ? "to the sides" : "to the left");
    if (beside)
        cn_buffer_printf(line, " (play spans columns %" PRId64 " to %" PRId64 ")", window->leftmost,
                         window->rightmost);
    if (line->size)
        cn_screen_say(screen, "Pieces out of view: %s. Type \"board COL ROW\" to look.",
                      cn_buffer_text(line));
}

void cn_window_draw(const struct cn_window *window, const struct cn_room *room,
                    struct cn_screen *screen)
{
    struct frame frame = frame_of(window, room);
    struct cn_buffer line = {};
    draw_rows(&frame, room, screen, &line);
    draw_labels(&frame, screen, &line);
    tell_outside(window, &frame, room->board, screen, &line);
    cn_buffer_finish(&line);
}
