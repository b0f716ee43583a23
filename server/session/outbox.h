/* What a session has yet to be told: replies in the order of their requests, each behind the
 * events that it follows, and its members' events. */
#ifndef SERVER_SESSION_OUTBOX_H
#define SERVER_SESSION_OUTBOX_H
#include "protocol/reply.h"
#include "server/session/member.h"

struct task;

/* What a reply waits for. */
enum gate {
    GATE_NONE,
    GATE_TASK,    /* Its request to be decided. */
    GATE_DURABLE, /* Event `seq` to be durable. Sending it lets the member's events follow. */
    GATE_TOLD,    /* The member to be told event `seq`. */
    GATE_POLITE,  /* The same, but it promises nothing, so a failing store does not hold it up. */
    GATE_REPLAY,  /* The events of its task's replay to be sent. */
};

struct reply {
    TAILQ_ENTRY(reply) link;
    enum gate gate;
    uint32_t size;
    char *text; /* Null if it only keeps later replies in order. */
    union {
        struct task *task;
        struct member *member;
    };
    uint64_t seq;
};

struct outbox {
    TAILQ_HEAD(replies, reply) replies;
    TAILQ_HEAD(, member) news; /* Members that may have events to be told. */
    size_t bytes;              /* That the replies hold. */
    size_t answer_count;       /* Replies with text, which the peer is waiting for. */
};

void outbox_init(struct outbox *outbox);
void outbox_clear(struct session *session);

/* Keeps the next place, for the answer to a task. */
struct reply *outbox_reserve(struct session *session, struct task *task);

/* Fills a reserved place, which the caller must then forget. `member` may be null for GATE_NONE. */
void outbox_settle(struct session *session, struct reply *reply, struct cn_span text,
                   enum gate gate, struct member *member, uint64_t seq);

/* Both of those in one step. */
void outbox_add(struct session *session, struct cn_span text, enum gate gate, struct member *member,
                uint64_t seq);

/* Appends what is ready, until `out` passes `size_max`. True if it had to stop for that. */
bool outbox_fill(struct session *session, struct cn_buffer *out, size_t size_max);
#endif
