#include "tests/sim/store.h"

#include <stdio.h>
#include <stdlib.h>

#include "protocol/reply.h"
#include "tests/sim/world.h"

struct question {
    void (*answer)(const struct question *question);
    struct store_query *query;
    struct hex_id id; /* Of a record or a queue. */
    struct room_name after, proposal;
    size_t number; /* An offset or a limit. */
    STAILQ_ENTRY(question) link;
};

static struct fake_store *fake_of(struct store *store)
{
    return CN_CONTAINER_OF(store, struct fake_store, store);
}

static void start(struct store *store)
{
    if (store->is_shared) {
        cluster_beat(fake_of(store));
        return;
    }
    FOR_EACH_LIVE (record) store->listener->restored(store->lobby, record_bytes(record));
}

static struct parcel wrap(struct store_item *item)
{
    struct parcel parcel = {item};
    snprintf(parcel.name.text, sizeof parcel.name.text, "%s", item->name);
    memcpy(parcel.record.text, item->room->charter.record, sizeof parcel.record.text);
    if (item->verb == STORE_APPEND) {
        struct cn_span bytes = store_item_bytes(item);
        cn_buffer_add(&parcel.bytes, bytes.data, bytes.size);
    }
    return parcel;
}

static void commit(struct store *store, struct store_item *items, size_t count)
{
    struct fake_store *fake = fake_of(store);
    REQUIRE(fake->stage == BATCH_NONE && count, "a batch is empty, or overlaps the last");
    fake->stage = BATCH_TAKEN;
    fake->parcels = cn_alloc(count * sizeof *fake->parcels);
    fake->parcel_count = count;
    for (size_t i = 0; i < count; i++) fake->parcels[i] = wrap(&items[i]);
}

static void free_parcels(struct parcel *parcels, size_t count)
{
    for (size_t i = 0; i < count; i++) cn_buffer_finish(&parcels[i].bytes);
    free(parcels);
}

void store_drop_batch(struct fake_store *store)
{
    if (store->stage == BATCH_NONE) return;
    tally.lost_batches += store->stage == BATCH_TAKEN;
    store->stage = BATCH_NONE;
    free_parcels(store->parcels, store->parcel_count);
}

static void land_alone(const struct parcel *parcel)
{
    struct record *record = ledger_find(parcel->record.text);
    REQUIRE(parcel->item->verb == STORE_APPEND &&
                parcel->item->offset == (record ? record->log.bytes.size : 0),
            "an append to %s does not begin where its log ends", parcel->name.text);
    ledger_append(record, (struct cn_span){parcel->bytes.data, parcel->bytes.size});
}

static void land(struct fake_store *store)
{
    store->stage = BATCH_LANDED;
    store->batches_landed++;
    if (store->store.is_shared) {
        for (size_t i = 0; i < store->parcel_count; i++) cluster_land(store, &store->parcels[i]);
        return;
    }
    /* New rooms go last, since the same batch may close a room and give its name to another. */
    for (int are_new = false; are_new <= true; are_new++) {
        for (size_t i = 0; i < store->parcel_count; i++)
            if ((store->parcels[i].item->offset == 0) == are_new) land_alone(&store->parcels[i]);
    }
}

static void set_failing(struct fake_store *store, bool is_failing)
{
    if (store->is_failing == is_failing) return;
    store->is_failing = is_failing;
    store->store.listener->failing(store->store.lobby, is_failing);
}

static void acknowledge(struct fake_store *store)
{
    set_failing(store, false);
    store->stage = BATCH_NONE;
    store->store.listener->committed(store->store.lobby);
    free_parcels(store->parcels, store->parcel_count);
}

bool store_advance_batch(struct fake_store *store)
{
    if (store->stage == BATCH_NONE) return false;
    if (store->stage == BATCH_LANDED) {
        acknowledge(store);
    } else if (store->store.is_shared && !cluster_has_lease(store)) {
        return false;
    } else if (store->is_failing ? !world.is_calm && !one_in(8)
                                 : misfortune(world.weather.commit_failure_odds)) {
        tally.failed_commits++;
        set_failing(store, true);
    } else {
        land(store);
    }
    return true;
}

static void answer_read(const struct question *question)
{
    const struct record *record = ledger_find(question->id.text);
    if (record && (record->room.closed || world.weather.is_shared)) {
        store_answer_read(question->query, record_bytes(record), question->number);
        return;
    }
    question->query->error = CN_ERR_NO_SUCH_RECORD;
    question->query->done(question->query);
}

static void answer_list(const struct question *question)
{
    struct store_query *query = question->query;
    uint32_t rows_left = (uint32_t)question->number;
    FOR_EACH_LIVE (record) {
        const struct cn_room *room = &record->room;
        if (!store_is_listed(room) || strcmp(room->charter.name, question->after.text) <= 0)
            continue;
        if (!store_begin_row(query, rows_left--)) break;
        cn_listing_write(&query->result, room);
    }
    query->done(query);
}

static void answer_match(const struct question *question)
{
    const struct record *record = ledger_next_live(question->after.text);
    while (record &&
           !(store_is_queued(&record->room) &&
             !strcmp(store_queue_name(&record->room.charter.rules).text, question->id.text)))
        record = ledger_next_live(record->room.charter.name);
    cn_buffer_add_text(&question->query->result,
                       record ? record->room.charter.name : question->proposal.text);
    question->query->done(question->query);
}

static void ask(struct store *store, struct question *question, const char *id, const char *after)
{
    snprintf(question->id.text, sizeof question->id.text, "%s", id);
    snprintf(question->after.text, sizeof question->after.text, "%s", after);
    STAILQ_INSERT_TAIL(&fake_of(store)->questions, question, link);
}

static void read_log(struct store *store, const char *id, size_t offset, struct store_query *query)
{
    ask(store, CN_NEW(struct question, answer_read, query, .number = offset), id, "");
}

static void list(struct store *store, const char *after, uint32_t limit, struct store_query *query)
{
    ask(store, CN_NEW(struct question, answer_list, query, .number = limit), "", after);
}

static void match(struct store *store, const char *queue, const char *after, const char *proposal,
                  uint32_t, struct store_query *query)
{
    struct question *question = CN_NEW(struct question, answer_match, query);
    snprintf(question->proposal.text, sizeof question->proposal.text, "%s", proposal);
    ask(store, question, queue, after);
}

static bool settle_question(struct fake_store *store, bool can_answer)
{
    struct question *question = STAILQ_FIRST(&store->questions);
    if (!question) return false;
    STAILQ_REMOVE_HEAD(&store->questions, link);
    if (can_answer) {
        question->answer(question);
    } else {
        question->query->error = CN_ERR_UNAVAILABLE;
        question->query->done(question->query);
    }
    free(question);
    return true;
}

bool store_answer_question(struct fake_store *store)
{
    return settle_question(store, !misfortune(world.weather.commit_failure_odds));
}

static void close_store(struct store *store)
{
    struct fake_store *fake = fake_of(store);
    store_drop_batch(fake);
    cluster_deafen(fake);
    while (settle_question(fake, false)) continue;
}

struct store *store_init(struct fake_store *store, struct context *context)
{
    static const struct store_ops ops = {.start = start,
                                         .commit = commit,
                                         .read = read_log,
                                         .close = close_store,
                                         .list = list,
                                         .match = match};
    *store = (struct fake_store){.store = {&ops, world.weather.is_shared, context}};
    STAILQ_INIT(&store->questions);
    STAILQ_INIT(&store->inbox);
    return &store->store;
}
