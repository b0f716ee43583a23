#include "tests/sim/ledger.h"

#include <stdlib.h>

#include "tests/sim/world.h"

static struct record *with_id(struct index_node *node)
{
    return node ? CN_CONTAINER_OF(node, struct record, by_id) : nullptr;
}

static struct record *with_name(struct index_node *node)
{
    return node ? CN_CONTAINER_OF(node, struct record, by_name) : nullptr;
}

struct record *ledger_find(const char *id)
{
    return with_id(index_find(&world.ledger.by_id, id));
}

struct record *ledger_next(const char *after_id)
{
    return with_id(index_after(&world.ledger.by_id, after_id));
}

struct record *ledger_find_live(const char *name)
{
    return with_name(index_find(&world.ledger.live, name));
}

struct record *ledger_next_live(const char *after_name)
{
    return with_name(index_after(&world.ledger.live, after_name));
}

struct cn_span record_bytes(const struct record *record)
{
    return (struct cn_span){record->log.bytes.data, record->log.bytes.size};
}

void ledger_finish(struct ledger *ledger)
{
    for (struct record *record; (record = with_id(index_after(&ledger->by_id, "")));) {
        index_remove(&ledger->by_id, &record->by_id);
        cn_room_finish(&record->room);
        cn_log_finish(&record->log);
        free(record);
    }
    cn_buffer_finish(&ledger->chat_fates);
}

size_t ledger_new_chat()
{
    cn_buffer_add(&world.ledger.chat_fates, &(char){CHAT_SENT}, 1);
    return world.ledger.chat_fates.size - 1;
}

enum chat_fate ledger_chat_fate(size_t chat)
{
    return (uint8_t)world.ledger.chat_fates.data[chat];
}

void ledger_seal_chat(size_t chat, enum chat_fate fate)
{
    REQUIRE(ledger_chat_fate(chat) == CHAT_SENT, "chat %zu landed twice, or was also refused",
            chat);
    world.ledger.chat_fates.data[chat] = (char)fate;
}

static void note_events(const struct cn_log *log, struct cn_position position)
{
    struct cn_event_space space;
    while (position.seq < log->seq) {
        struct cn_event event;
        cn_log_read(log, &position, &event, &space);
        tally.events[event.kind]++;
        if (event.kind == CN_EVENT_END) tally.endings[event.reason]++;
        if (event.kind == CN_EVENT_CHAT)
            ledger_seal_chat(strtoul(event.chat.text, nullptr, 10), CHAT_LANDED);
    }
}

struct record *ledger_append(struct record *record, struct cn_span bytes)
{
    bool is_new = !record;
    if (is_new) record = CN_NEW(struct record, .due_ms = CN_NEVER);
    struct cn_position before = cn_log_end(&record->log);
    const struct cn_charter *charter = &record->room.charter;
    REQUIRE(cn_room_load(&record->room, &record->log, bytes.data, bytes.size) &&
                record->log.bytes.size == before.offset + bytes.size,
            "the log of %s cannot be replayed past seq %d", charter->name, (int)record->log.seq);
    trace("ledger: %s has seq %d", charter->name, (int)record->log.seq);
    note_events(&record->log, before);

    if (is_new) index_add(&world.ledger.by_id, &record->by_id, charter->record);
    if (record->room.closed) {
        index_remove(&world.ledger.live, &record->by_name);
    } else if (is_new) {
        REQUIRE(!ledger_find_live(charter->name), "two live rooms are named %s", charter->name);
        index_add(&world.ledger.live, &record->by_name, charter->name);
    }
    return record;
}
