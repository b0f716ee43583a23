/* What can be told from the real board without searching, whatever its size. */
#ifndef CN_CORE_ENGINE_TACTICS_H
#define CN_CORE_ENGINE_TACTICS_H
#include "core/engine/effort.h"

struct cn_col_span {
    int64_t first, last;
};

/* Across, up, and then the two diagonals. */
static const struct cn_direction {
    int cols, rows;
} cn_directions[] = {{1, 0}, {0, 1}, {1, 1}, {1, -1}};

static inline int cn_direction_count(const struct cn_shape *shape)
{
    return shape->diagonals ? 4 : 2;
}

static inline bool cn_col_span_has(struct cn_col_span span, int64_t col)
{
    return col >= span.first && col <= span.last;
}

/* The columns that the engine may choose: those of the board that JSON can name exactly. */
struct cn_col_span cn_tactics_columns(const struct cn_shape *shape);

bool cn_tactics_is_open(const struct cn_board *board, int64_t col);

/* Finds a win for the mover, or else a column where the next player would win, where `n` is 2 or
 * more. It ignores the budget. Only on a huge board does it heed `should_stop`, and then the oldest
 * pieces go unseen. */
bool cn_tactics_find_urgent(const struct cn_board *board, struct cn_effort *effort, int64_t *col);
#endif
