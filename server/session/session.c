#include "server/session/session.h"

#include <stdlib.h>

#include "core/base/memory.h"
#include "server/base/log.h"
#include "server/session/input.h"
#include "server/session/play.h"

static struct context *context_of(const struct session *session)
{
    return session->hub->context;
}

struct cn_span session_word(struct session *session, const struct cn_reply *reply)
{
    struct cn_buffer *words = &session->hub->reply;
    words->size = 0;
    if (reply->kind == CN_REPLY_ERROR) context_of(session)->metrics.errors[reply->refusal->error]++;
    session->voice->reply(session, words, reply);
    return (struct cn_span){words->data, words->size};
}

struct cn_span session_word_error(struct session *session, enum cn_error error, const char *room)
{
    struct cn_refusal refusal;
    cn_refuse(&refusal, error);
    return session_word(session,
                        &(struct cn_reply){CN_REPLY_ERROR, .room = room, .refusal = &refusal});
}

void session_say(struct session *session, struct cn_span text)
{
    outbox_add(session, text, GATE_NONE, nullptr, 0);
}

void session_refuse(struct session *session, const struct cn_refusal *refusal)
{
    session_say(session,
                session_word(session, &(struct cn_reply){CN_REPLY_ERROR, .refusal = refusal}));
}

void session_await_replies(struct session *session)
{
    session->awaits_replies = true;
    input_review(session);
}

struct deadline {
    int64_t due_ms;
    enum cn_error error;
};

static void bring_forward(struct deadline *deadline, int64_t due_ms, enum cn_error error)
{
    if (due_ms < deadline->due_ms) *deadline = (struct deadline){due_ms, error};
}

static struct deadline first_deadline(const struct session *session)
{
    struct deadline first = {CN_NEVER, CN_OK};
    if (!session->is_admitted)
        bring_forward(&first, session->opened_at_ms + LOGIN_MS_MAX, CN_ERR_UNAUTHORIZED);
    if (session->blocked_since_ms)
        bring_forward(&first, session->blocked_since_ms + UNREAD_MS_MAX, CN_ERR_TOO_SLOW);
    if (session->timeout_ms && session->state == SESSION_OPEN) {
        /* A peer is not silent while it is the server that does not listen. */
        int64_t heard_ms = session->is_reading ? session->heard_at_ms : context_of(session)->now_ms;
        bring_forward(&first, heard_ms + session->timeout_ms + 1, CN_ERR_TIMED_OUT);
    }
    return first;
}

static void watch_deadlines(struct session *session)
{
    timer_set(&context_of(session)->timers, &session->deadline, first_deadline(session).due_ms);
}

static void on_deadline(struct timer *timer)
{
    struct session *session = CN_CONTAINER_OF(timer, struct session, deadline);
    struct deadline first = first_deadline(session);
    if (first.due_ms > context_of(session)->now_ms) {
        watch_deadlines(session);
        return;
    }
    if (first.error == CN_ERR_TOO_SLOW)
        log_abuse("%s stopped reading, and was disconnected", session->account->address);
    session_dismiss(session, first.error);
}

void session_set_timeout(struct session *session, uint32_t timeout_ms)
{
    session->timeout_ms = timeout_ms;
    watch_deadlines(session);
}

struct session *session_create(struct hub *hub, const struct transport *transport, void *link,
                               const struct sockaddr *peer)
{
    struct context *context = hub->context;
    context_update_time(context);
    struct session *session = CN_NEW(struct session, hub, transport, link, .voice = &json_voice,
                                     .is_admitted = !hub->has_password, .is_reading = true,
                                     .opened_at_ms = context->now_ms, .deadline = {on_deadline});
    TAILQ_INIT(&session->members);
    outbox_init(&session->outbox);
    TAILQ_INSERT_TAIL(&hub->sessions, session, hub_link);

    struct account *account = account_find(context, peer);
    enum cn_error error =
        hub->is_draining ? CN_ERR_SHUTTING_DOWN : limits_check_connection(context, account);
    if (error) {
        log_abuse("%s was turned away: %s", account->address, cn_error_message(error));
        session_dismiss(session, error);
        return session;
    }
    session->account = account;
    account_add_connections(context, account, 1);
    struct cn_reply welcome = {CN_REPLY_WELCOME, .needs_password = hub->has_password};
    session_say(session, session_word(session, &welcome));
    watch_deadlines(session);
    return session;
}

void session_lose_rooms(struct session *session)
{
    struct member *member;
    TAILQ_FOREACH (member, &session->members, link) {
        if (!member->by_room.key) continue;
        member_withdraw(member);
        play_lose(member->guest.table, member->player, member->ticket, member);
    }
}

static void drop_everything(struct session *session)
{
    session->state = SESSION_CLOSING;
    outbox_clear(session);
    session->wait = WAIT_NONE;
    session->awaits_replies = false;
    session->held_task = nullptr;
    session_lose_rooms(session);
    for (struct member *member; (member = TAILQ_FIRST(&session->members));) member_end(member);
    hub_unqueue(session);
    timer_clear(&context_of(session)->timers, &session->deadline);
}

void session_destroy(struct session *session)
{
    context_update_time(context_of(session));
    drop_everything(session);
    if (session->voice->finish) session->voice->finish(session);
    if (session->account) account_add_connections(context_of(session), session->account, -1);
    TAILQ_REMOVE(&session->hub->sessions, session, hub_link);
    cn_framer_finish(&session->framer);
    cn_buffer_finish(&session->unread);
    free(session->name);
    free(session);
}

void session_dismiss(struct session *session, enum cn_error error)
{
    if (session->state == SESSION_CLOSING) return;
    if (error)
        session->transport->write(session->link, session_word_error(session, error, nullptr));
    drop_everything(session);
    session->transport->close(session->link);
}

void session_end(struct session *session)
{
    if (session->state != SESSION_OPEN) return;
    session->state = SESSION_ENDING;
    session_lose_rooms(session);
    hub_queue_output(session, URGENCY_PROMPT);
}

void session_writable(struct session *session)
{
    session->blocked_since_ms = 0;
    hub_queue_output(session, URGENCY_SOON);
}

size_t session_flush(struct session *session, size_t size_max)
{
    if (session->blocked_since_ms || session->state == SESSION_CLOSING) return 0;
    struct cn_buffer *out = &session->hub->output;
    out->size = 0;
    bool has_more = outbox_fill(session, out, size_max);
    hub_unqueue_output(session);

    if (out->size &&
        !session->transport->write(session->link, (struct cn_span){out->data, out->size})) {
        session->blocked_since_ms = context_of(session)->now_ms;
        watch_deadlines(session);
    } else if (has_more) {
        hub_queue_output(session, URGENCY_BULK);
    } else if (session->state == SESSION_ENDING && TAILQ_EMPTY(&session->outbox.replies) &&
               TAILQ_EMPTY(&session->members)) {
        session_dismiss(session, CN_OK);
    }
    input_review(session);
    return has_more ? size_max : out->size;
}
