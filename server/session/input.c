#include "server/session/input.h"

#include "core/base/memory.h"
#include "server/session/session.h"
#include "server/session/task.h"

constexpr size_t SHORT_INPUT_BYTES_MAX = 256; /* A request or two, as against a flood. */
/* What a session may do with short input, however busy the server is. */
constexpr int EFFORT_MIN = 16;
constexpr size_t UNREAD_BYTES_MAX = 32 << 10; /* At this, reading stops. */

static size_t unread_size(const struct session *session)
{
    return session->unread.size - session->unread_used;
}

static bool has_space_for_replies(const struct session *session)
{
    size_t bytes = session->outbox.bytes;
    if (bytes < REPLY_BYTES_SHORT_MAX) return true;
    return bytes < REPLY_BYTES_MAX && limits_check_memory(session->hub->context, session->account,
                                                          DEMAND_LARGE_ROOM, 0) == CN_OK;
}

static bool can_take_line(const struct session *session)
{
    return session->state == SESSION_OPEN && session->wait == WAIT_NONE &&
           !session->awaits_replies && !session->hub->is_draining &&
           session->unconfirmed < UNCONFIRMED_REQUESTS_MAX && has_space_for_replies(session);
}

static bool is_wait_over(const struct session *session)
{
    return (session->wait == WAIT_COMMANDS && !session->unconfirmed) ||
           (session->awaits_replies && TAILQ_EMPTY(&session->outbox.replies));
}

void input_review(struct session *session)
{
    bool has_input = unread_size(session) || session->has_input_ended;
    if (is_wait_over(session) || (has_input && can_take_line(session)))
        hub_queue_input(session, unread_size(session) > SHORT_INPUT_BYTES_MAX ? BACKLOG_LONG
                                                                              : BACKLOG_SHORT);
}

void input_release(struct session *session)
{
    session->wait = WAIT_NONE;
    input_review(session);
}

static void take_frame(struct session *session, struct cn_frame frame)
{
    const struct voice *voice = session->voice;
    bool is_line = frame.kind == CN_FRAME_LINE || frame.kind == CN_FRAME_TOO_LONG;
    session->hub->effort.spent++;
    if (is_line && !session->has_chosen_voice && cn_line_is_http(frame.text)) {
        session_dismiss(session, CN_ERR_HTTP_REQUEST);
        return;
    }
    switch (frame.kind) {
    case CN_FRAME_NONE: break;
    case CN_FRAME_LINE: voice->hear(session, frame.text); break;
    case CN_FRAME_TOO_LONG:
        session_say(session, session_word_error(session, CN_ERR_TOO_LONG, nullptr));
        break;
    case CN_FRAME_ANSWER: session_say(session, frame.text); break;
    case CN_FRAME_INTERRUPT:
        if (voice->interrupt) voice->interrupt(session);
        break;
    case CN_FRAME_HANG_UP:
        if (voice != &json_voice || !session->has_chosen_voice) session_end(session);
        break;
    }
}

static struct cn_frame message_frame(struct cn_span message)
{
    return (struct cn_frame){message.size > CN_LINE_BYTES_MAX ? CN_FRAME_TOO_LONG : CN_FRAME_LINE,
                             message};
}

/* Messages are kept each after its size. */
static struct cn_frame next_kept_message(struct cn_span *input)
{
    struct cn_span message = {.data = input->data + sizeof message.size};
    memcpy(&message.size, input->data, sizeof message.size);
    input->data = message.data + message.size;
    input->size -= sizeof message.size + message.size;
    return message_frame(message);
}

static void take_some(struct session *session, struct cn_span *input)
{
    struct hub *hub = session->hub;
    int64_t assured = hub->effort.spent + EFFORT_MIN;
    while (input->size && can_take_line(session) &&
           (hub->effort.spent < assured || hub_has_time_for_input(hub)))
        take_frame(session, session->gets_messages ? next_kept_message(input)
                                                   : cn_framer_next(&session->framer, input));
}

static void pace_reading(struct session *session)
{
    if (session->state == SESSION_CLOSING) return;
    bool should_read = unread_size(session) < UNREAD_BYTES_MAX;
    if (should_read != session->is_reading && !session->has_input_ended)
        session->transport->set_reading(session->link, should_read);
    session->is_reading = should_read;
    input_review(session);
}

static void keep(struct session *session, const void *bytes, size_t size)
{
    if (session->unread_used) cn_buffer_drop_front(&session->unread, session->unread_used);
    session->unread_used = 0;
    cn_buffer_add(&session->unread, bytes, size);
}

void session_expect_input(const struct session *session)
{
    CN_PREFETCH(session);
}

/* Returns false if the session wants no more input. */
static bool note_arrival(struct session *session)
{
    const struct member *likely_mover = TAILQ_FIRST(&session->members);
    if (likely_mover) {
        CN_PREFETCH(likely_mover);
        CN_PREFETCH(likely_mover->guest.table);
    }
    session->hub->arrivals++;
    context_update_time(session->hub->context);
    session->heard_at_ms = session->hub->context->now_ms;
    return session->state == SESSION_OPEN;
}

/* A flood takes its place behind the floods that are waiting. */
static bool may_go_at_once(struct session *session, bool is_flood)
{
    struct hub *hub = session->hub;
    return !unread_size(session) && (!is_flood || (TAILQ_EMPTY(&hub->backlogs[BACKLOG_LONG]) &&
                                                   hub_has_time_for_input(hub)));
}

void session_receive(struct session *session, struct cn_span bytes)
{
    if (!note_arrival(session)) return;
    if (may_go_at_once(session, bytes.size > SHORT_INPUT_BYTES_MAX)) take_some(session, &bytes);
    if (bytes.size == 0) return;
    keep(session, bytes.data, bytes.size);
    pace_reading(session);
}

void session_receive_message(struct session *session, struct cn_span message)
{
    int64_t last_heard_ms = session->heard_at_ms;
    if (!note_arrival(session)) return;
    session->gets_messages = session->has_chosen_voice = true;
    bool is_flood = message.size > SHORT_INPUT_BYTES_MAX || session->heard_at_ms == last_heard_ms;
    if (may_go_at_once(session, is_flood) && can_take_line(session)) {
        take_frame(session, message_frame(message));
        return;
    }
    keep(session, &message.size, sizeof message.size);
    keep(session, message.data, message.size);
    pace_reading(session);
}

void session_end_input(struct session *session)
{
    session->has_input_ended = true;
    input_review(session);
}

static void end_wait(struct session *session)
{
    if (session->wait == WAIT_COMMANDS) {
        task_resume(session);
        return;
    }
    session->awaits_replies = false;
    if (session->voice->resume) session->voice->resume(session);
}

void input_resume(struct session *session)
{
    if (is_wait_over(session)) end_wait(session);
    if (unread_size(session)) {
        struct cn_span input = {session->unread.data + session->unread_used, unread_size(session)};
        take_some(session, &input);
        session->unread_used = session->unread.size - input.size;
    }
    if (!unread_size(session)) {
        cn_buffer_finish(&session->unread);
        session->unread_used = 0;
        if (session->has_input_ended && can_take_line(session))
            take_frame(session, cn_framer_end(&session->framer));
        if (session->has_input_ended && can_take_line(session)) session_end(session);
    }
    pace_reading(session);
}
