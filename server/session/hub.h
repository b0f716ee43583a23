/* Every session, and the order in which they are served.
 *
 * A write costs far more than a move. So only those who are waiting for a line are written to at
 * once. The others queue, and while they do, more lines come to share their write. */
#ifndef SERVER_SESSION_HUB_H
#define SERVER_SESSION_HUB_H
#include "protocol/refusal.h"
#include "server/lobby/lobby.h"
#include "server/session/effort.h"
#include "server/session/line_cache.h"

struct session;
TAILQ_HEAD(sessions, session);

/* Why a session has something to write, by rising priority. */
enum urgency : uint8_t {
    URGENCY_NONE,
    URGENCY_BULK,   /* It is far behind, and gets what time is left. */
    URGENCY_SOON,   /* Nobody is waiting for it. */
    URGENCY_PROMPT, /* It hands over the turn, or answers a request. */
    URGENCY_COUNT,
};

/* How much input a session has that there was no time for. */
enum backlog : uint8_t { BACKLOG_NONE, BACKLOG_LONG, BACKLOG_SHORT, BACKLOG_COUNT };

struct hub {
    struct context *context;
    struct lobby lobby;
    bool has_password;
    struct cn_digest salt, password;

    struct sessions sessions;
    struct sessions backlogs[BACKLOG_COUNT];
    struct sessions writers[URGENCY_COUNT];
    struct effort effort;
    int64_t arrivals;        /* Of input, since the last turn. */
    uint32_t reads_unserved; /* Since the prompt writers were last served. */
    uint64_t commits_seen;   /* By the last turn. */

    struct cn_buffer output, reply; /* Scratch space. */
    struct line_cache *lines;

    bool is_draining;
    struct timer drain_deadline;
};

/* Takes over the store, and restores its rooms. `password` may be null. */
void hub_init(struct hub *hub, struct context *context, struct store *store,
              struct thinker *thinker, const char *password);
void hub_finish(struct hub *hub); /* Once every session is destroyed. */

/* Does a bounded share of all that is due. Call it before the loop waits, and wait no longer than
 * it says: in milliseconds, or -1 for no limit. */
int64_t hub_turn(struct hub *hub);

/* A transport may call this after each read, if it can be written to then. Every so often it hands
 * over the turns that are due, while their rooms are still in the cache. */
void hub_note_read(struct hub *hub);

/* Stops taking requests. Once those taken are committed, it dismisses every session. */
void hub_drain(struct hub *hub);
bool hub_is_drained(const struct hub *hub);

/* Whether `password`, which may be null, opens the server. Wrong ones count against `account`. */
bool hub_admits(struct hub *hub, struct account *account, const char *password,
                struct cn_refusal *refusal);

/* The same for any salted password, such as a room's. */
bool hub_check_guess(struct hub *hub, struct account *account, const char *guess,
                     const struct cn_digest *salt, const struct cn_digest *password,
                     enum cn_error if_wrong, struct cn_refusal *refusal);

/* For sessions. */
bool hub_has_time_for_input(struct hub *hub);
void hub_queue_input(struct session *session, enum backlog backlog);
void hub_queue_output(struct session *session, enum urgency urgency);
void hub_unqueue_output(struct session *session);
void hub_unqueue(struct session *session); /* From both. */
#endif
