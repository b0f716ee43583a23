/* Who plays whom, and what came of it. No processes, sockets or clock. */
#ifndef CN_CLIENTS_ARENA_TOURNAMENT_H
#define CN_CLIENTS_ARENA_TOURNAMENT_H
#include "clients/arena/opening.h"
#include "clients/arena/options.h"
#include "core/room/event.h"

/* The ways to lose by not playing. */
enum cn_forfeit {
    CN_FORFEIT_NONE,
    CN_FORFEIT_TIME,
    CN_FORFEIT_ABANDON, /* Its connection ended, and its process did not. */
    CN_FORFEIT_NO_SHOW,
    CN_FORFEIT_CRASH, /* Its process ended first. */
    CN_FORFEIT_COUNT,
};

struct cn_game {
    uint64_t number;         /* From 1. */
    uint32_t bots[2];        /* Seat 1 first. */
    struct cn_game *partner; /* The same opening from the other side, or null. */
    uint32_t opening_count;
    struct cn_buffer moves; /* Of int64_t: the columns, from the opening's first. */
    uint32_t replays;       /* How often it was begun again. */

    bool is_scored;
    uint32_t winner;       /* A seat, or 0 for a draw. */
    enum cn_reason reason; /* Unless it was a forfeit. */
    enum cn_forfeit forfeit;
    int wait_status;    /* The loser's, after a crash. */
    char *loser_stderr; /* Printable. Null if it was beaten on the board, or wrote nothing. */
};

struct cn_score {
    uint64_t wins, draws, losses;
};

struct cn_standing {
    uint32_t bot;
    struct cn_score total, against[CN_BOTS_MAX];
    /* Its forfeits of each kind, and under CN_FORFEIT_NONE, resignations that left stderr. */
    uint64_t mishaps[CN_FORFEIT_COUNT];
    struct cn_pairs pairs;
};

struct cn_tournament {
    const struct cn_arena_options *options;
    struct cn_standing *standings; /* In the order of the options' bots. */
    struct cn_game **games;
    uint64_t planned, dealt, scored, replays;
    struct cn_dice dice;

    struct cn_pairs whole_pairs; /* The first bot's, for the sequential test. */
    double llr;
    enum cn_verdict verdict;
};

void cn_tournament_init(struct cn_tournament *tournament, const struct cn_arena_options *options);
void cn_tournament_finish(struct cn_tournament *tournament);

/* The next game to play, or null. Every two bots meet twice before any meet again, so that a
 * tournament that is cut short is still even. */
struct cn_game *cn_tournament_deal(struct cn_tournament *tournament);

/* Counts a game that has its winner, reason and forfeit. Games may end in any order. */
void cn_tournament_score(struct cn_tournament *tournament, struct cn_game *game);

/* Sets an unscored game back to its opening. False if that has been done too often already. */
bool cn_tournament_replay(struct cn_tournament *tournament, struct cn_game *game);

bool cn_tournament_is_over(const struct cn_tournament *tournament);

/* Fills in one standing for each bot, the best first. */
void cn_tournament_rank(const struct cn_tournament *tournament,
                        const struct cn_standing *ranked[CN_BOTS_MAX]);

uint64_t cn_score_games(const struct cn_score *score);
double cn_score_share(const struct cn_score *score); /* Of the points; one half with no games. */

static inline const int64_t *cn_game_moves(const struct cn_game *game)
{
    return (const int64_t *)game->moves.data;
}

static inline size_t cn_game_move_count(const struct cn_game *game)
{
    return game->moves.size / sizeof(int64_t);
}

/* The bot that lost a game which was not drawn. */
static inline uint32_t cn_game_loser(const struct cn_game *game)
{
    return game->bots[2 - game->winner];
}
#endif
