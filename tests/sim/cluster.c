#include "tests/sim/cluster.h"

#include <stdlib.h>

#include "tests/sim/world.h"

constexpr int NUMBERS_MAX = 64;
constexpr size_t FETCH_BYTES_SHORT = 4096;
constexpr int TURNED_AWAY_ODDS = 50;

struct news {
    const struct record *record;
    size_t offset, size;
    uint64_t after_batch; /* It is not heard before the reply to a batch that landed earlier. */
    STAILQ_ENTRY(news) link;
};

static uint64_t bit(uint64_t number)
{
    return UINT64_C(1) << number;
}

bool cluster_has_spare_numbers()
{
    return world.cluster.newest + 2 * NODES_MAX < NUMBERS_MAX;
}

bool cluster_has_lease(const struct fake_store *store)
{
    return world.cluster.running & bit(store->number);
}

static void follow(struct record *record, uint64_t number)
{
    if (record->room.closed) return;
    record->followers |= bit(number);
    record->due_ms = CN_NEVER;
}

static void unfollow(struct record *record, uint64_t number, int64_t due_ms, int64_t lost_at_ms)
{
    if (record->followers == bit(number)) {
        record->due_ms = due_ms;
        record->lost_at_ms = lost_at_ms;
    }
    record->followers &= ~bit(number);
    record->deserters &= ~bit(number);
}

static void publish(const struct fake_store *author, const struct record *record, size_t offset)
{
    FOR_EACH_NODE (node) {
        struct fake_store *store = &node->store;
        if (store == author || store->is_deaf || !(record->followers & bit(store->number)))
            continue;
        struct news *news = CN_NEW(struct news, record, offset, record->log.bytes.size - offset,
                                   store->batches_landed);
        STAILQ_INSERT_TAIL(&store->inbox, news, link);
    }
}

static enum store_outcome append(struct fake_store *store, const struct parcel *parcel,
                                 struct record *record, bool is_behind)
{
    const struct store_item *item = parcel->item;
    if (is_behind || misfortune(TURNED_AWAY_ODDS)) {
        tally.lost_races++;
        return STORE_BEHIND;
    }
    /* Followers go by the room's name, which may have passed to another record. */
    const struct record *named = ledger_find_live(parcel->name.text);
    if (item->needs_solitude && named && named->followers & ~named->deserters & ~bit(store->number))
        return STORE_CROWDED;
    if (record && item->presence == STORE_DESERTED) record->deserters |= bit(store->number);
    if (record && item->presence == STORE_PEOPLED) record->deserters &= ~bit(store->number);
    if (parcel->bytes.size == 0) return STORE_DONE;

    record = ledger_append(record, (struct cn_span){parcel->bytes.data, parcel->bytes.size});
    REQUIRE(item->listing_changed || (item->offset && !record->room.closed),
            "%s opened or closed, and the listing was not told", parcel->name.text);
    if (item->offset == 0) follow(record, store->number);
    publish(store, record, item->offset);
    return STORE_DONE;
}

static void fetch(const struct fake_store *store, struct parcel *parcel, struct record *record)
{
    struct store_item *item = parcel->item;
    follow(record, store->number);
    if (item->offset == 0) record->deserters &= ~bit(store->number);
    size_t left = record->log.bytes.size - item->offset;
    size_t size_max = one_in(2) ? FETCH_BYTES_SHORT : STORE_READ_BYTES;
    size_t size = CN_MIN(left, size_max);
    cn_buffer_add(&parcel->bytes, record->log.bytes.data + item->offset, size);
    item->fetched = (struct cn_span){parcel->bytes.data, size};
    item->has_more = size < left;
    item->lost_at_ms = record->lost_at_ms;
}

void cluster_land(struct fake_store *store, struct parcel *parcel)
{
    struct store_item *item = parcel->item;
    struct record *record =
        item->offset ? ledger_find(parcel->record.text) : ledger_find_live(parcel->name.text);
    size_t size = record ? record->log.bytes.size : 0;
    REQUIRE(item->offset <= size, "a node is ahead of the stored log of %s", parcel->name.text);
    bool is_behind = item->offset < size;

    if (item->verb == STORE_APPEND)
        item->outcome = append(store, parcel, record, is_behind);
    else if (item->verb == STORE_FETCH && record)
        fetch(store, parcel, record);
    else if (record)
        unfollow(record, store->number, is_behind ? 0 : item->deadline_ms, item->lost_at_ms);
    trace("node %d: verb %d on %s at %zu of %zu has outcome %d", (int)store->number, item->verb,
          parcel->name.text, item->offset, size, item->outcome);
}

void cluster_deafen(struct fake_store *store)
{
    store->is_deaf = true;
    for (struct news *news; (news = STAILQ_FIRST(&store->inbox)); free(news))
        STAILQ_REMOVE_HEAD(&store->inbox, link);
}

bool cluster_tell_news(struct fake_store *store)
{
    struct news *news = STAILQ_FIRST(&store->inbox);
    if (!news || (store->stage == BATCH_LANDED && news->after_batch == store->batches_landed))
        return false;
    STAILQ_REMOVE_HEAD(&store->inbox, link);
    const struct cn_charter *charter = &news->record->room.charter;
    trace("node %d hears of %s from %zu", (int)store->number, charter->name, news->offset);
    store->store.listener->appended(
        store->store.lobby, charter->name, charter->record, news->offset,
        (struct cn_span){news->record->log.bytes.data + news->offset, news->size});
    free(news);
    return true;
}

void cluster_revoke_lease(uint64_t number)
{
    trace("node %d loses its lease", (int)number);
    world.cluster.running &= ~bit(number);
    FOR_EACH_LIVE (record) unfollow(record, number, world.now_ms, world.now_ms);
}

bool cluster_bury_a_node()
{
    uint64_t dead = world.cluster.running;
    FOR_EACH_NODE (node) dead &= ~bit(node->store.number);
    if (dead) cluster_revoke_lease((uint64_t)__builtin_ctzll(dead));
    return dead;
}

int64_t cluster_next_due_ms()
{
    int64_t due_ms = CN_NEVER;
    FOR_EACH_LIVE (record) due_ms = CN_MIN(due_ms, record->due_ms);
    return due_ms;
}

static bool renew_lease(struct fake_store *store)
{
    if (cluster_has_lease(store)) return false;
    if (store->number) {
        store_drop_batch(store);
        store->store.listener->lapsed(store->store.lobby);
        if (store->is_failing) store->store.listener->failing(store->store.lobby, false);
        store->is_failing = false;
    }
    store->number = ++world.cluster.newest;
    world.cluster.running |= bit(store->number);
    return true;
}

static bool tell_roster(struct fake_store *store)
{
    const struct cluster *cluster = &world.cluster;
    if (store->known_running == cluster->running && store->known_newest == cluster->newest)
        return false;
    store->known_running = cluster->running;
    store->known_newest = cluster->newest;

    uint64_t running[NUMBERS_MAX];
    struct roster roster = {store->number, cluster->newest, running};
    for (uint64_t number = 1; number <= cluster->newest; number++)
        if (cluster->running & bit(number)) running[roster.count++] = number;
    store->store.listener->roster_changed(store->store.lobby, &roster);
    return true;
}

bool cluster_beat(struct fake_store *store)
{
    if (!store->store.is_shared) return false;
    bool has_acted = renew_lease(store);
    has_acted |= tell_roster(store);
    if (store->is_deaf) {
        store->is_deaf = false;
        store->store.listener->may_have_missed(store->store.lobby);
        has_acted = true;
    }
    FOR_EACH_LIVE (record) {
        if (record->due_ms > world.now_ms) continue;
        trace("node %d is told that %s is due", (int)store->number, record->room.charter.name);
        record->due_ms = world.now_ms + CLAIM_MS;
        store->store.listener->due(store->store.lobby, record->room.charter.name);
        has_acted = true;
    }
    return has_acted;
}
