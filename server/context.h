/* What the lobby and the sessions share: the time, deadlines, limits and counts. */
#ifndef SERVER_CONTEXT_H
#define SERVER_CONTEXT_H
#include "server/metrics.h"
#include "server/quotas.h"

struct context {
    int64_t (*read_clock_us)(); /* Never goes back. */
    int64_t epoch_offset_us;    /* From that clock to the time that events carry. */
    int64_t now_ms;             /* As of the last context_update_time(). */
    struct timers timers;

    struct limits limits;
    struct usage usage;
    size_t disk_bytes;       /* Kept up by the store. */
    size_t rooms_to_archive; /* Closed, and still in the store's memory. */
    struct index accounts;
    struct metrics metrics;
};

static inline void context_update_time(struct context *context)
{
    context->now_ms = (context->read_clock_us() + context->epoch_offset_us) / 1000;
}

static inline void context_set_time(struct context *context, int64_t epoch_us)
{
    context->epoch_offset_us = epoch_us - context->read_clock_us();
    context->now_ms = epoch_us / 1000;
}
#endif
