/* A room is its log: the stored form, loading, seeking and rewinding, on seeded random play. */
#include <stdlib.h>

#include "core/room/referee.h"
#include "tests/support/dice.h"
#include "tests/support/portrait.h"
#include "tests/unit/unit.h"

constexpr int SEEDS = 300;
constexpr int WISHES = 200;

struct game {
    struct cn_room room;
    struct cn_log log;
    struct cn_referee referee;
    struct dice dice;
};

static void finish_game(struct game *game)
{
    cn_room_finish(&game->room);
    cn_log_finish(&game->log);
}

static void begin_game(struct game *game, const struct cn_charter *charter)
{
    *game = (struct game){.referee = {&game->room, &game->log, 1'700'000'000'000}};
    cn_referee_create(&game->referee, charter);
}

static void begin_random_game(struct game *game, uint64_t seed)
{
    static const int64_t opening[] = {1, 0};
    struct dice dice = {seed};
    struct cn_charter charter = {"r", "record", .rules = cn_default_rules};
    charter.has_password = dice_one_in(&dice, 2);
    struct cn_rules *rules = &charter.rules;
    rules->n = 2 + dice_below(&dice, 3);
    rules->grace_ms = dice_below(&dice, 3) * 1000;
    if (dice_one_in(&dice, 2)) rules->rows = rules->cols = 4;
    if (dice_one_in(&dice, 4)) rules->max_moves = 12;
    if (dice_one_in(&dice, 5)) {
        rules->mode = CN_MODE_OPEN;
    } else {
        rules->seats = 2 + dice_below(&dice, 3);
        rules->opening = opening;
        rules->opening_count = dice_below(&dice, 3);
        if (dice_one_in(&dice, 2))
            rules->clock = (struct cn_clock){2000, 10, dice_one_in(&dice, 2)};
    }
    begin_game(game, &charter);
    game->dice = dice;
}

static enum cn_error make_wish(struct game *game, const struct cn_seat *seat)
{
    const struct cn_referee *referee = &game->referee;
    struct dice *dice = &game->dice;
    uint32_t choice = dice_below(dice, 40);
    if (!seat || choice < 6) {
        struct cn_holder holder = {dice_one_in(dice, 8), dice_bits(dice), {{(uint8_t)choice}}};
        return cn_referee_seat(referee, nullptr, &holder);
    }
    if (choice < 24) {
        struct cn_move move = {.col = (int64_t)dice_below(dice, 6) - 1};
        uint32_t player = game->room.turn && choice > 7 ? game->room.turn : seat->player;
        return cn_referee_insert(referee, player, &move, &(struct cn_placement){});
    }
    if (choice < 35) return cn_referee_offer(referee, seat->player, dice_below(dice, 3));
    if (choice == 35) return cn_referee_resign(referee, seat->player);
    if (choice == 36) return cn_referee_chat(referee, seat->player, nullptr, "héllo");
    if (choice == 37)
        cn_referee_leave(referee, seat->player);
    else if (seat->presence == CN_STATUS_AWAY)
        cn_referee_return(referee, seat->player, 2);
    else
        cn_referee_lose(referee, seat->player);
    return CN_OK;
}

/* A running match has two players in or more, and one of them is on turn. */
static void check_turn(const struct cn_room *room)
{
    bool is_running = room->charter.rules.mode == CN_MODE_MATCH && room->phase == CN_PHASE_PLAYING;
    ck_assert(is_running == (room->turn != 0));
    if (!is_running) return;
    ck_assert(!cn_room_seat(room, room->turn)->out);
    ck_assert_uint_ne(cn_room_player_after(room, room->turn), room->turn);
}

static void play_randomly(struct game *game, uint32_t wishes)
{
    const struct cn_room *room = &game->room;
    while (wishes--) {
        game->referee.now_ms += dice_below(&game->dice, 200);
        cn_referee_expire(&game->referee);
        uint64_t seq = room->seq;
        uint32_t place = dice_below(&game->dice, room->seat_count);
        if (make_wish(game, room->seat_count ? &room->seats[place] : nullptr) != CN_OK)
            ck_assert_uint_eq(room->seq, seq);
        check_turn(room);
    }
}

static void assert_same_room(const struct cn_room *a, const struct cn_room *b)
{
    char *first = portray(a, true), *second = portray(b, true);
    ck_assert_str_eq(first, second);
    free(first);
    free(second);
}

static bool load(struct game *game, const char *bytes, size_t size)
{
    *game = (struct game){};
    return cn_room_load(&game->room, &game->log, bytes, size);
}

static void assert_log_rebuilds_room(const struct game *game)
{
    struct game copy;
    ck_assert(load(&copy, game->log.bytes.data, game->log.bytes.size));
    assert_same_room(&game->room, &copy.room);
    finish_game(&copy);
}

START_TEST(loading_a_log_rebuilds_its_room)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct game game;
        begin_random_game(&game, seed);
        for (int stretch = 0; stretch < 4; stretch++) {
            play_randomly(&game, WISHES / 4);
            assert_log_rebuilds_room(&game);
        }
        finish_game(&game);
    }
}

START_TEST(every_kind_of_event_packs_again_to_the_same_bytes)
{
    unsigned kinds = 0;
    for (uint64_t seed = 0; seed < SEEDS / 10; seed++) {
        struct game game;
        begin_random_game(&game, seed);
        play_randomly(&game, WISHES);
        cn_referee_close(&game.referee);

        struct cn_buffer again = {};
        struct cn_event_space space;
        for (struct cn_position position = {}; position.seq < game.log.seq;) {
            struct cn_event event;
            cn_log_read(&game.log, &position, &event, &space);
            cn_event_pack(&again, &event);
            kinds |= 1U << event.kind;
        }
        ck_assert_uint_eq(again.size, game.log.bytes.size);
        ck_assert_mem_eq(again.data, game.log.bytes.data, again.size);
        cn_buffer_finish(&again);
        finish_game(&game);
    }
    ck_assert_uint_eq(kinds, (2U << CN_EVENT_CLOSED) - 1);
}

START_TEST(a_rewound_room_is_as_it_was_and_plays_on)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct game game;
        struct cn_mirror mirror = {};
        begin_random_game(&game, seed);
        for (int round = 0; round < 5; round++) {
            play_randomly(&game, dice_below(&game.dice, 30));
            cn_mirror_advance(&mirror, &game.log, game.log.seq);
            play_randomly(&game, dice_below(&game.dice, 30));
            cn_room_rewind(&game.room, &game.log, &mirror);
            assert_same_room(&game.room, &mirror.room);
        }
        assert_log_rebuilds_room(&game);
        cn_room_finish(&mirror.room);
        finish_game(&game);
    }
}

START_TEST(rewinding_to_the_start_leaves_an_empty_room)
{
    struct game game;
    begin_random_game(&game, 1);
    play_randomly(&game, WISHES);
    cn_room_rewind(&game.room, &game.log, &(struct cn_mirror){});
    ck_assert(game.room.seq == 0 && game.log.seq == 0 && !game.room.board);
}

START_TEST(seeking_agrees_with_reading_on_even_after_a_truncation)
{
    struct game game;
    begin_random_game(&game, 1);
    const struct cn_log *log = &game.log;
    for (int round = 0; round < 2; round++) {
        struct cn_event event = {.kind = CN_EVENT_CHAT, .chat = {"a", round ? "longer" : "b"}};
        while ((event.seq = log->seq + 1) < 3100) cn_log_append(&game.log, &event);
        for (struct cn_position at = {}; at.seq < log->seq; cn_log_skip(log, &at))
            ck_assert_uint_eq(cn_log_seek(log, at.seq).offset, at.offset);
        cn_log_truncate(&game.log, cn_log_seek(log, 1024));
    }
    finish_game(&game);
}

START_TEST(a_log_cut_anywhere_loads_its_whole_events)
{
    struct game game, copy;
    begin_random_game(&game, 2);
    play_randomly(&game, 40);
    struct cn_position next = {};
    for (size_t size = 0; size <= game.log.bytes.size; size++) {
        if (size > next.offset) cn_log_skip(&game.log, &next);
        ck_assert(load(&copy, game.log.bytes.data, size));
        ck_assert_uint_eq(copy.room.seq, next.seq - (size < next.offset));
        finish_game(&copy);
    }
    finish_game(&game);
}

/* Each is refused in a three-seat match where 1 has played column 0, and 3 is out. */
static const struct cn_event impossible[] = {
    {CN_EVENT_MOVE, .player = 1, .move = {.ply = 2, .col = 1}},
    {CN_EVENT_MOVE, .player = 2, .move = {.ply = 3, .col = 1}},
    {CN_EVENT_MOVE, .player = 2, .move = {.ply = 2, .col = 0}},
    {CN_EVENT_MOVE, .player = 2, .move = {.ply = 2, .col = 1, .win = true}},
    {CN_EVENT_PLAYER, .player = 1, .seat = {CN_STATUS_JOINED, "taken"}},
    {CN_EVENT_PLAYER, .player = 4, .seat = {CN_STATUS_JOINED, "extra"}},
    {CN_EVENT_PLAYER, .player = 1, .seat = {CN_STATUS_LEFT, "still in"}},
    {CN_EVENT_PLAYER, .player = 3, .seat = {CN_STATUS_OUT, "twice"}},
    {CN_EVENT_START, .start = {.game = 2}},
    {CN_EVENT_OFFER, .player = 4},
    {CN_EVENT_OFFER, .player = 3, .offer = CN_OFFER_UNDO},
    {CN_EVENT_UNDO, .next = 1, .undo_ply = 1},
    {CN_EVENT_UNDO, .next = 3, .undo_ply = 0},
    {CN_EVENT_CLOSED, .clock_count = 1, .clocks = (const uint32_t[]){5}},
    {CN_EVENT_CREATED, .created = &(const struct cn_charter){"r", .rules = {.n = 1}}},
};

START_TEST(an_event_that_cannot_follow_changes_nothing)
{
    struct game game;
    struct cn_charter charter = {"r", .rules = cn_default_rules};
    charter.rules.seats = 3;
    begin_game(&game, &charter);
    for (int i = 0; i < 3; i++) cn_referee_seat(&game.referee, nullptr, &(struct cn_holder){});
    cn_referee_insert(&game.referee, 1, &(struct cn_move){}, &(struct cn_placement){});
    cn_referee_resign(&game.referee, 3);

    struct cn_event event = impossible[_i];
    event.seq = game.room.seq + 1;
    ck_assert(!cn_room_apply(&game.room, &event));
    assert_log_rebuilds_room(&game);
    finish_game(&game);
}

START_TEST(a_stored_room_name_that_would_need_escaping_is_damage)
{
    struct game game, copy;
    begin_game(&game, &(struct cn_charter){"name", .rules = cn_default_rules});
    struct cn_buffer *bytes = &game.log.bytes;
    ck_assert_ptr_nonnull(bytes->data);
    *(char *)memmem(bytes->data, bytes->size, "name", 4) = '"';
    ck_assert(!load(&copy, bytes->data, bytes->size));
    finish_game(&game);
}

START_TEST(numbers_survive_packing_at_every_width)
{
    struct cn_buffer out = {};
    for (int bits = 0; bits < 64; bits++) {
        cn_pack(&out, UINT64_MAX >> bits);
        cn_pack_signed(&out, INT64_MAX >> bits);
        cn_pack_signed(&out, -(INT64_MAX >> bits) - 1);
    }
    struct cn_unpacker in = {out.data, out.data + out.size};
    for (int bits = 0; bits < 64; bits++) {
        ck_assert_uint_eq(cn_unpack(&in, UINT64_MAX), UINT64_MAX >> bits);
        ck_assert_int_eq(cn_unpack_signed(&in), INT64_MAX >> bits);
        ck_assert_int_eq(cn_unpack_signed(&in), -(INT64_MAX >> bits) - 1);
    }
    ck_assert(!in.failed && in.at == in.end);
    ck_assert(cn_unpack(&in, UINT64_MAX) == 0 && in.failed);
    cn_buffer_finish(&out);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, loading_a_log_rebuilds_its_room);
    tcase_add_test(tests, every_kind_of_event_packs_again_to_the_same_bytes);
    tcase_add_test(tests, a_rewound_room_is_as_it_was_and_plays_on);
    tcase_add_test(tests, rewinding_to_the_start_leaves_an_empty_room);
    tcase_add_test(tests, seeking_agrees_with_reading_on_even_after_a_truncation);
    tcase_add_test(tests, a_log_cut_anywhere_loads_its_whole_events);
    tcase_add_loop_test(tests, an_event_that_cannot_follow_changes_nothing, 0,
                        CN_COUNT_OF(impossible));
    tcase_add_test(tests, a_stored_room_name_that_would_need_escaping_is_damage);
    tcase_add_test(tests, numbers_survive_packing_at_every_width);
}
