#include "clients/load/histogram.h"

#include "core/base/memory.h"

static uint64_t top_of_bucket_ns(unsigned bucket)
{
    unsigned shift = CN_MAX(bucket >> CN_HISTOGRAM_FINE_BITS, 1U) - 1;
    uint64_t leading_bits = bucket - (shift << CN_HISTOGRAM_FINE_BITS);
    return ((leading_bits + 1) << shift) - 1;
}

uint64_t cn_histogram_percentile_ns(const struct cn_histogram *histogram, unsigned percent)
{
    uint64_t rank = (histogram->count * percent + 99) / 100;
    unsigned bucket = 0;
    for (uint64_t below = 0; (below += histogram->buckets[bucket]) < rank;) bucket++;
    return CN_MIN(top_of_bucket_ns(bucket), histogram->worst_ns);
}
