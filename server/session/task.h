/* A request, from when it is read until it is answered. */
#ifndef SERVER_SESSION_TASK_H
#define SERVER_SESSION_TASK_H
#include "server/lobby/replay.h"
#include "server/session/outbox.h"

struct task {
    struct session *session; /* Null if that went while the store had the task. */
    struct reply *reply;
    struct cn_request request;
    union {
        struct {
            struct command command;
            struct member *member;
            uint64_t seq; /* The room's, once the command has run. */
            struct cn_placement placement;
        };
        struct store_query query;
        struct replay *replay;
    };
};

/* Read a request into the task, and then pass it to task_run() or task_refuse(). */
struct task *task_create(struct session *session);
void task_destroy(struct task *task);

/* Its session is going, and wants no reply. */
void task_abandon(struct task *task);

/* Starts the session's `held_task`. */
void task_resume(struct session *session);

/* Each of these takes over the task, and sees that it gets one reply. */
void task_run(struct task *task);
void task_refuse(struct task *task, const struct cn_refusal *refusal);
void task_fail(struct task *task, enum cn_error error);
void task_answer(struct task *task, struct cn_reply *reply); /* It fills in the id. */

/* The same, with a reply that waits for the task's member to be told event `seq`. */
void task_answer_after(struct task *task, struct cn_reply *reply, enum gate gate);

void task_end_replay(struct task *task); /* Answers it, once the events have been sent. */

/* Takes a use of the allowance, or else refuses the task and returns false. */
bool task_is_allowed(struct task *task, struct allowance *allowance, enum rate rate);
#endif
