#include "server/lobby/lobby.h"

#include <stdlib.h>

#include "core/base/memory.h"
#include "server/base/log.h"

constexpr int COMMIT_OVERDUE_MS = 3000;
constexpr size_t CONGESTED_BYTES = 2 << 20;
constexpr size_t BATCH_BYTES_KEPT = 256 << 10; /* A larger buffer is given back after use. */

static void for_each_table(struct lobby *lobby, void (*visit)(struct table *table))
{
    /* A visit may take a table out of the directory, but none frees one. */
    for (struct table *table = directory_next(&lobby->directory, ""); table;
         table = directory_next(&lobby->directory, table->name))
        visit(table);
}

void lobby_apply_pauses(const struct lobby *lobby, struct cn_room *room)
{
    if (!room->seq || room->paused_until_ms >= lobby->pauses[0].until_ms) return;
    for (size_t i = PAUSES_KEPT; i--;)
        cn_room_pause(room, lobby->pauses[i].from_ms, lobby->pauses[i].until_ms);
}

static void pause_table(struct table *table)
{
    lobby_apply_pauses(table->lobby, &table->room);
    table_touch(table);
}

static void on_paused(void *listener, int64_t from_ms, int64_t until_ms)
{
    struct lobby *lobby = listener;
    if (until_ms <= lobby->pauses[0].until_ms) return;
    memmove(&lobby->pauses[1], lobby->pauses, sizeof lobby->pauses - sizeof *lobby->pauses);
    lobby->pauses[0] = (struct pause){from_ms, until_ms};
    for_each_table(lobby, pause_table);
}

static void update_health(struct lobby *lobby)
{
    bool is_failing = lobby->store_is_failing || lobby->commit_is_overdue;
    if (is_failing == lobby->is_failing) return;
    lobby->is_failing = is_failing;

    struct context *context = lobby->context;
    context_update_time(context);
    if (is_failing) {
        int64_t waited_us =
            lobby->is_committing ? context->read_clock_us() - lobby->commit_began_us : 0;
        lobby->failing_since_ms = context->now_ms - waited_us / 1000;
        log_note("the store cannot commit: clocks are paused, and writes are refused");
        lobby->listener->began_failing(lobby);
    } else {
        on_paused(lobby, lobby->failing_since_ms, context->now_ms);
        log_note("the store commits again");
    }
}

static void on_failing(void *listener, bool is_failing)
{
    struct lobby *lobby = listener;
    lobby->store_is_failing = is_failing;
    update_health(lobby);
}

static void on_commit_deadline(struct timer *timer)
{
    struct lobby *lobby = CN_CONTAINER_OF(timer, struct lobby, commit_deadline);
    if (!lobby->is_committing) return;
    int64_t waited_ms = (lobby->context->read_clock_us() - lobby->commit_began_us) / 1000;
    lobby->commit_is_overdue = waited_ms >= COMMIT_OVERDUE_MS;
    if (!lobby->commit_is_overdue)
        timer_set(&lobby->context->timers, timer,
                  lobby->context->now_ms + COMMIT_OVERDUE_MS - waited_ms);
    update_health(lobby);
}

static struct store_item *batch_items(const struct lobby *lobby, size_t *count)
{
    *count = lobby->batch.size / sizeof(struct store_item);
    return (struct store_item *)lobby->batch.data;
}

static void on_committed(void *listener)
{
    struct lobby *lobby = listener;
    struct context *context = lobby->context;
    histogram_add(&context->metrics.commit_time, context->read_clock_us() - lobby->commit_began_us);
    lobby->is_committing = lobby->commit_is_overdue = false;
    lobby->commits_done++;
    update_health(lobby);

    size_t count;
    struct store_item *items = batch_items(lobby, &count);
    for (size_t i = 0; i < count; i++)
        if (items[i].verb != STORE_RELEASE) table_take_outcome(items[i].owner, &items[i]);
}

static void commit_batch(struct lobby *lobby)
{
    if (lobby->batch.capacity > BATCH_BYTES_KEPT) cn_buffer_finish(&lobby->batch);
    lobby->batch.size = 0;
    for (struct table *table; (table = STAILQ_FIRST(&lobby->awaiting_batch));) {
        STAILQ_REMOVE_HEAD(&lobby->awaiting_batch, batch_link);
        void *item = cn_buffer_reserve(&lobby->batch, sizeof(struct store_item));
        if (table_fill_item(table, item)) lobby->batch.size += sizeof(struct store_item);
    }
    size_t count;
    struct store_item *items = batch_items(lobby, &count);
    lobby->unsent_bytes = 0;
    if (count == 0) return;

    struct context *context = lobby->context;
    lobby->is_committing = true;
    lobby->commit_began_us = context->read_clock_us();
    timer_set(&context->timers, &lobby->commit_deadline, context->now_ms + COMMIT_OVERDUE_MS);
    lobby->store->ops->commit(lobby->store, items, count);
    for (size_t i = 0; lobby->is_shared && i < count; i++)
        if (items[i].verb == STORE_RELEASE) table_destroy(items[i].owner);
}

static void review_touched(struct lobby *lobby)
{
    for (struct table *table; (table = STAILQ_FIRST(&lobby->touched));) {
        STAILQ_REMOVE_HEAD(&lobby->touched, touched_link);
        table->is_touched = false;
        table_review(table);
    }
}

void lobby_turn(struct lobby *lobby)
{
    review_touched(lobby);
    if (!lobby->is_committing) commit_batch(lobby);
    review_touched(lobby);
}

bool lobby_has_work(const struct lobby *lobby)
{
    return !STAILQ_EMPTY(&lobby->touched) ||
           (!lobby->is_committing && !STAILQ_EMPTY(&lobby->awaiting_batch));
}

bool lobby_is_settled(const struct lobby *lobby)
{
    return !lobby->is_committing && !lobby_has_work(lobby);
}

bool lobby_is_congested(const struct lobby *lobby)
{
    return lobby->is_committing && !lobby->is_failing && lobby->unsent_bytes > CONGESTED_BYTES;
}

struct table *lobby_open(struct lobby *lobby, const char *name)
{
    struct table *table = directory_find(&lobby->directory, name);
    return table ? table : table_create(lobby, name);
}

void lobby_list(struct lobby *lobby, const char *after_name, uint32_t limit,
                struct store_query *query)
{
    if (lobby->is_shared) {
        lobby->store->ops->list(lobby->store, after_name, limit, query);
    } else if (lobby->is_failing) {
        /* It would give away what is being held back. */
        query->error = CN_ERR_UNAVAILABLE;
        query->done(query);
    } else {
        directory_list(&lobby->directory, after_name, limit, query);
    }
}

void lobby_match(struct lobby *lobby, const char *queue, const char *after_name, uint32_t seats,
                 struct store_query *query)
{
    struct room_name proposal = directory_new_match_name(&lobby->directory, lobby->context->now_ms);
    if (lobby->is_shared) {
        lobby->store->ops->match(lobby->store, queue, after_name, proposal.text, seats, query);
        return;
    }
    struct table *table = directory_next_queued(&lobby->directory, queue, after_name);
    cn_buffer_add_text(&query->result, table ? table->name : proposal.text);
    query->done(query);
}

void lobby_read(struct lobby *lobby, const char *record, size_t offset, struct store_query *query)
{
    struct table *table = directory_find_record(&lobby->directory, record);
    if (!table) {
        lobby->store->ops->read(lobby->store, record, offset, query);
        return;
    }
    struct cn_span durable_log = {table->log.bytes.data, table->durable.offset};
    store_answer_read(query, durable_log, offset);
}

static void on_restored(void *listener, struct cn_span log)
{
    struct lobby *lobby = listener;
    struct cn_event_space space;
    struct cn_event first;
    size_t size = cn_event_size(log.data, log.size);
    bool is_named =
        size && cn_event_unpack(log.data, size, &first, &space) && first.kind == CN_EVENT_CREATED;
    /* A damaged room stays in the store untouched, and must not keep the others from opening. */
    if (!is_named)
        log_note("a stored room is damaged from its start, and was not restored");
    else if (directory_find(&lobby->directory, first.created->name) ||
             !table_restore(table_create(lobby, first.created->name), log))
        log_note("room %s is damaged, and was not restored", first.created->name);
}

static void on_appended(void *listener, const char *name, const char *record, size_t offset,
                        struct cn_span bytes)
{
    struct lobby *lobby = listener;
    struct table *table = directory_find(&lobby->directory, name);
    if (table) table_take_appended(table, record, offset, bytes);
}

static void doubt_table(struct table *table)
{
    table->heard_size = SIZE_MAX;
    table_touch(table);
}

static void on_may_have_missed(void *listener)
{
    for_each_table(listener, doubt_table);
}

static void on_due(void *listener, const char *name)
{
    struct table *table = lobby_open(listener, name);
    table->is_crowded = false;
    doubt_table(table);
}

bool lobby_node_is_gone(const struct lobby *lobby, uint64_t node)
{
    for (size_t i = 0; i < lobby->roster.count; i++)
        if (lobby->roster.running[i] == node) return false;
    return node <= lobby->roster.newest;
}

static void check_seats(struct table *table)
{
    table->has_seats_to_check = true;
    table_touch(table);
}

static void on_roster_changed(void *listener, const struct roster *roster)
{
    struct lobby *lobby = listener;
    free((void *)lobby->roster.running);
    lobby->roster = *roster;
    lobby->roster.running = cn_clone(roster->running, roster->count * sizeof *roster->running);
    for_each_table(lobby, check_seats);
}

static void cut_off(struct table *table)
{
    table_abandon(table, CN_ERR_CUT_OFF);
}

static void on_lapsed(void *listener)
{
    struct lobby *lobby = listener;
    for_each_table(lobby, cut_off);
    if (lobby->is_committing) on_committed(lobby);
}

void lobby_init(struct lobby *lobby, struct context *context, struct store *store,
                struct thinker *thinker, const struct lobby_listener *listener)
{
    static const struct store_listener store_listener = {
        .restored = on_restored,
        .committed = on_committed,
        .failing = on_failing,
        .appended = on_appended,
        .may_have_missed = on_may_have_missed,
        .due = on_due,
        .paused = on_paused,
        .roster_changed = on_roster_changed,
        .lapsed = on_lapsed,
    };
    *lobby = (struct lobby){context, store,    store->is_shared,
                            thinker, listener, .commit_deadline = {on_commit_deadline}};
    STAILQ_INIT(&lobby->touched);
    STAILQ_INIT(&lobby->awaiting_batch);
    store->listener = &store_listener;
    store->lobby = lobby;
    store->ops->start(store);
    if (store->is_shared) return;

    /* Every stored seat was held on node 0, which is gone. Clocks and graces start afresh. */
    context_update_time(context);
    on_paused(lobby, 0, context->now_ms);
    review_touched(lobby);
}

static void shut_table(struct table *table)
{
    table_abandon(table, CN_ERR_SHUTTING_DOWN);
}

void lobby_stop(struct lobby *lobby)
{
    lobby->is_stopped = true;
}

void lobby_finish(struct lobby *lobby)
{
    lobby->is_stopped = true;
    lobby->store->ops->close(lobby->store);
    for_each_table(lobby, shut_table);

    size_t count;
    struct store_item *items = batch_items(lobby, &count);
    for (size_t i = 0; lobby->is_committing && i < count; i++)
        if (items[i].verb != STORE_RELEASE) table_leave_batch(items[i].owner);
    for (struct table *table; (table = STAILQ_FIRST(&lobby->awaiting_batch));) {
        STAILQ_REMOVE_HEAD(&lobby->awaiting_batch, batch_link);
        table_leave_batch(table);
    }
    review_touched(lobby);
    timer_clear(&lobby->context->timers, &lobby->commit_deadline);
    cn_buffer_finish(&lobby->batch);
    free((void *)lobby->roster.running);
}
