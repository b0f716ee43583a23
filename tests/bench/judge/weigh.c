/* weigh N ROWS COLS DIAGONALS < MOVES: plays lines of `col player` through the library, and prints
 * the bytes that the board then holds. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/connectn.h"

int main(int argc, char **argv)
{
    if (argc != 5) errx(2, "usage: weigh N ROWS COLS DIAGONALS < MOVES");
    struct cn_shape shape = {
        .n = (uint32_t)strtoul(argv[1], nullptr, 10),
        .rows = (uint32_t)strtoul(argv[2], nullptr, 10),
        .cols = strtoull(argv[3], nullptr, 10),
        .diagonals = argv[4][0] == '1',
    };
    struct cn_board *board = cn_board_create_shaped(&shape, 0);
    if (!board) errx(1, "cannot make the board");

    char line[64];
    while (fgets(line, sizeof line, stdin)) {
        char *rest;
        int64_t col = strtoll(line, &rest, 10);
        enum cn_result result = cn_board_insert(board, col, (uint32_t)strtoul(rest, nullptr, 10));
        if (result < 0) errx(1, "%s", cn_result_text(result));
    }
    printf("%zu\n", cn_board_bytes(board));
    cn_board_destroy(board);
    return 0;
}
