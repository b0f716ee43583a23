#include "core/room/room.h"

#include <assert.h>
#include <stdlib.h>

#include "core/base/memory.h"

static void free_lists(struct cn_room *room)
{
    for (uint32_t i = 0; i < room->seat_count; i++) free(room->seats[i].name);
    free(room->seats);
    free(room->clocks);
    free((void *)room->charter.rules.opening);
}

static const int64_t *clone_opening(const struct cn_rules *rules)
{
    return cn_clone(rules->opening, rules->opening_count * sizeof(int64_t));
}

void cn_room_finish(struct cn_room *room)
{
    free_lists(room);
    cn_board_destroy(room->board);
    *room = (struct cn_room){};
}

/* Where `player` is among the seats, or would go. */
static uint32_t seat_index(const struct cn_room *room, uint32_t player)
{
    uint32_t low = 0, high = room->seat_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (room->seats[middle].player < player)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct cn_seat *find_seat(const struct cn_room *room, uint32_t player)
{
    /* Unless a lower seat is free, it is in the obvious place. */
    bool is_in_place = player - 1 < room->seat_count && room->seats[player - 1].player == player;
    uint32_t i = is_in_place ? player - 1 : seat_index(room, player);
    return i < room->seat_count && room->seats[i].player == player ? &room->seats[i] : nullptr;
}

const struct cn_seat *cn_room_seat(const struct cn_room *room, uint32_t player)
{
    return find_seat(room, player);
}

enum cn_status cn_seat_status(const struct cn_seat *seat)
{
    return seat->out ? CN_STATUS_OUT : seat->presence;
}

bool cn_seat_is_connected(const struct cn_seat *seat)
{
    return !seat->holder.bot && seat->presence != CN_STATUS_AWAY;
}

bool cn_seat_has_say(const struct cn_seat *seat, enum cn_offer offer)
{
    return !seat->out || offer == CN_OFFER_REMATCH;
}

uint32_t cn_room_player_after(const struct cn_room *room, uint32_t player)
{
    uint32_t i = seat_index(room, player + 1);
    for (uint32_t tried = 0; tried < room->seat_count; tried++, i++) {
        if (i == room->seat_count) i = 0;
        if (!room->seats[i].out) return room->seats[i].player;
    }
    return 0;
}

static bool is_match(const struct cn_room *room)
{
    return room->charter.rules.mode == CN_MODE_MATCH;
}

static bool is_in(const struct cn_room *room, uint32_t player)
{
    const struct cn_seat *seat = find_seat(room, player);
    return seat && !seat->out;
}

static void void_offers(struct cn_room *room, unsigned offers)
{
    for (uint32_t i = 0; i < room->seat_count; i++) room->seats[i].offers &= (uint8_t)~offers;
    room->undo_offerer = 0;
}

/* A copy of a room may hear of a pause before it hears of an event that came earlier. */
static int64_t counts_from_ms(const struct cn_room *room, const struct cn_event *event)
{
    return CN_MAX(event->at_ms, room->paused_until_ms);
}

static void change_turn(struct cn_room *room, const struct cn_event *event, uint32_t turn)
{
    room->turn = turn;
    room->turn_began_ms = counts_from_ms(room, event);
    room->changed_seq = event->seq;
}

static void change_position(struct cn_room *room, const struct cn_event *event, uint32_t turn)
{
    change_turn(room, event, turn);
    if (room->has_offers) void_offers(room, ~0U);
    room->has_offers = false;
}

static void find_first_grace(struct cn_room *room)
{
    room->grace_ends_ms = CN_NEVER;
    for (uint32_t i = 0; i < room->seat_count; i++) {
        if (room->seats[i].presence != CN_STATUS_AWAY) continue;
        int64_t ends_ms = room->seats[i].away_since_ms + room->charter.rules.grace_ms;
        room->grace_ends_ms = CN_MIN(room->grace_ends_ms, ends_ms);
    }
}

static void replace_board(struct cn_room *room)
{
    cn_board_destroy(room->board);
    room->board = cn_rules_board(&room->charter.rules, 0);
}

static bool apply_created(struct cn_room *room, const struct cn_event *event)
{
    const struct cn_rules *rules = &event->created->rules;
    if (cn_rules_check(rules) != CN_OK) return false;
    room->charter = *event->created;
    room->charter.rules.opening = clone_opening(rules);
    if (rules->clock.initial_ms) room->clocks = cn_alloc(rules->seats * sizeof *room->clocks);
    room->phase = is_match(room) ? CN_PHASE_WAITING : CN_PHASE_PLAYING;
    room->grace_ends_ms = CN_NEVER;
    replace_board(room);
    return true;
}

static bool add_seat(struct cn_room *room, const struct cn_event *event)
{
    if (is_match(room)) {
        if (room->phase == CN_PHASE_PLAYING) return false;
        if (event->player == 0 || event->player > room->charter.rules.seats) return false;
    } else {
        if (event->player != room->last_player + 1) return false;
        room->last_player++;
    }
    uint32_t i = seat_index(room, event->player);
    room->seats = cn_resize(room->seats, (room->seat_count + 1) * sizeof *room->seats);
    memmove(&room->seats[i + 1], &room->seats[i], (room->seat_count++ - i) * sizeof *room->seats);
    room->seats[i] = (struct cn_seat){
        .player = event->player,
        .presence = CN_STATUS_JOINED,
        .holder = event->seat.holder,
        .ticket = event->seq,
        .name = cn_clone_text(event->seat.name),
    };
    return true;
}

static void remove_seat(struct cn_room *room, struct cn_seat *seat)
{
    free(seat->name);
    size_t after = (size_t)(room->seats + --room->seat_count - seat);
    memmove(seat, seat + 1, after * sizeof *seat);
}

static void put_out(struct cn_room *room, struct cn_seat *seat, const struct cn_event *event)
{
    seat->out = true;
    seat->offers = 0;
    if (room->undo_offerer == seat->player) void_offers(room, 1U << CN_OFFER_UNDO);
    if (room->turn == seat->player)
        change_turn(room, event, cn_room_player_after(room, seat->player));
}

static bool apply_player(struct cn_room *room, const struct cn_event *event)
{
    struct cn_seat *seat = find_seat(room, event->player);
    if (!seat) return event->seat.status == CN_STATUS_JOINED && add_seat(room, event);

    switch (event->seat.status) {
    case CN_STATUS_JOINED: return false;
    case CN_STATUS_AWAY:
        seat->presence = CN_STATUS_AWAY;
        seat->away_since_ms = counts_from_ms(room, event);
        seat->ticket = 0;
        break;
    case CN_STATUS_BACK:
        seat->presence = CN_STATUS_BACK;
        seat->holder = event->seat.holder;
        seat->ticket = event->seq;
        break;
    case CN_STATUS_OUT:
        if (room->phase != CN_PHASE_PLAYING || seat->out) return false;
        put_out(room, seat, event);
        break;
    case CN_STATUS_LEFT:
        if (room->turn && !seat->out) return false;
        remove_seat(room, seat);
        break;
    }
    find_first_grace(room);
    return true;
}

static bool apply_start(struct cn_room *room, const struct cn_event *event)
{
    const struct cn_rules *rules = &room->charter.rules;
    if (!is_match(room) || room->phase == CN_PHASE_PLAYING) return false;
    if (room->seat_count != rules->seats || event->start.game != room->game + 1) return false;

    assert(rules->seats >= 2);
    for (uint32_t i = 0; i < room->seat_count; i++) {
        struct cn_seat *seat = &room->seats[i];
        seat->out = false;
        if (seat->presence == CN_STATUS_BACK) seat->presence = CN_STATUS_JOINED;
        if (room->clocks) room->clocks[i] = rules->clock.initial_ms;
    }
    if (cn_board_count(room->board)) replace_board(room);
    change_position(room, event, room->game++ % rules->seats + 1);
    room->phase = CN_PHASE_PLAYING;
    room->start_seq = event->seq;
    room->has_line = false;
    return true;
}

static bool apply_move(struct cn_room *room, const struct cn_event *event)
{
    if (room->phase != CN_PHASE_PLAYING) return false;
    if (is_match(room) && event->player != room->turn) return false;
    if (event->move.ply != cn_board_count(room->board) + 1) return false;

    struct cn_landing landing;
    enum cn_result result = cn_board_drop(room->board, event->move.col, event->player, &landing);
    if (result == CN_NO_MEMORY) cn_out_of_memory();
    if (result < 0) return false;
    if (landing.row != event->move.landing.row || (result == CN_WIN) != event->move.win) {
        cn_board_undo(room->board);
        return false;
    }
    room->has_line = event->move.win;
    if (room->has_line) memcpy(room->line, landing.line, sizeof room->line);
    change_position(room, event, is_match(room) ? cn_room_player_after(room, event->player) : 0);
    return true;
}

static bool apply_end(struct cn_room *room, const struct cn_event *event)
{
    if (room->phase != CN_PHASE_PLAYING) return false;
    room->phase = CN_PHASE_OVER;
    room->winner = event->player;
    room->reason = event->reason;
    change_position(room, event, 0);
    return true;
}

static bool apply_offer(struct cn_room *room, const struct cn_event *event)
{
    struct cn_seat *seat = find_seat(room, event->player);
    if (!seat || !cn_seat_has_say(seat, event->offer)) return false;
    seat->offers |= (uint8_t)(1U << event->offer);
    room->has_offers = true;
    if (event->offer == CN_OFFER_UNDO && !room->undo_offerer) room->undo_offerer = event->player;
    return true;
}

static bool apply_undo(struct cn_room *room, const struct cn_event *event)
{
    if (!room->turn || !is_in(room, event->next)) return false;
    if (event->undo_ply >= cn_board_count(room->board)) return false;
    while (cn_board_count(room->board) > event->undo_ply) cn_board_undo(room->board);
    change_position(room, event, event->next);
    return true;
}

static bool apply_kind(struct cn_room *room, const struct cn_event *event)
{
    switch (event->kind) {
    case CN_EVENT_CREATED: return apply_created(room, event);
    case CN_EVENT_PLAYER: return apply_player(room, event);
    case CN_EVENT_START: return apply_start(room, event);
    case CN_EVENT_MOVE: return apply_move(room, event);
    case CN_EVENT_END: return apply_end(room, event);
    case CN_EVENT_OFFER: return apply_offer(room, event);
    case CN_EVENT_UNDO: return apply_undo(room, event);
    case CN_EVENT_CHAT: return true;
    case CN_EVENT_CLOSED: room->closed = true; return true;
    }
    return false;
}

bool cn_room_apply(struct cn_room *room, const struct cn_event *event)
{
    if (room->closed || event->seq != room->seq + 1) return false;
    if ((event->kind == CN_EVENT_CREATED) != (room->seq == 0)) return false;
    if (event->clock_count && (!room->clocks || event->clock_count != room->charter.rules.seats))
        return false;
    if (!apply_kind(room, event)) return false;

    for (uint32_t i = 0; i < event->clock_count; i++) room->clocks[i] = event->clocks[i];
    room->seq = event->seq;
    room->at_ms = event->at_ms;
    return true;
}

bool cn_room_load(struct cn_room *room, struct cn_log *log, const char *bytes, size_t size)
{
    struct cn_event_space space;
    for (size_t used; (used = cn_event_size(bytes, size)); bytes += used, size -= used) {
        struct cn_event event;
        event.seq = log->seq + 1;
        if (!cn_event_unpack(bytes, used, &event, &space) || !cn_room_apply(room, &event))
            return false;
        cn_log_append_stored(log, bytes, used);
    }
    return true;
}

void cn_mirror_advance(struct cn_mirror *mirror, const struct cn_log *log, uint64_t seq)
{
    struct cn_event_space space;
    while (mirror->position.seq < seq) {
        struct cn_event event;
        cn_log_read(log, &mirror->position, &event, &space);
        [[maybe_unused]] bool applied = cn_room_apply(&mirror->room, &event);
        assert(applied);
    }
}

/* How many moves on the board at `position` are untouched by the rest of the log. */
static uint32_t moves_untouched(const struct cn_log *log, struct cn_position position,
                                uint32_t moves)
{
    struct cn_event_space space;
    while (position.seq < log->seq) {
        struct cn_event event;
        cn_log_read(log, &position, &event, &space);
        if (event.kind == CN_EVENT_START) return 0;
        if (event.kind == CN_EVENT_UNDO) moves = CN_MIN(moves, event.undo_ply);
    }
    return moves;
}

static void rewind_board(struct cn_board *board, const struct cn_board *earlier, uint32_t shared)
{
    while (cn_board_count(board) > shared) cn_board_undo(board);
    for (uint32_t ply = shared + 1; ply <= cn_board_count(earlier); ply++) {
        struct cn_piece piece = cn_board_piece(earlier, ply);
        if (cn_board_insert(board, piece.cell.col, piece.player) < 0) cn_out_of_memory();
    }
}

void cn_room_rewind(struct cn_room *room, struct cn_log *log, const struct cn_mirror *earlier)
{
    const struct cn_room *model = &earlier->room;
    if (model->seq == 0) {
        cn_room_finish(room);
        cn_log_finish(log);
        return;
    }
    struct cn_board *board = room->board;
    rewind_board(board, model->board,
                 moves_untouched(log, earlier->position, cn_board_count(model->board)));
    cn_log_truncate(log, earlier->position);

    free_lists(room);
    *room = *model;
    room->board = board;
    room->seats = cn_clone(model->seats, model->seat_count * sizeof *model->seats);
    for (uint32_t i = 0; i < room->seat_count; i++)
        room->seats[i].name = cn_clone_text(model->seats[i].name);
    if (model->clocks)
        room->clocks = cn_clone(model->clocks, model->charter.rules.seats * sizeof *model->clocks);
    room->charter.rules.opening = clone_opening(&model->charter.rules);
}

static void postpone(int64_t *began_ms, int64_t from_ms, int64_t until_ms)
{
    if (*began_ms < until_ms) *began_ms += until_ms - CN_MAX(from_ms, *began_ms);
}

void cn_room_pause(struct cn_room *room, int64_t from_ms, int64_t until_ms)
{
    if (until_ms <= room->paused_until_ms) return;
    from_ms = CN_MAX(from_ms, room->paused_until_ms);
    room->paused_until_ms = until_ms;
    postpone(&room->turn_began_ms, from_ms, until_ms);
    for (uint32_t i = 0; i < room->seat_count; i++)
        postpone(&room->seats[i].away_since_ms, from_ms, until_ms);
    find_first_grace(room);
}

int64_t cn_room_flag_falls_ms(const struct cn_room *room)
{
    if (!room->clocks || !room->turn) return CN_NEVER;
    return room->turn_began_ms + room->clocks[room->turn - 1];
}

uint32_t cn_room_clock_ms(const struct cn_room *room, uint32_t player, int64_t now_ms)
{
    uint32_t clock_ms = room->clocks[player - 1];
    if (player != room->turn || now_ms <= room->turn_began_ms) return clock_ms;
    return (uint32_t)CN_MAX(cn_room_flag_falls_ms(room) - now_ms, 0);
}

int64_t cn_room_deadline_ms(const struct cn_room *room)
{
    if (room->seq == 0 || room->closed) return CN_NEVER;
    int64_t deadline_ms = CN_MIN(cn_room_flag_falls_ms(room), room->grace_ends_ms);
    return CN_MIN(deadline_ms, room->at_ms + CN_WEEK_MS);
}

size_t cn_room_bytes(const struct cn_room *room)
{
    if (!room->board) return 0;
    return cn_board_bytes(room->board) + room->charter.rules.opening_count * sizeof(int64_t) +
           room->seat_count * (sizeof *room->seats + CN_NAME_BYTES_MAX);
}
