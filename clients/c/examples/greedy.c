/* Wins if it can, blocks if it must, and else plays at random. */
#include <connectn_client.h>
#include <stdio.h>
#include <stdlib.h>

static int64_t choose(const struct cn_turn *turn, void *)
{
    int64_t cols = (int64_t)cn_board_shape(turn->board)->cols;
    if (cols == 0) cols = 7 + (int64_t)cn_board_count(turn->board); /* Endless: stay near 0. */

    for (uint32_t i = 0; i < turn->player_count; i++)
        for (int64_t col = 0; col < cols; col++)
            if (cn_board_peek(turn->board, col, turn->players[i], nullptr) == CN_WIN) return col;

    int64_t col = random() % cols;
    while (cn_board_peek(turn->board, col, turn->player, nullptr) < 0) col = (col + 1) % cols;
    return col;
}

static void report(const struct cn_outcome *outcome, void *)
{
    puts(outcome->verdict == CN_WON ? "won" : outcome->verdict == CN_LOST ? "lost" : "drawn");
}

int main()
{
    return cn_play(&(struct cn_bot){.on_turn = choose, .on_end = report});
}
