#include "server/lobby/table.h"

#include <assert.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "server/base/log.h"
#include "server/lobby/bots.h"
#include "server/lobby/lobby.h"

static struct context *context_of(const struct table *table)
{
    return table->lobby->context;
}

static bool is_shared(const struct table *table)
{
    return table->lobby->is_shared;
}

static struct cn_referee referee_of(struct table *table)
{
    return (struct cn_referee){&table->room, &table->log, context_of(table)->now_ms};
}

void table_touch(struct table *table)
{
    if (table->is_touched) return;
    table->is_touched = true;
    STAILQ_INSERT_TAIL(&table->lobby->touched, table, touched_link);
}

static void on_deadline(struct timer *timer)
{
    table_touch(CN_CONTAINER_OF(timer, struct table, deadline));
}

struct table *table_create(struct lobby *lobby, const char *name)
{
    struct table *table = cn_alloc(sizeof *table + strlen(name) + 1);
    memcpy(table->name, name, strlen(name) + 1);
    table->lobby = lobby;
    table->serial = ++lobby->tables_made;
    table->deadline.fire = on_deadline;
    table->is_catching_up = is_shared(table);
    STAILQ_INIT(&table->commands);
    directory_add(&lobby->directory, table);
    table_touch(table);
    return table;
}

static void count_usage(struct table *table, bool is_kept)
{
    struct context *context = context_of(table);
    size_t bytes = sizeof *table + table->log.bytes.capacity + cn_room_bytes(&table->room);
    if (table->confirmed) bytes += cn_room_bytes(&table->confirmed->room);
    if (table->bots) bytes += cn_room_bytes(&table->room);
    if (!is_kept) bytes = 0;
    account_add_memory(context, table->maker, (ptrdiff_t)(bytes - table->counted_bytes));
    table->counted_bytes = bytes;

    if (table->log.bytes.size > table->counted_log_bytes) {
        size_t written = table->log.bytes.size - table->counted_log_bytes;
        account_add_written(context, table->maker, written);
        table->lobby->unsent_bytes += written;
        table->counted_log_bytes += written;
    }
    if (table->is_counted && !is_kept) account_add_rooms(context, table->maker, -1);
}

void table_count_room(struct table *table, struct account *maker)
{
    if (table->is_counted) return;
    struct context *context = context_of(table);
    account_add_memory(context, nullptr, -(ptrdiff_t)table->counted_bytes);
    table->counted_bytes = 0;
    table->is_counted = true;
    table->maker = maker;
    account_add_rooms(context, maker, 1);
}

void table_destroy(struct table *table)
{
    assert(LIST_EMPTY(&table->guests) && STAILQ_EMPTY(&table->commands) && !table->is_touched);
    count_usage(table, false);
    directory_remove(&table->lobby->directory, table);
    timer_clear(&context_of(table)->timers, &table->deadline);
    bots_dismiss(table);
    if (table->confirmed) cn_room_finish(&table->confirmed->room);
    free(table->confirmed);
    cn_room_finish(&table->room);
    cn_log_finish(&table->log);
    free(table);
}

void table_begin_visit(struct table *table)
{
    table->present++;
    table->is_crowded = false;
}

void table_end_visit(struct table *table)
{
    table->present--;
    table_touch(table);
}

void table_add_guest(struct table *table, struct guest *guest)
{
    *guest = (struct guest){.table = table, .is_present = true};
    LIST_INSERT_HEAD(&table->guests, guest, link);
    table_begin_visit(table);
}

void table_mark_absent(struct guest *guest)
{
    if (guest->is_present) table_end_visit(guest->table);
    guest->is_present = false;
}

void table_remove_guest(struct guest *guest)
{
    table_mark_absent(guest);
    LIST_REMOVE(guest, link);
    table_touch(guest->table);
}

bool table_honours(const struct table *table, uint32_t player, uint64_t ticket)
{
    if (table->room.closed) return false;
    const struct cn_seat *seat = cn_room_seat(&table->room, player);
    return player == 0 || (seat && seat->ticket == ticket);
}

enum cn_error table_check_space(const struct table *table)
{
    if (is_shared(table) && table->log.bytes.size > SHARED_LOG_BYTES_MAX) return CN_ERR_LOG_FULL;
    /* A room's buffers grow by doubling, and that must not eat what is kept for small games. */
    bool is_large = table->counted_bytes > LARGE_ROOM_BYTES;
    return limits_check_demand(context_of(table), table->maker,
                               is_large ? DEMAND_LARGE_ROOM : DEMAND_SMALL_ROOM,
                               table->counted_bytes);
}

enum cn_error table_admit_return(struct table *table)
{
    constexpr int RETURNS_PER_SEAT = 20;
    enum cn_error error = table_check_space(table);
    if (table->returns_without_space >= RETURNS_PER_SEAT * table->room.seat_count && error)
        return error;
    table->returns_without_space = error ? table->returns_without_space + 1 : 0;
    return CN_OK;
}

static void apply_pauses(const struct table *table, struct cn_room *room)
{
    if (room->seq) cn_room_pause(room, 0, table->imported_at_ms);
    lobby_apply_pauses(table->lobby, room);
}

static const struct cn_mirror *confirmed_mirror(struct table *table)
{
    if (!table->confirmed) table->confirmed = cn_alloc(sizeof *table->confirmed);
    cn_mirror_advance(table->confirmed, &table->log, table->durable.seq);
    apply_pauses(table, &table->confirmed->room);
    return table->confirmed;
}

bool table_prepare_durable_room(struct table *table)
{
    constexpr int EVENTS_PER_SHARE = 8192;
    if (table->durable.seq == table->room.seq) return true;
    uint64_t reach = EVENTS_PER_SHARE + (table->confirmed ? table->confirmed->position.seq : 0);
    if (reach >= table->durable.seq) return true;
    if (!table->confirmed) table->confirmed = cn_alloc(sizeof *table->confirmed);
    cn_mirror_advance(table->confirmed, &table->log, reach);
    return false;
}

const struct cn_room *table_durable_room(struct table *table)
{
    return table->durable.seq == table->room.seq ? &table->room : &confirmed_mirror(table)->room;
}

/* An invitation keeps its rules while whoever sent it reconnects. */
static bool awaits_inviter(const struct table *table)
{
    return table->room.game == 0 && table->lost_at_ms;
}

/* When the room closes for want of members, as things stand. */
static int64_t vacancy_ends_ms(const struct table *table)
{
    const struct cn_room *room = &table->room;
    if (table->present || table->is_crowded || room->seq == 0 || room->closed) return CN_NEVER;
    if (room->charter.rules.mode == CN_MODE_OPEN) return CN_NEVER;
    for (uint32_t i = 0; i < room->seat_count; i++)
        if (!room->seats[i].holder.bot) return CN_NEVER;
    return awaits_inviter(table) ? table->lost_at_ms + room->charter.rules.grace_ms : 0;
}

static int64_t deadline_ms(const struct table *table)
{
    return CN_MIN(cn_room_deadline_ms(&table->room), vacancy_ends_ms(table));
}

/* Seats whose connections went with another node, or with an earlier run of this one. */
static void lose_orphans(struct table *table)
{
    const struct cn_room *room = &table->room;
    struct cn_referee referee = referee_of(table);
    table->has_seats_to_check = false;
    for (uint32_t i = 0; i < room->seat_count && !room->closed;) {
        const struct cn_seat *seat = &room->seats[i];
        if (!cn_seat_is_connected(seat) || !lobby_node_is_gone(table->lobby, seat->holder.node)) {
            i++;
            continue;
        }
        cn_referee_lose(&referee, seat->player);
        table->lost_at_ms = referee.now_ms;
        table->listing_changed = true;
    }
}

static bool can_decide(const struct table *table)
{
    return !table->is_catching_up && !table->is_abandoned && !table->lobby->is_stopped;
}

static void do_what_is_due(struct table *table)
{
    if (table->has_seats_to_check) lose_orphans(table);
    struct cn_referee referee = referee_of(table);
    if (table->lobby->is_failing || deadline_ms(table) > referee.now_ms) return;

    cn_referee_expire(&referee);
    if (vacancy_ends_ms(table) <= referee.now_ms) {
        cn_referee_close(&referee);
        table->closed_as_vacant = true;
    }
    table->listing_changed = true;
}

static void run_command(struct table *table, struct command *command)
{
    struct cn_referee referee = referee_of(table);
    do_what_is_due(table);
    struct cn_position before = cn_log_end(&table->log);
    command->error = CN_OK;
    command->run(command, &referee);

    uint64_t added = table->log.seq - before.seq;
    bool is_plain_move = added == 1 && cn_log_peek(&table->log, before) == CN_EVENT_MOVE;
    if (added && !is_plain_move) table->listing_changed = true;
    /* At once, so that the name of a room just left is free for the very next request. */
    if (table->present == 0) do_what_is_due(table);
}

/* A shared store keeps the listing itself. */
static void update_directory(struct table *table)
{
    if (is_shared(table) || !table->listing_changed) return;
    directory_update(&table->lobby->directory, table);
    table->listing_changed = false;
}

void table_expect_command(const struct table *table)
{
    __builtin_prefetch(table->room.board);
    __builtin_prefetch(table->log.bytes.data + table->log.bytes.size);
    __builtin_prefetch(LIST_FIRST(&table->guests));
    if (table->room.seat_count >= 2) cn_prefetch(table->room.seats, 2 * sizeof *table->room.seats);
}

void table_submit(struct table *table, struct command *command)
{
    command->table = table;
    table_touch(table);
    if (table->is_abandoned || table->lobby->is_stopped) {
        command->error = table->is_abandoned ? CN_ERR_CUT_OFF : CN_ERR_SHUTTING_DOWN;
        command->done(command);
    } else if (is_shared(table)) {
        STAILQ_INSERT_TAIL(&table->commands, command, link);
        table->command_count++;
        if (can_decide(table)) run_command(table, command);
    } else {
        run_command(table, command);
        update_directory(table);
        command->done(command);
    }
}

static void finish_commands(struct table *table, size_t count, enum cn_error error)
{
    while (count--) {
        struct command *command = STAILQ_FIRST(&table->commands);
        STAILQ_REMOVE_HEAD(&table->commands, link);
        table->command_count--;
        if (error) command->error = error;
        command->done(command);
    }
}

static bool has_unconfirmed(const struct table *table)
{
    return table->log.seq > table->durable.seq || table->command_count;
}

static bool is_wanted(const struct table *table)
{
    bool is_live = table->room.seq && !table->room.closed && !table->is_abandoned;
    if (!LIST_EMPTY(&table->guests)) return true;
    return is_live && (!is_shared(table) || bots_have_the_turn(table));
}

static bool is_followed(const struct table *table)
{
    return is_shared(table) && table->durable.seq && !table->room.closed;
}

static bool choose_verb(const struct table *table, enum store_verb *verb)
{
    if (table->is_abandoned || table->lobby->is_stopped) return false;
    bool is_behind = table->heard_size > table->durable.offset && !table->room.closed;
    if (table->is_catching_up || (is_behind && !has_unconfirmed(table)))
        *verb = STORE_FETCH;
    else if (has_unconfirmed(table))
        *verb = STORE_APPEND;
    else if (!is_wanted(table) && is_followed(table))
        *verb = STORE_RELEASE;
    else
        return false;
    return true;
}

void table_review(struct table *table)
{
    struct lobby *lobby = table->lobby;
    if (can_decide(table)) {
        do_what_is_due(table);
        update_directory(table);
        if (!lobby->is_failing) {
            timer_set(&lobby->context->timers, &table->deadline, deadline_ms(table));
            bots_review(table);
        }
    }
    count_usage(table, true);
    if (table->stage != TABLE_IDLE) return;
    if (lobby->is_stopped) finish_commands(table, table->command_count, CN_ERR_SHUTTING_DOWN);

    if (choose_verb(table, &(enum store_verb){})) {
        table->stage = TABLE_AWAITING_BATCH;
        STAILQ_INSERT_TAIL(&lobby->awaiting_batch, table, batch_link);
    } else if (!is_wanted(table) && !table->is_touched) {
        table_destroy(table);
    }
}

void table_leave_batch(struct table *table)
{
    table->stage = TABLE_IDLE;
    table_touch(table);
}

/* When to look at the room again if no node follows it. In that case any seat that seems connected
 * is an orphan, of a node whose end this one has yet to hear of. */
static int64_t unattended_deadline_ms(const struct table *table)
{
    for (uint32_t i = 0; i < table->room.seat_count; i++) {
        if (cn_seat_is_connected(&table->room.seats[i]))
            return CN_MIN(deadline_ms(table), context_of(table)->now_ms + TABLE_RETRY_MS);
    }
    return deadline_ms(table);
}

static enum store_presence presence_to_tell(const struct table *table)
{
    if (!table->present && !awaits_inviter(table)) return STORE_DESERTED;
    return table->may_seem_deserted ? STORE_PEOPLED : STORE_AS_BEFORE;
}

bool table_fill_item(struct table *table, struct store_item *item)
{
    *item = (struct store_item){
        .owner = table,
        .offset = table->durable.offset,
        .name = table->name,
        .room = &table->room,
        .log = &table->log,
    };
    if (!choose_verb(table, &item->verb)) {
        table_leave_batch(table);
        return false;
    }
    table->stage = TABLE_IN_BATCH;
    switch (item->verb) {
    case STORE_APPEND:
        item->listing_changed = table->listing_changed;
        item->needs_solitude = table->closed_as_vacant && table->durable.seq < table->log.seq;
        item->insists = table->command_count;
        item->presence = presence_to_tell(table);
        if (item->presence == STORE_DESERTED) table->may_seem_deserted = true;
        table->listing_changed = false;
        table->sent = cn_log_end(&table->log);
        table->commands_sent = table->command_count;
        break;
    case STORE_FETCH:
        table->is_catching_up = true;
        table->heard_size = 0;
        break;
    case STORE_RELEASE:
        /* If the other nodes have gone too by now, the room must be looked at again. */
        table->is_crowded = false;
        item->deadline_ms = unattended_deadline_ms(table);
        item->lost_at_ms = table->lost_at_ms;
        break;
    }
    return true;
}

static void advance_durable(struct table *table, struct cn_position durable, size_t command_count)
{
    bool has_news = durable.seq > table->durable.seq;
    table->durable = durable;
    if (table->room.closed && durable.seq == table->room.seq)
        directory_remove(&table->lobby->directory, table);
    finish_commands(table, command_count, CN_OK);
    if (!has_news) return;

    struct guest *guest;
    LIST_FOREACH (guest, &table->guests, link) table->lobby->listener->has_news(guest);
}

static void rewind_to_durable(struct table *table)
{
    if (table->log.seq == table->durable.seq) return;
    cn_room_rewind(&table->room, &table->log, confirmed_mirror(table));
    table->closed_as_vacant = false;
}

void table_abandon(struct table *table, enum cn_error error)
{
    table->is_abandoned = true;
    directory_remove(&table->lobby->directory, table);
    finish_commands(table, table->command_count, error);
    struct guest *guest;
    LIST_FOREACH (guest, &table->guests, link) table->lobby->listener->evicted(guest, error);
    table_touch(table);
}

static void abandon_damaged(struct table *table)
{
    log_note("room %s: the stored log is damaged or has gone backwards; this node had seq %llu",
             table->name, (unsigned long long)table->durable.seq);
    table_abandon(table, CN_ERR_LOG_DAMAGED);
}

/* Events that are already in the store. */
static bool take_stored(struct table *table, struct cn_span bytes)
{
    bool is_sound = cn_room_load(&table->room, &table->log, bytes.data, bytes.size);
    if (table->room.seq) table_count_room(table, nullptr);
    table->counted_log_bytes = table->log.bytes.size;
    table->has_seats_to_check = true; /* News of a seat can come after news of its node's end. */
    advance_durable(table, cn_log_end(&table->log), 0);
    return is_sound;
}

static void take_fetched(struct table *table, const struct store_item *item)
{
    if (item->offset == 0) {
        table->lost_at_ms = item->lost_at_ms;
        table->imported_at_ms = item->imported_at_ms;
    }
    if (!take_stored(table, item->fetched)) {
        abandon_damaged(table);
        return;
    }
    if (item->has_more) return;

    apply_pauses(table, &table->room); /* Only now: each is applied once, to the latest turn. */
    table->is_catching_up = false;
    struct command *command;
    STAILQ_FOREACH (command, &table->commands, link) run_command(table, command);
}

void table_take_outcome(struct table *table, const struct store_item *item)
{
    table_leave_batch(table);
    if (table->is_abandoned) return;

    if (item->outcome == STORE_DIVERGED) {
        abandon_damaged(table);
    } else if (item->outcome != STORE_DONE) {
        rewind_to_durable(table);
        table->is_catching_up = true;
        if (item->outcome == STORE_CROWDED) table->is_crowded = true;
    } else if (item->verb == STORE_FETCH) {
        take_fetched(table, item);
    } else {
        if (item->presence == STORE_PEOPLED) table->may_seem_deserted = false;
        advance_durable(table, table->sent, table->commands_sent);
    }
}

void table_take_appended(struct table *table, const char *record, size_t offset,
                         struct cn_span bytes)
{
    table_touch(table);
    bool fits = can_decide(table) && !has_unconfirmed(table) && offset == table->durable.offset &&
                strcmp(record, table->room.charter.record) == 0;
    if (!fits)
        table->heard_size = CN_MAX(table->heard_size, offset + bytes.size);
    else if (!take_stored(table, bytes))
        abandon_damaged(table);
}

bool table_restore(struct table *table, struct cn_span log)
{
    if (!take_stored(table, log) || table->log.bytes.size != log.size) {
        table_abandon(table, CN_ERR_LOG_DAMAGED);
        return false;
    }
    table->lost_at_ms = context_of(table)->now_ms;
    table->listing_changed = true;
    return true;
}
