/* The real hub, sessions, lobby and rooms, in a world that one seed decides.
 *
 * Players write requests to wires, which carry them to nodes. Nodes commit to stores, which land
 * their batches in the ledger. A witness holds each line that a node writes against the ledger,
 * and an audit looks the nodes over whenever the world is left to settle. */
#ifndef CN_TESTS_SIM_WORLD_H
#define CN_TESTS_SIM_WORLD_H
#include "tests/sim/ledger.h"
#include "tests/sim/node.h"
#include "tests/sim/player.h"
#include "tests/sim/trace.h"
#include "tests/sim/wire.h"
#include "tests/support/dice.h"

constexpr int WORLD_STEPS = 10'000;
constexpr int NODES_MAX = 3;
constexpr int WIRES_MAX = 12;

/* What differs from one world to the next. Each of the odds is "one in", or 0 for never. */
struct weather {
    bool is_shared;
    uint32_t node_count, wire_count, room_count;
    const char *password; /* Or null. */
    struct limits limits;
    uint32_t blocking_odds, flood_odds, commit_failure_odds;
    uint32_t whim_odds; /* That a player does something other than wait for its turn. */
};

/* What has happened, in all worlds so far: the proof that they are not idle. */
struct tally {
    uint64_t steps, lines, crashes, failed_commits, lost_batches, lost_races;
    uint64_t events[CN_EVENT_CLOSED + 1], endings[CN_REASON_ABANDON + 1];
    uint64_t granted[CN_REQUEST_COUNT];
};

struct world {
    struct dice dice;
    int64_t now_ms;
    struct weather weather;
    bool is_calm; /* Nothing new goes wrong. */

    struct ledger ledger;
    struct cluster cluster;
    struct node nodes[NODES_MAX];
    struct wire wires[WIRES_MAX];
    struct keyring keyring;
    uint64_t digest; /* Of every byte that the nodes wrote. */
};

/* There is one at a time, since the server's clock and libsodium's generator take no argument. */
extern struct world world;
extern struct tally tally;

/* One whole world. A broken promise aborts. Returns its digest. */
uint64_t world_run(uint64_t seed);

/* The parts of that, for a scene that a test directs. */
struct weather fair_weather();
void world_begin(uint64_t seed, const struct weather *weather);
void world_settle(); /* Does all that is pending, with no time passing, and audits. */
void world_end();    /* Everyone goes, and nothing may be left. */

static inline uint32_t below(uint64_t bound)
{
    return dice_below(&world.dice, bound);
}

static inline bool one_in(uint32_t odds)
{
    return dice_one_in(&world.dice, odds);
}

static inline bool misfortune(uint32_t odds)
{
    return !world.is_calm && one_in(odds);
}

#endif
