/* A cell is two words, or three where diagonals count: its player, and a run length a direction.
 *
 * Four lengths fit in two words because a board holds fewer than 2^31 pieces, and every piece
 * stands on others:
 * - A diagonal run of k takes at least k(k+1)/2 pieces, so k fits in 16 bits.
 * - In a row whose number has b bits, a vertical run has at most `row` pieces below its top, which
 *   fits in b bits. A horizontal run of k takes k(row+1) pieces, so k fits in the other 32-b. */
#ifndef CN_CORE_BOARD_CELL_H
#define CN_CORE_BOARD_CELL_H
#include <stdint.h>

enum cn_cell_word { CN_WORD_PLAYER, CN_WORD_STRAIGHT, CN_WORD_DIAGONAL, CN_CELL_WORDS_MAX };

/* The directions that cross columns, each valued at the rows that it climbs in a column. */
enum cn_slope { CN_FALLING = -1, CN_LEVEL = 0, CN_RISING = 1 };

static inline unsigned cn_row_bits(uint32_t row)
{
    return 31 - (unsigned)__builtin_clz(row << 1 | 1);
}

/* `beneath` counts the player's pieces that lie directly under this one, with no gap. */
static inline void cn_cell_init(uint32_t *cell, uint32_t player, uint32_t beneath)
{
    cell[CN_WORD_PLAYER] = player;
    cell[CN_WORD_STRAIGHT] = beneath;
}

static inline uint32_t cn_cell_beneath(const uint32_t *cell, uint32_t row)
{
    return cell[CN_WORD_STRAIGHT] & ((UINT32_C(1) << cn_row_bits(row)) - 1);
}

static inline uint32_t cn_cell_run(const uint32_t *cell, uint32_t row, enum cn_slope slope)
{
    if (slope == CN_LEVEL) return cell[CN_WORD_STRAIGHT] >> cn_row_bits(row);
    return slope == CN_RISING ? cell[CN_WORD_DIAGONAL] & 0xffff : cell[CN_WORD_DIAGONAL] >> 16;
}

static inline void cn_cell_set_run(uint32_t *cell, uint32_t row, enum cn_slope slope,
                                   uint32_t length)
{
    if (slope == CN_LEVEL) {
        cell[CN_WORD_STRAIGHT] = length << cn_row_bits(row) | cn_cell_beneath(cell, row);
    } else if (slope == CN_RISING) {
        cell[CN_WORD_DIAGONAL] = (cell[CN_WORD_DIAGONAL] & 0xffff0000) | length;
    } else {
        cell[CN_WORD_DIAGONAL] = (cell[CN_WORD_DIAGONAL] & 0xffff) | length << 16;
    }
}
#endif
