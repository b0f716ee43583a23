#include "core/engine/patches.h"
#include "core/engine/view.h"

constexpr int OTHER_PATCH_COLS = CN_PATCH_COLS_MAX / (CN_PATCHES_MAX - 1);
constexpr int ROWS_BELOW_SHELF = 14;

/* The highest row that n columns side by side, with `focus` among them, all reach. Only piles can
 * be finished far above it. */
static uint32_t find_shelf(const struct cn_board *board, struct cn_cell focus,
                           struct cn_col_span span)
{
    int64_t n = cn_board_shape(board)->n;
    if (span.last - span.first + 1 < n) return focus.row;
    uint32_t shelf = 0;
    for (int64_t first = focus.col - n + 1; first <= focus.col; first++) {
        if (first < span.first || first + n - 1 > span.last) continue;
        uint32_t lowest = focus.row;
        for (int64_t col = first; col < first + n; col++) {
            uint32_t height = cn_board_height(board, col);
            if (height < lowest) lowest = height;
        }
        if (lowest > shelf) shelf = lowest;
    }
    return shelf;
}

/* Up to `cols` columns around `focus`, all within `room`. */
static struct cn_patch frame(const struct cn_board *board, struct cn_cell focus, int cols,
                             struct cn_col_span room)
{
    struct cn_patch patch = {.span.first = focus.col - cols / 2};
    if (patch.span.first > room.last - cols + 1) patch.span.first = room.last - cols + 1;
    if (patch.span.first < room.first) patch.span.first = room.first;
    patch.span.last = patch.span.first + cols - 1;
    if (patch.span.last > room.last) patch.span.last = room.last;

    uint32_t rows = cn_board_shape(board)->rows;
    if (rows && rows <= CN_VIEW_ROWS) return patch;
    uint32_t shelf = find_shelf(board, focus, patch.span);
    if (shelf > ROWS_BELOW_SHELF) patch.first_row = shelf - ROWS_BELOW_SHELF;
    return patch;
}

int cn_patches_choose(const struct cn_board *board, const struct cn_foci *foci,
                      struct cn_patch *patches)
{
    struct cn_col_span columns = cn_tactics_columns(cn_board_shape(board));
    struct cn_cell focus = {foci->open, cn_board_height(board, foci->open)};
    patches[0] = frame(board, focus, CN_PATCH_COLS_MAX, columns);

    int count = 1;
    for (int next = 0; next < foci->count && count < CN_PATCHES_MAX; next++) {
        focus = foci->cells[next];
        struct cn_col_span room = columns; /* Shrinks so that no column is in two patches. */
        for (int i = 0; i < count; i++) {
            struct cn_col_span taken = patches[i].span;
            if (taken.first <= focus.col && taken.last >= room.first) room.first = taken.last + 1;
            if (taken.last >= focus.col && taken.first <= room.last) room.last = taken.first - 1;
        }
        if (!cn_col_span_has(room, focus.col)) continue;
        patches[count] = frame(board, focus, OTHER_PATCH_COLS, room);
        patches[count].first_col =
            patches[count - 1].first_col + cn_patch_cols(&patches[count - 1]);
        count++;
    }
    return count;
}
