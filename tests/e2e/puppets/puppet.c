/* A bot on the C library that a test works through its standard input and output, like puppet.py.
 * Arguments: GAMES RULES SILENCE_MS PATIENCE_MS */
#include <connectn_client.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void print_moves(const struct cn_board *board)
{
    printf("\"moves\":[");
    for (uint32_t ply = 1; ply <= cn_board_count(board); ply++) {
        struct cn_piece piece = cn_board_piece(board, ply);
        printf("%s[%" PRId64 ",%" PRIu32 "]", ply > 1 ? "," : "", piece.cell.col, piece.player);
    }
    printf("]}\n");
    fflush(stdout);
}

static int64_t choose(const struct cn_turn *turn, void *)
{
    printf("{\"type\":\"turn\",\"players\":[");
    for (uint32_t i = 0; i < turn->player_count; i++)
        printf("%s%" PRIu32, i ? "," : "", turn->players[i]);
    printf("],\"ms\":%" PRId64 ",", turn->is_timed ? (int64_t)turn->time_left_ms : -1);
    print_moves(turn->board);
    cn_board_insert(turn->board, 0, turn->player); /* For the library to take back. */

    char order[32];
    if (!fgets(order, sizeof order, stdin) || order[0] == 'r') return CN_RESIGN;
    return strtoll(order, nullptr, 10);
}

static void report(const struct cn_outcome *outcome, void *)
{
    static const char *const verdicts[] = {"lost", "drawn", "won"};
    printf("{\"type\":\"%s\",\"reason\":\"%s\",\"winner\":%" PRIu32 ",",
           verdicts[outcome->verdict - CN_LOST], outcome->reason, outcome->winner);
    print_moves(outcome->board);
}

int main(int argc, char **argv)
{
    if (argc != 5) return EXIT_FAILURE;
    return cn_play(&(struct cn_bot){
        .on_turn = choose,
        .on_end = report,
        .games = (uint32_t)strtoul(argv[1], nullptr, 10),
        .rules = argv[2],
        .silence_ms = (uint32_t)strtoul(argv[3], nullptr, 10),
        .patience_ms = (uint32_t)strtoul(argv[4], nullptr, 10),
    });
}
