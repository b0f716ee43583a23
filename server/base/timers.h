/* Deadlines on whatever clock the owner keeps, so that a simulation can keep a fake one. */
#ifndef SERVER_BASE_TIMERS_H
#define SERVER_BASE_TIMERS_H
#include <bsd/sys/tree.h>
#include <stdint.h>

struct timer {
    void (*fire)(struct timer *timer);
    RB_ENTRY(timer) link;
    int64_t due_ms;
    uint64_t order; /* Breaks ties. 0 while it is not set. */
};

/* Zeroed, it is empty and ready. */
struct timers {
    RB_HEAD(timer_tree, timer) tree;
    uint64_t settings;
};

/* Has it fire by `due_ms`, which may be CN_NEVER. An earlier setting stands, so moving a deadline
 * later is free; `fire` checks what is really due, and sets it again. */
void timer_set(struct timers *timers, struct timer *timer, int64_t due_ms);
void timer_clear(struct timers *timers, struct timer *timer);

int64_t timers_next_ms(struct timers *timers); /* Or CN_NEVER. */
void timers_fire(struct timers *timers, int64_t now_ms, int count_max);
#endif
