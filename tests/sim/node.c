#include "tests/sim/node.h"

#include "tests/sim/audit.h"
#include "tests/sim/world.h"

static int64_t read_clock_us()
{
    return world.now_ms * 1000;
}

struct node *node_next(struct node *node)
{
    for (node = node ? node + 1 : world.nodes; node < world.nodes + NODES_MAX; node++)
        if (node->is_up) return node;
    return nullptr;
}

static void think(struct thinker *thinker, struct thought *thought)
{
    struct node *node = CN_CONTAINER_OF(thinker, struct node, thinker);
    cn_buffer_add(&node->thoughts, &thought, sizeof(struct thought *));
}

/* Any legal move will do: the engine has tests of its own. */
bool node_finish_thought(struct node *node)
{
    if (node->thoughts.size == 0) return false;
    struct thought *thought;
    node->thoughts.size -= sizeof(struct thought *);
    memcpy(&thought, node->thoughts.data + node->thoughts.size, sizeof(struct thought *));

    uint64_t cols = cn_board_shape(thought->board)->cols;
    int64_t col = below(COLUMNS_PLAYED);
    while (cn_board_peek(thought->board, col, 1, &(struct cn_landing){}) < 0)
        col = cols ? (col + 1) % (int64_t)cols : col + 1;
    thought->col = col;
    thought->has_move = true;
    thought->done(thought);
    return true;
}

void node_start(struct node *node)
{
    trace("a node starts");
    *node = (struct node){
        .is_up = true,
        .context = {.read_clock_us = read_clock_us, .limits = world.weather.limits},
        .thinker = {think},
    };
    context_update_time(&node->context);
    hub_init(&node->hub, &node->context, store_init(&node->store, &node->context), &node->thinker,
             world.weather.password);
}

/* A stopped lobby changes no room, so taking a node apart leaves no mark that a kill would not. */
void node_kill(struct node *node)
{
    trace("node %d ends", (int)node->store.number);
    node->is_up = false;
    lobby_stop(&node->hub.lobby);
    for (struct wire *wire = world.wires; wire < world.wires + WIRES_MAX; wire++)
        if (wire->node == node) wire_cut(wire);
    while (node_finish_thought(node)) continue;
    cn_buffer_finish(&node->thoughts);
    hub_finish(&node->hub);
    accounts_free(&node->context);
    audit_nothing_left(node);
}

bool node_wake(struct node *node, bool has_acted)
{
    if (has_acted) node->wakes_at_ms = 0;
    return has_acted;
}

bool node_turn(struct node *node)
{
    if (node->wakes_at_ms > world.now_ms) return false;
    int64_t wait_ms = hub_turn(&node->hub);
    node->wakes_at_ms = wait_ms < 0 ? CN_NEVER : world.now_ms + wait_ms;
    if (hub_is_drained(&node->hub)) node_kill(node);
    return true;
}
