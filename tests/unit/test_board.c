/* The board's promises, one by one. test_board_model.c covers ordinary play at random. */
#include "core/board/columns.h"
#include "core/connectn.h"
#include "tests/unit/unit.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

static struct cn_board *create(struct cn_shape shape)
{
    struct cn_board *board = cn_board_create_shaped(&shape, 1);
    ck_assert_ptr_nonnull(board);
    return board;
}

/* Check logs every assertion that passes, which is too slow for a million moves. */
static void play(struct cn_board *board, int64_t col, uint32_t player, enum cn_result expected)
{
    enum cn_result result = cn_board_insert(board, col, player);
    if (result != expected) ck_abort_msg("column %lld: %s", (long long)col, cn_result_text(result));
}

static void expect_line(struct cn_board *board, int64_t col, uint32_t player, struct cn_cell first,
                        struct cn_cell last)
{
    struct cn_landing landing;
    ck_assert_int_eq(cn_board_drop(board, col, player, &landing), CN_WIN);
    ck_assert_int_eq(landing.line[0].col, first.col);
    ck_assert_uint_eq(landing.line[0].row, first.row);
    ck_assert_int_eq(landing.line[1].col, last.col);
    ck_assert_uint_eq(landing.line[1].row, last.row);
}

static const struct example {
    struct cn_shape shape;
    int count, winner;
    int moves[10][2];
} examples[] = {
    {{.n = 3}, 7, 0, {{0, 1}, {1, 2}, {1, 1}, {2, 2}, {-1, 1}, {2, 1}, {-1, 1}}},
    {{.n = 3}, 5, 4, {{0, 1}, {0, 1}, {5, 2}, {0, 1}, {5, 2}}},
    {{4, 6, 7, true}, 7, 7, {{3, 1}, {2, 2}, {3, 1}, {2, 2}, {3, 1}, {2, 2}, {3, 1}}},
    {{4, 6, 7, true},
     10,
     10,
     {{0, 2}, {1, 1}, {1, 2}, {2, 1}, {2, 1}, {2, 2}, {3, 1}, {3, 1}, {3, 1}, {3, 2}}},
};

START_TEST(examples_give_their_answers)
{
    const struct example *example = &examples[_i];
    struct cn_board *board = create(example->shape);
    for (int i = 0; i < example->count; i++) {
        play(board, example->moves[i][0], (uint32_t)example->moves[i][1],
             i + 1 == example->winner ? CN_WIN : CN_NO_WIN);
    }
    cn_board_destroy(board);
}
END_TEST

START_TEST(n_is_at_least_one)
{
    ck_assert_ptr_null(cn_board_create(0));
    struct cn_board *board = cn_board_create(1);
    expect_line(board, -9, 7, (struct cn_cell){-9, 0}, (struct cn_cell){-9, 0});
    cn_board_destroy(board);
    cn_board_destroy(nullptr);
}
END_TEST

START_TEST(refusals_change_nothing)
{
    struct cn_board *board = create((struct cn_shape){.n = 3, .rows = 1, .cols = 2});
    play(board, 0, CN_PLAYER_MAX, CN_NO_WIN);
    play(board, 0, 1, CN_COLUMN_FULL);
    play(board, -1, 1, CN_BAD_COLUMN);
    play(board, 2, 1, CN_BAD_COLUMN);
    play(board, 1, 0, CN_BAD_PLAYER);
    play(board, 1, CN_PLAYER_MAX + 1U, CN_BAD_PLAYER);
    ck_assert_uint_eq(cn_board_count(board), 1);
    ck_assert(!cn_board_is_full(board));
    play(board, 1, 1, CN_NO_WIN);
    ck_assert(cn_board_is_full(board));
    cn_board_destroy(board);
}
END_TEST

START_TEST(endless_boards_are_never_full)
{
    /* In the last, rows times columns is 2 modulo 2^64. */
    static const struct cn_shape shapes[] = {
        {.n = 3}, {.n = 3, .rows = 1}, {.n = 3, .cols = 2}, {3, 2, (UINT64_C(1) << 63) + 1, false}};
    struct cn_board *board = create(shapes[_i]);
    for (int col = 0; col < 2; col++) {
        ck_assert(!cn_board_is_full(board));
        play(board, col, 1, CN_NO_WIN);
    }
    ck_assert(!cn_board_is_full(board));
    cn_board_destroy(board);
}
END_TEST

START_TEST(the_ends_of_the_number_line_do_not_meet)
{
    struct cn_board *board = cn_board_create(2);
    play(board, INT64_MAX, 1, CN_NO_WIN);
    play(board, INT64_MIN, 1, CN_NO_WIN);
    expect_line(board, INT64_MAX - 1, 1, (struct cn_cell){INT64_MAX - 1, 0},
                (struct cn_cell){INT64_MAX, 0});
    expect_line(board, INT64_MIN + 1, 1, (struct cn_cell){INT64_MIN, 0},
                (struct cn_cell){INT64_MIN + 1, 0});
    cn_board_destroy(board);
}
END_TEST

/* Lengths, rows and column indices all pass 16 bits here. */
START_TEST(very_long_runs_join_and_part)
{
    constexpr int ARM = 70'000;
    constexpr int N = 2 * ARM + 1;
    struct cn_board *board = create((struct cn_shape){.n = N, .diagonals = _i});
    for (uint32_t row = 0; row < 2; row++) {
        for (int64_t col = 1; col <= ARM; col++) {
            play(board, col, 1, CN_NO_WIN);
            play(board, -col, 1, CN_NO_WIN);
        }
        expect_line(board, 0, 1, (struct cn_cell){-ARM, row}, (struct cn_cell){ARM, row});
        ck_assert(cn_board_undo(board));
        if (row == 0) ck_assert_int_eq(cn_board_peek(board, ARM + 1, 1, nullptr), CN_NO_WIN);
        expect_line(board, 0, 1, (struct cn_cell){-ARM, row}, (struct cn_cell){ARM, row});
    }
    for (uint32_t row = 2; row < N - 1; row++) play(board, 5, 1, CN_NO_WIN);
    expect_line(board, 5, 1, (struct cn_cell){5, 0}, (struct cn_cell){5, N - 1});

    ck_assert_int_eq(cn_board_piece(board, 4).cell.col, -2);
    ck_assert_uint_eq(cn_board_piece(board, cn_board_count(board)).cell.row, N - 1);
    while (cn_board_undo(board)) continue;
    ck_assert_uint_eq(cn_board_height(board, 5), 0);
    cn_board_destroy(board);
}
END_TEST

/* The longest runs that CN_PIECES_MAX pieces allow, on boards too large to build in a test. */
START_TEST(a_cell_holds_the_longest_runs)
{
    for (unsigned i = 0; i < 2 * 31; i++) {
        uint32_t row = (UINT32_C(1) << i / 2) - i % 2;
        uint32_t level = CN_PIECES_MAX / (row + 1), cell[CN_CELL_WORDS_MAX] = {};
        cn_cell_init(cell, CN_PLAYER_MAX, row);
        cn_cell_set_run(cell, row, CN_LEVEL, level);
        cn_cell_set_run(cell, row, CN_RISING, 65535);
        cn_cell_set_run(cell, row, CN_FALLING, 65534);
        ck_assert_uint_eq(cn_cell_beneath(cell, row), row);
        ck_assert_uint_eq(cn_cell_run(cell, row, CN_LEVEL), level);
        ck_assert_uint_eq(cn_cell_run(cell, row, CN_RISING), 65535);
        ck_assert_uint_eq(cn_cell_run(cell, row, CN_FALLING), 65534);
    }
}
END_TEST

START_TEST(memory_follows_the_pieces)
{
    constexpr int SIDE = 500;
    struct cn_board *board = create((struct cn_shape){SIDE + 1, 1'000'000, 1'000'000, true});
    ck_assert_uint_le(cn_board_bytes(board), 128);
    for (int i = 0; i < SIDE * SIDE; i++) play(board, i % SIDE, 1, CN_NO_WIN);
    ck_assert_uint_le(cn_board_bytes(board), 20 * SIDE * SIDE);
    cn_board_destroy(board);

    board = cn_board_create(4);
    for (int64_t i = 0; i < SIDE * SIDE; i++) play(board, i * 7919, 1, CN_NO_WIN);
    ck_assert_uint_le(cn_board_bytes(board), 70 * SIDE * SIDE);
    cn_board_destroy(board);
}
END_TEST

START_TEST(a_search_of_many_columns_does_not_grow)
{
    struct cn_board *board = cn_board_create(100);
    size_t bytes = 0;
    for (int64_t col = 0; col < 10'000; col++) {
        for (int i = 0; i < 30; i++) play(board, col * 3 + i % 2, 1, CN_NO_WIN);
        while (cn_board_undo(board)) continue;
        if (col == 0) bytes = cn_board_bytes(board);
    }
    ck_assert_uint_eq(cn_board_bytes(board), bytes);
    cn_board_destroy(board);
}
END_TEST

static int longest_chain(const struct cn_columns *columns)
{
    int longest = 0;
    for (size_t i = 0; i < columns->chain_count; i++) {
        int length = 0;
        for (uint32_t link = columns->chains[i]; link; length++)
            link = columns->items[link & columns->index_mask].next;
        if (length > longest) longest = length;
    }
    return longest;
}

/* Each stride puts every column in one chain of some common table: one indexed by low bits, by a
 * prime, by folded halves, or by a product with the golden ratio, whose inverse is the last. */
START_TEST(columns_chosen_to_collide_do_not)
{
    static const uint64_t strides[] = {1,     1 << 16,     (1 << 16) + 1,     UINT64_C(1) << 48,
                                       42043, 0x100000001, 0xf1de83e19937733d};
    for (int i = 0; i < COUNT(strides); i++) {
        struct cn_columns columns;
        cn_columns_init(&columns, CN_CELL_WORDS_MAX, (uint64_t)_i);
        for (uint64_t step = 0; step < 30'000; step++) {
            if (!cn_columns_push(&columns, (int64_t)(step * strides[i]))) ck_abort();
        }
        ck_assert_int_le(longest_chain(&columns), 10);
        for (uint64_t step = 30'000; step-- > 0;) {
            int64_t col = (int64_t)(step * strides[i]);
            bool found = cn_columns_find(&columns, col) == &columns.items[step];
            cn_columns_pop(&columns);
            if (!found || cn_columns_find(&columns, col)) ck_abort_msg("stride %d", i);
        }
        cn_columns_finish(&columns);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, examples_give_their_answers, 0, COUNT(examples));
    tcase_add_test(tests, n_is_at_least_one);
    tcase_add_test(tests, refusals_change_nothing);
    tcase_add_loop_test(tests, endless_boards_are_never_full, 0, 4);
    tcase_add_test(tests, the_ends_of_the_number_line_do_not_meet);
    tcase_add_loop_test(tests, very_long_runs_join_and_part, 0, 2);
    tcase_add_test(tests, a_cell_holds_the_longest_runs);
    tcase_add_test(tests, memory_follows_the_pieces);
    tcase_add_test(tests, a_search_of_many_columns_does_not_grow);
    tcase_add_loop_test(tests, columns_chosen_to_collide_do_not, 1, 5);
}
