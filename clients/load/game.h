/* The game in each room: who moves when, and what every member must then see. */
#ifndef CN_CLIENTS_LOAD_GAME_H
#define CN_CLIENTS_LOAD_GAME_H
#include "clients/load/dialect.h"

struct cn_sent_move {
    uint64_t since_ns; /* When it was sent or, at a fixed pace, due. */
    int32_t col;
    uint32_t mover;
};

struct cn_table {
    struct cn_sent_move *moves; /* A ring by ply, of those that some member has yet to see. */
    uint32_t capacity;          /* A power of two. */
    uint32_t seen_by_all;       /* At least this many. */
    uint32_t sent;
    uint32_t mover;
    uint64_t turns;
    bool mover_waits; /* It has the turn, but that is not yet due. */
};

/* Hands the first turn to the first player of a room. Returns that member. */
struct cn_member *cn_game_begin(struct cn_load *load, uint32_t room);

/* At a fixed pace the rooms' turns fall due in rotation, evenly spaced. Once the time has come,
 * cn_game_fall_due() plays the next if it can, and returns its mover, or else null. */
uint64_t cn_game_next_due_ns(const struct cn_load *load);
struct cn_member *cn_game_fall_due(struct cn_load *load);
#endif
