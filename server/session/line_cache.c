#include "server/session/line_cache.h"

#include <stdlib.h>

#include "core/base/memory.h"
#include "protocol/event.h"

constexpr int SLOT_COUNT = 4096;
constexpr size_t RING_BYTES = 512 << 10;
constexpr int TABLE_STRIDE = 2531;

struct slot {
    uint64_t table_serial, seq;
    uint64_t start; /* Counts every byte that has gone through the ring. */
    uint32_t size, stored_size;
};

struct line_cache {
    uint64_t end;
    struct slot slots[SLOT_COUNT];
    char ring[RING_BYTES];
};

struct line_cache *line_cache_create()
{
    return cn_alloc(sizeof(struct line_cache));
}

void line_cache_destroy(struct line_cache *cache)
{
    free(cache);
}

static uint64_t keep(struct line_cache *cache, const char *line, size_t size)
{
    size_t space = RING_BYTES - cache->end % RING_BYTES;
    uint64_t start = cache->end + (size > space ? space : 0);
    memcpy(cache->ring + start % RING_BYTES, line, size);
    cache->end = start + size;
    return start;
}

static void encode(struct line_cache *cache, struct slot *slot, struct cn_buffer *out,
                   const struct table *table, struct cn_position position)
{
    size_t line_start = out->size, stored_start = position.offset;
    struct cn_event_space space;
    struct cn_event event;
    cn_log_read(&table->log, &position, &event, &space);
    cn_event_write(out, table->name, &event, CN_TELL_LIVE);

    size_t size = out->size - line_start;
    *slot = (struct slot){table->serial, event.seq, keep(cache, out->data + line_start, size),
                          (uint32_t)size, (uint32_t)(position.offset - stored_start)};
}

void line_cache_write(struct line_cache *cache, struct cn_buffer *out, const struct table *table,
                      struct cn_position *position)
{
    uint64_t seq = position->seq + 1;
    struct slot *slot = &cache->slots[(table->serial * TABLE_STRIDE + seq) % SLOT_COUNT];
    if (slot->table_serial == table->serial && slot->seq == seq &&
        cache->end - slot->start <= RING_BYTES)
        cn_buffer_add(out, cache->ring + slot->start % RING_BYTES, slot->size);
    else
        encode(cache, slot, out, table, *position);
    *position = (struct cn_position){seq, position->offset + slot->stored_size};
}
