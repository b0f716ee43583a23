#include "protocol/event.h"

#include "protocol/json_write.h"
#include "protocol/rules.h"

constexpr size_t FIELDS_BYTES_MAX = 5 * (sizeof ",\"player\":" + CN_DIGITS_MAX);

static void put_seat(struct cn_buffer *out, uint32_t player, const char *name,
                     enum cn_status status)
{
    cn_json_put_whole(out, "player", player);
    cn_json_put_text(out, "name", name);
    cn_json_put_word(out, "status", cn_status_words.list[status]);
}

void cn_put_player(struct cn_buffer *out, uint32_t player, const char *name, enum cn_status status)
{
    cn_json_put_raw(out, nullptr, "{");
    put_seat(out, player, name, status);
    cn_buffer_add_text(out, "}");
}

void cn_put_turn(struct cn_buffer *out, uint32_t next, const uint32_t *clocks, uint32_t clock_count)
{
    cn_json_put_whole(out, "next", next);
    if (clock_count == 0) return;
    cn_json_put_raw(out, "clocks", "[");
    for (uint32_t i = 0; i < clock_count; i++) cn_json_put_whole(out, nullptr, clocks[i]);
    cn_buffer_add_text(out, "]");
}

static void put_player_or_null(struct cn_buffer *out, const char *key, uint32_t player)
{
    if (player)
        cn_json_put_whole(out, key, player);
    else
        cn_json_put_raw(out, key, "null");
}

static void put_start(struct cn_buffer *out, const struct cn_event *event)
{
    cn_json_put_whole(out, "game", event->start.game);
    cn_json_put_raw(out, "players", "[");
    for (uint32_t i = 0; i < event->start.seats; i++)
        cn_put_player(out, i + 1, event->start.names[i], CN_STATUS_JOINED);
    cn_buffer_add_text(out, "]");
}

/* The commonest lines by far are written with one check for space, and not one a field. */
CN_INLINE char *write_whole(char *at, const char *label, int64_t number)
{
    return cn_write_digits(cn_write_text(at, label), number);
}

static void put_head(struct cn_buffer *out, const char *room, const struct cn_event *event)
{
    char *at = cn_buffer_reserve(out, FIELDS_BYTES_MAX + CN_ROOM_NAME_MAX);
    at = stpcpy(cn_write_text(at, "{\"type\":\""), cn_event_words.list[event->kind]);
    at = stpcpy(cn_write_text(at, "\",\"room\":\""), room);
    at = write_whole(at, "\",\"seq\":", (int64_t)event->seq);
    at = write_whole(at, ",\"at\":", event->at_ms);
    out->size = (size_t)(at - out->data);
}

static void put_move(struct cn_buffer *out, const struct cn_event *event)
{
    char *at = cn_buffer_reserve(out, FIELDS_BYTES_MAX);
    at = write_whole(at, ",\"ply\":", event->move.ply);
    at = write_whole(at, ",\"player\":", event->player);
    at = write_whole(at, ",\"col\":", event->move.col);
    at = write_whole(at, ",\"row\":", event->move.landing.row);
    at = event->move.win ? cn_write_text(at, ",\"win\":true") : cn_write_text(at, ",\"win\":false");
    out->size = (size_t)(at - out->data);
    if (!event->move.win) return;

    cn_json_put_raw(out, "line", "[");
    for (int end = 0; end < 2; end++) {
        cn_json_put_raw(out, nullptr, "[");
        cn_json_put_whole(out, nullptr, event->move.landing.line[end].col);
        cn_json_put_whole(out, nullptr, event->move.landing.line[end].row);
        cn_buffer_add_text(out, "]");
    }
    cn_buffer_add_text(out, "]");
}

static void put_details(struct cn_buffer *out, const struct cn_event *event)
{
    switch (event->kind) {
    case CN_EVENT_CREATED: cn_rules_put(out, &event->created->rules); break;
    case CN_EVENT_PLAYER: put_seat(out, event->player, event->seat.name, event->seat.status); break;
    case CN_EVENT_START: put_start(out, event); break;
    case CN_EVENT_MOVE: put_move(out, event); break;
    case CN_EVENT_END:
        put_player_or_null(out, "winner", event->player);
        cn_json_put_word(out, "reason", cn_reason_words.list[event->reason]);
        break;
    case CN_EVENT_OFFER:
        cn_json_put_whole(out, "player", event->player);
        cn_json_put_word(out, "what", cn_offer_words.list[event->offer]);
        break;
    case CN_EVENT_UNDO: cn_json_put_whole(out, "ply", event->undo_ply); break;
    case CN_EVENT_CHAT:
        put_player_or_null(out, "player", event->player);
        cn_json_put_text(out, "name", event->chat.name);
        cn_json_put_text(out, "text", event->chat.text);
        break;
    case CN_EVENT_CLOSED: break;
    }
}

void cn_event_write(struct cn_buffer *out, const char *room, const struct cn_event *event,
                    enum cn_telling telling)
{
    if (telling == CN_TELL_REPLAYED) {
        cn_json_begin(out, "replayed");
        cn_json_put_key(out, "event");
    }
    put_head(out, room, event);
    put_details(out, event);
    if (telling == CN_TELL_PAST)
        cn_json_put_flag(out, "past", true);
    else if (event->next)
        cn_put_turn(out, event->next, event->clocks, event->clock_count);
    if (telling == CN_TELL_REPLAYED) cn_buffer_add_text(out, "}");
    cn_buffer_add_text(out, "}\n");
}
