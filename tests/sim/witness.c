#include "tests/sim/witness.h"

#include <stdlib.h>

#include "protocol/message.h"
#include "tests/sim/world.h"

/* One line, as it is being heard. */
struct hearing {
    struct witness *witness;
    struct cn_span line;
    const struct cn_message *message;
};

static void require(const struct hearing *hearing, bool promise, const char *otherwise)
{
    REQUIRE(promise, "%s: wire %d <- %.*s", otherwise, hearing->witness->wire_number,
            (int)hearing->line.size, hearing->line.data);
}

void witness_init(struct witness *witness, int wire_number)
{
    *witness = (struct witness){wire_number};
    STAILQ_INIT(&witness->unanswered);
}

static struct membership *membership_of(struct index_node *node)
{
    return node ? CN_CONTAINER_OF(node, struct membership, by_room) : nullptr;
}

struct membership *witness_next_membership(struct witness *witness, const char *after_room)
{
    return membership_of(index_after(&witness->memberships, after_room));
}

static void end_membership(struct witness *witness, struct membership *membership)
{
    if (membership) index_remove(&witness->memberships, &membership->by_room);
    free(membership);
}

static void forget_first_request(struct witness *witness)
{
    struct asked *asked = STAILQ_FIRST(&witness->unanswered);
    STAILQ_REMOVE_HEAD(&witness->unanswered, link);
    free(asked);
}

void witness_finish(struct witness *witness)
{
    while (!STAILQ_EMPTY(&witness->unanswered)) forget_first_request(witness);
    for (struct membership *first; (first = witness_next_membership(witness, ""));)
        end_membership(witness, first);
}

int64_t witness_expect(struct witness *witness, struct asked asked)
{
    asked.id = ++witness->last_id;
    if (asked.replayed) asked.seen_seq = asked.replayed->seen_seq;
    struct asked *kept = cn_clone(&asked, sizeof asked);
    STAILQ_INSERT_TAIL(&witness->unanswered, kept, link);
    return asked.id;
}

static struct membership *find_membership(const struct hearing *hearing)
{
    return membership_of(index_find(&hearing->witness->memberships, hearing->message->room));
}

static struct membership *need_membership(const struct hearing *hearing)
{
    struct membership *membership = find_membership(hearing);
    require(hearing, membership, "a line came from a room that it is not in");
    return membership;
}

static void require_durable(const struct hearing *hearing, const struct record *record,
                            uint64_t seq)
{
    require(hearing, record && seq <= record->log.seq, "a line was sent before it was durable");
}

/* The line must be the ledger's next event, byte for byte. */
static void match_event(const struct hearing *hearing, const struct record *record,
                        struct cn_position *position, enum cn_telling telling)
{
    require_durable(hearing, record, hearing->message->event.seq);
    require(hearing, hearing->message->event.seq == position->seq + 1,
            "events have a gap or repeat");
    struct cn_event_space space;
    struct cn_event event;
    struct cn_buffer line = {};
    cn_log_read(&record->log, position, &event, &space);
    cn_event_write(&line, record->room.charter.name, &event, telling);
    require(hearing,
            line.size == hearing->line.size + 1 &&
                !memcmp(line.data, hearing->line.data, line.size),
            "an event differs from the stored one");
    cn_buffer_finish(&line);
}

static void hear_replayed(const struct hearing *hearing)
{
    struct asked *asked = STAILQ_FIRST(&hearing->witness->unanswered);
    require(hearing, asked && asked->replayed, "a replay came out of its turn");
    match_event(hearing, asked->replayed, &asked->position, CN_TELL_REPLAYED);
}

static void hear_event(const struct hearing *hearing)
{
    const struct cn_event *event = &hearing->message->event;
    struct membership *membership = need_membership(hearing);
    struct record *record = membership->record;
    if (!membership->is_synced && !membership->first_seq) {
        require_durable(hearing, record, event->seq);
        membership->first_seq = event->seq;
        membership->position = cn_log_seek(&record->log, event->seq - 1);
    }
    match_event(hearing, record, &membership->position,
                membership->is_synced ? CN_TELL_LIVE : CN_TELL_PAST);
    record->seen_seq = CN_MAX(record->seen_seq, event->seq);

    if (event->next || event->kind == CN_EVENT_END)
        membership->has_turn = event->next && event->next == membership->player;
    if (event->kind == CN_EVENT_CLOSED) end_membership(hearing->witness, membership);
}

/* The next event must be the joiner's own, and durable, so that a crash cannot void its token. */
static void check_seat(const struct hearing *hearing, const struct membership *membership)
{
    struct cn_position position = membership->position;
    require_durable(hearing, membership->record, position.seq + 1);
    struct cn_event_space space;
    struct cn_event event;
    cn_log_read(&membership->record->log, &position, &event, &space);
    struct cn_digest token = secret_hash(membership->token.text, nullptr);
    require(hearing,
            event.kind == CN_EVENT_PLAYER && event.player == membership->player &&
                secret_equal(&token, &event.seat.holder.token),
            "the token does not hold the seat");
}

static void hear_synced(const struct hearing *hearing)
{
    const struct cn_message *synced = hearing->message;
    uint64_t seq = synced->event.seq;
    struct membership *membership = need_membership(hearing);
    require(hearing, !membership->is_synced, "it was synced twice");
    require_durable(hearing, membership->record, seq);

    struct cn_mirror then = {};
    cn_mirror_advance(&then, &membership->record->log, seq);
    require(hearing,
            synced->synced.phase == then.room.phase && synced->event.next == then.room.turn &&
                synced->synced.ply == cn_board_count(then.room.board),
            "it differs from what the log adds up to");
    uint64_t first_seq = CN_MAX(membership->since + 1, then.room.start_seq);
    require(hearing,
            first_seq > seq ? membership->first_seq == 0
                            : membership->first_seq == first_seq && membership->position.seq == seq,
            "the history was not the one asked for");

    membership->position = then.position;
    membership->is_synced = true;
    membership->has_turn = membership->player && membership->player == then.room.turn;
    cn_room_finish(&then.room);
    if (membership->player) check_seat(hearing, membership);
}

static void hear_joined(const struct hearing *hearing, const struct asked *asked)
{
    const struct cn_message *joined = hearing->message;
    struct record *record = ledger_find(joined->joined.record);
    require_durable(hearing, record, 1);
    /* Once cut off, it cannot tell the error that ends a membership from one that is a reply. */
    if (hearing->witness->is_dismissed) end_membership(hearing->witness, find_membership(hearing));
    require(hearing, !find_membership(hearing), "it is in that room twice");

    struct membership *membership =
        CN_NEW(struct membership, record, joined->event.player, .since = asked->since);
    strncat(membership->token.text, joined->joined.token, CN_RECORD_LENGTH);
    index_add(&hearing->witness->memberships, &membership->by_room, record->room.charter.name);
    if (membership->player) keyring_add(&world.keyring, membership);
}

static void check_move(const struct hearing *hearing, const struct asked *asked)
{
    /* The room may have closed since, and then its events were all told. */
    const struct membership *membership = find_membership(hearing);
    if (!membership) return;
    uint64_t seq = hearing->message->event.seq;
    require_durable(hearing, membership->record, seq);
    require(hearing, seq <= membership->position.seq, "a reply came before its event");

    struct cn_position position = cn_log_seek(&membership->record->log, seq - 1);
    struct cn_event_space space;
    struct cn_event event;
    cn_log_read(&membership->record->log, &position, &event, &space);
    require(hearing, event.kind == CN_EVENT_MOVE && event.move.col == asked->col,
            "an ok names another move");
}

static void hear_ok(const struct hearing *hearing, const struct asked *asked)
{
    if (asked->kind == CN_REQUEST_INSERT) check_move(hearing, asked);
    if (asked->kind == CN_REQUEST_LEAVE) end_membership(hearing->witness, find_membership(hearing));
    if (asked->kind == CN_REQUEST_CHAT)
        require(hearing, ledger_chat_fate(asked->chat) == CHAT_LANDED, "a chat is not durable");
    if (asked->kind == CN_REQUEST_REPLAY)
        require(hearing, asked->position.seq >= CN_MAX(asked->seen_seq, 1), "a replay fell short");
}

static bool says(const struct cn_message *message, enum cn_error error)
{
    return strcmp(message->error.text, cn_error_message(error)) == 0;
}

static void hear_refusal(const struct hearing *hearing, const struct asked *asked)
{
    const struct cn_message *message = hearing->message;
    if (asked->replayed)
        require(hearing, !says(message, CN_ERR_NO_SUCH_RECORD), "a stored record was not found");
    /* A node that was cut off cannot know whether its last batch landed. */
    if (asked->kind == CN_REQUEST_CHAT && !says(message, CN_ERR_CUT_OFF))
        ledger_seal_chat(asked->chat, CHAT_REFUSED);
}

static enum cn_message_kind answer_to(enum cn_request_kind kind)
{
    switch (kind) {
    case CN_REQUEST_JOIN: return CN_MESSAGE_JOINED;
    case CN_REQUEST_PING: return CN_MESSAGE_PONG;
    case CN_REQUEST_ROOMS: return CN_MESSAGE_OTHER;
    default: return CN_MESSAGE_OK;
    }
}

static void hear_reply(const struct hearing *hearing, const cJSON *id)
{
    const struct asked *asked = STAILQ_FIRST(&hearing->witness->unanswered);
    enum cn_message_kind kind = hearing->message->kind;
    require(hearing, asked && (double)asked->id == id->valuedouble,
            "a reply is out of order, or a second one");
    if (kind == CN_MESSAGE_ERROR) {
        hear_refusal(hearing, asked);
    } else {
        require(hearing, !asked->is_malformed && kind == answer_to(asked->kind), "the wrong reply");
        tally.granted[asked->kind]++;
        if (kind == CN_MESSAGE_JOINED) hear_joined(hearing, asked);
        if (kind == CN_MESSAGE_OK) hear_ok(hearing, asked);
    }
    forget_first_request(hearing->witness);
}

static void hear_error(const struct hearing *hearing)
{
    static const enum cn_error farewells[] = {
        CN_ERR_SHUTTING_DOWN,
        CN_ERR_TOO_SLOW,
        CN_ERR_TIMED_OUT,
        CN_ERR_UNAUTHORIZED,
        CN_ERR_TOO_MANY_CONNECTIONS,
        CN_ERR_ADDRESS_CONNECTIONS,
        CN_ERR_CUT_OFF,
    };
    for (size_t i = 0; i < CN_COUNT_OF(farewells); i++)
        hearing->witness->is_dismissed |= says(hearing->message, farewells[i]);
    require(hearing, !says(hearing->message, CN_ERR_LOG_DAMAGED), "a sound log was called damaged");
    if (says(hearing->message, CN_ERR_REPLACED))
        end_membership(hearing->witness, need_membership(hearing));
}

void witness_hear(struct witness *witness, struct cn_span line)
{
    struct cn_message message;
    struct hearing hearing = {witness, line, &message};
    tally.lines++;
    require(&hearing, cn_message_parse(line, &message), "a line cannot be read");
    require(&hearing,
            message.kind == CN_MESSAGE_ERROR ||
                witness->is_welcomed == (message.kind != CN_MESSAGE_WELCOME),
            "the welcome does not come first");
    witness->is_welcomed = true;

    if (message.kind == CN_MESSAGE_EVENT) {
        (message.telling == CN_TELL_REPLAYED ? hear_replayed : hear_event)(&hearing);
    } else {
        const cJSON *id = cJSON_GetObjectItemCaseSensitive(message.tree, "id");
        if (id) hear_reply(&hearing, id);
        require(&hearing, id || message.kind != CN_MESSAGE_OK, "an ok has no id");
        if (message.kind == CN_MESSAGE_SYNCED) hear_synced(&hearing);
        if (message.kind == CN_MESSAGE_ERROR && !id) hear_error(&hearing);
    }
    cn_message_finish(&message);
}

void witness_require_answered(const struct witness *witness)
{
    const struct asked *asked = STAILQ_FIRST(&witness->unanswered);
    REQUIRE(!asked, "wire %d has no reply to id %d", witness->wire_number, (int)asked->id);
}

void witness_require_caught_up(struct witness *witness)
{
    witness_require_answered(witness);
    for (struct membership *membership = witness_next_membership(witness, ""); membership;
         membership = witness_next_membership(witness, membership->by_room.key)) {
        REQUIRE(membership->is_synced && membership->position.seq == membership->record->log.seq,
                "wire %d was told %s only as far as seq %d", witness->wire_number,
                membership->by_room.key, (int)membership->position.seq);
    }
}
