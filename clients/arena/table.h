/* A table plays the tournament's games, one after another.
 *
 * It makes each room as a spectator, and starts the second bot only when the first has joined. So
 * it knows who holds which seat whatever names they give, and no clock runs until both are there.
 * From then on the server judges, and the table only takes notes. */
#ifndef CN_CLIENTS_ARENA_TABLE_H
#define CN_CLIENTS_ARENA_TABLE_H
#include "clients/arena/job.h"
#include "clients/arena/link.h"
#include "clients/arena/tournament.h"

/* What the tables share. */
struct cn_hall {
    struct cn_tournament tournament;
    char *path_variable;       /* PATH=..., for bots. */
    bool lingers[CN_BOTS_MAX]; /* The bot had to be stopped after its latest game. */
    void (*on_scored)(struct cn_hall *hall, const struct cn_game *game);
    /* A fault that is no bot's, after which the tournament cannot go on. */
    void (*on_failure)(struct cn_hall *hall, const char *what, const char *why);
};

enum cn_table_phase {
    CN_TABLE_IDLE,
    CN_TABLE_SETTING,  /* Waiting for the server to make the room. */
    CN_TABLE_SEATING,  /* Waiting for a bot to join. */
    CN_TABLE_PLAYING,  /* Waiting for the end. */
    CN_TABLE_CLEARING, /* The game has its result; waiting for the bots to exit. */
    CN_TABLE_CLOSED,
};

struct cn_chair {
    struct cn_table *table;
    struct cn_job job;
    uv_timer_t timer; /* For its bot to join, and later to exit. */
    bool is_away;
    bool is_leaving; /* It was given time to exit. */
};

struct cn_table {
    struct cn_hall *hall;
    int port;
    struct cn_link link;
    struct cn_chair chairs[2];

    enum cn_table_phase phase;
    struct cn_game *game;
    char room[48];
    uint32_t awaited;      /* While seating, the seat whose bot was started last. */
    int64_t flag_falls_ms; /* When the turn's time is up, by the server's clock. */
    bool is_in_doubt;      /* The game was lost on time while the server was held up. */
};

/* `table` must be zeroed. As with jobs: open, close, let the loop end, and finish. */
void cn_table_open(struct cn_table *table, struct cn_hall *hall, uv_loop_t *loop);
void cn_table_start(struct cn_table *table, int port);
void cn_table_close(struct cn_table *table); /* A game in progress goes unscored. */
void cn_table_finish(struct cn_table *table);
#endif
