#include "server/session/typed_voice.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "protocol/text.h"
#include "protocol/typed/answer.h"
#include "protocol/typed/line.h"
#include "protocol/typed/options.h"
#include "protocol/typed/view.h"
#include "server/session/session.h"
#include "server/session/task.h"

/* How long a board stays up before another that nobody is waiting for, and after a flood. */
enum { BOARD_MS_MIN = 100, FLOODED_BOARD_MS_MIN = 1000 };

/* A session's `voice_state`. */
struct typist {
    struct session *session;
    struct room_name room;      /* Where commands go. */
    struct room_name last_room; /* Where they went before the latest join, until that is settled. */
    struct room_name room_shown; /* Which room the latest news was of. */
    bool has_color;
    struct cn_command command; /* The latest, which resume() completes. */
    struct timer redraw, hint;
};

/* A member's `voice_state`. */
struct outlook {
    struct cn_view view;
    int64_t next_board_ms;
};

static struct context *context_of(const struct typist *typist)
{
    return typist->session->hub->context;
}

static bool is_named(const struct room_name *name, const struct member *member)
{
    return strcmp(name->text, member->guest.table->name) == 0;
}

static bool is_command(const struct cn_command *command, const char *name)
{
    return command->name && strcmp(command->name, name) == 0;
}

static struct room_name name_of(const struct member *member)
{
    struct room_name name;
    snprintf(name.text, sizeof name.text, "%s", member->guest.table->name);
    return name;
}

static struct member *member_in(const struct typist *typist, const char *room)
{
    return member_find(typist->session, room, &(enum cn_error){CN_OK});
}

static struct outlook *outlook_of(struct member *member)
{
    if (member->voice_state) return member->voice_state;
    /* Nothing has been told of this room, so it is the one that was just joined. */
    struct typist *typist = member->session->voice_state;
    typist->last_room = typist->room;
    typist->room = typist->room_shown = name_of(member);
    return member->voice_state = cn_alloc(sizeof(struct outlook));
}

static struct cn_scene scene_of(struct member *member)
{
    const struct typist *typist = member->session->voice_state;
    return (struct cn_scene){table_durable_room(member->guest.table), context_of(typist)->now_ms,
                             member->player, .is_elsewhere = !is_named(&typist->room, member)};
}

static struct cn_screen screen_of(const struct typist *typist, struct cn_buffer *out)
{
    return (struct cn_screen){out, typist->session->framer.saw_crlf,
                              .has_color = typist->has_color};
}

/* News of one room is headed by its name if it follows news of another. */
static void begin_news(struct cn_screen *screen, const struct member *member)
{
    const struct typist *typist = member->session->voice_state;
    if (!is_named(&typist->room_shown, member)) screen->heading = member->guest.table->name;
}

static void end_news(struct cn_screen *screen, const struct member *member)
{
    struct typist *typist = member->session->voice_state;
    if (!screen->heading) typist->room_shown = name_of(member);
    screen->heading = NULL;
}

static void tell(struct member *member, struct cn_buffer *out)
{
    struct cn_event_space space;
    struct cn_event event;
    cn_log_read(&member->guest.table->log, &member->cursor, &event, &space);
    struct cn_view *view = &outlook_of(member)->view;
    if (event.seq <= member->past_seq || event.kind == CN_EVENT_MOVE) {
        cn_view_note(view, &event);
        return;
    }
    struct cn_scene scene = scene_of(member);
    struct cn_screen screen = screen_of(member->session->voice_state, out);
    begin_news(&screen, member);
    cn_view_tell(view, &event, &scene, &screen);
    end_news(&screen, member);
}

static void caught_up(struct member *member, struct cn_buffer *out)
{
    struct typist *typist = member->session->voice_state;
    struct context *context = context_of(typist);
    struct outlook *outlook = outlook_of(member);
    struct cn_view *view = &outlook->view;
    bool is_last_chance = member->session->state != SESSION_OPEN;
    bool has_left = member->last_seq != UINT64_MAX && !is_last_chance;
    if (!view->staleness || has_left || member->eviction) return;

    if (view->staleness == CN_STALE_BOARD) {
        bool can_wait = !is_last_chance && !cn_view_is_awaited(view, member->player);
        if (can_wait && context->now_ms < outlook->next_board_ms) {
            timer_set(&context->timers, &typist->redraw, outlook->next_board_ms);
            return;
        }
        bool is_flood = view->move_count > CN_MOVES_TOLD_MAX && outlook->next_board_ms;
        outlook->next_board_ms = context->now_ms + (is_flood ? FLOODED_BOARD_MS_MIN : BOARD_MS_MIN);
    }
    struct cn_scene scene = scene_of(member);
    struct cn_screen screen = screen_of(typist, out);
    scene.is_parting = is_last_chance;
    begin_news(&screen, member);
    cn_view_refresh(view, &scene, &screen);
    end_news(&screen, member);
}

static void on_redraw(struct timer *timer)
{
    struct typist *typist = CN_CONTAINER_OF(timer, struct typist, redraw);
    struct member *member;
    TAILQ_FOREACH (member, &typist->session->members, link) {
        const struct outlook *outlook = member->voice_state;
        if (outlook && outlook->view.staleness) member_note_news(member);
    }
}

static void word_reply(struct session *session, struct cn_buffer *out, const struct cn_reply *reply)
{
    struct cn_screen screen = screen_of(session->voice_state, out);
    cn_answer_write(&screen, reply);
}

static void send_and_free(struct typist *typist, struct cn_buffer *words)
{
    session_say(typist->session, (struct cn_span){words->data, words->size});
    cn_buffer_finish(words);
}

static void refuse(struct session *session, const char *command, const struct cn_refusal *refusal)
{
    struct cn_reply reply = {CN_REPLY_ERROR, {.text = command}, .refusal = refusal};
    session_say(session, session_word(session, &reply));
}

static void show_board(struct member *member, const struct cn_spot *spot, struct cn_screen *screen)
{
    struct cn_view *view = &outlook_of(member)->view;
    struct cn_scene scene = scene_of(member);
    begin_news(screen, member);
    cn_view_look(view, spot, &scene, screen);
    end_news(screen, member);
}

static void show_players(struct member *member, struct cn_screen *screen)
{
    struct cn_scene scene = scene_of(member);
    cn_screen_say(screen, "This is room %s.", scene.room->charter.name);
    cn_rules_explain(screen, &scene.room->charter.rules);
    cn_scene_list_players(&scene, screen, SIZE_MAX);
    cn_scene_prompt(&scene, screen);
}

static void say_goodbye(struct typist *typist, struct member *member, struct cn_screen *screen)
{
    if (member) {
        outlook_of(member)->next_board_ms = 0;
        caught_up(member, screen->out);
    }
    struct cn_scene scene = member ? scene_of(member) : (struct cn_scene){0};
    cn_scene_goodbye(&scene, screen);
    session_end(typist->session);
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

/* After a join, a seat in a finished game or in a queue for strangers would only keep others
 * waiting. Any other place is kept. */
static void settle_last_room(struct typist *typist, struct cn_screen *screen)
{
    struct member *member = member_in(typist, typist->last_room.text);
    typist->last_room = (struct room_name){0};
    if (!member || is_named(&typist->room, member)) return;

    const struct cn_room *room = table_durable_room(member->guest.table);
    bool is_queueing = room->phase == CN_PHASE_WAITING && room->charter.matchmade;
    if (member->player && (is_queueing || room->phase == CN_PHASE_OVER))
        run_request(typist->session, cn_command_leave(room->charter.name));
    else
        cn_screen_command(screen, "You are still in your last room too. To go back, type:",
                          cn_phrase("join %s", room->charter.name).text);
}

static void go_to(struct typist *typist, struct member *member, struct cn_screen *screen)
{
    typist->room = typist->room_shown = name_of(member);
    cn_screen_say(screen, "You are %s in room %s. What you type now goes there.",
                  typist->command.action == CN_ACTION_RETURN ? "already" : "still",
                  typist->room.text);
    show_board(member, &(struct cn_spot){0}, screen);
}

/* Commands turn to another room only after `leave`, lest a move meant for one land in another. */
static void follow_request(struct typist *typist, struct cn_screen *screen)
{
    settle_last_room(typist, screen);
    if (!is_command(&typist->command, "leave") || member_in(typist, typist->room.text)) return;
    struct member *member, *latest = NULL;
    TAILQ_FOREACH (member, &typist->session->members, link)
        if (member->by_room.key) latest = member;
    if (latest) go_to(typist, latest, screen);
}

/* Completes the latest command, now that everything before it has been shown. */
static void resume(struct session *session)
{
    struct typist *typist = session->voice_state;
    const struct cn_command *command = &typist->command;
    struct member *member = member_in(typist, typist->room.text);
    bool needs_room = command->action == CN_ACTION_BOARD || command->action == CN_ACTION_WHO ||
                      command->action == CN_ACTION_RETURN;
    if (!member && needs_room) {
        session_say(session, session_word_error(session, CN_ERR_NOT_IN_ROOM, NULL));
        return;
    }
    struct cn_buffer words = {0};
    struct cn_screen screen = screen_of(typist, &words);
    switch (command->action) {
    case CN_ACTION_REQUEST: follow_request(typist, &screen); break;
    case CN_ACTION_BOARD: show_board(member, &command->spot, &screen); break;
    case CN_ACTION_RETURN: go_to(typist, member, &screen); break;
    case CN_ACTION_WHO: show_players(member, &screen); break;
    case CN_ACTION_HELP: cn_commands_help(&screen); break;
    case CN_ACTION_QUIT: say_goodbye(typist, member, &screen); break;
    case CN_ACTION_COLOR:
        typist->has_color = screen.has_color = command->has_color;
        cn_screen_say(&screen, "Color is %s. %s", typist->has_color ? "on" : "off",
                      member ? "" : "Type \"play\" to find a game.");
        if (member) show_board(member, &(struct cn_spot){0}, &screen);
        break;
    }
    send_and_free(typist, &words);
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
    if (!is_join && !is_command(command, "watch")) return NULL;
    if (cJSON_HasObjectItem(command->request, "rules")) return NULL;
    char *room = cJSON_GetStringValue(cJSON_GetObjectItem(command->request, "room"));
    cn_text_lower(room);
    struct member *member = member_in(typist, room);
    return member && is_join == (member->player != 0) ? member : NULL;
}

static void hear_command(struct typist *typist, char *line)
{
    struct cn_command *command = &typist->command;
    struct cn_refusal refusal;
    if (!cn_command_read(line, *typist->room.text ? typist->room.text : NULL, command, &refusal)) {
        *command = (struct cn_command){.name = command->name};
        refuse(typist->session, command->name, &refusal);
        return;
    }
    if (command->action != CN_ACTION_REQUEST) return;
    struct member *member = member_named_by(typist, command);
    if (member) {
        cJSON_Delete(command->request);
        command->action = CN_ACTION_RETURN;
        typist->room = name_of(member);
    } else {
        run_request(typist->session, command->request);
    }
}

/* Lines that are pasted or piped get what each would have got if typed alone. Moves in an open room
 * are the exception, since they can come in floods. */
static bool must_finish_first(const struct typist *typist)
{
    const struct member *member = member_in(typist, typist->room.text);
    return !is_command(&typist->command, "insert") || !member ||
           member->guest.table->room.charter.rules.mode != CN_MODE_OPEN;
}

static void hear(struct session *session, struct cn_span keys)
{
    struct typist *typist = session->voice_state;
    struct cn_buffer text = {0};
    char *line = cn_line_edit(keys, &text);
    typist->command = (struct cn_command){0};
    if (*line == '{')
        hear_json(session, line);
    else if (*line)
        hear_command(typist, line);
    cn_buffer_finish(&text);
    if (must_finish_first(typist)) session_await_replies(session);
}

/* Telnet throws away output until the timing mark that follows Ctrl-C is answered. */
static void interrupt(struct session *session)
{
    struct typist *typist = session->voice_state;
    cn_framer_drop_partial(&session->framer);
    timer_set(&context_of(typist)->timers, &typist->hint, context_of(typist)->now_ms);
}

static void on_hint(struct timer *timer)
{
    struct typist *typist = CN_CONTAINER_OF(timer, struct typist, hint);
    if (typist->session->state != SESSION_OPEN) return;
    struct cn_buffer words = {0};
    struct cn_screen screen = screen_of(typist, &words);
    cn_screen_line(&screen, "%s", "");
    cn_screen_say(&screen, "Type \"quit\" to hang up, or \"help\".");
    send_and_free(typist, &words);
}

static void finish(struct session *session)
{
    struct typist *typist = session->voice_state;
    timer_clear(&context_of(typist)->timers, &typist->redraw);
    timer_clear(&context_of(typist)->timers, &typist->hint);
    free(typist);
}

void typed_voice_take_over(struct session *session, struct cn_span line)
{
    static const struct voice voice = {hear,   word_reply, tell,  caught_up,
                                       resume, interrupt,  finish};
    session->voice = &voice;
    session->voice_state = CN_NEW(struct typist, session, .redraw = {on_redraw}, .hint = {on_hint});
    session->has_chosen_voice = true;
    hear(session, line);
}
