#include "clients/arena/opening.h"

#include <stdlib.h>

#include "core/base/memory.h"

constexpr int WIDTH_MIN = 7;
constexpr int WIDTH_MAX = 15;

/* The columns that openings use: few enough that the pieces bear on each other. */
struct window {
    int64_t first, end;
};

struct cn_dice cn_dice_from_seed(uint32_t seed)
{
    return (struct cn_dice){{0x330e, seed & 0xffff, seed >> 16}}; /* As srand48() does. */
}

static struct window middle_columns(const struct cn_rules *rules)
{
    int64_t width = CN_MIN(CN_MAX(2 * rules->n - 1, WIDTH_MIN), WIDTH_MAX);
    if (rules->cols) width = CN_MIN(width, rules->cols);
    int64_t first = (rules->cols - width) / 2;
    return (struct window){first, first + width};
}

static uint32_t mover(const struct cn_board *board)
{
    return cn_board_count(board) % 2 + 1;
}

static bool is_quiet(struct cn_board *board, struct window window, int64_t col)
{
    enum cn_result result = cn_board_insert(board, col, mover(board));
    if (result < 0) return false;
    bool quiet = result == CN_NO_WIN && !cn_board_is_full(board);
    /* A run may be finished just outside the window. */
    for (int64_t reply = window.first - 1; quiet && reply <= window.end; reply++)
        quiet = cn_board_peek(board, reply, mover(board), nullptr) != CN_WIN;
    cn_board_undo(board);
    return quiet;
}

uint32_t cn_opening_draw(const struct cn_rules *rules, uint32_t moves, struct cn_dice *dice,
                         int64_t opening[CN_OPENING_MAX])
{
    struct cn_board *board = cn_rules_board(rules, 0);
    struct window window = middle_columns(rules);
    uint32_t most = CN_MIN(CN_OPENING_MAX, rules->max_moves - 1);
    uint32_t wanted = CN_MIN(rules->opening_count + moves, most), count = 0;
    for (; count < wanted; count++) {
        if (count < rules->opening_count) {
            opening[count] = rules->opening[count];
        } else {
            int64_t choices[WIDTH_MAX];
            long choice_count = 0;
            for (int64_t col = window.first; col < window.end; col++)
                if (is_quiet(board, window, col)) choices[choice_count++] = col;
            if (choice_count == 0) break;
            opening[count] = choices[nrand48(dice->state) % choice_count];
        }
        cn_board_insert(board, opening[count], mover(board));
    }
    cn_board_destroy(board);
    return count;
}
