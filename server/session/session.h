/* One connection, whatever carries it: who it is, which rooms it is in, and what it is owed. */
#ifndef SERVER_SESSION_SESSION_H
#define SERVER_SESSION_SESSION_H
#include "server/session/hub.h"
#include "server/session/outbox.h"
#include "server/session/transport.h"
#include "server/session/voice.h"

enum session_state : uint8_t {
    SESSION_OPEN,
    SESSION_ENDING,  /* It takes no more requests, and closes once it has been told all. */
    SESSION_CLOSING, /* It has said its last, and waits for the transport to destroy it. */
};

/* What a session's next request is held back for. */
enum session_wait : uint8_t {
    WAIT_NONE,
    WAIT_COMMANDS, /* Its earlier commands to be final, so that `held_task` can start. */
    WAIT_TASK,     /* The task that later ones depend on. */
};

struct session {
    struct hub *hub;
    const struct transport *transport;
    void *link;
    struct account *account;
    const struct voice *voice;
    void *voice_state;
    enum session_state state;
    bool has_chosen_voice;
    bool is_admitted; /* It gave the server's password, or none is needed. */
    uint32_t timeout_ms;
    char *name; /* From `hello`, or null. */

    struct cn_framer framer;
    struct cn_buffer unread;
    size_t unread_used;
    bool gets_messages, is_reading, has_input_ended;
    bool awaits_replies; /* For the voice, and besides any other wait. */
    enum backlog backlog;
    enum urgency urgency;
    enum session_wait wait;
    uint32_t unconfirmed; /* Commands that another node could still overturn. */
    uint32_t room_count;
    struct task *held_task;

    TAILQ_HEAD(, member) members;
    struct index rooms;
    struct match_cursor *match_cursor;

    struct outbox outbox;
    int64_t queued_at_ms;
    int64_t blocked_since_ms; /* 0 unless the peer is behind in reading. */

    int64_t opened_at_ms, heard_at_ms;
    struct timer deadline;
    TAILQ_ENTRY(session) hub_link, backlog_link, writer_link;
};

/* Queues a reply that waits for no event: these bytes, or the voice's words for a refusal. */
void session_say(struct session *session, struct cn_span text);
void session_refuse(struct session *session, const struct cn_refusal *refusal);

/* The voice's words for a reply. They are valid until the next call, for any session. */
struct cn_span session_word(struct session *session, const struct cn_reply *reply);
struct cn_span session_word_error(struct session *session, enum cn_error error, const char *room);

/* Reads no further line until every reply so far has been sent, and the voice has resumed. */
void session_await_replies(struct session *session);

void session_lose_rooms(struct session *session); /* As a lost connection does. */

/* Reads no more, gives up its rooms as a lost connection does, and closes once all is said. */
void session_end(struct session *session);

/* Closes now, with this error as its last line, or none for CN_OK. */
void session_dismiss(struct session *session, enum cn_error error);

void session_set_timeout(struct session *session, uint32_t timeout_ms);

/* For the hub. */
size_t session_flush(struct session *session,
                     size_t size_max); /* Returns how much of that it used. */
#endif
