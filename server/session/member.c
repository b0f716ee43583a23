#include "server/session/member.h"

#include <stdlib.h>

#include "core/base/memory.h"
#include "server/session/session.h"

constexpr int EVENTS_PER_TELLING = 64; /* Then the session's other rooms have a go. */

static void count_memory(const struct member *member, int sign)
{
    const struct session *session = member->session;
    account_add_memory(session->hub->context, session->account, sign * (ptrdiff_t)sizeof *member);
}

struct member *member_create(struct session *session, struct table *table)
{
    struct member *member =
        CN_NEW(struct member, .session = session, .last_seq = UINT64_MAX, .references = 1);
    table_add_guest(table, &member->guest);
    TAILQ_INSERT_TAIL(&session->members, member, link);
    index_add(&session->rooms, &member->by_room, table->name);
    session->room_count++;
    count_memory(member, 1);
    return member;
}

struct member *member_hold(struct member *member)
{
    member->references++;
    return member;
}

void member_release(struct member *member)
{
    if (--member->references) return;
    free(member->spectator_name);
    free(member->voice_state);
    free(member);
}

void member_withdraw(struct member *member)
{
    if (!member->by_room.key) return;
    struct session *session = member->session;
    index_remove(&session->rooms, &member->by_room);
    session->room_count--;
    free(session->match_cursor);
    session->match_cursor = nullptr;
}

static void leave_news(struct member *member)
{
    if (member->has_news) TAILQ_REMOVE(&member->session->outbox.news, member, news_link);
    member->has_news = false;
}

static void join_news(struct member *member)
{
    if (!member->has_news) TAILQ_INSERT_TAIL(&member->session->outbox.news, member, news_link);
    member->has_news = true;
}

void member_end(struct member *member)
{
    member_withdraw(member);
    leave_news(member);
    TAILQ_REMOVE(&member->session->members, member, link);
    table_remove_guest(&member->guest);
    count_memory(member, -1);
    member->state = MEMBER_GONE;
    member_release(member);
}

struct member *member_find(struct session *session, const char *room, enum cn_error *error)
{
    bool is_ambiguous = !room && session->room_count > 1;
    *error = is_ambiguous ? CN_ERR_WHICH_ROOM : CN_ERR_NOT_IN_ROOM;
    struct index_node *node = room ? index_find(&session->rooms, room) : RB_ROOT(&session->rooms);
    return node && !is_ambiguous ? CN_CONTAINER_OF(node, struct member, by_room) : nullptr;
}

void member_open(struct member *member)
{
    if (member->state != MEMBER_JOINING) return;
    member->state = MEMBER_LISTENING;
    join_news(member);
}

void member_note_news(struct member *member)
{
    struct session *session = member->session;
    bool has_turn = member->player && member->player == member->guest.table->room.turn;
    if (has_turn) CN_PREFETCH(session);
    if (member->state == MEMBER_LISTENING) join_news(member);
    hub_queue_output(session,
                     has_turn || session->outbox.answer_count ? URGENCY_PROMPT : URGENCY_SOON);
}

void member_stop_after(struct member *member, uint64_t seq)
{
    if (member->state == MEMBER_GONE) return;
    member->last_seq = seq;
    member_note_news(member);
}

/* Whether the next event takes the member's seat from it, without its having left. */
static bool is_next_unseated(const struct member *member)
{
    if (!member->player || member->cursor.seq < member->ticket || member->last_seq != UINT64_MAX)
        return false;
    struct cn_position position = member->cursor;
    struct cn_event_space space;
    struct cn_event event;
    cn_log_read(&member->guest.table->log, &position, &event, &space);
    return event.player == member->player && event.seat.status != CN_STATUS_OUT;
}

static void expel(struct member *member, struct cn_buffer *out, enum cn_error error)
{
    struct session *session = member->session;
    struct cn_span words = session_word_error(session, error, member->guest.table->name);
    cn_buffer_add(out, words.data, words.size);
    member_end(member);
    if (error == CN_ERR_CUT_OFF) session_end(session);
}

static void catch_up(struct member *member, struct cn_buffer *out)
{
    const struct voice *voice = member->session->voice;
    const struct table *table = member->guest.table;
    if (voice->caught_up) voice->caught_up(member, out);
    bool has_closed = table->room.closed && member->cursor.seq == table->room.seq;
    if (has_closed || member->cursor.seq >= member->last_seq)
        member_end(member);
    else if (member->eviction)
        expel(member, out, member->eviction);
}

size_t member_tell(struct member *member, struct cn_buffer *out, uint64_t until_seq)
{
    const struct table *table = member->guest.table;
    void (*tell)(struct member *, struct cn_buffer *) = member->session->voice->tell;
    uint64_t first_seq = member->cursor.seq;
    uint64_t known_seq = CN_MIN(table->durable.seq, member->last_seq);
    uint64_t stop_seq = CN_MIN(CN_MIN(known_seq, until_seq), first_seq + EVENTS_PER_TELLING);
    leave_news(member);

    while (member->cursor.seq < stop_seq) {
        if (cn_log_peek(&table->log, member->cursor) == CN_EVENT_PLAYER &&
            is_next_unseated(member)) {
            expel(member, out, CN_ERR_REPLACED);
            return 1;
        }
        tell(member, out);
    }
    size_t count = member->cursor.seq - first_seq;
    if (member->cursor.seq < known_seq || member->cursor.seq == until_seq)
        join_news(member);
    else
        catch_up(member, out);
    return count;
}
