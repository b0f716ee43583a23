/* Holds each line for one connection, at the moment that it is written, against the ledger and
 * against what was asked. It knows only what a client could, and what is durable. */
#ifndef CN_TESTS_SIM_WITNESS_H
#define CN_TESTS_SIM_WITNESS_H
#include <bsd/sys/queue.h>

#include "protocol/request.h"
#include "server/base/secret.h"
#include "tests/sim/ledger.h"

/* A request that has an id. Joins, replays and leaves must have one. */
struct asked {
    enum cn_request_kind kind;
    bool is_malformed;
    int64_t col;
    uint64_t since;
    size_t chat;
    const struct record *replayed; /* Null for an id that no room has. */

    /* The rest is the witness's. */
    int64_t id;
    uint64_t seen_seq;
    struct cn_position position;
    STAILQ_ENTRY(asked) link;
};

struct membership {
    struct record *record;
    uint32_t player;
    struct hex_id token;
    uint64_t since, first_seq; /* The second is 0 until an event comes. */
    struct cn_position position;
    bool is_synced, has_turn;
    struct index_node by_room;
};

struct witness {
    int wire_number;
    bool is_welcomed, is_dismissed;
    int64_t last_id;
    STAILQ_HEAD(, asked) unanswered;
    struct index memberships;
};

void witness_init(struct witness *witness, int wire_number);
void witness_finish(struct witness *witness);

int64_t witness_expect(struct witness *witness, struct asked asked); /* Returns its id. */
void witness_hear(struct witness *witness, struct cn_span line);

struct membership *witness_next_membership(struct witness *witness, const char *after_room);

void witness_require_answered(const struct witness *witness);
void witness_require_caught_up(struct witness *witness);
#endif
