#include "core/room/event.h"

#include <assert.h>

bool cn_is_room_name(const char *text)
{
    size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789-_.");
    return length >= 1 && length <= CN_ROOM_NAME_MAX && text[length] == '\0';
}

static void pack_digest(struct cn_buffer *out, const struct cn_digest *digest)
{
    cn_buffer_add(out, digest->bytes, sizeof digest->bytes);
}

static void unpack_digest(struct cn_unpacker *in, struct cn_digest *digest)
{
    const char *bytes = cn_unpack_bytes(in, sizeof digest->bytes);
    if (bytes) memcpy(digest->bytes, bytes, sizeof digest->bytes);
}

static void unpack_text_into(struct cn_unpacker *in, char *text, size_t length_max)
{
    const char *stored = cn_unpack_text(in, length_max);
    memcpy(text, stored, strlen(stored) + 1);
}

static void pack_charter(struct cn_buffer *out, const struct cn_charter *charter)
{
    cn_pack_text(out, charter->name);
    cn_pack_text(out, charter->record);
    cn_pack(out, charter->matchmade);
    cn_pack(out, charter->has_password);
    if (charter->has_password) {
        pack_digest(out, &charter->salt);
        pack_digest(out, &charter->password);
    }
    cn_rules_pack(out, &charter->rules);
}

static void unpack_charter(struct cn_unpacker *in, struct cn_event_space *space)
{
    struct cn_charter *charter = &space->charter;
    *charter = (struct cn_charter){};
    unpack_text_into(in, charter->name, CN_ROOM_NAME_MAX);
    unpack_text_into(in, charter->record, CN_RECORD_LENGTH);
    charter->matchmade = cn_unpack(in, true);
    charter->has_password = cn_unpack(in, true);
    if (charter->has_password) {
        unpack_digest(in, &charter->salt);
        unpack_digest(in, &charter->password);
    }
    cn_rules_unpack(in, &charter->rules, space->opening);
    if (!cn_is_room_name(charter->name)) in->failed = true;
}

static bool names_holder(enum cn_status status)
{
    return status == CN_STATUS_JOINED || status == CN_STATUS_BACK;
}

static void pack_seat(struct cn_buffer *out, const struct cn_event *event)
{
    cn_pack(out, event->seat.status);
    cn_pack_text(out, event->seat.name);
    if (!names_holder(event->seat.status)) return;
    cn_pack(out, event->seat.holder.bot);
    cn_pack(out, event->seat.holder.node);
    pack_digest(out, &event->seat.holder.token);
}

static void unpack_seat(struct cn_unpacker *in, struct cn_event *event)
{
    event->seat.status = cn_unpack(in, CN_STATUS_LEFT);
    event->seat.name = cn_unpack_text(in, CN_NAME_BYTES_MAX);
    event->seat.holder = (struct cn_holder){};
    if (!names_holder(event->seat.status)) return;
    event->seat.holder.bot = cn_unpack(in, CN_LEVEL_HARD);
    event->seat.holder.node = cn_unpack(in, UINT64_MAX);
    unpack_digest(in, &event->seat.holder.token);
}

static void pack_start(struct cn_buffer *out, const struct cn_event *event)
{
    cn_pack(out, event->start.game);
    cn_pack(out, event->start.seats);
    for (uint32_t i = 0; i < event->start.seats; i++) cn_pack_text(out, event->start.names[i]);
}

static void unpack_start(struct cn_unpacker *in, struct cn_event *event, const char **names)
{
    event->start.game = cn_unpack_u32(in, UINT32_MAX);
    event->start.seats = cn_unpack_u32(in, CN_SEATS_MAX);
    for (uint32_t i = 0; i < event->start.seats; i++)
        names[i] = cn_unpack_text(in, CN_NAME_BYTES_MAX);
    event->start.names = names;
}

static void pack_move(struct cn_buffer *out, const struct cn_event *event)
{
    cn_pack(out, event->move.ply);
    cn_pack_signed(out, event->move.col);
    cn_pack(out, event->move.landing.row);
    cn_pack(out, event->move.win);
    for (int end = 0; event->move.win && end < 2; end++) {
        cn_pack_signed(out, event->move.landing.line[end].col);
        cn_pack(out, event->move.landing.line[end].row);
    }
}

static void unpack_move(struct cn_unpacker *in, struct cn_event *event)
{
    event->move.ply = cn_unpack_u32(in, CN_MOVES_MAX);
    event->move.col = cn_unpack_signed(in);
    event->move.landing.row = cn_unpack_u32(in, CN_MOVES_MAX);
    event->move.win = cn_unpack(in, true);
    for (int end = 0; event->move.win && end < 2; end++) {
        event->move.landing.line[end].col = cn_unpack_signed(in);
        event->move.landing.line[end].row = cn_unpack_u32(in, CN_MOVES_MAX);
    }
}

void cn_event_pack(struct cn_buffer *out, const struct cn_event *event)
{
    size_t header = out->size;
    cn_buffer_reserve(out, CN_EVENT_HEADER_SIZE);
    out->size += CN_EVENT_HEADER_SIZE;

    cn_pack(out, event->kind);
    cn_pack(out, (uint64_t)event->at_ms);
    cn_pack(out, event->player);
    cn_pack(out, event->next);
    cn_pack(out, event->clock_count);
    for (uint32_t i = 0; i < event->clock_count; i++) cn_pack(out, event->clocks[i]);

    switch (event->kind) {
    case CN_EVENT_CREATED: pack_charter(out, event->created); break;
    case CN_EVENT_PLAYER: pack_seat(out, event); break;
    case CN_EVENT_START: pack_start(out, event); break;
    case CN_EVENT_MOVE: pack_move(out, event); break;
    case CN_EVENT_END: cn_pack(out, event->reason); break;
    case CN_EVENT_OFFER: cn_pack(out, event->offer); break;
    case CN_EVENT_UNDO: cn_pack(out, event->undo_ply); break;
    case CN_EVENT_CHAT:
        cn_pack_text(out, event->chat.name);
        cn_pack_text(out, event->chat.text);
        break;
    case CN_EVENT_CLOSED: break;
    }

    size_t body_size = out->size - header - CN_EVENT_HEADER_SIZE;
    assert(body_size <= UINT16_MAX);
    out->data[header] = (char)(body_size & 0xff);
    out->data[header + 1] = (char)(body_size >> 8);
}

bool cn_event_unpack(const char *bytes, size_t size, struct cn_event *event,
                     struct cn_event_space *space)
{
    struct cn_unpacker in = {.at = bytes + CN_EVENT_HEADER_SIZE, .end = bytes + size};
    event->kind = cn_unpack(&in, CN_EVENT_CLOSED);
    event->at_ms = (int64_t)cn_unpack(&in, CN_WHOLE_MAX);
    event->player = cn_unpack_u32(&in, CN_PLAYER_MAX);
    event->next = cn_unpack_u32(&in, CN_SEATS_MAX);
    event->clock_count = cn_unpack_u32(&in, CN_SEATS_MAX);
    for (uint32_t i = 0; i < event->clock_count; i++)
        space->clocks[i] = cn_unpack_u32(&in, UINT32_MAX);
    event->clocks = space->clocks;

    switch (event->kind) {
    case CN_EVENT_CREATED:
        unpack_charter(&in, space);
        event->created = &space->charter;
        break;
    case CN_EVENT_PLAYER: unpack_seat(&in, event); break;
    case CN_EVENT_START: unpack_start(&in, event, space->names); break;
    case CN_EVENT_MOVE: unpack_move(&in, event); break;
    case CN_EVENT_END: event->reason = cn_unpack(&in, CN_REASON_ABANDON); break;
    case CN_EVENT_OFFER: event->offer = cn_unpack(&in, CN_OFFER_REMATCH); break;
    case CN_EVENT_UNDO: event->undo_ply = cn_unpack_u32(&in, CN_MOVES_MAX); break;
    case CN_EVENT_CHAT:
        event->chat.name = cn_unpack_text(&in, CN_NAME_BYTES_MAX);
        event->chat.text = cn_unpack_text(&in, CN_CHAT_BYTES_MAX);
        break;
    case CN_EVENT_CLOSED: break;
    }
    return !in.failed && in.at == in.end;
}
