/* What the server counts about itself. */
#ifndef SERVER_METRICS_H
#define SERVER_METRICS_H
#include <stddef.h>
#include <stdint.h>

#include "core/room/error.h"

constexpr int HISTOGRAM_BUCKETS = 9;
constexpr int HISTOGRAM_FIRST_BOUND_US = 100;
constexpr int HISTOGRAM_GROWTH = 4;

struct histogram {
    uint64_t counts[HISTOGRAM_BUCKETS]; /* Not cumulative. The last has no upper bound. */
    int64_t sum_us;
};

static inline void histogram_add(struct histogram *histogram, int64_t duration_us)
{
    int bucket = 0;
    for (int64_t bound_us = HISTOGRAM_FIRST_BOUND_US;
         bucket < HISTOGRAM_BUCKETS - 1 && duration_us > bound_us; bound_us *= HISTOGRAM_GROWTH)
        bucket++;
    histogram->counts[bucket]++;
    histogram->sum_us += duration_us;
}

struct metrics {
    uint64_t moves;
    uint64_t errors[CN_ERROR_COUNT];
    struct histogram commit_time;
    struct histogram loop_delay;
};
#endif
