/* A bot's side of the conversation: the server's lines go in, and requests come out. It outlives
 * any one connection. No sockets or clock. */
#ifndef CN_CLIENTS_C_SESSION_H
#define CN_CLIENTS_C_SESSION_H
#include "clients/c/game.h"

/* What the caller does next, after sending what is in `out`. */
enum cn_step {
    CN_STEP_READ,
    CN_STEP_PAUSE,   /* Back off for at least `retry_ms`, and read on. */
    CN_STEP_RETRY,   /* Back off likewise because of `refusal`, and connect again. */
    CN_STEP_CONNECT, /* Connect again at once. */
    CN_STEP_DONE,
    CN_STEP_FAIL, /* The bot has been told why. */
};

enum cn_stage {
    CN_STAGE_GREETING,  /* Waiting for the welcome. */
    CN_STAGE_REPLAYING, /* Reading from the record what a join can no longer tell. */
    CN_STAGE_JOINING,   /* Waiting for `synced`. */
    CN_STAGE_SEATED,
};

struct cn_session {
    const struct cn_bot *bot;
    struct cn_buffer out;
    struct cn_buffer rules; /* As a member of a join, or empty. */
    enum cn_stage stage;
    uint32_t games_left;

    char *room, *record, *token; /* Null without a seat. */
    struct cn_game game;
    uint64_t chosen_seq; /* The turn that `chosen_col` is for. */
    int64_t chosen_col;

    bool has_login;  /* The server took the password, so it is not the room's. */
    bool has_synced; /* With this seat. Games that ended before that were not ours. */
    bool must_replay;
    bool must_act;

    uint32_t retry_ms;
    char refusal[512];
};

void cn_session_init(struct cn_session *session, const struct cn_bot *bot);
void cn_session_finish(struct cn_session *session);

void cn_session_connected(struct cn_session *session);
enum cn_step cn_session_read(struct cn_session *session, struct cn_span line);

/* Moves or offers a rematch, if that is due. Call it once every line that has come is read, so
 * that the bot never thinks about a position that has passed. */
void cn_session_act(struct cn_session *session);

void cn_session_ping(struct cn_session *session);
void cn_session_leave(struct cn_session *session);
#endif
