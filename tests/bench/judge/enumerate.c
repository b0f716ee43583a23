/* enumerate ROWS COLS N PLIES: plays out every game of two players through the library, with drop
 * and undo. For each ply from 0 it prints the distinct positions, and how many of them were just
 * won; then the number of games that end within PLIES moves. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/connectn.h"

constexpr int KEY_BITS = 64;
constexpr int SEEN_BITS = 23;
constexpr int SEEN_SLOTS = 1 << SEEN_BITS;

struct position {
    uint64_t key; /* 0 in a free slot. */
    uint64_t games;
};

struct search {
    struct cn_board *board;
    uint32_t plies;
    uint64_t positions[KEY_BITS], won[KEY_BITS];
    size_t seen_count;
    struct position seen[SEEN_SLOTS];
};

/* For each column, a 1 and then a bit a piece, read back from the board. */
static uint64_t key_of(const struct cn_board *board)
{
    const struct cn_shape *shape = cn_board_shape(board);
    uint64_t key = 0;
    for (int64_t col = 0; col < (int64_t)shape->cols; col++) {
        uint64_t bits = 1;
        for (uint32_t row = cn_board_height(board, col); row-- > 0;)
            bits = bits << 1 | (cn_board_at(board, col, row) - 1);
        key = key << (shape->rows + 1) | bits;
    }
    return key;
}

static struct position *slot_for(struct search *search, uint64_t key)
{
    size_t slot = key * UINT64_C(0x9e3779b97f4a7c15) >> (KEY_BITS - SEEN_BITS);
    while (search->seen[slot].key && search->seen[slot].key != key) slot = (slot + 1) % SEEN_SLOTS;
    return &search->seen[slot];
}

/* Returns the number of games that go through this position. */
static uint64_t visit(struct search *search, bool won)
{
    struct cn_board *board = search->board;
    uint64_t key = key_of(board);
    struct position *position = slot_for(search, key);
    if (position->key) return position->games;
    if (++search->seen_count == SEEN_SLOTS) errx(1, "too many positions");

    uint32_t ply = cn_board_count(board);
    search->positions[ply]++;
    search->won[ply] += won;
    *position = (struct position){key, .games = won || cn_board_is_full(board)};
    if (won || ply == search->plies) return position->games;

    for (int64_t col = 0; col < (int64_t)cn_board_shape(board)->cols; col++) {
        enum cn_result result = cn_board_insert(board, col, 1 + ply % 2);
        if (result == CN_COLUMN_FULL) continue;
        if (result < 0) errx(1, "%s", cn_result_text(result));
        position->games += visit(search, result == CN_WIN);
        cn_board_undo(board);
    }
    return position->games;
}

int main(int argc, char **argv)
{
    if (argc != 5) errx(2, "usage: enumerate ROWS COLS N PLIES");
    struct cn_shape shape = {
        .rows = (uint32_t)strtoul(argv[1], nullptr, 10),
        .cols = strtoull(argv[2], nullptr, 10),
        .n = (uint32_t)strtoul(argv[3], nullptr, 10),
        .diagonals = true,
    };
    static struct search search;
    search.plies = (uint32_t)strtoul(argv[4], nullptr, 10);
    if (!shape.rows || !shape.cols || shape.rows + 1ULL > KEY_BITS / shape.cols ||
        search.plies > shape.rows * shape.cols)
        errx(2, "(ROWS+1)*COLS must be at most %d, and PLIES at most ROWS*COLS", KEY_BITS);
    search.board = cn_board_create_shaped(&shape, 0);
    if (!search.board) errx(1, "cannot make the board");

    uint64_t games = visit(&search, false);
    for (uint32_t ply = 0; ply <= search.plies; ply++)
        printf("%" PRIu64 " %" PRIu64 "\n", search.positions[ply], search.won[ply]);
    printf("%" PRIu64 "\n", games);
    cn_board_destroy(search.board);
    return 0;
}
