#include "tests/sim/world.h"

#include <sodium.h>

#include "tests/sim/audit.h"

constexpr int SETTLE_ROUNDS_MAX = 100'000;

struct world world;
struct tally tally;

static uint32_t random_word()
{
    return (uint32_t)dice_bits(&world.dice);
}

static void random_bytes(void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) ((uint8_t *)bytes)[i] = (uint8_t)random_word();
}

static struct wire *any_wire()
{
    return &world.wires[below(world.weather.wire_count)];
}

static struct node *any_node()
{
    return &world.nodes[below(world.weather.node_count)];
}

/* The steps. Each is given a node that is up, and returns false if it had nothing to do. */

static bool commit(struct node *node)
{
    return node_wake(node, store_advance_batch(&node->store));
}

static bool answer(struct node *node)
{
    return node_wake(node, store_answer_question(&node->store));
}

static bool think(struct node *node)
{
    return node_wake(node, node_finish_thought(node));
}

static bool hear(struct node *node)
{
    return node_wake(node, cluster_tell_news(&node->store));
}

static bool beat(struct node *node)
{
    return node_wake(node, cluster_beat(&node->store));
}

static bool bury(struct node *)
{
    return cluster_bury_a_node();
}

/* Gives each of the node's wires a chance, from a random one on, until one acts. */
static bool on_a_wire(struct node *node, bool (*act)(struct wire *wire))
{
    for (uint32_t first = below(WIRES_MAX), i = 0; i < WIRES_MAX; i++) {
        struct wire *wire = &world.wires[(first + i) % WIRES_MAX];
        if (wire->node == node && act(wire)) return true;
    }
    return false;
}

static bool deliver(struct node *node)
{
    return on_a_wire(node, wire_deliver);
}

static bool drain(struct node *node)
{
    return on_a_wire(node, wire_drain);
}

static bool play(struct node *node)
{
    struct wire *wire = any_wire();
    if (wire->is_ending) return false;
    if (wire->node) return player_act(wire);
    player_arrive(wire, node);
    return true;
}

static bool tick(struct node *)
{
    world.now_ms += 1 + below(40);
    return true;
}

static bool stall(struct node *)
{
    world.now_ms += below(one_in(50) ? 2 * (uint32_t)CN_WEEK_MS : one_in(8) ? 400'000 : 5000);
    return true;
}

static bool disconnect(struct node *node)
{
    struct wire *wire = any_wire();
    if (wire->node != node) return false;
    if (wire->kind != WIRE_MESSAGES && one_in(2))
        wire->is_ending = true;
    else
        wire_cut(wire);
    return true;
}

static bool crash(struct node *node)
{
    if (!cluster_has_spare_numbers()) return false;
    tally.crashes++;
    node_kill(node);
    return true;
}

static bool shut_down(struct node *node)
{
    if (!cluster_has_spare_numbers()) return false;
    trace("node %d is told to shut down", (int)node->store.number);
    hub_drain(&node->hub);
    return node_wake(node, true);
}

static bool lose_touch(struct node *node)
{
    if (!world.weather.is_shared) return false;
    if (cluster_has_spare_numbers() && one_in(4))
        cluster_revoke_lease(node->store.number);
    else
        cluster_deafen(&node->store);
    return true;
}

static bool pause_for_breath(struct node *)
{
    world_settle();
    return true;
}

/* Chores finish what is pending. Mishaps are left out of some worlds, to let games run longer. */
static const struct {
    bool (*take)(struct node *node);
    uint32_t weight;
    enum { CHORE, ROUTINE, MISHAP } sort;
} steps[] = {
    {node_turn, 3000, CHORE}, {deliver, 2500, CHORE},  {commit, 2500, CHORE},
    {hear, 1500, CHORE},      {drain, 300, CHORE},     {answer, 400, CHORE},
    {think, 300, CHORE},      {beat, 100, CHORE},      {bury, 20, CHORE},
    {play, 2000, ROUTINE},    {tick, 400, ROUTINE},    {pause_for_breath, 8, ROUTINE},
    {disconnect, 50, MISHAP}, {stall, 6, MISHAP},      {crash, 2, MISHAP},
    {shut_down, 1, MISHAP},   {lose_touch, 6, MISHAP},
};

static bool do_chores(struct node *node)
{
    bool has_acted = !node->is_up;
    if (!node->is_up) node_start(node);
    for (size_t i = 0; i < CN_COUNT_OF(steps) && node->is_up; i++)
        if (steps[i].sort == CHORE) has_acted |= steps[i].take(node);
    return has_acted;
}

void world_settle()
{
    trace("the world settles");
    world.is_calm = true;
    for (int rounds = 0, has_acted = true; has_acted; rounds++) {
        REQUIRE(rounds < SETTLE_ROUNDS_MAX, "the world does not settle");
        has_acted = false;
        for (uint32_t i = 0; i < world.weather.node_count; i++)
            has_acted |= do_chores(&world.nodes[i]);
    }
    audit_settled_world();
    world.is_calm = false;
}

struct weather fair_weather()
{
    return (struct weather){
        .node_count = 1,
        .wire_count = WIRES_MAX,
        .room_count = 1,
        .limits = {.connections = 1000,
                   .connections_per_address = 1000,
                   .rooms = 1000,
                   .memberships = 1000,
                   .memory_bytes = 1 << 30,
                   .disk_bytes = 1 << 30},
    };
}

static struct weather any_weather(struct dice *dice)
{
    struct weather weather = fair_weather();
    weather.is_shared = dice_one_in(dice, 2);
    if (weather.is_shared) weather.node_count += dice_below(dice, NODES_MAX);
    weather.wire_count = 2 + dice_below(dice, WIRES_MAX - 1);
    weather.room_count += dice_below(dice, 6);
    weather.whim_odds = 1 + dice_below(dice, 3) * 8;
    weather.blocking_odds = dice_below(dice, 3) * 10;
    weather.commit_failure_odds = dice_below(dice, 3) * 50;
    if (dice_one_in(dice, 10)) weather.flood_odds = 1000;
    if (dice_one_in(dice, 10)) weather.password = "sesame";

    struct limits *limits = &weather.limits;
    limits->lifted = dice_one_in(dice, 4);
    if (dice_one_in(dice, 10)) limits->memory_bytes = 60'000;
    if (dice_one_in(dice, 10)) {
        limits->connections = 6;
        limits->connections_per_address = limits->rooms = 3;
        limits->memberships = 2;
    }
    return weather;
}

void world_begin(uint64_t seed, const struct weather *weather)
{
    static randombytes_implementation from_dice = {.random = random_word, .buf = random_bytes};
    randombytes_set_implementation(&from_dice);
    REQUIRE(sodium_init() >= 0, "libsodium cannot start");
    world =
        (struct world){.dice = {seed}, .now_ms = INT64_C(1'700'000'000'000), .weather = *weather};
    world_settle();
}

static int64_t next_deadline_ms()
{
    int64_t due_ms = cluster_next_due_ms();
    FOR_EACH_NODE (node) due_ms = CN_MIN(due_ms, node->wakes_at_ms);
    return due_ms;
}

void world_end()
{
    world_settle();
    for (struct wire *wire = world.wires; wire < world.wires + WIRES_MAX; wire++)
        if (wire->node) wire_cut(wire);
    world_settle();
    for (int64_t due_ms; (due_ms = next_deadline_ms()) != CN_NEVER; world_settle())
        world.now_ms = due_ms;

    FOR_EACH_LIVE (record) fail_run("%s never closed", record->room.charter.name);
    FOR_EACH_NODE (node) {
        audit_nothing_left(node);
        node_kill(node);
    }
    ledger_finish(&world.ledger);
}

/* `ceilings` has the running total of the steps' weights. */
static bool take_any_step(const uint32_t ceilings[CN_COUNT_OF(steps)])
{
    struct node *node = any_node();
    if (!node->is_up) {
        if (!one_in(50)) return false;
        node_start(node);
        return true;
    }
    uint32_t roll = below(ceilings[CN_COUNT_OF(steps) - 1]);
    size_t chosen = 0;
    while (ceilings[chosen] <= roll) chosen++;
    return steps[chosen].take(node);
}

uint64_t world_run(uint64_t seed)
{
    struct dice dice = {seed};
    struct weather weather = any_weather(&dice);
    world_begin(dice_bits(&dice), &weather);

    /* Each world has its own slow parts and its own troubles. */
    uint32_t ceilings[CN_COUNT_OF(steps)], total = 0;
    for (size_t i = 0; i < CN_COUNT_OF(steps); i++) {
        uint32_t factor = steps[i].sort == MISHAP ? 4 * below(3) : one_in(6) ? 1 : 4;
        ceilings[i] = total += steps[i].weight * factor;
    }
    for (int taken = 0; taken < WORLD_STEPS;) taken += take_any_step(ceilings);
    tally.steps += WORLD_STEPS;
    world_end();
    return world.digest;
}
