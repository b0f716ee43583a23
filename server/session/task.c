#include "server/session/task.h"

#include <stdlib.h>

#include "core/base/memory.h"
#include "server/session/input.h"
#include "server/session/join.h"
#include "server/session/play.h"
#include "server/session/session.h"

constexpr int REQUEST_EFFORT = 8; /* How many inserts take as long as another request. */

struct task *task_create(struct session *session)
{
    struct task *task = cn_resize(nullptr, sizeof *task);
    task->session = session;
    task->reply = outbox_reserve(session, task);
    return task;
}

void task_destroy(struct task *task)
{
    cn_request_finish(&task->request);
    free(task);
}

void task_abandon(struct task *task)
{
    bool is_replay = task->reply->gate == GATE_REPLAY;
    if (is_replay) replay_destroy(task->replay);
    if (is_replay || task == task->session->held_task)
        task_destroy(task);
    else
        task->session = nullptr; /* The store has it, and will answer. */
}

static void settle(struct task *task, struct cn_reply *reply, enum gate gate, struct member *member,
                   uint64_t seq)
{
    struct session *session = task->session;
    if (session) {
        reply->id = task->request.id;
        outbox_settle(session, task->reply, session_word(session, reply), gate, member, seq);
    }
    task_destroy(task);
}

void task_answer(struct task *task, struct cn_reply *reply)
{
    settle(task, reply, GATE_NONE, nullptr, 0);
}

void task_answer_after(struct task *task, struct cn_reply *reply, enum gate gate)
{
    settle(task, reply, gate, task->member, task->seq);
}

void task_refuse(struct task *task, const struct cn_refusal *refusal)
{
    task_answer(task,
                &(struct cn_reply){CN_REPLY_ERROR, .room = task->request.room, .refusal = refusal});
}

void task_fail(struct task *task, enum cn_error error)
{
    struct cn_refusal refusal;
    cn_refuse(&refusal, error);
    task_refuse(task, &refusal);
}

static void succeed(struct task *task)
{
    task_answer(task, &(struct cn_reply){CN_REPLY_OK, .ok = {task->request.kind}});
}

bool task_is_allowed(struct task *task, struct allowance *allowance, enum rate rate)
{
    int64_t wait_ms = allowance_take(task->session->hub->context, allowance, rate);
    if (!wait_ms) return true;
    struct cn_refusal refusal;
    cn_refuse_for_now(&refusal, wait_ms);
    task_refuse(task, &refusal);
    return false;
}

static bool is_allowed_for_address(struct task *task, enum rate rate)
{
    return task_is_allowed(task, &task->session->account->allowances[rate], rate);
}

static void greet(struct task *task)
{
    struct session *session = task->session;
    const struct cn_request *hello = &task->request;
    struct cn_refusal refusal;
    if ((hello->password || !session->is_admitted) &&
        !hub_admits(session->hub, session->account, hello->password, &refusal)) {
        task_refuse(task, &refusal);
        return;
    }
    session->is_admitted = true;
    if (hello->name) {
        free(session->name);
        session->name = cn_clone_text(hello->name);
    }
    if (hello->timeout_ms) session_set_timeout(session, hello->timeout_ms);
    succeed(task);
}

static void on_listed(struct store_query *query)
{
    struct task *task = CN_CONTAINER_OF(query, struct task, query);
    struct cn_buffer rows = query->result;
    if (task->session) input_release(task->session);
    if (query->error)
        task_fail(task, query->error);
    else
        task_answer(task, &(struct cn_reply){CN_REPLY_ROOMS,
                                             .rooms = {cn_buffer_text(&rows), query->has_more}});
    cn_buffer_finish(&rows);
}

static void list_rooms(struct task *task)
{
    const struct cn_request *request = &task->request;
    task->query = (struct store_query){.done = on_listed};
    lobby_list(&task->session->hub->lobby, request->after_room ? request->after_room : "",
               request->limit, &task->query);
}

static void wake_for_replay(void *session)
{
    hub_queue_output(session, URGENCY_PROMPT);
}

static void begin_replay(struct task *task)
{
    struct session *session = task->session;
    task->replay =
        replay_create(&session->hub->lobby, task->request.record, wake_for_replay, session);
    task->reply->gate = GATE_REPLAY;
    wake_for_replay(session);
}

void task_end_replay(struct task *task)
{
    enum cn_error error = replay_error(task->replay);
    replay_destroy(task->replay);
    if (error)
        task_fail(task, error);
    else
        succeed(task);
}

void task_resume(struct session *session)
{
    struct task *task = session->held_task;
    session->held_task = nullptr;
    session->wait = WAIT_TASK;
    if (task->request.kind == CN_REQUEST_JOIN)
        join_begin(task);
    else
        list_rooms(task);
}

/* For a task that must see the outcome of the session's earlier requests, and none of its later. */
static void run_alone(struct task *task)
{
    struct session *session = task->session;
    session->held_task = task;
    session->wait = WAIT_COMMANDS;
    if (!session->unconfirmed) task_resume(session);
}

void task_run(struct task *task)
{
    struct session *session = task->session;
    enum cn_request_kind kind = task->request.kind;
    if (!session->is_admitted && kind != CN_REQUEST_HELLO) {
        task_fail(task, CN_ERR_UNAUTHORIZED);
        return;
    }
    if (kind != CN_REQUEST_INSERT) session->hub->effort.spent += REQUEST_EFFORT;

    switch (kind) {
    case CN_REQUEST_HELLO: greet(task); break;
    case CN_REQUEST_PING: task_answer(task, &(struct cn_reply){.kind = CN_REPLY_PONG}); break;
    case CN_REQUEST_JOIN:
        if (is_allowed_for_address(task, RATE_JOIN)) run_alone(task);
        break;
    case CN_REQUEST_ROOMS:
        if (is_allowed_for_address(task, RATE_LISTING)) run_alone(task);
        break;
    case CN_REQUEST_REPLAY:
        if (is_allowed_for_address(task, RATE_REPLAY)) begin_replay(task);
        break;
    default: play_begin(task); break;
    }
}
