/* Where each move landed, in order. A move takes one word until a column index or a row outgrows
 * 16 bits, and two from then on. */
#ifndef CN_CORE_BOARD_HISTORY_H
#define CN_CORE_BOARD_HISTORY_H
#include <stddef.h>
#include <stdint.h>

struct cn_place {
    uint32_t column_index; /* Into the board's stack of columns. */
    uint32_t row;
};

/* All zeros is an empty history. */
struct cn_history {
    uint32_t *words;
    uint32_t count, capacity; /* In moves. */
    bool wide;
};

void cn_history_finish(struct cn_history *history);
size_t cn_history_bytes(const struct cn_history *history);
[[nodiscard]] bool cn_history_grow(struct cn_history *history,
                                   bool wide); /* For cn_history_reserve(). */

/* Makes room to push `place`. False if memory ran out. */
static inline bool cn_history_reserve(struct cn_history *history, struct cn_place place)
{
    bool wide = history->wide || (place.column_index | place.row) > UINT16_MAX;
    if (history->count < history->capacity && wide == history->wide) return true;
    return cn_history_grow(history, wide);
}

static inline void cn_history_set(struct cn_history *history, size_t move, struct cn_place place)
{
    if (history->wide) {
        history->words[2 * move] = place.column_index;
        history->words[2 * move + 1] = place.row;
    } else {
        history->words[move] = place.column_index << 16 | place.row;
    }
}

static inline struct cn_place cn_history_get(const struct cn_history *history, size_t move)
{
    const uint32_t *words = history->words;
    if (history->wide) return (struct cn_place){words[2 * move], words[2 * move + 1]};
    return (struct cn_place){words[move] >> 16, words[move] & UINT16_MAX};
}

static inline void cn_history_push(struct cn_history *history, struct cn_place place)
{
    cn_history_set(history, history->count++, place);
}

static inline struct cn_place cn_history_pop(struct cn_history *history)
{
    return cn_history_get(history, --history->count);
}
#endif
