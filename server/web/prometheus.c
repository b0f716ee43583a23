#include "server/web/prometheus.h"

#include <inttypes.h>

#define PREFIX "connectn_"

static void describe(struct cn_buffer *out, const char *name, const char *type, const char *help)
{
    cn_buffer_printf(out, "# HELP " PREFIX "%s %s\n# TYPE " PREFIX "%s %s\n", name, help, name,
                     type);
}

static void put_number(struct cn_buffer *out, const char *name, const char *type, uint64_t value,
                       const char *help)
{
    describe(out, name, type, help);
    cn_buffer_printf(out, PREFIX "%s %" PRIu64 "\n", name, value);
}

static enum cn_error first_with_code(enum cn_error error)
{
    enum cn_error first = CN_OK + 1;
    while (strcmp(cn_error_code(first), cn_error_code(error)) != 0) first++;
    return first;
}

static void put_errors(struct cn_buffer *out, const uint64_t counts[CN_ERROR_COUNT])
{
    uint64_t sums[CN_ERROR_COUNT] = {};
    for (enum cn_error error = CN_OK + 1; error < CN_ERROR_COUNT; error++)
        sums[first_with_code(error)] += counts[error];

    describe(out, "errors_total", "counter", "Errors sent to clients, by code.");
    for (enum cn_error error = CN_OK + 1; error < CN_ERROR_COUNT; error++) {
        if (first_with_code(error) != error) continue;
        cn_buffer_printf(out, PREFIX "errors_total{code=\"%s\"} %" PRIu64 "\n",
                         cn_error_code(error), sums[error]);
    }
}

static void put_histogram(struct cn_buffer *out, const char *name,
                          const struct histogram *histogram, const char *help)
{
    describe(out, name, "histogram", help);
    uint64_t count = 0;
    double bound_us = HISTOGRAM_FIRST_BOUND_US;
    for (int bucket = 0; bucket < HISTOGRAM_BUCKETS - 1; bucket++) {
        count += histogram->counts[bucket];
        cn_buffer_printf(out, PREFIX "%s_bucket{le=\"%g\"} %" PRIu64 "\n", name, bound_us / 1e6,
                         count);
        bound_us *= HISTOGRAM_GROWTH;
    }
    count += histogram->counts[HISTOGRAM_BUCKETS - 1];
    cn_buffer_printf(out, PREFIX "%s_bucket{le=\"+Inf\"} %" PRIu64 "\n", name, count);
    cn_buffer_printf(out, PREFIX "%s_sum %.6f\n", name, (double)histogram->sum_us / 1e6);
    cn_buffer_printf(out, PREFIX "%s_count %" PRIu64 "\n", name, count);
}

void prometheus_write(struct cn_buffer *out, const struct hub *hub)
{
    const struct context *context = hub->context;
    const struct metrics *metrics = &context->metrics;

    describe(out, "build_info", "gauge", "Always 1, with the server's version as a label.");
    cn_buffer_add_text(out, PREFIX "build_info{version=\"" CN_VERSION "\"} 1\n");
    /* The connection that asks is left out, so that an idle server shows none. */
    put_number(out, "connections", "gauge", context->usage.connections - 1,
               "Open connections of every kind.");
    put_number(out, "rooms", "gauge", context->usage.rooms, "Live rooms on this node.");
    put_number(out, "memory_bytes", "gauge", context->usage.memory_bytes,
               "Memory that counts against the memory limit.");
    put_number(out, "disk_bytes", "gauge", context->disk_bytes,
               "Storage that counts against the disk limit.");
    put_number(out, "store_failing", "gauge", hub->lobby.is_failing,
               "1 while the store cannot commit.");
    put_number(out, "moves_total", "counter", metrics->moves, "Moves played.");
    put_errors(out, metrics->errors);
    put_histogram(out, "commit_seconds", &metrics->commit_time,
                  "How long the store took to make a batch of events durable.");
    put_histogram(out, "loop_delay_seconds", &metrics->loop_delay,
                  "How long the event loop kept new input waiting.");
}
