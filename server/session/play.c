#include "server/session/play.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "server/session/input.h"
#include "server/session/session.h"

static enum cn_error seat_bot(const struct cn_referee *referee, const struct member *member,
                              enum cn_level level)
{
    if (!member->player && !member->made_room) return CN_ERR_SPECTATING;
    char name[CN_NAME_CHARACTERS_MAX];
    snprintf(name, sizeof name, "%s bot", cn_level_words.list[level]);
    return cn_referee_seat(referee, name, &(struct cn_holder){.bot = level});
}

static enum cn_error leave(const struct cn_referee *referee, struct member *member)
{
    if (member->player) cn_referee_leave(referee, member->player);
    member->guest.table->lost_at_ms = 0;
    table_mark_absent(&member->guest);
    return CN_OK;
}

static enum cn_error decide(struct task *task, const struct cn_referee *referee)
{
    const struct cn_request *request = &task->request;
    struct member *member = task->member;
    uint32_t player = member->player;
    if (!table_honours(task->command.table, player, member->ticket)) return CN_ERR_NOT_IN_ROOM;

    switch (request->kind) {
    case CN_REQUEST_INSERT:
        return cn_referee_insert(referee, player, &request->move, &task->placement);
    case CN_REQUEST_RESIGN: return cn_referee_resign(referee, player);
    case CN_REQUEST_OFFER: return cn_referee_offer(referee, player, request->offer);
    case CN_REQUEST_CHAT:
        return cn_referee_chat(referee, player, member->spectator_name, request->text);
    case CN_REQUEST_BOT: return seat_bot(referee, member, request->level);
    default: return leave(referee, member);
    }
}

static void run_task(struct command *command, const struct cn_referee *referee)
{
    struct task *task = CN_CONTAINER_OF(command, struct task, command);
    command->error = decide(task, referee);
    task->seq = referee->room->seq;
}

static void refuse_in_room(struct task *task, enum cn_error error, const struct table *table,
                           enum gate gate)
{
    const struct cn_rules *rules = &table->room.charter.rules;
    struct cn_refusal refusal;
    cn_refuse(&refusal, error);
    if (error == CN_ERR_BAD_COLUMN && rules->cols) {
        cn_refuse_saying(&refusal, error, "%s: pick one from 0 to %u", cn_error_message(error),
                         rules->cols - 1);
    } else if (error == CN_ERR_COLUMN_FULL) {
        cn_refuse_saying(&refusal, error, "column %" PRId64 " is full: pick another",
                         task->request.move.col);
    }
    task_answer_after(
        task, &(struct cn_reply){CN_REPLY_ERROR, .room = table->name, .refusal = &refusal}, gate);
}

static void confirm(struct task *task)
{
    struct table *table = task->command.table;
    enum cn_request_kind kind = task->request.kind;
    table->lobby->context->metrics.moves += kind == CN_REQUEST_INSERT;
    if (kind == CN_REQUEST_LEAVE) member_stop_after(task->member, task->seq);

    /* Even an unanswered leave holds back the `joined` of a return to the same room. */
    bool is_binding = task->request.id.is_given || kind == CN_REQUEST_LEAVE;
    struct cn_reply ok = {CN_REPLY_OK, .room = table->name, .ok = {kind, task->placement}};
    task_answer_after(task, &ok, is_binding ? GATE_TOLD : GATE_POLITE);
}

static void finish_task(struct command *command)
{
    struct task *task = CN_CONTAINER_OF(command, struct task, command);
    struct member *member = task->member;
    struct session *session = task->session;
    if (!command->error) {
        confirm(task);
    } else if (task->request.kind == CN_REQUEST_LEAVE) {
        /* The membership is ending some other way, and a return to the room must wait for that. */
        task->seq = UINT64_MAX;
        refuse_in_room(task, command->error, command->table, GATE_TOLD);
    } else {
        refuse_in_room(task, command->error, command->table, GATE_POLITE);
    }
    member_release(member);
    if (!session) return;
    session->unconfirmed--;
    if (session->hub->lobby.is_shared) input_review(session);
}

static bool is_within_rate(struct task *task, struct member *member)
{
    switch (task->request.kind) {
    case CN_REQUEST_CHAT: return task_is_allowed(task, &member->chats, RATE_CHAT);
    case CN_REQUEST_OFFER: return task_is_allowed(task, &member->offers, RATE_OFFER);
    case CN_REQUEST_BOT:
        return task_is_allowed(task, &task->session->account->allowances[RATE_BOT], RATE_BOT);
    default: return true;
    }
}

static enum cn_error check_capacity(const struct table *table, enum cn_request_kind kind)
{
    if (table->lobby->is_failing) return CN_ERR_UNAVAILABLE;
    bool is_going = kind == CN_REQUEST_RESIGN || kind == CN_REQUEST_LEAVE;
    return is_going ? CN_OK : table_check_space(table);
}

void play_begin(struct task *task)
{
    struct session *session = task->session;
    enum cn_error error;
    struct member *member = member_find(session, task->request.room, &error);
    if (!member) {
        task_fail(task, error);
        return;
    }
    struct table *table = member->guest.table;
    table_expect_command(table);
    task->request.room = table->name;
    error = check_capacity(table, task->request.kind);
    if (error) {
        task_fail(task, error);
        return;
    }
    if (!is_within_rate(task, member)) return;

    if (task->request.kind == CN_REQUEST_LEAVE) member_withdraw(member);
    task->command = (struct command){.run = run_task, .done = finish_task};
    task->member = member_hold(member);
    task->seq = 0;
    task->placement = (struct cn_placement){};
    session->unconfirmed++;
    table_submit(table, &task->command);
}

struct loss {
    struct command command;
    uint32_t player;
    uint64_t ticket;
    struct member *member;
    uint64_t seq; /* The last event before it. */
};

static void run_loss(struct command *command, const struct cn_referee *referee)
{
    struct loss *loss = CN_CONTAINER_OF(command, struct loss, command);
    if (!table_honours(command->table, loss->player, loss->ticket)) {
        command->error = CN_ERR_NOT_IN_ROOM;
        return;
    }
    loss->seq = referee->room->seq;
    if (loss->player) cn_referee_lose(referee, loss->player);
    command->table->lost_at_ms = referee->now_ms;
    if (loss->member) table_mark_absent(&loss->member->guest);
}

static void finish_loss(struct command *command)
{
    struct loss *loss = CN_CONTAINER_OF(command, struct loss, command);
    if (loss->member) {
        if (!command->error) member_stop_after(loss->member, loss->seq);
        member_release(loss->member);
    }
    free(loss);
}

void play_lose(struct table *table, uint32_t player, uint64_t ticket, struct member *member)
{
    struct loss *loss = CN_NEW(struct loss, {.run = run_loss, .done = finish_loss}, player, ticket,
                               .member = member ? member_hold(member) : nullptr);
    /* Now as well, in case the member ends before a shared store lets the command run. */
    if (table_honours(table, player, ticket)) table->lost_at_ms = table->lobby->context->now_ms;
    table_submit(table, &loss->command);
}
