/* The meter that ends a search. Work is counted, never timed, so that a search repeats. */
#ifndef CN_CORE_ENGINE_EFFORT_H
#define CN_CORE_ENGINE_EFFORT_H
#include "core/connectn_engine.h"

/* A unit of work is about a nanosecond. `./run bench engine` shows how near that is. */
constexpr uint64_t CN_WORK_PER_MS = 1'000'000;
constexpr uint64_t CN_WORK_PER_POLL = CN_WORK_PER_MS / 8;

struct cn_effort {
    const struct cn_search *search;
    uint64_t spent;
    uint64_t limit;   /* May be raised, to give the next stage of a search its share. */
    uint64_t poll_at; /* When to ask `should_stop` next. */
    bool stopped;     /* It said yes, which is final. */
};

static inline bool cn_effort_is_over(const struct cn_effort *effort)
{
    return effort->stopped || effort->spent > effort->limit;
}

/* Returns false once the search must end. */
static inline bool cn_effort_spend(struct cn_effort *effort, uint64_t work)
{
    effort->spent += work;
    if (effort->spent >= effort->poll_at) {
        const struct cn_search *search = effort->search;
        effort->poll_at = effort->spent + CN_WORK_PER_POLL;
        if (search->should_stop && search->should_stop(search->context)) effort->stopped = true;
    }
    return !cn_effort_is_over(effort);
}

/* Log2 of the table slots that the remaining work can fill. A search clears only those, so it
 * starts from nothing at a cost in step with its budget. */
static inline int cn_effort_table_bits(const struct cn_effort *effort, uint64_t work_per_slot,
                                       int bits_max)
{
    uint64_t slots =
        cn_effort_is_over(effort) ? 0 : (effort->limit - effort->spent) / work_per_slot;
    int bits = 4;
    while (bits < bits_max && slots >> bits) bits++;
    return bits;
}
#endif
