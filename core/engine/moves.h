/* The moves that a search is still choosing among. */
#ifndef CN_CORE_ENGINE_MOVES_H
#define CN_CORE_ENGINE_MOVES_H
#include <stdint.h>

constexpr int CN_CHOICES_MAX = 64;

struct cn_moves {
    int count;
    uint8_t cols[CN_CHOICES_MAX]; /* Columns of the view, the best first. */
};

/* Makes one move the first, and keeps the order of the rest. */
static inline void cn_moves_promote(struct cn_moves *moves, int index)
{
    uint8_t col = moves->cols[index];
    for (; index > 0; index--) moves->cols[index] = moves->cols[index - 1];
    moves->cols[0] = col;
}
#endif
