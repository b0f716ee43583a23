#include "server/session/outbox.h"

#include <assert.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "protocol/event.h"
#include "server/session/session.h"
#include "server/session/task.h"

constexpr int REPLAYED_PER_TELLING = 64;
/* What an event counts for at least, since a voice may pass over many in silence. */
constexpr size_t EVENT_COST_BYTES = 32;
constexpr int REPLY_BYTES_PER_EFFORT = 128; /* Wording this much takes as long as an insert. */

void outbox_init(struct outbox *outbox)
{
    TAILQ_INIT(&outbox->replies);
    TAILQ_INIT(&outbox->news);
}

static void count_bytes(struct session *session, ptrdiff_t change)
{
    session->outbox.bytes += (size_t)change;
    account_add_memory(session->hub->context, session->account, change);
}

static bool has_task(const struct reply *reply)
{
    return reply->gate == GATE_TASK || reply->gate == GATE_REPLAY;
}

static void remove_reply(struct session *session, struct reply *reply)
{
    TAILQ_REMOVE(&session->outbox.replies, reply, link);
    assert(TAILQ_FIRST(&session->outbox.replies) != reply);
    count_bytes(session, -(ptrdiff_t)(sizeof *reply + reply->size));
    if (!has_task(reply) && reply->member) member_release(reply->member);
    if (reply->text) {
        session->outbox.answer_count--;
        free(reply->text);
    }
    free(reply);
}

void outbox_clear(struct session *session)
{
    struct reply *reply, *next;
    TAILQ_FOREACH_SAFE (reply, &session->outbox.replies, link, next) {
        if (has_task(reply)) task_abandon(reply->task);
        remove_reply(session, reply);
    }
}

struct reply *outbox_reserve(struct session *session, struct task *task)
{
    struct reply *reply = CN_NEW(struct reply, .gate = GATE_TASK, .task = task);
    TAILQ_INSERT_TAIL(&session->outbox.replies, reply, link);
    count_bytes(session, sizeof *reply);
    return reply;
}

static bool is_ready(const struct session *session, const struct reply *reply)
{
    if (has_task(reply)) return false;
    const struct member *member = reply->member;
    if (reply->gate == GATE_NONE || member->state == MEMBER_GONE) return true;

    bool is_durable = member->guest.table->durable.seq >= reply->seq;
    if (reply->gate == GATE_DURABLE) return is_durable || member->eviction;
    return member->cursor.seq >= reply->seq ||
           (reply->gate == GATE_POLITE && !is_durable && session->hub->lobby.is_failing);
}

/* A flood of moves that want no reply needs only one place. */
static bool merge_back(struct reply *reply, const struct member *member, uint64_t seq)
{
    struct reply *previous = TAILQ_PREV(reply, replies, link);
    if (!previous || previous->gate != GATE_POLITE || previous->text || previous->member != member)
        return false;
    previous->seq = seq;
    return true;
}

void outbox_settle(struct session *session, struct reply *reply, struct cn_span text,
                   enum gate gate, struct member *member, uint64_t seq)
{
    if (text.size == 0 &&
        (gate == GATE_NONE || (gate == GATE_POLITE && merge_back(reply, member, seq)))) {
        remove_reply(session, reply);
    } else {
        reply->gate = gate;
        reply->member = member ? member_hold(member) : nullptr;
        reply->seq = seq;
        reply->text = cn_clone(text.data, text.size);
        reply->size = (uint32_t)text.size;
        session->outbox.answer_count += text.size != 0;
        count_bytes(session, reply->size);
        session->hub->effort.spent += reply->size / REPLY_BYTES_PER_EFFORT;
    }
    /* A silent reply that is not ready will be seen to along with the news that it waits for. */
    const struct reply *first = TAILQ_FIRST(&session->outbox.replies);
    if (session->outbox.answer_count)
        hub_queue_output(session, URGENCY_PROMPT);
    else if (!first || is_ready(session, first))
        hub_queue_output(session, URGENCY_SOON);
}

void outbox_add(struct session *session, struct cn_span text, enum gate gate, struct member *member,
                uint64_t seq)
{
    outbox_settle(session, outbox_reserve(session, nullptr), text, gate, member, seq);
}

/* Returns how many events it sent. At their end, the reply becomes the task's answer. */
static size_t send_replayed(struct task *task, struct cn_buffer *out)
{
    for (size_t count = 0; count < REPLAYED_PER_TELLING; count++) {
        struct cn_event_space space;
        struct cn_event event;
        switch (replay_next(task->replay, &event, &space)) {
        case REPLAY_EVENT:
            cn_event_write(out, replay_room(task->replay), &event, CN_TELL_REPLAYED);
            break;
        case REPLAY_WAIT: return count;
        case REPLAY_END: task_end_replay(task); return count + 1;
        }
    }
    return REPLAYED_PER_TELLING;
}

bool outbox_fill(struct session *session, struct cn_buffer *out, size_t size_max)
{
    struct outbox *outbox = &session->outbox;
    for (size_t events = 0; out->size < size_max && events * EVENT_COST_BYTES < size_max;) {
        struct reply *reply = TAILQ_FIRST(&outbox->replies);
        if (reply && is_ready(session, reply)) {
            cn_buffer_add(out, reply->text, reply->size);
            if (reply->gate == GATE_DURABLE) member_open(reply->member);
            remove_reply(session, reply);
            continue;
        }
        struct member *member = TAILQ_FIRST(&outbox->news);
        bool is_awaited = reply && !has_task(reply) && reply->member == member;
        uint64_t until_seq = is_awaited ? reply->seq : UINT64_MAX;
        size_t replayed = reply && reply->gate == GATE_REPLAY ? send_replayed(reply->task, out) : 0;
        if (!member && !replayed) return false;
        events += replayed + (member ? member_tell(member, out, until_seq) : 0);
    }
    return true;
}
