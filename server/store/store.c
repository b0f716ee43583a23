#include "server/store/store.h"

#include "core/base/memory.h"

struct hex_id store_queue_name(const struct cn_rules *rules)
{
    struct cn_buffer packed = {};
    cn_rules_pack(&packed, rules);
    struct hex_id name = secret_fingerprint(packed.data, packed.size);
    cn_buffer_finish(&packed);
    return name;
}

bool store_is_listed(const struct cn_room *room)
{
    return room->seq && !room->closed && !room->charter.has_password;
}

bool store_is_queued(const struct cn_room *room)
{
    return room->charter.matchmade && !room->closed && room->game == 0;
}

struct cn_span store_item_bytes(const struct store_item *item)
{
    const struct cn_buffer *log = &item->log->bytes;
    if (log->size == item->offset) return (struct cn_span){"", 0};
    return (struct cn_span){log->data + item->offset, log->size - item->offset};
}

void store_answer_read(struct store_query *query, struct cn_span log, size_t offset)
{
    if (offset < log.size)
        cn_buffer_add(&query->result, log.data + offset,
                      CN_MIN(log.size - offset, STORE_READ_BYTES));
    query->log_size = log.size;
    query->done(query);
}

bool store_begin_row(struct store_query *query, uint32_t rows_left)
{
    query->has_more = rows_left == 0 || query->result.size >= LISTING_BYTES_MAX;
    if (!query->has_more && query->result.size) cn_buffer_add_text(&query->result, ",");
    return !query->has_more;
}
