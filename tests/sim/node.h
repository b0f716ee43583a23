/* One server process: a real hub, and a loop that turns only when the real one would. */
#ifndef CN_TESTS_SIM_NODE_H
#define CN_TESTS_SIM_NODE_H
#include "server/lobby/bots.h"
#include "server/session/hub.h"
#include "tests/sim/cluster.h"

struct node {
    bool is_up;
    int64_t wakes_at_ms; /* When the hub asked for its next turn, or 0 after any input. */
    struct context context;
    struct hub hub;
    struct fake_store store;
    struct thinker thinker;
    struct cn_buffer thoughts; /* Of pointers, as a stack. */
};

/* Every node that is up. */
#define FOR_EACH_NODE(node) \
    for (struct node * (node) = node_next(nullptr); node; (node) = node_next(node))
struct node *node_next(struct node *node);

void node_start(struct node *node);
void node_kill(struct node *node); /* As kill -9: it says and stores nothing more. */

/* Passes on `has_acted`. Whatever calls into a node must have its loop turn afterwards. */
bool node_wake(struct node *node, bool has_acted);

/* Each returns false if it had nothing to do. */
bool node_turn(struct node *node);
bool node_finish_thought(struct node *node);
#endif
