/* The engine on every kind of rule set. Its exact play is checked in test_engine_solver.c. */
#include "core/connectn_engine.h"
#include "core/engine/bits.h"
#include "tests/unit/unit.h"

constexpr int64_t COLUMN_MAX = (INT64_C(1) << 53) - 1;
#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define add_test_of_each_level(tests, test) \
    tcase_add_loop_test(tests, test, CN_LEVEL_EASY, CN_LEVEL_HARD + 1)

static const struct cn_shape classic = {.n = 4, .rows = 6, .cols = 7, .diagonals = true};
static const struct cn_shape endless = {.n = 4, .diagonals = true};
static const uint32_t two_players[] = {1, 2, 1};

static struct cn_engine *engine;

static void create_engine()
{
    engine = cn_engine_create();
    ck_assert_ptr_nonnull(engine);
}

static void destroy_engine()
{
    cn_engine_destroy(engine);
}

static struct cn_search search_for(enum cn_level level, uint32_t budget_ms)
{
    return (struct cn_search){
        .level = level, .players = two_players, .player_count = 2, .budget_ms = budget_ms};
}

static int64_t choose(struct cn_board *board, const struct cn_search *search)
{
    uint32_t count = cn_board_count(board);
    int64_t col = 0;
    if (!cn_engine_choose(engine, board, search, &col)) ck_abort_msg("no move was found");
    if (cn_board_count(board) != count) ck_abort_msg("the board was changed");
    return col;
}

static void put(struct cn_board *board, int64_t col, uint32_t player)
{
    if (cn_board_insert(board, col, player) != CN_NO_WIN) ck_abort_msg("not a quiet move");
}

static bool wins(const struct cn_board *board, int64_t col, uint32_t player)
{
    struct cn_landing landing;
    return cn_board_peek(board, col, player, &landing) == CN_WIN;
}

static bool can_win(const struct cn_board *board, uint32_t player)
{
    for (uint32_t ply = 1; ply <= cn_board_count(board); ply++) {
        int64_t col = cn_board_piece(board, ply).cell.col;
        for (int64_t near = col - 1; near <= col + 1; near++) {
            if (near >= -COLUMN_MAX && near <= COLUMN_MAX && wins(board, near, player)) return true;
        }
    }
    return false;
}

static uint32_t roll(uint64_t *state, uint32_t sides)
{
    return (uint32_t)(cn_scramble((*state)++) % sides);
}

static struct cn_shape random_shape(uint64_t *state)
{
    static const uint32_t sizes[] = {0, 0, 1, 2, 3, 5, 6, 7, 15, 31, 32, 33, 70, 1'000'000};
    static const uint32_t lengths[] = {1, 2, 3, 3, 4, 4, 4, 5, 6, 8, 9, 12, 13, 1'000'000};
    struct cn_shape shape = {.n = lengths[roll(state, COUNT(lengths))]};
    shape.rows = sizes[roll(state, COUNT(sizes))];
    shape.cols = sizes[roll(state, COUNT(sizes))];
    shape.diagonals = roll(state, 2);
    return shape;
}

/* Random moves gather in a few places far apart, the ends of the number line among them. */
static int64_t random_column(uint64_t *state)
{
    static const int64_t places[] = {0, 0, 0, 20, 45, -1'000'000'000, -COLUMN_MAX, COLUMN_MAX - 4};
    int64_t place = places[roll(state, COUNT(places))];
    return place + roll(state, 5);
}

START_TEST(it_wins_or_blocks_under_any_rules)
{
    uint64_t state = (uint64_t)_i << 32;
    int urgent_moves = 0;
    for (int game = 0; game < 150; game++) {
        struct cn_shape shape = random_shape(&state);
        struct cn_board *board = cn_board_create_shaped(&shape, 1);
        static const uint32_t seat_counts[] = {2, 2, 2, 3, 5, 100};
        uint32_t seats = seat_counts[roll(&state, COUNT(seat_counts))];
        uint32_t players[100];
        for (uint32_t turn = 0; turn < 120 && !cn_board_is_full(board); turn++) {
            for (uint32_t i = 0; i < seats; i++) players[i] = (turn + i) % seats + 1;
            struct cn_search search = search_for(_i, roll(&state, 40) == 0);
            search.players = players;
            search.player_count = seats;
            int64_t col = choose(board, &search);
            ck_assert(col >= -COLUMN_MAX && col <= COLUMN_MAX);
            uint32_t urgent = can_win(board, players[0]) ? players[0] : players[1];
            if (can_win(board, urgent)) {
                ck_assert(wins(board, col, urgent));
                urgent_moves++;
            }
            ck_assert_int_ge(cn_board_insert(board, col, players[0]), CN_NO_WIN);
            if (roll(&state, 2)) {
                cn_board_undo(board);
                cn_board_insert(board, random_column(&state), players[0]);
            }
        }
        cn_board_destroy(board);
    }
    ck_assert_int_gt(urgent_moves, 500);
}
END_TEST

START_TEST(it_sees_both_ends_of_a_very_long_run)
{
    constexpr int N = 100'000;
    struct cn_board *board = cn_board_create(N);
    put(board, -1, 3);
    for (int col = 0; col < N - 1; col++) put(board, col, 2);
    struct cn_search search = search_for(_i, 0);
    ck_assert_int_eq(choose(board, &search), N - 1);

    for (int row = 0; row < N - 1; row++) put(board, -50, 1);
    for (int col = 0; col < N; col++) put(board, 1'000'000 + 2 * col, 2);
    ck_assert_int_eq(choose(board, &search), -50);
    cn_board_destroy(board);
}
END_TEST

/* The only pieces that matter are the oldest: a row of player 2's with a gap at column 1. */
START_TEST(it_finds_a_win_or_a_block_among_a_million_pieces)
{
    static const uint32_t lengths[] = {3, 4, 1000};
    struct cn_board *board = cn_board_create(lengths[_i]);
    put(board, 0, 2);
    for (uint32_t col = 2; col < lengths[_i]; col++) put(board, col, 2);
    for (int64_t i = 1; i <= 1'000'000; i++) put(board, -1000 * i, 1 + i % 2);

    for (enum cn_level level = CN_LEVEL_EASY; level <= CN_LEVEL_HARD; level++) {
        struct cn_search search = search_for(level, 0);
        ck_assert_int_eq(choose(board, &search), 1);
        search.players++;
        ck_assert_int_eq(choose(board, &search), 1);
    }
    cn_board_destroy(board);
}
END_TEST

START_TEST(it_refuses_a_game_of_one)
{
    struct cn_board *board = cn_board_create_shaped(&classic, 1);
    struct cn_search search = search_for(CN_LEVEL_HARD, 1);
    search.player_count = 1;
    int64_t col;
    ck_assert(!cn_engine_choose(engine, board, &search, &col));
    cn_board_destroy(board);
}
END_TEST

START_TEST(it_keeps_to_columns_that_json_can_name)
{
    for (int sign = -1; sign <= 1; sign += 2) {
        struct cn_board *board = cn_board_create_shaped(&endless, 1);
        put(board, sign * (COLUMN_MAX - 3), 2);
        for (int i = 0; i < 3; i++) put(board, sign * (COLUMN_MAX - i), 1);
        put(board, sign < 0 ? INT64_MIN : INT64_MAX, 2);
        struct cn_search search = search_for(_i, 1);
        int64_t col = choose(board, &search);
        ck_assert(col >= -COLUMN_MAX && col <= COLUMN_MAX);
        cn_board_destroy(board);
    }
}
END_TEST

START_TEST(it_finds_the_last_open_column_and_then_none)
{
    struct cn_board *board =
        cn_board_create_shaped(&(struct cn_shape){.n = 4, .rows = 1, .cols = 5000}, 1);
    for (int col = 1; col < 5000; col++) put(board, col, col % 2 + 1);
    struct cn_search search = search_for(_i, 1);
    int64_t col = choose(board, &search);
    ck_assert_int_eq(col, 0);
    put(board, col, 1);
    ck_assert(!cn_engine_choose(engine, board, &search, &col));
    cn_board_destroy(board);
}
END_TEST

/* Player 2 lacks only column 0 on the second row, and column 0 is empty. */
START_TEST(it_does_not_play_under_a_win)
{
    static const uint32_t lengths[] = {4, 12, 13, 40};
    for (int i = 0; i < COUNT(lengths); i++) {
        struct cn_board *board = cn_board_create(lengths[i]);
        int64_t last = lengths[i] - 1;
        for (int64_t col = last; col > 0; col--) {
            put(board, col, col == last ? 3 : 1);
            put(board, col, 2);
        }
        struct cn_search search = search_for(_i, 1);
        for (; search.seed < 20; search.seed++) ck_assert_int_ne(choose(board, &search), 0);
        cn_board_destroy(board);
    }
}
END_TEST

START_TEST(hard_goes_back_to_a_forced_win_far_from_the_last_move)
{
    struct cn_board *board = cn_board_create_shaped(&endless, 1);
    put(board, 0, 1);
    put(board, 5000, 2);
    put(board, 1, 1);
    put(board, -1'000'000'000, 2);
    struct cn_search search = search_for(CN_LEVEL_HARD, 2);
    int64_t col = choose(board, &search);
    ck_assert(col == -1 || col == 2);
    cn_board_destroy(board);
}
END_TEST

START_TEST(hard_sees_a_double_threat_coming_high_above_the_floor)
{
    struct cn_board *board = cn_board_create_shaped(&endless, 1);
    for (int col = 0; col < 8; col++) {
        for (int row = 0; row < 1000; row++) put(board, col, 3 + col * 1000 + row);
    }
    put(board, 3, 2);
    put(board, 4, 2);
    struct cn_search search = search_for(CN_LEVEL_HARD, 2);
    int64_t col = choose(board, &search);
    ck_assert(col == 2 || col == 5);
    cn_board_destroy(board);
}
END_TEST

/* A row that is left open at both ends cannot be blocked at the last moment. */
START_TEST(hard_stops_a_long_row_in_time)
{
    struct cn_board *board = cn_board_create((uint32_t)_i);
    struct cn_search search = search_for(CN_LEVEL_HARD, 1);
    int64_t left = 0, right = 1;
    for (int turn = 0; turn < 2 * _i; turn++) {
        int64_t col = cn_board_height(board, right) ? left-- : right++;
        if (cn_board_height(board, col)) break;
        ck_assert_int_eq(cn_board_insert(board, col, 2), CN_NO_WIN);
        if (cn_board_insert(board, choose(board, &search), 1) == CN_WIN) break;
    }
    cn_board_destroy(board);
}
END_TEST

/* The turns that player 1 needs to win, while the others drop their pieces far apart. */
static uint32_t turns_to_win(uint32_t n, uint32_t seats, struct cn_search search)
{
    struct cn_board *board = cn_board_create_shaped(&(struct cn_shape){n, .diagonals = true}, 1);
    uint32_t players[100], turns = 0;
    for (uint32_t i = 0; i < seats; i++) players[i] = i + 1;
    search.players = players;
    search.player_count = seats;
    do {
        for (uint32_t i = 1; i < seats; i++)
            put(board, 1000 * (int64_t)cn_board_count(board), i + 1);
    } while (++turns < 10 * n && cn_board_insert(board, choose(board, &search), 1) != CN_WIN);
    cn_board_destroy(board);
    return turns;
}

START_TEST(it_builds_its_own_run_while_the_others_scatter)
{
    static const uint32_t lengths[] = {3, 4, 5, 6, 13, 40}, seat_counts[] = {2, 4, 100};
    struct cn_search search = search_for(_i, 1);
    for (int i = 0; i < COUNT(lengths); i++) {
        for (search.seed = 0; search.seed < 9; search.seed++) {
            uint32_t seats = seat_counts[search.seed % COUNT(seat_counts)];
            ck_assert_uint_le(turns_to_win(lengths[i], seats, search), 5 * lengths[i]);
        }
    }
}
END_TEST

START_TEST(a_tower_does_not_hide_the_floor)
{
    struct cn_board *board = cn_board_create_shaped(&endless, 1);
    put(board, 3, 1);
    put(board, 4, 1);
    for (int row = 0; row < 100; row++) put(board, 0, 2 + row % 2);
    struct cn_search search = search_for(CN_LEVEL_HARD, 2);
    int64_t col = choose(board, &search);
    ck_assert(col == 2 || col == 5);
    cn_board_destroy(board);
}
END_TEST

/* Plays on from `board` to a result or to 150 pieces. Returns the winner, or 0. */
static uint32_t play_out(struct cn_board *board, const enum cn_level *levels, uint64_t seed)
{
    while (!cn_board_is_full(board) && cn_board_count(board) < 150) {
        uint32_t seat = cn_board_count(board) % 2;
        struct cn_search search = search_for(levels[seat], 1);
        search.players += seat;
        search.seed = seed;
        if (cn_board_insert(board, choose(board, &search), seat + 1) == CN_WIN) return seat + 1;
    }
    return 0;
}

START_TEST(a_level_beats_the_one_below)
{
    int won = 0;
    for (int game = 0; game < 40; game++) {
        struct cn_board *board = cn_board_create_shaped(game % 4 < 2 ? &endless : &classic, 1);
        uint32_t seat = game % 2;
        enum cn_level levels[2] = {_i - 1, _i - 1};
        levels[seat] = _i;
        won += play_out(board, levels, game) == seat + 1;
        cn_board_destroy(board);
    }
    ck_assert_int_ge(won, 32);
}
END_TEST

static uint64_t hash_of_game(const struct cn_shape *shape, enum cn_level level, uint64_t seed)
{
    struct cn_board *board = cn_board_create_shaped(shape, 0);
    play_out(board, (enum cn_level[]){level, level}, seed);
    uint64_t hash = 0;
    for (uint32_t ply = 1; ply <= cn_board_count(board); ply++) {
        hash = cn_scramble(hash + (uint64_t)cn_board_piece(board, ply).cell.col);
    }
    cn_board_destroy(board);
    return hash;
}

START_TEST(games_vary_but_a_seed_repeats_one_whatever_came_before)
{
    constexpr int GAMES = 8;
    uint64_t hashes[GAMES];
    for (int game = 0; game < GAMES; game++) {
        destroy_engine();
        create_engine();
        hashes[game] = hash_of_game(game % 2 ? &endless : &classic, _i, game);
    }
    int changes = 0;
    for (int game = GAMES - 1; game >= 0; game--) {
        ck_assert_uint_eq(hash_of_game(game % 2 ? &endless : &classic, _i, game), hashes[game]);
        changes += game >= 2 && hashes[game] != hashes[game - 2];
    }
    ck_assert_int_ge(changes, 4);
}
END_TEST

static bool count_down(void *polls_left)
{
    return --*(int *)polls_left <= 0;
}

/* Left alone, this budget would last for weeks. */
START_TEST(should_stop_ends_the_search)
{
    struct cn_board *board = cn_board_create_shaped(_i ? &endless : &classic, 1);
    int polls_left = 20;
    struct cn_search search = search_for(CN_LEVEL_HARD, UINT32_MAX);
    search.should_stop = count_down;
    search.context = &polls_left;
    put(board, choose(board, &search), 1);
    ck_assert_int_eq(polls_left, 0);
    cn_board_destroy(board);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, create_engine, destroy_engine);
    add_test_of_each_level(tests, it_wins_or_blocks_under_any_rules);
    add_test_of_each_level(tests, it_sees_both_ends_of_a_very_long_run);
    tcase_add_loop_test(tests, it_finds_a_win_or_a_block_among_a_million_pieces, 0, 3);
    tcase_add_test(tests, it_refuses_a_game_of_one);
    add_test_of_each_level(tests, it_keeps_to_columns_that_json_can_name);
    add_test_of_each_level(tests, it_finds_the_last_open_column_and_then_none);
    add_test_of_each_level(tests, it_does_not_play_under_a_win);
    tcase_add_test(tests, hard_goes_back_to_a_forced_win_far_from_the_last_move);
    tcase_add_test(tests, hard_sees_a_double_threat_coming_high_above_the_floor);
    tcase_add_loop_test(tests, hard_stops_a_long_row_in_time, 4, 50);
    tcase_add_loop_test(tests, it_builds_its_own_run_while_the_others_scatter, CN_LEVEL_NORMAL,
                        CN_LEVEL_HARD + 1);
    tcase_add_test(tests, a_tower_does_not_hide_the_floor);
    tcase_add_loop_test(tests, a_level_beats_the_one_below, CN_LEVEL_NORMAL, CN_LEVEL_HARD + 1);
    add_test_of_each_level(tests, games_vary_but_a_seed_repeats_one_whatever_came_before);
    tcase_add_loop_test(tests, should_stop_ends_the_search, 0, 2);
}
