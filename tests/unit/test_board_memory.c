/* Fails each of the board's allocations in turn, and counts the bytes that it really holds. */
#include <limits.h>
#include <stddef.h>
#include <stdlib.h>

#include "tests/unit/unit.h"

union block_header {
    size_t bytes;
    max_align_t alignment;
};

static long allocations_until_failure = LONG_MAX;
static size_t bytes_held;

static void *test_realloc(void *block, size_t bytes)
{
    if (allocations_until_failure-- == 0) return nullptr;
    union block_header *header = block ? (union block_header *)block - 1 : nullptr;
    bytes_held += bytes - (header ? header->bytes : 0);
    union block_header *moved = realloc(header, sizeof *header + bytes);
    if (!moved) abort();
    moved->bytes = bytes;
    return moved + 1;
}

static void test_free(void *block)
{
    if (!block) return;
    union block_header *header = (union block_header *)block - 1;
    bytes_held -= header->bytes;
    free(header);
}

/* The board is compiled again here, so that only its own allocations fail, under any sanitizer. */
#define malloc(bytes) test_realloc(nullptr, bytes)
#define realloc test_realloc
#define free test_free
// NOLINTBEGIN(bugprone-suspicious-include)
#include "core/board/board.c"
#include "core/board/columns.c"
#include "core/board/history.c"
// NOLINTEND(bugprone-suspicious-include)

static const struct cn_shape test_shape = {.n = 3, .diagonals = true};

START_TEST(create_reports_no_memory)
{
    allocations_until_failure = 0;
    ck_assert_ptr_null(cn_board_create(4));
}
END_TEST

/* Fails the move's first allocation, then its next, until it lands. Counts the failures. */
static enum cn_result insist(struct cn_board *board, int64_t col, uint32_t player, int *failures)
{
    uint32_t count = cn_board_count(board), height = cn_board_height(board, col);
    /* What an attempt did allocate is kept, so from then on the next one is the second. */
    for (allocations_until_failure = 0;; allocations_until_failure = 1) {
        enum cn_result result = cn_board_insert(board, col, player);
        if (cn_board_bytes(board) != bytes_held) ck_abort_msg("cn_board_bytes() is wrong");
        if (result != CN_NO_MEMORY) return result;
        ck_assert_uint_eq(cn_board_count(board), count);
        ck_assert_uint_eq(cn_board_height(board, col), height);
        ++*failures;
    }
}

START_TEST(a_failed_move_leaves_the_board_as_it_was)
{
    /* A dense patch, and enough lone columns that the history must widen. */
    constexpr int MOVES = 140'000;
    static int64_t cols[MOVES];
    static enum cn_result results[MOVES];
    struct cn_board *board = cn_board_create_shaped(&test_shape, 1);
    allocations_until_failure = LONG_MAX;
    for (uint32_t i = 0; i < MOVES; i++) {
        cols[i] = i % 2 ? (int64_t)i * 1000003 : (int64_t)(i * 2654435761U >> 27);
        results[i] = cn_board_insert(board, cols[i], 1 + i % 3 / 2);
    }
    cn_board_destroy(board);
    long allocations = LONG_MAX - allocations_until_failure;

    board = cn_board_create_shaped(&test_shape, 1);
    int failures = 0;
    for (uint32_t i = 0; i < MOVES; i++) {
        if (insist(board, cols[i], 1 + i % 3 / 2, &failures) != results[i])
            ck_abort_msg("move %u has another result", i + 1);
    }
    ck_assert_int_eq(failures, allocations);

    allocations_until_failure = 0;
    for (uint32_t ply = MOVES; ply > 0; ply--) {
        if (cn_board_piece(board, ply).cell.col != cols[ply - 1] || !cn_board_undo(board))
            ck_abort_msg("move %u is lost", ply);
    }
    ck_assert_msg(allocations_until_failure == 0, "undo allocated");
    ck_assert_uint_eq(cn_board_bytes(board), bytes_held);
    cn_board_destroy(board);
    ck_assert_uint_eq(bytes_held, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, create_reports_no_memory);
    tcase_add_test(tests, a_failed_move_leaves_the_board_as_it_was);
}
