#include "server/base/timers.h"

#include "core/room/room.h"

static int compare(const struct timer *a, const struct timer *b)
{
    if (a->due_ms != b->due_ms) return a->due_ms < b->due_ms ? -1 : 1;
    return a->order < b->order ? -1 : a->order > b->order;
}

RB_GENERATE_INTERNAL(timer_tree, timer, link, compare, [[maybe_unused]] static)

void timer_set(struct timers *timers, struct timer *timer, int64_t due_ms)
{
    if (due_ms == CN_NEVER || (timer->order && timer->due_ms <= due_ms)) return;
    timer_clear(timers, timer);
    timer->due_ms = due_ms;
    timer->order = ++timers->settings;
    RB_INSERT(timer_tree, &timers->tree, timer);
}

void timer_clear(struct timers *timers, struct timer *timer)
{
    if (timer->order) RB_REMOVE(timer_tree, &timers->tree, timer);
    timer->order = 0;
}

int64_t timers_next_ms(struct timers *timers)
{
    struct timer *first = RB_MIN(timer_tree, &timers->tree);
    return first ? first->due_ms : CN_NEVER;
}

void timers_fire(struct timers *timers, int64_t now_ms, int count_max)
{
    while (count_max--) {
        struct timer *first = RB_MIN(timer_tree, &timers->tree);
        if (!first || first->due_ms > now_ms) return;
        timer_clear(timers, first);
        first->fire(first);
    }
}
