#include "clients/arena/tournament.h"
#include "tests/unit/unit.h"

static struct cn_arena_options classic(uint32_t bot_count, uint32_t games)
{
    struct cn_arena_options options = {.bot_count = bot_count,
                                       .games = games,
                                       .asked.rules = cn_default_rules,
                                       .opening_moves = 4};
    options.asked.rules.rows = 6;
    options.asked.rules.cols = 7;
    return options;
}

static void score(struct cn_tournament *tournament, struct cn_game *game, uint32_t winner)
{
    game->winner = winner;
    cn_tournament_score(tournament, game);
}

START_TEST(every_two_bots_meet_as_often_as_asked_from_both_sides)
{
    constexpr int BOTS = 5;
    struct cn_arena_options options = classic(BOTS, _i);
    struct cn_tournament tournament;
    cn_tournament_init(&tournament, &options);
    int met[BOTS][BOTS] = {}, first_moves[BOTS] = {};
    for (struct cn_game *game; (game = cn_tournament_deal(&tournament));) {
        met[game->bots[0]][game->bots[1]]++;
        first_moves[game->bots[0]]++;
        if (!game->partner) continue;
        ck_assert_uint_eq(game->bots[0], game->partner->bots[1]);
        ck_assert_mem_eq(game->moves.data, game->partner->moves.data, 4 * sizeof(int64_t));
    }
    for (int a = 0; a < BOTS; a++) {
        ck_assert_int_eq(first_moves[a], _i * (BOTS - 1) / 2);
        for (int b = 0; b < a; b++) {
            ck_assert_int_eq(met[a][b] + met[b][a], _i);
            ck_assert_int_eq(CN_MIN(met[a][b], met[b][a]), _i / 2);
        }
    }
    cn_tournament_finish(&tournament);
}
END_TEST

START_TEST(games_are_paired_by_opening_in_whatever_order_they_end)
{
    struct cn_arena_options options = classic(2, 5);
    struct cn_tournament tournament;
    cn_tournament_init(&tournament, &options);
    while (cn_tournament_deal(&tournament)) continue;
    /* The first bot wins and loses, then wins and draws, then wins a game that has no partner. */
    const uint32_t winners[] = {1, 1, 1, 0, 1}, order[] = {2, 0, 4, 3, 1};
    for (int i = 0; i < 5; i++) {
        ck_assert(!cn_tournament_is_over(&tournament));
        score(&tournament, tournament.games[order[i]], winners[order[i]]);
    }
    ck_assert(cn_tournament_is_over(&tournament));
    const struct cn_pairs first = {{0, 0, 1, 1, 0.5}}, second = {{0.5, 1, 1, 0, 0}};
    for (int i = 0; i < CN_PAIR_OUTCOMES; i++) {
        ck_assert_double_eq(tournament.standings[0].pairs.count[i], first.count[i]);
        ck_assert_double_eq(tournament.standings[1].pairs.count[i], second.count[i]);
    }
    ck_assert_double_eq_tol(cn_score_share(&tournament.standings[0].against[1]), 0.7, 1e-9);
    cn_tournament_finish(&tournament);
}
END_TEST

static const struct {
    uint32_t n, rows, cols, max_moves;
} boards[] = {
    {4, 6, 7, 42}, {4, 0, 0, 1000}, {3, 0, 0, 1000},   {1, 0, 0, 1000}, {2, 2, 2, 1000},
    {3, 1, 3, 99}, {4, 0, 1, 1000}, {4, 0, 900, 1000}, {4, 6, 7, 3},    {50, 0, 0, 1000},
};

START_TEST(an_opening_is_legal_and_leaves_no_win_in_one)
{
    struct cn_rules rules = cn_default_rules;
    rules.n = boards[_i].n;
    rules.rows = boards[_i].rows;
    rules.cols = boards[_i].cols;
    rules.max_moves = boards[_i].max_moves;
    struct cn_dice dice = cn_dice_from_seed(7);
    for (uint32_t trial = 0; trial < 100; trial++) {
        int64_t opening[CN_OPENING_MAX];
        struct cn_rules drawn = rules;
        drawn.opening = opening;
        drawn.opening_count = cn_opening_draw(&rules, trial % 20, &dice, opening);
        ck_assert_int_eq(cn_rules_check(&drawn), CN_OK);
        if (rules.n == 50) ck_assert_uint_eq(drawn.opening_count, trial % 20);

        struct cn_board *board = cn_rules_board(&rules, 1);
        uint32_t ply = 0;
        for (; ply < drawn.opening_count; ply++) cn_board_insert(board, opening[ply], ply % 2 + 1);
        bool has_win = false;
        for (int64_t col = -20; ply > 0 && col < 900; col++)
            has_win |= cn_board_peek(board, col, ply % 2 + 1, nullptr) == CN_WIN;
        ck_assert(!has_win);
        cn_board_destroy(board);
    }
}
END_TEST

START_TEST(a_game_is_begun_again_from_its_opening_but_not_for_ever)
{
    struct cn_arena_options options = classic(2, 1);
    struct cn_tournament tournament;
    cn_tournament_init(&tournament, &options);
    struct cn_game *game = cn_tournament_deal(&tournament);
    for (int attempt = 1; attempt <= 3; attempt++) {
        cn_buffer_add(&game->moves, &(int64_t){3}, sizeof(int64_t));
        game->forfeit = CN_FORFEIT_TIME;
        bool stands = attempt == 3;
        ck_assert(cn_tournament_replay(&tournament, game) == !stands);
        ck_assert_uint_eq(cn_game_move_count(game), stands ? 5 : 4);
        ck_assert_int_eq(game->forfeit, stands ? CN_FORFEIT_TIME : CN_FORFEIT_NONE);
    }
    ck_assert_uint_eq(tournament.replays, 2);
    cn_tournament_finish(&tournament);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_two_bots_meet_as_often_as_asked_from_both_sides, 1, 6);
    tcase_add_test(tests, games_are_paired_by_opening_in_whatever_order_they_end);
    tcase_add_test(tests, a_game_is_begun_again_from_its_opening_but_not_for_ever);
    tcase_add_loop_test(tests, an_opening_is_legal_and_leaves_no_win_in_one, 0,
                        CN_COUNT_OF(boards));
}
