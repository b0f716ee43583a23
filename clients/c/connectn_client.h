/* libconnectn-client: write one function, and play it on any ConnectN server.
 *
 *     static int64_t choose(const struct cn_turn *turn, void *context) { return 3; }
 *     int main(void) { return cn_play(&(struct cn_bot){.on_turn = choose}); }
 *
 * It connects, joins, mirrors the board, and rides out lost connections and server restarts. It
 * keeps no global state and handles no signal, so each thread may play a bot of its own. If memory
 * runs out, it aborts. */
#ifndef CONNECTN_CLIENT_H
#define CONNECTN_CLIENT_H
#include <connectn.h>
#include <signal.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CN_RESIGN INT64_MIN   /* In place of a column. */
#define CN_ENDLESS UINT32_MAX /* In place of a number of games. */

/* Pointers in a turn or an outcome are valid until the callback returns. */
struct cn_turn {
    /* Try moves on it freely: any that are left on it are taken back afterwards. */
    struct cn_board *board;
    uint32_t player;
    const uint32_t *players; /* Those still in the game, in turn order, you first. */
    uint32_t player_count;
    bool is_timed;
    bool is_per_move; /* Time that is not used now is not kept. */
    uint32_t time_left_ms, increment_ms;
};

enum cn_verdict { CN_LOST = -1, CN_DRAWN, CN_WON };

struct cn_outcome {
    enum cn_verdict verdict;
    uint32_t player;
    uint32_t winner;    /* 0 for a draw, or if the bot lost its seat while others played on. */
    const char *reason; /* The protocol's word, such as "win", "full" or "time". */
    const struct cn_board *board;
    const char *room, *record;
};

/* Only `on_turn` is needed. A setting that is NULL or 0 is taken from the environment variable
 * beside it, or else has the default. */
struct cn_bot {
    /* Returns a column or CN_RESIGN. An illegal column is reported, and resigns the game. It is
     * asked once for each turn, however often the connection is lost. */
    int64_t (*on_turn)(const struct cn_turn *turn, void *context);
    void (*on_end)(const struct cn_outcome *outcome, void *context);
    /* A line for a person, such as why cn_play() failed. By default it goes to standard error. */
    void (*on_notice)(const char *text, void *context);
    void *context;

    const char *host; /* CONNECTN_HOST; localhost. */
    uint16_t port;    /* CONNECTN_PORT; 4004, or 4005 with TLS. */
    const char *room; /* CONNECTN_ROOM; matchmaking. */
    const char *name; /* CONNECTN_NAME; the server picks one. */
    /* CONNECTN_PASSWORD. It is the server's if the server asks for one, and else the room's. */
    const char *password;
    const char *room_password; /* CONNECTN_ROOM_PASSWORD, for when both have one. */
    bool tls;                  /* CONNECTN_TLS. The certificate is always verified. */
    const char *ca_file;       /* CONNECTN_CA_FILE; the system's authorities. It turns `tls` on. */

    const char *rules;    /* A JSON object. A room that exists already must agree with it. */
    uint32_t games;       /* 1. More are rematches in a named room, and else new pairings. */
    uint32_t patience_ms; /* 300,000: how long to try for a server that has gone. */
    uint32_t silence_ms;  /* 10,000: how long a silent server is believed to be there. */
    /* Optional. Once a signal handler sets it, the bot gives up its seat and stops. */
    const volatile sig_atomic_t *stop;
};

/* Each is also a fitting exit status. */
enum cn_play_status { CN_PLAY_DONE, CN_PLAY_FAILED, CN_PLAY_BAD_SETTINGS, CN_PLAY_STOPPED };

/* Plays the games, and returns when they are over. */
CN_API enum cn_play_status cn_play(const struct cn_bot *bot);

#ifdef __cplusplus
}
#endif
#endif
