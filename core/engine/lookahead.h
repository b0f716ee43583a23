/* A depth-limited search of a view, for positions that cannot be solved. */
#ifndef CN_CORE_ENGINE_LOOKAHEAD_H
#define CN_CORE_ENGINE_LOOKAHEAD_H
#include "core/engine/effort.h"
#include "core/engine/moves.h"
#include "core/engine/view.h"

constexpr int CN_LOOKAHEAD_TABLE_BITS = 17;
constexpr int CN_LOOKAHEAD_DEPTH_MAX = 48;

/* Need not be initialised. */
struct cn_lookahead_table {
    struct cn_lookahead_slot {
        uint32_t check;
        int16_t score;
        uint8_t depth;
        uint8_t col : 6, bound : 2;
    } slots[1 << CN_LOOKAHEAD_TABLE_BITS];
};

struct cn_style {
    int depth;            /* The most moves to look ahead. */
    int noise;            /* Up to this much is added to the score of each move, by chance. */
    bool follows_threats; /* Whether forced moves are played out past `depth`. */
};

/* Lists the moves worth searching, in the order that a glance suggests. There is at least one,
 * and a view of a whole board gives them all. */
void cn_lookahead_list(const struct cn_view *view, struct cn_moves *moves);

/* Puts the best move first. The mover must have no win in one. */
void cn_lookahead_rank(struct cn_lookahead_table *table, struct cn_view *view,
                       const struct cn_style *style, uint64_t chance, struct cn_effort *effort,
                       struct cn_moves *moves);
#endif
