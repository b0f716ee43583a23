/* Scenes in the simulated world that are directed by hand, and tests of the simulation itself. */
#include "tests/sim/world.h"
#include "tests/unit/unit.h"

static struct node *const node = &world.nodes[0];
static struct wire *const mover = &world.wires[0], *const opponent = &world.wires[1],
                          *const newcomer = &world.wires[2];
static struct cn_buffer written;

static void join(struct wire *wire, const char *members)
{
    wire_connect(wire, node, WIRE_STREAM);
    player_ask(wire, (struct asked){CN_REQUEST_JOIN}, members);
}

/* The server does all that it can, but its store does nothing. */
static void run_without_the_store()
{
    while (wire_deliver(mover) || wire_deliver(opponent) || wire_deliver(newcomer) ||
           node_turn(node))
        continue;
}

/* A match in which the first move has been made, and is with the store. */
static void begin_with_a_held_move(bool is_shared)
{
    struct weather weather = fair_weather();
    weather.is_shared = is_shared;
    world_begin(1, &weather);
    join(mover, ",\"room\":\"r\"");
    world_settle();
    join(opponent, ",\"room\":\"r\"");
    wire_connect(newcomer, node, WIRE_STREAM);
    world_settle();

    mover->transcript = opponent->transcript = newcomer->transcript = &written;
    player_ask(mover, (struct asked){CN_REQUEST_INSERT, .col = 3}, ",\"col\":3");
    run_without_the_store();
    ck_assert_int_eq(node->store.stage, BATCH_TAKEN);
}

static void end_scene()
{
    world_end();
    cn_buffer_finish(&written);
}

START_TEST(a_store_that_holds_back_its_commits_has_nothing_sent_early)
{
    begin_with_a_held_move(_i);
    player_ask(mover, (struct asked){CN_REQUEST_PING}, "");
    player_ask(opponent, (struct asked){CN_REQUEST_INSERT, .col = 4}, ",\"col\":4");
    player_ask(newcomer, (struct asked){CN_REQUEST_JOIN}, ",\"room\":\"r\",\"spectate\":true");
    for (int second = 0; second < 60; second++, world.now_ms += 1000) run_without_the_store();
    ck_assert_str_eq(cn_buffer_text(&written), "");

    /* On disk is not enough: the server must also have been told so. */
    store_advance_batch(&node->store);
    run_without_the_store();
    ck_assert_str_eq(cn_buffer_text(&written), "");

    world_settle();
    ck_assert_ptr_nonnull(strstr(cn_buffer_text(&written), "\"ply\":2,\"player\":2,\"col\":4"));
    end_scene();
}

START_TEST(a_crash_loses_only_what_nobody_was_told)
{
    begin_with_a_held_move(_i);
    node_kill(node);
    world_settle();
    ck_assert_str_eq(cn_buffer_text(&written), "");
    const struct cn_room *room = &ledger_find_live("r")->room;
    ck_assert(cn_board_count(room->board) == 0 && room->turn == 1);
    ck_assert_int_eq(cn_room_seat(room, 1)->presence, CN_STATUS_AWAY);
    end_scene();
}

START_TEST(a_seed_repeats_its_world)
{
    for (uint64_t seed = 1; seed <= 4; seed++) {
        uint64_t digest = world_run(seed);
        ck_assert_uint_ne(world_run(seed + 100), digest);
        ck_assert_uint_eq(world_run(seed), digest);
    }
}

static bool has_no_zero(const uint64_t *counts, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (counts[i] == 0) return false;
    return true;
}

static bool has_reached_everything()
{
    return has_no_zero(tally.granted, CN_COUNT_OF(tally.granted)) &&
           has_no_zero(tally.events, CN_COUNT_OF(tally.events)) &&
           has_no_zero(tally.endings, CN_COUNT_OF(tally.endings)) && tally.crashes &&
           tally.lost_batches && tally.failed_commits && tally.lost_races;
}

START_TEST(a_million_steps_reach_every_request_event_ending_and_fault)
{
    for (uint64_t seed = 1; !has_reached_everything(); seed++) {
        ck_assert_uint_lt(tally.steps, 1'000'000);
        world_run(seed);
    }
}

void add_tests(TCase *tests)
{
    /* On a store of its own, and on a shared one. */
    tcase_add_loop_test(tests, a_store_that_holds_back_its_commits_has_nothing_sent_early, 0, 2);
    tcase_add_loop_test(tests, a_crash_loses_only_what_nobody_was_told, 0, 2);
    tcase_add_test(tests, a_seed_repeats_its_world);
    tcase_add_test(tests, a_million_steps_reach_every_request_event_ending_and_fault);
}
