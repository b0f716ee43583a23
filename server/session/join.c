#include "server/session/join.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "server/base/log.h"
#include "server/session/input.h"
#include "server/session/play.h"
#include "server/session/session.h"

/* How far a session has gone along a matchmaking queue. It sits in every room up to there, and
 * need not step over them all again. */
struct match_cursor {
    struct hex_id queue;
    struct room_name room;
};

struct join {
    struct task *task;
    struct hex_id token;
    struct match_cursor match;
    struct store_query query;
    struct command command;

    /* The decision. */
    struct cn_refusal refusal;
    bool should_look_again;
    bool made_room;
    uint32_t player;
    struct cn_position first; /* Where its history begins. */
    uint64_t past_seq, last_seq;
    struct cn_buffer words; /* `joined`, and then `synced`. */
    size_t joined_size;
};

static void find_room(struct join *join);

static bool is_matchmaking(const struct join *join)
{
    return !join->task->request.room;
}

static const char *joiner_name(const struct task *task)
{
    return task->request.name ? task->request.name : task->session->name;
}

static bool make_room(struct join *join, const struct cn_referee *referee)
{
    const struct session *session = join->task->session;
    const struct cn_request *request = &join->task->request;
    if (request->token || (request->spectate && !(request->given & CN_FIELD(RULES))))
        return cn_refuse(&join->refusal, CN_ERR_NO_SUCH_ROOM);
    struct table *table = join->command.table;
    enum cn_error error = cn_rules_check(&request->asked.rules);
    if (!error && !table->is_counted)
        error = limits_check_demand(session->hub->context, session->account, DEMAND_NEW_ROOM, 0);
    if (error) return cn_refuse(&join->refusal, error);
    /* Before a shared store has confirmed it, or a burst of joins would all pass the limit. */
    table_count_room(table, session->account);

    struct cn_charter charter = {.matchmade = is_matchmaking(join), .rules = request->asked.rules};
    snprintf(charter.name, sizeof charter.name, "%s", table->name);
    memcpy(charter.record, secret_new_id().text, sizeof charter.record);
    if (request->password) {
        charter.has_password = true;
        charter.salt = secret_new_salt();
        charter.password = secret_hash(request->password, &charter.salt);
    }
    cn_referee_create(referee, &charter);
    return true;
}

static bool check_password(struct join *join, const struct cn_charter *charter)
{
    const struct session *session = join->task->session;
    const char *password = join->task->request.password;
    if (!charter->has_password)
        return !password || cn_refuse(&join->refusal, CN_ERR_PASSWORD_UNWANTED);
    if (!password) return cn_refuse(&join->refusal, CN_ERR_PASSWORD_NEEDED);
    return hub_check_guess(session->hub, session->account, password, &charter->salt,
                           &charter->password, CN_ERR_PASSWORD_WRONG, &join->refusal);
}

static bool check_token(struct join *join, const struct cn_room *room)
{
    struct cn_digest digest = secret_hash(join->task->request.token, nullptr);
    for (uint32_t i = 0; i < room->seat_count; i++)
        if (secret_equal(&digest, &room->seats[i].holder.token))
            join->player = room->seats[i].player;
    return join->player || cn_refuse(&join->refusal, CN_ERR_BAD_TOKEN);
}

static enum cn_error check_place(const struct join *join)
{
    const struct task *task = join->task;
    struct table *table = join->command.table;
    if (task->request.token) return table_admit_return(table);
    if (task->request.spectate)
        return limits_check_memory(table->lobby->context, task->session->account, DEMAND_LARGE_ROOM,
                                   0);
    return cn_referee_free_seat(&table->room) ? table_check_space(table) : CN_ERR_ROOM_FULL;
}

static bool admit(struct join *join, const struct cn_room *room)
{
    const struct cn_request *request = &join->task->request;
    if (!(request->token ? check_token(join, room) : check_password(join, &room->charter)))
        return false;
    if (!cn_rules_agree(&request->asked, &room->charter.rules, &join->refusal)) return false;
    enum cn_error error = check_place(join);
    return !error || cn_refuse(&join->refusal, error);
}

/* The room as it is before the joiner's own event. */
static void word_greeting(struct join *join, const struct cn_referee *referee)
{
    struct session *session = join->task->session;
    const struct cn_request *request = &join->task->request;
    const struct cn_room *room = referee->room;
    const char *token = request->token ? request->token : join->token.text;

    join->words.size = 0;
    session->voice->reply(session, &join->words,
                          &(struct cn_reply){CN_REPLY_JOINED, request->id, room->charter.name,
                                             .joined = {&room->charter, join->player, token}});
    join->joined_size = join->words.size;
    session->voice->reply(session, &join->words,
                          &(struct cn_reply){CN_REPLY_SYNCED, .room = room->charter.name,
                                             .synced = {room, referee->now_ms}});

    uint64_t known_seq = CN_MAX(request->since, room->start_seq ? room->start_seq - 1 : 0);
    join->first = cn_log_seek(referee->log, CN_MIN(known_seq, room->seq));
    join->past_seq = room->seq;
}

static void run_join(struct command *command, const struct cn_referee *referee)
{
    struct join *join = CN_CONTAINER_OF(command, struct join, command);
    const struct task *task = join->task;
    const struct cn_request *request = &task->request;
    const struct cn_room *room = referee->room;
    join->refusal.error = CN_OK;
    join->player = 0;
    join->made_room = room->seq == 0;
    join->should_look_again = !task->session || room->closed ||
                              (is_matchmaking(join) && room->seq && !store_is_queued(room));
    if (join->should_look_again) return;
    if (!(join->made_room ? make_room(join, referee) : admit(join, room))) return;

    if (!request->token && !request->spectate) join->player = cn_referee_free_seat(room);
    word_greeting(join, referee);
    uint64_t node = command->table->lobby->roster.self;
    if (request->token) {
        cn_referee_return(referee, join->player, node);
    } else if (join->player) {
        struct cn_holder holder = {.node = node, .token = secret_hash(join->token.text, nullptr)};
        cn_referee_seat(referee, joiner_name(task), &holder);
    }
    join->last_seq = room->seq;
}

static void free_join(struct join *join)
{
    cn_buffer_finish(&join->query.result);
    cn_buffer_finish(&join->words);
    free(join);
}

static void refuse(struct join *join)
{
    if (join->task->session) input_release(join->task->session);
    task_refuse(join->task, &join->refusal);
    free_join(join);
}

static void fail(struct join *join, enum cn_error error)
{
    cn_refuse(&join->refusal, error);
    refuse(join);
}

/* The only witness to a loss may be a player, if every server has restarted since. */
static void report_lost_events(const struct join *join, const struct table *table)
{
    const struct cn_request *request = &join->task->request;
    if (!request->token || request->since <= join->past_seq) return;
    log_abuse("room %s may have gone backwards: it ends at seq %llu, and a player saw %llu",
              table->name, (unsigned long long)join->past_seq, (unsigned long long)request->since);
}

static void welcome_member(struct join *join, struct table *table)
{
    struct task *task = join->task;
    struct session *session = task->session;
    struct member *member = member_create(session, table);
    report_lost_events(join, table);
    member->player = join->player;
    member->ticket = join->past_seq + 1;
    member->cursor = join->first;
    member->past_seq = join->past_seq;
    member->made_room = join->made_room;
    if (!join->player) member->spectator_name = cn_clone_text(joiner_name(task));
    if (is_matchmaking(join)) {
        free(session->match_cursor);
        session->match_cursor = cn_clone(&join->match, sizeof join->match);
    }

    struct cn_span joined = {join->words.data, join->joined_size};
    struct cn_span synced = {joined.data + joined.size, join->words.size - joined.size};
    outbox_settle(session, task->reply, joined, GATE_DURABLE, member, join->last_seq);
    outbox_add(session, synced, GATE_TOLD, member, join->past_seq);
    outbox_add(session, (struct cn_span){}, GATE_TOLD, member, join->last_seq);
    input_release(session);
    /* It may have been ended while a shared store had the join. */
    if (session->state == SESSION_ENDING) session_lose_rooms(session);
}

static void finish_join(struct command *command)
{
    struct join *join = CN_CONTAINER_OF(command, struct join, command);
    struct session *session = join->task->session;
    struct table *table = command->table;
    table_end_visit(table);
    if (command->error) {
        fail(join, command->error);
    } else if (join->should_look_again) {
        find_room(join);
    } else if (join->refusal.error) {
        refuse(join);
    } else {
        if (session)
            welcome_member(join, table);
        else
            play_lose(table, join->player, join->past_seq + 1, nullptr);
        task_destroy(join->task);
        free_join(join);
    }
}

static void knock(struct join *join, const char *name)
{
    struct table *table = lobby_open(&join->task->session->hub->lobby, name);
    table_begin_visit(table);
    join->command = (struct command){.run = run_join, .done = finish_join};
    table_submit(table, &join->command);
}

static struct member *membership(struct session *session, const char *room)
{
    return member_find(session, room, &(enum cn_error){CN_OK});
}

/* Returns false if the session is in that room already, and must look further. */
static bool take_match(struct join *join)
{
    struct session *session = join->task->session;
    struct room_name *room = &join->match.room;
    if (!session || join->query.error) {
        fail(join, session ? join->query.error : CN_ERR_UNAVAILABLE);
        return true;
    }
    snprintf(room->text, sizeof room->text, "%s", cn_buffer_text(&join->query.result));
    if (membership(session, room->text)) return false;
    knock(join, room->text);
    return true;
}

static void on_matched_later(struct store_query *query)
{
    struct join *join = CN_CONTAINER_OF(query, struct join, query);
    if (!take_match(join)) find_room(join);
}

static void on_matched_now(struct store_query *)
{
}

static void find_match(struct join *join)
{
    struct lobby *lobby = &join->task->session->hub->lobby;
    uint32_t seats = join->task->request.asked.rules.seats;
    bool is_shared = lobby->is_shared;
    /* A loop where answers come at once, since a session may be in thousands of these rooms. */
    do {
        join->query.result.size = 0;
        join->query.done = is_shared ? on_matched_later : on_matched_now;
        lobby_match(lobby, join->match.queue.text, join->match.room.text, seats, &join->query);
    } while (!is_shared && !take_match(join));
}

static void find_room(struct join *join)
{
    if (!join->task->session)
        fail(join, CN_ERR_UNAVAILABLE);
    else if (is_matchmaking(join))
        find_match(join);
    else
        knock(join, join->task->request.room);
}

static bool enter_queue(struct join *join)
{
    const struct session *session = join->task->session;
    struct cn_asked_rules *asked = &join->task->request.asked;
    if (!asked->rules.clock.initial_ms) asked->rules.clock = cn_matchmade_clock;
    enum cn_error error = cn_rules_check(&asked->rules);
    if (error) return cn_refuse(&join->refusal, error);

    join->match.queue = store_queue_name(&asked->rules);
    if (session->match_cursor &&
        strcmp(session->match_cursor->queue.text, join->match.queue.text) == 0)
        join->match = *session->match_cursor;
    return true;
}

/* A membership that is over, but whose end has yet to be told, makes way for the new one. */
static bool check_not_member(struct join *join)
{
    struct task *task = join->task;
    struct member *member = membership(task->session, task->request.room);
    if (!member) return true;
    const struct table *table = member->guest.table;
    bool is_over = table->room.closed || !table_honours(table, member->player, member->ticket);
    /* On a shared store, only an end that is durable is certain. */
    if (!is_over || (table->lobby->is_shared && table->durable.seq < table->room.seq))
        return cn_refuse(&join->refusal, CN_ERR_ALREADY_JOINED);

    member_withdraw(member);
    outbox_settle(task->session, task->reply, (struct cn_span){}, GATE_TOLD, member,
                  table->room.seq);
    task->reply = outbox_reserve(task->session, task);
    return true;
}

static bool may_join(struct join *join)
{
    const struct session *session = join->task->session;
    size_t limit = session->hub->context->limits.memberships;
    if (session->hub->lobby.is_failing) return cn_refuse(&join->refusal, CN_ERR_UNAVAILABLE);
    if (!(is_matchmaking(join) ? enter_queue(join) : check_not_member(join))) return false;
    return session->room_count < limit ||
           cn_refuse_saying(&join->refusal, CN_ERR_TOO_MANY_MEMBERSHIPS,
                            "a connection may be in %zu rooms at most: leave one first", limit);
}

void join_begin(struct task *task)
{
    struct join *join = CN_NEW(struct join, .task = task);
    if (!task->request.token && !task->request.spectate) join->token = secret_new_id();
    if (may_join(join))
        find_room(join);
    else
        refuse(join);
}
