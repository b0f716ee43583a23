#include "tests/sim/player.h"

#include <inttypes.h>

#include "tests/sim/world.h"

constexpr int FLOOD_MOVES_MAX = 8000;

/* A request in the making. */
struct draft {
    struct wire *wire;
    const struct membership *membership; /* The room that it is about, or null. */
    struct asked asked;
    struct cn_buffer members;
};

#define ADD(draft, ...) cn_buffer_printf(&(draft)->members, __VA_ARGS__)

void keyring_add(struct keyring *keyring, const struct membership *membership)
{
    keyring->keys[keyring->count++ % KEYS_KEPT] =
        (struct key){membership->record, membership->token};
}

static const struct key *any_key()
{
    size_t count = CN_MIN(world.keyring.count, KEYS_KEPT);
    return count ? &world.keyring.keys[below(count)] : nullptr;
}

static const char *any_rules()
{
    static const char *const rules[] = {
        "\"n\":3",
        "\"n\":3,\"rows\":3,\"cols\":3,\"grace\":0.5",
        "\"n\":2,\"rows\":1,\"cols\":3,\"grace\":0",
        "\"n\":2,\"rows\":2,\"cols\":1",
        "\"max_moves\":6,\"opening\":[0,1,0],\"grace\":2",
        "\"clock\":{\"per_move\":0.4},\"grace\":1",
        "\"seats\":3,\"cols\":5,\"clock\":{\"initial\":2,\"increment\":0.1},\"grace\":1",
        "\"seats\":4,\"n\":3,\"grace\":0.3",
        "\"mode\":\"open\",\"grace\":1",
        "\"mode\":\"open\",\"max_moves\":40",
        "\"n\":9,\"rows\":2,\"cols\":2",
    };
    return DICE_PICK(&world.dice, rules);
}

static void send_request(struct wire *wire, const char *type, int64_t id, const char *members)
{
    struct cn_buffer line = {};
    cn_buffer_printf(&line, "{\"type\":\"%s\"", type);
    if (id) cn_buffer_printf(&line, ",\"id\":%" PRId64, id);
    cn_buffer_printf(&line, "%s}", members);
    wire_send(wire, cn_buffer_text(&line));
    cn_buffer_finish(&line);
}

void player_ask(struct wire *wire, struct asked asked, const char *members)
{
    send_request(wire, cn_request_words.list[asked.kind], witness_expect(&wire->witness, asked),
                 members);
}

static void draft_room(struct draft *draft)
{
    if (!draft->membership || one_in(30))
        ADD(draft, ",\"room\":\"r%u\"", below(world.weather.room_count));
    else if (!one_in(20))
        ADD(draft, ",\"room\":\"%s\"", draft->membership->by_room.key);
}

static uint32_t columns_worth_trying(const struct draft *draft)
{
    uint32_t cols = draft->membership ? draft->membership->record->room.charter.rules.cols : 0;
    return cols && !one_in(10) ? cols : COLUMNS_PLAYED;
}

static void draft_insert(struct draft *draft)
{
    draft_room(draft);
    draft->asked.col = one_in(30) ? -CN_WHOLE_MAX : below(columns_worth_trying(draft));
    ADD(draft, ",\"col\":%" PRId64, draft->asked.col);
    if (draft->membership && one_in(3))
        ADD(draft, ",\"after\":%" PRIu64, draft->membership->position.seq);
    if (one_in(30)) ADD(draft, ",\"player\":%u", 1 + below(3));
}

static void draft_join(struct draft *draft)
{
    const struct key *key = one_in(4) ? any_key() : nullptr;
    if (key) {
        ADD(draft, ",\"room\":\"%s\",\"token\":\"%s\"", key->record->room.charter.name,
            key->token.text);
    } else if (one_in(5)) {
        ADD(draft, ",\"rules\":{\"n\":3,\"grace\":1,\"seats\":%u}", 2 + below(2));
    } else {
        ADD(draft, ",\"room\":\"r%u\"", below(world.weather.room_count));
        if (one_in(2)) ADD(draft, ",\"rules\":{%s}", any_rules());
        if (one_in(15)) ADD(draft, ",\"password\":\"p%u\"", below(2));
        if (one_in(5)) ADD(draft, ",\"spectate\":true");
    }
    if (one_in(3)) {
        draft->asked.since = below(key ? key->record->log.seq + 2 : 10);
        ADD(draft, ",\"since\":%" PRIu64, draft->asked.since);
    }
}

static void draft_offer(struct draft *draft)
{
    static const char *const in_play[] = {"undo", "undo", "draw", "rematch"};
    bool is_over = draft->membership && draft->membership->record->room.phase == CN_PHASE_OVER;
    draft_room(draft);
    ADD(draft, ",\"what\":\"%s\"",
        is_over && !one_in(8) ? "rematch" : DICE_PICK(&world.dice, in_play));
}

static void draft_chat(struct draft *draft)
{
    draft_room(draft);
    draft->asked.chat = ledger_new_chat();
    ADD(draft, ",\"text\":\"%zu\"", draft->asked.chat);
}

static void draft_rooms(struct draft *draft)
{
    if (one_in(2)) ADD(draft, ",\"after\":\"r%u\",\"limit\":2", below(world.weather.room_count));
}

static void draft_replay(struct draft *draft)
{
    struct hex_id id = secret_new_id();
    const struct record *record =
        draft->membership && one_in(2) ? draft->membership->record : ledger_next(id.text);
    draft->asked.replayed = record;
    ADD(draft, ",\"record\":\"%s\"", record ? record->room.charter.record : id.text);
}

static void draft_hello(struct draft *draft)
{
    ADD(draft, ",\"name\":\"Zoë \\\"%u\\\"\"", below(10));
    if (one_in(4)) ADD(draft, ",\"timeout\":%u", 1 + below(5));
    if (world.weather.password)
        ADD(draft, ",\"password\":\"%s\"", one_in(8) ? "wrong" : world.weather.password);
}

/* The witness learns of joins, leaves and replays by their ids. */
static const struct {
    void (*draft)(struct draft *draft);
    uint32_t weight;
    bool needs_id;
} habits[CN_REQUEST_COUNT] = {
    [CN_REQUEST_INSERT] = {draft_insert, 12},
    [CN_REQUEST_JOIN] = {draft_join, 14, true},
    [CN_REQUEST_RESIGN] = {draft_room, 2},
    [CN_REQUEST_OFFER] = {draft_offer, 14},
    [CN_REQUEST_LEAVE] = {draft_room, 8, true},
    [CN_REQUEST_CHAT] = {draft_chat, 4},
    [CN_REQUEST_BOT] = {draft_room, 3},
    [CN_REQUEST_ROOMS] = {draft_rooms, 1},
    [CN_REQUEST_REPLAY] = {draft_replay, 1, true},
    [CN_REQUEST_HELLO] = {draft_hello, 1, true},
    [CN_REQUEST_PING] = {nullptr, 1},
};

static enum cn_request_kind any_kind()
{
    for (;;) {
        enum cn_request_kind kind = below(CN_REQUEST_COUNT);
        if (below(16) < habits[kind].weight) return kind;
    }
}

static void request(struct wire *wire, const struct membership *membership,
                    enum cn_request_kind kind)
{
    struct draft draft = {wire, membership, {kind}};
    if (habits[kind].draft) habits[kind].draft(&draft);
    draft.asked.is_malformed = one_in(100);
    if (draft.asked.is_malformed) ADD(&draft, ",\"colour\":1");

    const char *members = cn_buffer_text(&draft.members);
    if (habits[kind].needs_id || world.weather.password || one_in(2))
        player_ask(wire, draft.asked, members);
    else
        send_request(wire, cn_request_words.list[kind], 0, members);
    cn_buffer_finish(&draft.members);
}

static void type_command(struct wire *wire)
{
    static const char *const commands[] = {
        "0",
        "1",
        "2",
        "3",
        "1",
        "2",
        "join r0",
        "join r1 n=3 clock=2+0",
        "join r2 open",
        "watch r0",
        "watch r1",
        "play n=3",
        "bot",
        "board",
        "rooms",
        "draw",
        "undo",
        "rematch",
        "resign",
        "leave",
        "leave",
        "name Zoë",
        "color on",
        "help",
        "nonsense",
    };
    const struct key *key = one_in(15) ? any_key() : nullptr;
    struct cn_buffer line = {};
    if (key)
        cn_buffer_printf(&line, "resume %s %s", key->record->room.charter.name, key->token.text);
    else if (one_in(20))
        cn_buffer_printf(&line, "say %zu", ledger_new_chat());
    else
        cn_buffer_add_text(&line, one_in(100) ? "quit" : DICE_PICK(&world.dice, commands));
    wire_send(wire, cn_buffer_text(&line));
    cn_buffer_finish(&line);
}

static void send_noise(struct wire *wire)
{
    struct cn_buffer line = {};
    cn_buffer_printf(&line, "{\"type\":%*d", one_in(8) ? (int)CN_LINE_BYTES_MAX : 1, 1);
    wire_send(wire, cn_buffer_text(&line));
    cn_buffer_finish(&line);
}

/* A room where it is the player's turn, most of the time that there is one, and otherwise any. */
static struct membership *choose_membership(struct witness *witness)
{
    struct membership *chosen = nullptr;
    uint32_t count = 0;
    for (struct membership *each = witness_next_membership(witness, ""); each;
         each = witness_next_membership(witness, each->by_room.key)) {
        if (each->has_turn && one_in(2)) return each;
        if (one_in(++count)) chosen = each;
    }
    return chosen;
}

bool player_act(struct wire *wire)
{
    if (wire->kind == WIRE_TYPED) {
        type_command(wire);
        return true;
    }
    struct membership *membership = choose_membership(&wire->witness);
    if (one_in(200)) {
        send_noise(wire);
    } else if (!membership) {
        request(wire, nullptr, one_in(2) ? CN_REQUEST_JOIN : any_kind());
    } else if (membership->has_turn && !one_in(4)) {
        membership->has_turn = one_in(4);
        request(wire, membership, CN_REQUEST_INSERT);
    } else if (one_in(world.weather.flood_odds)) {
        for (uint32_t moves = below(FLOOD_MOVES_MAX); moves; moves--)
            request(wire, membership, CN_REQUEST_INSERT);
    } else if (membership->record->room.turn && !one_in(world.weather.whim_odds)) {
        return false;
    } else {
        request(wire, membership, any_kind());
    }
    return true;
}

void player_arrive(struct wire *wire, struct node *node)
{
    wire_connect(wire, node, one_in(8) ? WIRE_TYPED : one_in(4) ? WIRE_MESSAGES : WIRE_STREAM);
    if (!world.weather.password) return;
    if (wire->kind != WIRE_TYPED) {
        request(wire, nullptr, CN_REQUEST_HELLO);
        return;
    }
    struct cn_buffer line = {};
    cn_buffer_printf(&line, "login %s", world.weather.password);
    wire_send(wire, cn_buffer_text(&line));
    cn_buffer_finish(&line);
}
