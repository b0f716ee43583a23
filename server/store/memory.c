#include "server/store/memory.h"

#include <bsd/sys/queue.h>
#include <stdlib.h>

#include "core/base/memory.h"

struct record {
    struct index_node by_id;
    STAILQ_ENTRY(record) link;
    int64_t closed_at_ms;
    size_t size;
    struct hex_id id;
    char log[];
};

struct memory_store {
    struct store store;
    struct index by_id;
    STAILQ_HEAD(, record) by_age;
    size_t bytes;
    int64_t keep_ms;
    struct timer expiry;
};

static struct memory_store *memory_of(struct store *store)
{
    return CN_CONTAINER_OF(store, struct memory_store, store);
}

static void count_bytes(struct memory_store *memory, const struct record *record, int sign)
{
    ptrdiff_t change = sign * (ptrdiff_t)(sizeof *record + record->size);
    memory->bytes += (size_t)change;
    account_add_memory(memory->store.context, nullptr, change);
}

static void drop_oldest(struct memory_store *memory)
{
    struct record *record = STAILQ_FIRST(&memory->by_age);
    STAILQ_REMOVE_HEAD(&memory->by_age, link);
    index_remove(&memory->by_id, &record->by_id);
    count_bytes(memory, record, -1);
    free(record);
}

static void drop_expired(struct timer *timer)
{
    struct memory_store *memory = CN_CONTAINER_OF(timer, struct memory_store, expiry);
    struct context *context = memory->store.context;
    for (struct record *oldest; (oldest = STAILQ_FIRST(&memory->by_age)); drop_oldest(memory)) {
        if (memory->bytes > context->limits.memory_bytes / 4) continue;
        if (memory->keep_ms == CN_NEVER) return;
        if (context->now_ms - oldest->closed_at_ms >= memory->keep_ms) continue;
        timer_set(&context->timers, timer, oldest->closed_at_ms + memory->keep_ms);
        return;
    }
}

static void keep_record(struct memory_store *memory, const struct store_item *item)
{
    const struct cn_buffer *log = &item->log->bytes;
    struct record *record = cn_resize(nullptr, sizeof *record + log->size);
    *record = (struct record){.closed_at_ms = item->room->at_ms, .size = log->size};
    memcpy(record->id.text, item->room->charter.record, sizeof record->id.text);
    memcpy(record->log, log->data, log->size);
    index_add(&memory->by_id, &record->by_id, record->id.text);
    STAILQ_INSERT_TAIL(&memory->by_age, record, link);
    count_bytes(memory, record, 1);
    drop_expired(&memory->expiry);
}

static void start(struct store *)
{
}

static void commit(struct store *store, struct store_item *items, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (items[i].room->closed) keep_record(memory_of(store), &items[i]);
    store->listener->committed(store->lobby);
}

static void read_record(struct store *store, const char *id, size_t offset,
                        struct store_query *query)
{
    struct index_node *node = index_find(&memory_of(store)->by_id, id);
    if (!node) {
        query->error = CN_ERR_NO_SUCH_RECORD;
        query->done(query);
        return;
    }
    struct record *record = CN_CONTAINER_OF(node, struct record, by_id);
    store_answer_read(query, (struct cn_span){record->log, record->size}, offset);
}

static void close_store(struct store *store)
{
    struct memory_store *memory = memory_of(store);
    while (!STAILQ_EMPTY(&memory->by_age)) drop_oldest(memory);
    timer_clear(&store->context->timers, &memory->expiry);
    free(memory);
}

struct store *memory_store_create(struct context *context, int64_t keep_ms)
{
    static const struct store_ops ops = {
        .start = start, .commit = commit, .read = read_record, .close = close_store};
    struct memory_store *memory =
        CN_NEW(struct memory_store, .store = {&ops, .commits_at_once = true, .context = context},
               .keep_ms = keep_ms, .expiry = {drop_expired});
    STAILQ_INIT(&memory->by_age);
    return &memory->store;
}
