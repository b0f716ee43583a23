#include "protocol/reply.h"

#include "protocol/event.h"
#include "protocol/json_write.h"

static const char *const types[] = {
    [CN_REPLY_WELCOME] = "welcome", [CN_REPLY_OK] = "ok",         [CN_REPLY_ERROR] = "error",
    [CN_REPLY_PONG] = "pong",       [CN_REPLY_JOINED] = "joined", [CN_REPLY_SYNCED] = "synced",
    [CN_REPLY_ROOMS] = "rooms",
};

static void put_welcome(struct cn_buffer *out, bool needs_password)
{
    cn_json_put_whole(out, "protocol", CN_PROTOCOL_VERSION);
    cn_json_put_text(out, "version", CN_VERSION);
    if (needs_password) cn_json_put_flag(out, "needs_password", true);
    cn_json_put_text(out, "hint",
                     needs_password ? "To play, type login PASSWORD, or type help."
                                    : "To play, type play, or type help.");
}

static void put_placement(struct cn_buffer *out, const struct cn_placement *placement)
{
    cn_json_put_whole(out, "seq", (int64_t)placement->seq);
    cn_json_put_whole(out, "ply", placement->ply);
    cn_json_put_whole(out, "row", placement->row);
    cn_json_put_flag(out, "win", placement->win);
}

static void put_refusal(struct cn_buffer *out, const struct cn_refusal *refusal)
{
    cn_json_put_word(out, "code", cn_error_code(refusal->error));
    cn_json_put_text(out, "message", refusal->message);
    if (refusal->retry_ms) cn_json_put_whole(out, "retry_ms", refusal->retry_ms);
}

static void put_joined(struct cn_buffer *out, const struct cn_reply *reply)
{
    if (reply->joined.player) {
        cn_json_put_whole(out, "player", reply->joined.player);
        cn_json_put_text(out, "token", reply->joined.token);
    }
    cn_json_put_text(out, "record", reply->joined.charter->record);
    cn_rules_put(out, &reply->joined.charter->rules);
}

static void put_players(struct cn_buffer *out, const struct cn_room *room)
{
    cn_json_put_raw(out, "players", "[");
    for (uint32_t i = 0; i < room->seat_count; i++) {
        const struct cn_seat *seat = &room->seats[i];
        cn_put_player(out, seat->player, seat->name, cn_seat_status(seat));
    }
    cn_buffer_add_text(out, "]");
}

static void put_synced(struct cn_buffer *out, const struct cn_room *room, int64_t now_ms)
{
    cn_json_put_whole(out, "seq", (int64_t)room->seq);
    cn_json_put_word(out, "phase", cn_phase_words.list[room->phase]);
    cn_json_put_whole(out, "ply", cn_board_count(room->board));
    put_players(out, room);
    if (!room->turn) return;

    uint32_t clocks[CN_SEATS_MAX], count = room->clocks ? room->charter.rules.seats : 0;
    for (uint32_t i = 0; i < count; i++) clocks[i] = cn_room_clock_ms(room, i + 1, now_ms);
    cn_put_turn(out, room->turn, clocks, count);
}

void cn_reply_write(struct cn_buffer *out, const struct cn_reply *reply)
{
    if (reply->kind == CN_REPLY_OK && !reply->id.is_given) return;
    cn_json_begin(out, types[reply->kind]);
    if (reply->id.text)
        cn_json_put_text(out, "id", reply->id.text);
    else if (reply->id.is_given)
        cn_json_put_whole(out, "id", reply->id.number);
    if (reply->room) cn_json_put_word(out, "room", reply->room);

    switch (reply->kind) {
    case CN_REPLY_WELCOME: put_welcome(out, reply->needs_password); break;
    case CN_REPLY_OK:
        if (reply->ok.request == CN_REQUEST_INSERT) put_placement(out, &reply->ok.placement);
        break;
    case CN_REPLY_ERROR: put_refusal(out, reply->refusal); break;
    case CN_REPLY_PONG: break;
    case CN_REPLY_JOINED: put_joined(out, reply); break;
    case CN_REPLY_SYNCED: put_synced(out, reply->synced.state, reply->synced.now_ms); break;
    case CN_REPLY_ROOMS:
        cn_json_put_raw(out, "rooms", "[");
        cn_buffer_add_text(out, reply->rooms.rows);
        cn_buffer_add_text(out, "]");
        cn_json_put_flag(out, "more", reply->rooms.more);
        break;
    }
    cn_buffer_add_text(out, "}\n");
}

void cn_listing_write(struct cn_buffer *out, const struct cn_room *room)
{
    cn_buffer_add_text(out, "{");
    cn_json_put_word(out, "room", room->charter.name);
    cn_rules_put(out, &room->charter.rules);
    cn_json_put_word(out, "phase", cn_phase_words.list[room->phase]);
    put_players(out, room);
    cn_buffer_add_text(out, "}");
}
