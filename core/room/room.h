/* A room's state: what its log adds up to. No sockets, storage or clock.
 * Anyone may read the fields. Only the functions here change them. */
#ifndef CN_CORE_ROOM_ROOM_H
#define CN_CORE_ROOM_ROOM_H
#include "core/room/log.h"

constexpr int64_t CN_NEVER = INT64_MAX;

enum cn_phase { CN_PHASE_WAITING, CN_PHASE_PLAYING, CN_PHASE_OVER };

struct cn_seat {
    uint32_t player;
    enum cn_status presence; /* Joined, away or back. */
    bool out;
    uint8_t offers; /* A bit for each enum cn_offer that stands. */
    struct cn_holder holder;
    uint64_t ticket; /* The seq of the event that gave the seat to its present connection. */
    int64_t away_since_ms;
    char *name;
};

/* A zeroed room is ready for its `created` event. */
struct cn_room {
    uint64_t seq;
    uint64_t start_seq;   /* Of the latest start, or 0. */
    uint64_t changed_seq; /* Of the latest change to the board or the turn. */
    int64_t at_ms;        /* Of the latest event. */
    enum cn_phase phase;
    bool closed;
    bool has_offers;
    uint32_t game;
    uint32_t turn; /* 0 unless a match is running. */
    uint32_t undo_offerer;
    uint32_t last_player; /* The highest number that an open room has given out. */

    uint32_t seat_count;
    struct cn_seat *seats; /* Those that are taken, by rising `player`. */
    struct cn_board *board;

    uint32_t *clocks; /* As the turn began, seat 1 first. Null in a game with no clock. */
    int64_t turn_began_ms;
    int64_t grace_ends_ms; /* The earliest among the seats, or CN_NEVER. */
    int64_t paused_until_ms;

    uint32_t winner; /* With `reason`, how the game ended, while it is over. */
    enum cn_reason reason;
    bool has_line; /* Whether the last move won, along `line`. */
    struct cn_cell line[2];

    struct cn_charter charter;
};

void cn_room_finish(struct cn_room *room); /* Frees what it holds, and leaves it zeroed. */

/* The only way a room changes, live or in replay. An event that cannot follow the previous one
 * returns false and changes nothing. */
[[nodiscard]] bool cn_room_apply(struct cn_room *room, const struct cn_event *event);

/* Applies and logs the whole events at the start of untrusted `bytes`. Returns false at the first
 * that is damaged or cannot follow; those before it stay. */
[[nodiscard]] bool cn_room_load(struct cn_room *room, struct cn_log *log, const char *bytes,
                                size_t size);

/* A second copy of a room, which trails its log. Zeroed, it is at the start. */
struct cn_mirror {
    struct cn_room room;
    struct cn_position position;
};

void cn_mirror_advance(struct cn_mirror *mirror, const struct cn_log *log, uint64_t seq);

/* Takes `room` and its `log` back to where `earlier` is, at a cost that follows what is undone. */
void cn_room_rewind(struct cn_room *room, struct cn_log *log, const struct cn_mirror *earlier);

/* Time between these moments is not held against any clock or grace. From 0, they start afresh.
 * Being told of the same pause again changes nothing. */
void cn_room_pause(struct cn_room *room, int64_t from_ms, int64_t until_ms);

const struct cn_seat *cn_room_seat(const struct cn_room *room, uint32_t player); /* Or null. */
enum cn_status cn_seat_status(const struct cn_seat *seat);
bool cn_seat_is_connected(const struct cn_seat *seat); /* Not away, and no built-in opponent. */
bool cn_seat_has_say(const struct cn_seat *seat, enum cn_offer offer);

/* The next player in turn order who is not out, or 0. */
uint32_t cn_room_player_after(const struct cn_room *room, uint32_t player);

uint32_t cn_room_clock_ms(const struct cn_room *room, uint32_t player, int64_t now_ms);
int64_t cn_room_flag_falls_ms(const struct cn_room *room); /* Or CN_NEVER. */

/* When the room next has something to do unasked. Ask again after each change. */
int64_t cn_room_deadline_ms(const struct cn_room *room);

size_t cn_room_bytes(const struct cn_room *room); /* Roughly, the heap that it holds. */
#endif
