/* Counts delays in fixed memory, each to within 1%. A zeroed histogram is empty. */
#ifndef CN_CLIENTS_LOAD_HISTOGRAM_H
#define CN_CLIENTS_LOAD_HISTOGRAM_H
#include <stdint.h>

/* Each doubling of the delay is cut into 2^7 equal buckets. */
constexpr int CN_HISTOGRAM_FINE_BITS = 7;
constexpr int CN_HISTOGRAM_BUCKETS = 64 << CN_HISTOGRAM_FINE_BITS;

struct cn_histogram {
    uint64_t count, worst_ns;
    uint64_t buckets[CN_HISTOGRAM_BUCKETS];
};

static inline void cn_histogram_add(struct cn_histogram *histogram, uint64_t ns)
{
    int top_bit = 63 - __builtin_clzll(ns | 1U << CN_HISTOGRAM_FINE_BITS);
    unsigned shift = top_bit - CN_HISTOGRAM_FINE_BITS;
    histogram->buckets[(shift << CN_HISTOGRAM_FINE_BITS) + (ns >> shift)]++;
    histogram->count++;
    if (ns > histogram->worst_ns) histogram->worst_ns = ns;
}

/* The delay that `percent` of them do not exceed, rounded up. 0 if there are none. */
uint64_t cn_histogram_percentile_ns(const struct cn_histogram *histogram, unsigned percent);
#endif
