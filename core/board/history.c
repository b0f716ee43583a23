#include "core/board/history.h"

#include <stdlib.h>

#include "core/board/growth.h"

static size_t move_bytes(bool wide)
{
    return (wide ? 2 : 1) * sizeof(uint32_t);
}

void cn_history_finish(struct cn_history *history)
{
    free(history->words);
}

size_t cn_history_bytes(const struct cn_history *history)
{
    return history->capacity * move_bytes(history->wide);
}

bool cn_history_grow(struct cn_history *history, bool wide)
{
    uint32_t capacity = cn_grown_capacity(history->count);
    uint32_t *words = cn_resize_array(history->words, capacity, move_bytes(wide));
    if (!words) return false;

    history->words = words;
    history->capacity = capacity;
    if (wide != history->wide) {
        /* In place, so from the end. */
        const struct cn_history narrow = *history;
        history->wide = true;
        for (uint32_t move = history->count; move-- > 0;)
            cn_history_set(history, move, cn_history_get(&narrow, move));
    }
    return true;
}
