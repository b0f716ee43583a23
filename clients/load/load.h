/* One run of load, on one thread: seat every member, play, see every move arrive, and leave.
 *
 * The two players of each room take turns, and every member checks every move. The first failure
 * is kept, and makes each later step but cn_load_leave() return false at once. */
#ifndef CN_CLIENTS_LOAD_LOAD_H
#define CN_CLIENTS_LOAD_LOAD_H
#include <signal.h>

#include "clients/load/histogram.h"
#include "clients/load/link.h"
#include "clients/load/plan.h"

constexpr double CN_NS_PER_S = 1e9;

constexpr int CN_PLAYERS = 2;
constexpr int CN_JOINS_IN_FLIGHT = 64;

enum cn_load_phase {
    CN_LOAD_SEATING,
    CN_LOAD_WARMING,
    CN_LOAD_MEASURING,
    CN_LOAD_DRAINING, /* No more is sent. What still arrives counts towards the delays. */
    CN_LOAD_LEAVING,
};

/* What happened between the end of the warm-up and the end of play. */
struct cn_load_result {
    uint64_t wall_ns;
    uint64_t idle_ns; /* In which this program had nothing to do. */
    uint64_t deliveries;
    uint64_t overdue; /* Moves that the pace called for, but whose turn had not come by the end. */
    struct cn_histogram players, spectators;
};

struct cn_load {
    const struct cn_plan *plan;
    const struct cn_dialect *dialect;
    void (*on_second)(const struct cn_load *load, uint64_t deliveries); /* May be null. */
    volatile sig_atomic_t is_stopped; /* Set it to cut seating or play short. */

    struct cn_node *nodes;
    struct cn_table *tables;
    struct cn_member *members; /* Every first player, every second player, then spectators. */
    size_t node_count, member_count;
    uint32_t members_per_room;

    enum cn_load_phase phase;
    uint64_t now_ns, play_began_ns;
    uint64_t joined, started, sent, delivered, turns_due, left;
    bool met_move_limit; /* Play ended early, since a game could hold no more. */

    struct cn_member *put_off[CN_JOINS_IN_FLIGHT]; /* Told to try joining again later. */
    size_t put_off_count;
    uint64_t retry_gap_ns, retry_ns;

    int epoll, timer;
    uint64_t timer_ns, next_second_ns, delivered_a_second_ago, idle_ns;
    struct cn_buffer scratch;
    struct cn_buffer failure; /* Empty while all is well. */
    struct cn_load_result result;
};

/* `plan` must outlive the load. Nothing is connected yet. */
struct cn_load *cn_load_create(const struct cn_plan *plan, const struct cn_dialect *dialect);
void cn_load_destroy(struct cn_load *load);

/* The steps, in order. */
bool cn_load_seat(struct cn_load *load);
bool cn_load_warm_up(struct cn_load *load, double seconds);
bool cn_load_measure(struct cn_load *load, double seconds);
bool cn_load_drain(struct cn_load *load);
bool cn_load_leave(struct cn_load *load);

/* Serves the connections for a time, in whatever phase. */
bool cn_load_run_for(struct cn_load *load, double seconds);
#endif
