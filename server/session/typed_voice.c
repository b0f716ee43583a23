#include "server/session/typed_voice.h"

#include <stdio.h>

#include "protocol/text.h"
#include "protocol/typed/answer.h"
#include "protocol/typed/line.h"
#include "server/session/task.h"
#include "server/session/typist.h"

static const struct cn_spot last_move;

static bool is_command(const struct cn_command *command, const char *name)
{
    return command->name && strcmp(command->name, name) == 0;
}

static struct member *current_member(const struct typist *typist)
{
    return typist_member(typist, typist->room.text);
}

static void run_request(struct session *session, cJSON *tree)
{
    struct task *task = task_create(session);
    struct cn_refusal refusal;
    bool is_valid = cn_request_read(tree, &task->request, &refusal);
    if (is_valid && task->request.kind == CN_REQUEST_REPLAY)
        is_valid = cn_refuse_saying(&refusal, CN_ERR_BAD_REQUEST,
                                    "replay is only for connections that begin with JSON");
    if (is_valid)
        task_run(task);
    else
        task_refuse(task, &refusal);
}

/* A request in JSON is run too, and answered in words. */
static void hear_json(struct session *session, const char *line)
{
    cJSON *tree;
    struct cn_refusal refusal;
    if (cn_json_parse((struct cn_span){line, strlen(line)}, &tree, &refusal)) {
        run_request(session, tree);
        return;
    }
    cJSON_Delete(tree);
    session_refuse(session, &refusal);
}

/* The member that a `join` or `watch` names, if the typist is in that room in that way already. */
static struct member *member_named_by(const struct typist *typist, const struct cn_command *command)
{
    bool is_join = is_command(command, "join");
    if (!is_join && !is_command(command, "watch")) return nullptr;
    if (cJSON_HasObjectItem(command->request, "rules")) return nullptr;
    char *room = cJSON_GetStringValue(cJSON_GetObjectItem(command->request, "room"));
    cn_text_lower(room);
    struct member *member = typist_member(typist, room);
    return member && is_join == (member->player != 0) ? member : nullptr;
}

static void hear_command(struct typist *typist, char *line)
{
    struct session *session = typist->session;
    struct cn_command command;
    struct cn_refusal refusal;
    if (!cn_command_read(line, *typist->room.text ? typist->room.text : nullptr, &command,
                         &refusal)) {
        struct cn_reply reply = {CN_REPLY_ERROR, {.text = command.name}, .refusal = &refusal};
        session_say(session, session_word(session, &reply));
        return;
    }
    typist->command = command;
    struct member *member = member_named_by(typist, &command);
    if (member) {
        cJSON_Delete(command.request);
        typist->command.action = CN_ACTION_RETURN;
        typist_turn_to(typist, member);
    } else if (command.action == CN_ACTION_REQUEST) {
        run_request(session, command.request);
    }
}

/* Lines that are pasted or piped get what each would have got if typed alone. Moves in an open room
 * are the exception, since they can come in floods. */
static bool must_finish_first(const struct typist *typist)
{
    const struct member *member = current_member(typist);
    return !is_command(&typist->command, "insert") || !member ||
           member->guest.table->room.charter.rules.mode != CN_MODE_OPEN;
}

static void hear(struct session *session, struct cn_span keys)
{
    struct typist *typist = session->voice_state;
    struct cn_buffer text = {};
    char *line = cn_line_edit(keys, &text);
    typist->command = (struct cn_command){};
    if (*line == '{')
        hear_json(session, line);
    else if (*line)
        hear_command(typist, line);
    cn_buffer_finish(&text);
    if (must_finish_first(typist)) session_await_replies(session);
}

/* After a join, a seat in a finished game or in a queue for strangers would only keep others
 * waiting. Any other place is kept. */
static void settle_last_room(struct typist *typist, struct cn_screen *screen)
{
    struct member *member = typist_member(typist, typist->last_room.text);
    typist->last_room = (struct room_name){};
    if (!member || member == current_member(typist)) return;

    const struct cn_room *room = &member->guest.table->room;
    bool is_queueing = room->phase == CN_PHASE_WAITING && room->charter.matchmade;
    const char *way_back = member->player ? "join" : "watch";
    if (member->player && (is_queueing || room->phase == CN_PHASE_OVER))
        run_request(typist->session, cn_command_leave(room->charter.name));
    else
        cn_screen_command(screen, "You are still in your last room too. To go back, type:",
                          cn_phrase("%s %s", way_back, room->charter.name).text);
}

static void go_to(struct typist *typist, struct member *member, struct cn_screen *screen)
{
    typist_turn_to(typist, member);
    cn_screen_say(screen, "You are %s in room %s. What you type now goes there.",
                  typist->command.action == CN_ACTION_RETURN ? "already" : "still",
                  typist->room.text);
    typist_show_board(member, &last_move, screen);
}

/* Commands turn to another room only after `leave`, lest a move meant for one land in another. */
static void follow_request(struct typist *typist, struct cn_screen *screen)
{
    settle_last_room(typist, screen);
    if (!is_command(&typist->command, "leave") || current_member(typist)) return;
    struct member *member, *latest = nullptr;
    TAILQ_FOREACH (member, &typist->session->members, link)
        if (member->by_room.key) latest = member;
    if (latest) go_to(typist, latest, screen);
}

static void set_color(struct typist *typist, struct member *member, struct cn_screen *screen)
{
    typist->has_color = screen->has_color = typist->command.has_color;
    cn_screen_say(screen, "Color is %s. %s", typist->has_color ? "on" : "off",
                  member ? "" : "Type \"play\" to find a game.");
    if (member) typist_show_board(member, &last_move, screen);
}

static void quit(struct session *session, struct cn_screen *screen)
{
    struct member *member;
    TAILQ_FOREACH (member, &session->members, link)
        if (member->by_room.key) typist_show_parting(member, screen);
    cn_screen_say(screen, "Goodbye.");
    session_end(session);
}

/* Completes the latest command, now that everything before it has been shown. */
static void resume(struct session *session)
{
    struct typist *typist = session->voice_state;
    enum cn_action action = typist->command.action;
    struct member *member = current_member(typist);
    if (!member &&
        (action == CN_ACTION_BOARD || action == CN_ACTION_WHO || action == CN_ACTION_RETURN)) {
        session_say(session, session_word_error(session, CN_ERR_NOT_IN_ROOM, nullptr));
        return;
    }
    if (member && !table_prepare_durable_room(member->guest.table)) {
        session->hub->effort.is_used_up = true; /* That was this turn's work. */
        session_await_replies(session);
        return;
    }
    struct cn_buffer words = {};
    struct cn_screen screen = typist_screen(typist, &words);
    switch (action) {
    case CN_ACTION_REQUEST: follow_request(typist, &screen); break;
    case CN_ACTION_BOARD: typist_show_board(member, &typist->command.spot, &screen); break;
    case CN_ACTION_RETURN: go_to(typist, member, &screen); break;
    case CN_ACTION_WHO: typist_show_room(member, &screen); break;
    case CN_ACTION_COLOR: set_color(typist, member, &screen); break;
    case CN_ACTION_HELP: cn_commands_help(&screen); break;
    case CN_ACTION_QUIT: quit(session, &screen); break;
    }
    typist_send(typist, &words);
}

static void word_reply(struct session *session, struct cn_buffer *out, const struct cn_reply *reply)
{
    struct typist *typist = session->voice_state;
    if (reply->kind == CN_REPLY_JOINED && reply->joined.player)
        snprintf(typist->token.text, sizeof typist->token.text, "%s", reply->joined.token);
    struct cn_screen screen = typist_screen(typist, out);
    cn_answer_write(&screen, reply);
}

static void finish(struct session *session)
{
    typist_destroy(session->voice_state);
}

static const struct voice typed_voice = {
    .hear = hear,
    .reply = word_reply,
    .tell = typist_tell,
    .caught_up = typist_catch_up,
    .resume = resume,
    .interrupt = typist_interrupt,
    .finish = finish,
};

void typed_voice_take_over(struct session *session, struct cn_span line)
{
    session->voice = &typed_voice;
    session->voice_state = typist_create(session);
    session->has_chosen_voice = true;
    hear(session, line);
}
