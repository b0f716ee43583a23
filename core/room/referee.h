/* The rules of play. Each function judges an untrusted wish; if it is allowed, the events that
 * follow from it are logged and applied, and if not, nothing changes.
 *
 * Call cn_referee_expire() first: a busy loop fires timers late, and that must not buy anyone
 * time. A `player` is one who has a seat, or where noted, 0 for a spectator. */
#ifndef CN_CORE_ROOM_REFEREE_H
#define CN_CORE_ROOM_REFEREE_H
#include "core/room/room.h"

struct cn_referee {
    struct cn_room *room;
    struct cn_log *log;
    int64_t now_ms;
};

struct cn_move {
    int64_t col;
    uint32_t as_player; /* In an open room, whose piece it is. 0 for the mover's own. */
    bool has_after;
    uint64_t after; /* The last seq that the mover saw. */
};

/* Where a move that was allowed went. */
struct cn_placement {
    uint64_t seq;
    uint32_t ply, row;
    bool win;
};

/* The charter's rules must have passed cn_rules_check(). */
void cn_referee_create(const struct cn_referee *referee, const struct cn_charter *charter);
void cn_referee_close(const struct cn_referee *referee);

/* Acts on every deadline that has passed. It may close the room. */
void cn_referee_expire(const struct cn_referee *referee);

/* The seat that a newcomer would get, or 0 if none is free. */
uint32_t cn_referee_free_seat(const struct cn_room *room);

/* Seats a newcomer, and starts the game if that fills the room. `name` may be null. */
enum cn_error cn_referee_seat(const struct cn_referee *referee, const char *name,
                              const struct cn_holder *holder);

/* Gives a seat to a new connection on `node`. */
void cn_referee_return(const struct cn_referee *referee, uint32_t player, uint64_t node);

/* The player gives up the seat, or in the second case has lost the connection. */
void cn_referee_leave(const struct cn_referee *referee, uint32_t player);
void cn_referee_lose(const struct cn_referee *referee, uint32_t player);

/* In these, `player` may be 0. */
enum cn_error cn_referee_insert(const struct cn_referee *referee, uint32_t player,
                                const struct cn_move *move, struct cn_placement *placement);
enum cn_error cn_referee_resign(const struct cn_referee *referee, uint32_t player);
enum cn_error cn_referee_offer(const struct cn_referee *referee, uint32_t player,
                               enum cn_offer offer);
enum cn_error cn_referee_chat(const struct cn_referee *referee, uint32_t player,
                              const char *spectator_name, const char *text);
#endif
