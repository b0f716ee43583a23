#include "core/room/referee.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

#include "core/base/memory.h"

static const struct cn_rules *rules_of(const struct cn_referee *referee)
{
    return &referee->room->charter.rules;
}

static void record(const struct cn_referee *referee, struct cn_event *event)
{
    struct cn_room *room = referee->room;
    event->seq = room->seq + 1;
    event->at_ms = CN_MAX(referee->now_ms, room->at_ms);
    /* Logged first, since the event may borrow a name that applying it frees. */
    cn_log_append(referee->log, event);
    [[maybe_unused]] bool applied = cn_room_apply(room, event);
    assert(applied);
}

static uint32_t clock_for_next_turn(const struct cn_referee *referee, const struct cn_event *event,
                                    uint32_t player)
{
    const struct cn_clock *clock = &rules_of(referee)->clock;
    const struct cn_room *room = referee->room;
    bool is_move = event->kind == CN_EVENT_MOVE;
    bool is_first_turn = event->kind == CN_EVENT_START ||
                         (is_move && event->move.ply <= rules_of(referee)->opening_count);
    if (clock->per_move || is_first_turn) return clock->initial_ms;

    uint64_t left_ms = cn_room_clock_ms(room, player, referee->now_ms);
    if (is_move && player == event->player) left_ms += clock->increment_ms;
    return (uint32_t)CN_MIN(left_ms, UINT32_MAX);
}

static void record_timed(const struct cn_referee *referee, struct cn_event *event, bool begins_turn)
{
    uint32_t clocks[CN_SEATS_MAX];
    if (begins_turn && referee->room->clocks) {
        event->clock_count = rules_of(referee)->seats;
        event->clocks = clocks;
        for (uint32_t i = 0; i < event->clock_count; i++)
            clocks[i] = clock_for_next_turn(referee, event, i + 1);
    }
    record(referee, event);
    event->clocks = nullptr;
}

/* Records an event that hands the turn to `next`, unless that is 0. */
static void record_turn(const struct cn_referee *referee, struct cn_event *event, uint32_t next)
{
    event->next = next;
    record_timed(referee, event, next != 0);
}

static struct cn_event status_event(const struct cn_seat *seat, enum cn_status status)
{
    return (struct cn_event){
        .kind = CN_EVENT_PLAYER,
        .player = seat->player,
        .seat = {status, seat->name, seat->holder},
    };
}

static void record_status(const struct cn_referee *referee, uint32_t player, enum cn_status status)
{
    struct cn_event event = status_event(cn_room_seat(referee->room, player), status);
    record(referee, &event);
}

static void end_game(const struct cn_referee *referee, uint32_t winner, enum cn_reason reason)
{
    record(referee, &(struct cn_event){.kind = CN_EVENT_END, .player = winner, .reason = reason});
}

void cn_referee_create(const struct cn_referee *referee, const struct cn_charter *charter)
{
    record(referee, &(struct cn_event){.kind = CN_EVENT_CREATED, .created = charter});
}

void cn_referee_close(const struct cn_referee *referee)
{
    record(referee, &(struct cn_event){.kind = CN_EVENT_CLOSED});
}

static bool fills_board(const struct cn_rules *rules, uint32_t ply)
{
    return ply == (uint64_t)rules->rows * rules->cols;
}

static enum cn_error play(const struct cn_referee *referee, uint32_t player, int64_t col,
                          struct cn_placement *placement)
{
    const struct cn_room *room = referee->room;
    const struct cn_rules *rules = rules_of(referee);
    uint32_t ply = cn_board_count(room->board) + 1;
    struct cn_event event = {.kind = CN_EVENT_MOVE, .player = player, .move = {ply, .col = col}};

    enum cn_result result = cn_board_peek(room->board, col, player, &event.move.landing);
    if (result < 0) return result == CN_COLUMN_FULL ? CN_ERR_COLUMN_FULL : CN_ERR_BAD_COLUMN;
    event.move.win = result == CN_WIN;

    bool is_match = rules->mode == CN_MODE_MATCH;
    bool won = is_match && event.move.win, full = is_match && fills_board(rules, ply);
    bool ends = won || full || ply == rules->max_moves;
    bool passes_turn = is_match && !ends && ply >= rules->opening_count;
    record_turn(referee, &event, passes_turn ? cn_room_player_after(room, player) : 0);
    *placement = (struct cn_placement){event.seq, ply, event.move.landing.row, event.move.win};

    if (won)
        end_game(referee, player, CN_REASON_WIN);
    else if (ends)
        end_game(referee, 0, full ? CN_REASON_FULL : CN_REASON_LIMIT);
    return CN_OK;
}

static void start_game(const struct cn_referee *referee)
{
    const struct cn_room *room = referee->room;
    const struct cn_rules *rules = rules_of(referee);
    const char *names[CN_SEATS_MAX];
    assert(rules->seats >= 2);
    for (uint32_t i = 0; i < rules->seats; i++) names[i] = room->seats[i].name;

    struct cn_event event = {.kind = CN_EVENT_START,
                             .start = {room->game + 1, rules->seats, names}};
    record_turn(referee, &event, rules->opening_count ? 0 : room->game % rules->seats + 1);
    for (uint32_t i = 0; i < rules->opening_count; i++)
        play(referee, room->turn, rules->opening[i], &(struct cn_placement){});
}

/* The ply of the player's last move that was not part of the opening, or 0. */
static uint32_t last_move_of(const struct cn_room *room, uint32_t player)
{
    for (uint32_t ply = cn_board_count(room->board); ply > room->charter.rules.opening_count; ply--)
        if (cn_board_piece(room->board, ply).player == player) return ply;
    return 0;
}

static bool has_offered(const struct cn_seat *seat, enum cn_offer offer)
{
    return seat->offers & 1U << offer;
}

static bool others_agree(const struct cn_room *room, uint32_t player, enum cn_offer offer)
{
    for (uint32_t i = 0; i < room->seat_count; i++) {
        const struct cn_seat *seat = &room->seats[i];
        if (seat->player != player && cn_seat_has_say(seat, offer) && !has_offered(seat, offer))
            return false;
    }
    return true;
}

static bool all_agree(const struct cn_room *room, enum cn_offer offer)
{
    return others_agree(room, 0, offer);
}

static bool is_last_holdout(const struct cn_room *room, uint32_t player)
{
    return others_agree(room, player, CN_OFFER_DRAW) || others_agree(room, player, CN_OFFER_UNDO);
}

static void act_on_offers(const struct cn_referee *referee)
{
    const struct cn_room *room = referee->room;
    if (room->phase == CN_PHASE_OVER) {
        bool full = room->seat_count == rules_of(referee)->seats;
        if (full && all_agree(room, CN_OFFER_REMATCH)) start_game(referee);
    } else if (all_agree(room, CN_OFFER_DRAW)) {
        end_game(referee, 0, CN_REASON_AGREED);
    } else if (all_agree(room, CN_OFFER_UNDO)) {
        uint32_t ply = last_move_of(room, room->undo_offerer);
        struct cn_event event = {.kind = CN_EVENT_UNDO, .undo_ply = ply - 1};
        if (ply) record_turn(referee, &event, room->undo_offerer);
    }
}

static void put_out(const struct cn_referee *referee, uint32_t player, enum cn_reason reason)
{
    const struct cn_room *room = referee->room;
    struct cn_event event = status_event(cn_room_seat(room, player), CN_STATUS_OUT);
    if (rules_of(referee)->mode == CN_MODE_OPEN) {
        record(referee, &event);
        return;
    }
    uint32_t following = cn_room_player_after(room, player);
    bool one_remains = cn_room_player_after(room, following) == player;
    bool passes_turn = !one_remains && room->turn == player;
    /* Nobody is asked for a move that a draw or an undo is about to overtake. */
    if (passes_turn && !is_last_holdout(room, player)) event.next = following;
    record_timed(referee, &event, passes_turn);
    if (one_remains)
        end_game(referee, following, reason);
    else
        act_on_offers(referee);
}

static bool is_in_play(const struct cn_room *room, uint32_t player)
{
    return room->phase == CN_PHASE_PLAYING && !cn_room_seat(room, player)->out;
}

static void free_seat(const struct cn_referee *referee, uint32_t player, enum cn_reason reason)
{
    if (rules_of(referee)->mode == CN_MODE_MATCH && is_in_play(referee->room, player))
        put_out(referee, player, reason);
    record_status(referee, player, CN_STATUS_LEFT);
}

void cn_referee_leave(const struct cn_referee *referee, uint32_t player)
{
    free_seat(referee, player, CN_REASON_RESIGN);
}

void cn_referee_lose(const struct cn_referee *referee, uint32_t player)
{
    bool is_held = is_in_play(referee->room, player);
    record_status(referee, player, is_held ? CN_STATUS_AWAY : CN_STATUS_LEFT);
}

void cn_referee_return(const struct cn_referee *referee, uint32_t player, uint64_t node)
{
    struct cn_event event = status_event(cn_room_seat(referee->room, player), CN_STATUS_BACK);
    event.seat.holder.node = node;
    record(referee, &event);
}

/* The player who has been away the longest, or 0. */
static uint32_t longest_away(const struct cn_room *room)
{
    const struct cn_seat *longest = nullptr;
    for (uint32_t i = 0; i < room->seat_count; i++) {
        const struct cn_seat *seat = &room->seats[i];
        if (seat->presence != CN_STATUS_AWAY) continue;
        if (!longest || seat->away_since_ms < longest->away_since_ms) longest = seat;
    }
    return longest ? longest->player : 0;
}

void cn_referee_expire(const struct cn_referee *referee)
{
    const struct cn_room *room = referee->room;
    for (int64_t due_ms; (due_ms = cn_room_deadline_ms(room)) <= referee->now_ms;) {
        if (due_ms == cn_room_flag_falls_ms(room))
            put_out(referee, room->turn, CN_REASON_TIME);
        else if (due_ms == room->grace_ends_ms)
            free_seat(referee, longest_away(room), CN_REASON_ABANDON);
        else
            cn_referee_close(referee);
    }
}

uint32_t cn_referee_free_seat(const struct cn_room *room)
{
    if (room->charter.rules.mode == CN_MODE_OPEN) {
        bool has_space = room->seat_count < CN_OPEN_SEATS_MAX && room->last_player < CN_PLAYER_MAX;
        return has_space ? room->last_player + 1 : 0;
    }
    if (room->phase == CN_PHASE_PLAYING) return 0;
    uint32_t player = 1;
    while (player <= room->seat_count && room->seats[player - 1].player == player) player++;
    return player <= room->charter.rules.seats ? player : 0;
}

enum cn_error cn_referee_seat(const struct cn_referee *referee, const char *name,
                              const struct cn_holder *holder)
{
    const struct cn_room *room = referee->room;
    bool is_match = rules_of(referee)->mode == CN_MODE_MATCH;
    if (holder->bot && !is_match) return CN_ERR_MATCH_ONLY;
    uint32_t player = cn_referee_free_seat(room);
    if (!player) return CN_ERR_ROOM_FULL;

    char numbered[CN_NAME_CHARACTERS_MAX];
    if (!name) snprintf(numbered, sizeof numbered, "player%" PRIu32, player);
    record(referee, &(struct cn_event){
                        .kind = CN_EVENT_PLAYER,
                        .player = player,
                        .seat = {CN_STATUS_JOINED, name ? name : numbered, *holder},
                    });
    if (!is_match) return CN_OK;

    /* Seats still held from the last game go, so that nobody starts one against a ghost. */
    for (uint32_t ghost; (ghost = longest_away(room));)
        record_status(referee, ghost, CN_STATUS_LEFT);
    if (room->seat_count == rules_of(referee)->seats) start_game(referee);
    return CN_OK;
}

static enum cn_error check_in_play(const struct cn_room *room, uint32_t player)
{
    if (player == 0) return CN_ERR_SPECTATING;
    if (room->phase == CN_PHASE_WAITING) return CN_ERR_NOT_STARTED;
    if (room->phase == CN_PHASE_OVER)
        return room->charter.rules.mode == CN_MODE_OPEN ? CN_ERR_OPEN_ROOM_OVER : CN_ERR_GAME_OVER;
    return is_in_play(room, player) ? CN_OK : CN_ERR_OUT_OF_GAME;
}

enum cn_error cn_referee_insert(const struct cn_referee *referee, uint32_t player,
                                const struct cn_move *move, struct cn_placement *placement)
{
    const struct cn_room *room = referee->room;
    bool is_match = rules_of(referee)->mode == CN_MODE_MATCH;
    if (is_match && move->as_player) return CN_ERR_OPEN_ONLY;
    enum cn_error error = check_in_play(room, player);
    if (error) return error;
    if (move->has_after && move->after < room->changed_seq) return CN_ERR_STALE;
    if (is_match && player != room->turn) return CN_ERR_NOT_YOUR_TURN;
    return play(referee, move->as_player ? move->as_player : player, move->col, placement);
}

enum cn_error cn_referee_resign(const struct cn_referee *referee, uint32_t player)
{
    enum cn_error error = check_in_play(referee->room, player);
    if (!error) put_out(referee, player, CN_REASON_RESIGN);
    return error;
}

static enum cn_error check_offer(const struct cn_room *room, uint32_t player, enum cn_offer offer)
{
    if (player == 0) return CN_ERR_SPECTATING;
    if (room->charter.rules.mode == CN_MODE_OPEN) return CN_ERR_MATCH_ONLY;
    if (offer == CN_OFFER_REMATCH && room->phase == CN_PHASE_OVER) return CN_OK;
    enum cn_error error = check_in_play(room, player);
    if (error) return error;
    if (offer == CN_OFFER_REMATCH) return CN_ERR_STILL_PLAYING;
    if (offer == CN_OFFER_UNDO && !room->undo_offerer && !last_move_of(room, player))
        return CN_ERR_NOTHING_TO_UNDO;
    return CN_OK;
}

static void record_offer(const struct cn_referee *referee, const struct cn_seat *seat,
                         enum cn_offer offer)
{
    struct cn_event event = {.kind = CN_EVENT_OFFER, .player = seat->player, .offer = offer};
    if (cn_seat_has_say(seat, offer) && !has_offered(seat, offer)) record(referee, &event);
}

enum cn_error cn_referee_offer(const struct cn_referee *referee, uint32_t player,
                               enum cn_offer offer)
{
    const struct cn_room *room = referee->room;
    enum cn_error error = check_offer(room, player, offer);
    if (error) return error;

    record_offer(referee, cn_room_seat(room, player), offer);
    /* The built-in opponent grants any undo or rematch, and plays on when offered a draw. */
    for (uint32_t i = 0; offer != CN_OFFER_DRAW && i < room->seat_count; i++)
        if (room->seats[i].holder.bot) record_offer(referee, &room->seats[i], offer);
    act_on_offers(referee);
    return CN_OK;
}

enum cn_error cn_referee_chat(const struct cn_referee *referee, uint32_t player,
                              const char *spectator_name, const char *text)
{
    if (player == 0 && referee->room->turn) return CN_ERR_SPECTATOR_CHAT;
    const char *name = player ? cn_room_seat(referee->room, player)->name : spectator_name;
    record(referee, &(struct cn_event){
                        .kind = CN_EVENT_CHAT,
                        .player = player,
                        .chat = {name ? name : "spectator", text},
                    });
    return CN_OK;
}
