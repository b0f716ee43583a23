#include "tests/sim/audit.h"

#include <stdlib.h>

#include "server/session/member.h"
#include "tests/sim/world.h"
#include "tests/support/portrait.h"

static void audit_table(const struct table *table, const struct record *record)
{
    struct cn_span stored = record_bytes(record);
    REQUIRE(table->log.bytes.size == stored.size &&
                memcmp(table->log.bytes.data, stored.data, stored.size) == 0,
            "the log of %s is not the stored one", table->name);

    bool with_deadlines = table->room.paused_until_ms == 0;
    char *live = portray(&table->room, with_deadlines);
    char *replayed = portray(&record->room, with_deadlines);
    REQUIRE(strcmp(live, replayed) == 0, "the room is\n%s\nbut its log rebuilds\n%s", live,
            replayed);
    free(live);
    free(replayed);

    REQUIRE(cn_room_deadline_ms(&table->room) > world.now_ms, "%s missed a deadline", table->name);
}

static bool has_member_for(const struct table *table, const struct cn_seat *seat)
{
    struct guest *guest;
    LIST_FOREACH (guest, &table->guests, link)
        if (CN_CONTAINER_OF(guest, struct member, guest)->ticket == seat->ticket) return true;
    return false;
}

static struct table *table_on(struct node *node, const struct record *record)
{
    return directory_find(&node->hub.lobby.directory, record->room.charter.name);
}

static void audit_seat(const struct record *record, const struct cn_seat *seat)
{
    if (!cn_seat_is_connected(seat)) return;
    FOR_EACH_NODE (node) {
        const struct table *table = table_on(node, record);
        if (table && has_member_for(table, seat)) return;
    }
    fail_run("a ghost holds seat %u in %s", seat->player, record->room.charter.name);
}

static void audit_record(const struct record *record)
{
    const struct cn_room *room = &record->room;
    bool is_hosted = false, will_retry = false;
    FOR_EACH_NODE (node) {
        const struct table *table = table_on(node, record);
        if (!table) continue;
        audit_table(table, record);
        is_hosted = true;
        will_retry |=
            table->deadline.order && table->deadline.due_ms <= world.now_ms + TABLE_RETRY_MS;
    }
    REQUIRE(is_hosted || (world.weather.is_shared && record->due_ms != CN_NEVER),
            "no node will ever look at %s again", room->charter.name);
    if (!is_hosted && record->due_ms <= world.now_ms + CLAIM_MS) return;
    REQUIRE(!room->turn || !cn_room_seat(room, room->turn)->holder.bot || will_retry,
            "the built-in opponent does not move in %s", room->charter.name);
    for (uint32_t i = 0; i < room->seat_count; i++) audit_seat(record, &room->seats[i]);
}

void audit_settled_world()
{
    for (struct wire *wire = world.wires; wire < world.wires + WIRES_MAX; wire++) {
        if (!wire->node) continue;
        REQUIRE(!wire->unsent.size && !wire->is_ending, "wire %d is stuck", wire_number(wire));
        witness_require_caught_up(&wire->witness);
    }
    FOR_EACH_LIVE (record) audit_record(record);
}

void audit_nothing_left(struct node *node)
{
    struct context *context = &node->context;
    const struct directory *directory = &node->hub.lobby.directory;
    REQUIRE(RB_EMPTY(&directory->by_name) && RB_EMPTY(&directory->by_record) &&
                RB_EMPTY(&directory->listing) && RB_EMPTY(&directory->queues),
            "a table is left");
    REQUIRE(TAILQ_EMPTY(&node->hub.sessions), "a session is left");
    REQUIRE(!context->usage.connections && !context->usage.rooms && !context->usage.memory_bytes,
            "still counted: %zu connections, %zu rooms and %zu bytes", context->usage.connections,
            context->usage.rooms, context->usage.memory_bytes);
    REQUIRE(RB_EMPTY(&context->accounts), "an account is left");
    REQUIRE(timers_next_ms(&context->timers) == CN_NEVER, "a timer is left");
}
