/* Fills seven columns in turn, for GAMES games, on the C library. */
#include <connectn_client.h>
#include <stdlib.h>

static int64_t choose(const struct cn_turn *turn, void *)
{
    return cn_board_count(turn->board) % 7;
}

int main(int argc, char **argv)
{
    if (argc != 2) return EXIT_FAILURE;
    return cn_play(&(struct cn_bot){.on_turn = choose, .games = strtoul(argv[1], nullptr, 10)});
}
