#include "protocol/event.h"

#include "protocol/json_write.h"
#include "protocol/rules.h"

static void put_seat(struct cn_buffer *out, uint32_t player, const char *name,
                     enum cn_status status)
{
    cn_json_put_whole(out, "player", player);
    cn_json_put_text(out, "name", name);
    cn_json_put_word(out, "status", cn_status_words.list[status]);
}

void cn_put_player(struct cn_buffer *out, uint32_t player, const char *name, enum cn_status status)
{
    cn_json_put_raw(out, NULL, "{");
    put_seat(out, player, name, status);
    cn_buffer_add_text(out, "}");
}

void cn_put_turn(struct cn_buffer *out, uint32_t next, const uint32_t *clocks, uint32_t clock_count)
{
    cn_json_put_whole(out, "next", next);
    if (clock_count == 0) return;
    cn_json_put_raw(out, "clocks", "[");
    for (uint32_t i = 0; i < clock_count; i++) cn_json_put_whole(out, NULL, clocks[i]);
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

static void put_move(struct cn_buffer *out, const struct cn_event *event)
{
    cn_json_put_whole(out, "ply", event->move.ply);
    cn_json_put_whole(out, "player", event->player);
    cn_json_put_whole(out, "col", event->move.col);
    cn_json_put_whole(out, "row", event->move.landing.row);
    cn_json_put_flag(out, "win", event->move.win);
    if (!event->move.win) return;

    cn_json_put_raw(out, "line", "[");
    for (int end = 0; end < 2; end++) {
        cn_json_put_raw(out, NULL, "[");
        cn_json_put_whole(out, NULL, event->move.landing.line[end].col);
        cn_json_put_whole(out, NULL, event->move.landing.line[end].row);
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
    cn_json_begin(out, cn_event_words.list[event->kind]);
    cn_json_put_word(out, "room", room);
    cn_json_put_whole(out, "seq", (int64_t)event->seq);
    cn_json_put_whole(out, "at", event->at_ms);
    put_details(out, event);
    if (telling == CN_TELL_PAST)
        cn_json_put_flag(out, "past", true);
    else if (event->next)
        cn_put_turn(out, event->next, event->clocks, event->clock_count);
    if (telling == CN_TELL_REPLAYED) cn_buffer_add_text(out, "}");
    cn_buffer_add_text(out, "}\n");
}
