#include "server/store/redis/batch.h"

#include <endian.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "protocol/json_write.h"
#include "protocol/reply.h"

constexpr size_t FLAG_BYTES = 4;
constexpr int DIGITS_MAX = 20;
constexpr size_t TAIL_BYTES = 24; /* Of the log so far, which the stored one must end with. */
constexpr size_t BYTES_KEPT = 1 << 20;

/* In digits, which Lua can pass to Redis without converting them. */
static void pack_digits(struct cn_buffer *out, int64_t number)
{
    cn_json_put_digits(out, number);
    cn_pack_text(out, "");
}

static int64_t unpack_digits(struct cn_unpacker *in)
{
    return strtoll(cn_unpack_text(in, DIGITS_MAX), nullptr, 10);
}

static void pack_span(struct cn_buffer *out, struct cn_span span)
{
    uint32_t size = htole32((uint32_t)span.size);
    cn_buffer_add(out, &size, sizeof size);
    cn_buffer_add(out, span.data, span.size);
}

static struct cn_span unpack_span(struct cn_unpacker *in)
{
    uint32_t size = 0;
    const char *header = cn_unpack_bytes(in, sizeof size);
    if (header) memcpy(&size, header, sizeof size);
    return (struct cn_span){cn_unpack_bytes(in, le32toh(size)), le32toh(size)};
}

void redis_pack_entry(struct cn_buffer *out, const struct cn_room *room)
{
    cn_pack(out, room->closed);
    cn_pack(out, store_is_queued(room));
    cn_pack_text(out, room->charter.matchmade ? store_queue_name(&room->charter.rules).text : "");
    if (store_is_listed(room)) cn_listing_write(out, room);
    cn_pack_text(out, "");
}

static void pack_extra(struct cn_buffer *out, const struct store_item *item)
{
    if (item->verb == STORE_RELEASE) {
        pack_digits(out, item->deadline_ms);
        pack_digits(out, item->lost_at_ms);
    } else if (item->listing_changed && item->room->seq) {
        redis_pack_entry(out, item->room);
    }
}

static void pack_item(struct redis_batch *batch, const struct store_item *item)
{
    struct cn_buffer *out = &batch->packed, *extra = &batch->scratch;
    extra->size = 0;
    pack_extra(extra, item);
    size_t tail_size = CN_MIN(item->offset, TAIL_BYTES), tail_offset = item->offset - tail_size;
    const char *tail = tail_size ? item->log->bytes.data + tail_offset : "";

    const char flags[FLAG_BYTES] = {(char)item->verb, (char)item->insists,
                                    (char)item->needs_solitude, (char)item->presence};
    cn_buffer_add(out, flags, sizeof flags);
    pack_digits(out, (int64_t)tail_offset);
    pack_span(out, (struct cn_span){tail, tail_size});
    pack_span(out, (struct cn_span){extra->data, extra->size});
    cn_pack_text(out, item->name);
    cn_pack_text(out, item->room->charter.record);
    pack_digits(out, (int64_t)item->offset);
    pack_span(out, item->verb == STORE_APPEND ? store_item_bytes(item) : (struct cn_span){"", 0});
}

void redis_tell_appends(const struct store *store, struct cn_span packed)
{
    struct cn_unpacker in = {packed.data, packed.data + packed.size, false};
    while (in.at < in.end) {
        cn_unpack_bytes(&in, FLAG_BYTES);
        cn_unpack_text(&in, DIGITS_MAX);
        unpack_span(&in);
        unpack_span(&in);
        const char *name = cn_unpack_text(&in, CN_ROOM_NAME_MAX);
        const char *record = cn_unpack_text(&in, CN_RECORD_LENGTH);
        size_t offset = (size_t)unpack_digits(&in);
        struct cn_span bytes = unpack_span(&in);
        if (in.failed) {
            store->listener->may_have_missed(store->lobby);
            return;
        }
        store->listener->appended(store->lobby, name, record, offset, bytes);
    }
}

void redis_batch_fill(struct redis_batch *batch, struct store_item *items, size_t count)
{
    if (batch->packed.capacity > BYTES_KEPT) redis_batch_finish(batch);
    batch->items = items;
    batch->count = count;
    batch->packed.size = batch->names.words.size = batch->names.count = 0;
    for (size_t i = 0; i < count; i++) {
        pack_item(batch, &items[i]);
        redis_command_add_text(&batch->names, items[i].name);
    }
}

void redis_batch_finish(struct redis_batch *batch)
{
    cn_buffer_finish(&batch->packed);
    cn_buffer_finish(&batch->scratch);
    cn_buffer_finish(&batch->names.words);
}

void redis_batch_add_to(const struct redis_batch *batch, struct redis_command *command)
{
    redis_command_add(command, (struct cn_span){batch->packed.data, batch->packed.size});
    cn_buffer_add(&command->words, batch->names.words.data, batch->names.words.size);
    command->count += batch->names.count;
}

static enum store_outcome outcome_of(char letter)
{
    switch (letter) {
    case 'D': return STORE_DONE;
    case 'B': return STORE_BEHIND;
    case 'C': return STORE_CROWDED;
    default: return STORE_DIVERGED;
    }
}

static void take_fetched(struct store_item *item, const redisReply *fetched)
{
    enum { BYTES, HAS_MORE, LOST_AT, IMPORTED_AT };
    item->fetched = redis_span(fetched->element[BYTES]);
    item->has_more = fetched->element[HAS_MORE]->integer;
    item->lost_at_ms = fetched->element[LOST_AT]->integer;
    item->imported_at_ms = fetched->element[IMPORTED_AT]->integer;
}

int64_t redis_batch_settle(struct redis_batch *batch, const redisReply *reply)
{
    enum { OUTCOMES, DUE_AT, FIRST_FETCHED };
    redisReply *const *fetched = &reply->element[FIRST_FETCHED];
    for (size_t i = 0; i < batch->count; i++) {
        struct store_item *item = &batch->items[i];
        item->outcome = outcome_of(reply->element[OUTCOMES]->str[i]);
        if (item->verb == STORE_FETCH && item->outcome == STORE_DONE)
            take_fetched(item, *fetched++);
    }
    batch->items = nullptr;
    return redis_unpack_ms(reply->element[DUE_AT]);
}
