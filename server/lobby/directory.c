#include "server/lobby/directory.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "protocol/reply.h"

struct queue_key {
    char text[sizeof(struct hex_id) + sizeof(struct room_name)];
};

struct queue_place {
    struct index_node node;
    struct table *table;
    struct queue_key key;
};

static struct queue_key queue_key(const char *queue, const char *name)
{
    struct queue_key key;
    snprintf(key.text, sizeof key.text, "%s%s", queue, name);
    return key;
}

static void leave_queue(struct directory *directory, struct table *table)
{
    if (!table->in_queue) return;
    index_remove(&directory->queues, &table->in_queue->node);
    free(table->in_queue);
    table->in_queue = nullptr;
}

void directory_add(struct directory *directory, struct table *table)
{
    index_add(&directory->by_name, &table->by_name, table->name);
}

void directory_remove(struct directory *directory, struct table *table)
{
    index_remove(&directory->by_name, &table->by_name);
    index_remove(&directory->by_record, &table->by_record);
    index_remove(&directory->listing, &table->in_listing);
    leave_queue(directory, table);
}

void directory_update(struct directory *directory, struct table *table)
{
    const struct cn_room *room = &table->room;
    if (!table->by_record.key)
        index_add(&directory->by_record, &table->by_record, room->charter.record);
    if (room->closed) index_remove(&directory->by_name, &table->by_name);

    if (!store_is_listed(room))
        index_remove(&directory->listing, &table->in_listing);
    else if (!table->in_listing.key)
        index_add(&directory->listing, &table->in_listing, table->name);

    if (!store_is_queued(room)) {
        leave_queue(directory, table);
    } else if (!table->in_queue) {
        struct queue_key key = queue_key(store_queue_name(&room->charter.rules).text, table->name);
        table->in_queue = CN_NEW(struct queue_place, .table = table, .key = key);
        index_add(&directory->queues, &table->in_queue->node, table->in_queue->key.text);
    }
}

struct table *directory_find(struct directory *directory, const char *name)
{
    struct index_node *node = index_find(&directory->by_name, name);
    return node ? CN_CONTAINER_OF(node, struct table, by_name) : nullptr;
}

struct table *directory_find_record(struct directory *directory, const char *record)
{
    struct index_node *node = index_find(&directory->by_record, record);
    return node ? CN_CONTAINER_OF(node, struct table, by_record) : nullptr;
}

struct table *directory_next(struct directory *directory, const char *after_name)
{
    struct index_node *node = index_after(&directory->by_name, after_name);
    return node ? CN_CONTAINER_OF(node, struct table, by_name) : nullptr;
}

struct table *directory_next_queued(struct directory *directory, const char *queue,
                                    const char *after_name)
{
    struct index_node *node = index_after(&directory->queues, queue_key(queue, after_name).text);
    if (!node || strncmp(node->key, queue, strlen(queue)) != 0) return nullptr;
    return CN_CONTAINER_OF(node, struct queue_place, node)->table;
}

void directory_list(struct directory *directory, const char *after_name, uint32_t limit,
                    struct store_query *query)
{
    struct index_node *node = index_after(&directory->listing, after_name);
    for (; node && store_begin_row(query, limit--); node = index_next(node))
        cn_listing_write(&query->result, &CN_CONTAINER_OF(node, struct table, in_listing)->room);
    query->done(query);
}

struct room_name directory_new_match_name(struct directory *directory, int64_t now_ms)
{
    static const char digits[] = "0123456789abcdefghijklmnopqrstuvwxyz";
    constexpr size_t BASE = sizeof digits - 1;
    constexpr int LENGTH = 12;
    constexpr int NAMES_PER_MS = 256;
    constexpr int RANDOM_NAMES = BASE * BASE;
    uint64_t serial = CN_MAX(directory->last_match_serial + 1, (uint64_t)now_ms * NAMES_PER_MS);
    directory->last_match_serial = serial;

    /* The random tail keeps nodes apart. */
    uint64_t number = serial * RANDOM_NAMES + randombytes_uniform(RANDOM_NAMES);
    struct room_name name = {"m-"};
    for (int i = LENGTH; i--; number /= BASE) name.text[2 + i] = digits[number % BASE];
    return name;
}
