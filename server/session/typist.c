#include "server/session/typist.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "protocol/typed/options.h"
#include "protocol/typed/view.h"

/* How long a board stays up before one that nobody is waiting for: as a rule, and in a flood. */
constexpr int BOARD_MS_MIN = 100;
constexpr int FLOODED_BOARD_MS_MIN = 1000;

/* A member's `voice_state`. */
struct outlook {
    struct cn_view view;
    struct hex_id token;
    int64_t next_board_ms; /* 0 until the first. */
};

static struct context *context_of(const struct typist *typist)
{
    return typist->session->hub->context;
}

static struct typist *typist_of(const struct member *member)
{
    return member->session->voice_state;
}

static bool is_named(const struct room_name *name, const struct member *member)
{
    return strcmp(name->text, member->guest.table->name) == 0;
}

static struct room_name name_of(const struct member *member)
{
    struct room_name name;
    snprintf(name.text, sizeof name.text, "%s", member->guest.table->name);
    return name;
}

struct cn_screen typist_screen(const struct typist *typist, struct cn_buffer *out)
{
    return (struct cn_screen){out, typist->session->framer.saw_crlf, typist->has_color};
}

void typist_send(struct typist *typist, struct cn_buffer *words)
{
    session_say(typist->session, (struct cn_span){words->data, words->size});
    cn_buffer_finish(words);
}

struct member *typist_member(const struct typist *typist, const char *room)
{
    return member_find(typist->session, room, &(enum cn_error){CN_OK});
}

void typist_turn_to(struct typist *typist, const struct member *member)
{
    typist->room = typist->room_shown = name_of(member);
}

static struct outlook *outlook_of(struct member *member)
{
    if (member->voice_state) return member->voice_state;
    /* Nothing has been told of this room, so it is the one that was just joined. */
    struct typist *typist = typist_of(member);
    typist->last_room = typist->room;
    typist_turn_to(typist, member);
    member->voice_state = CN_NEW(struct outlook, .token = typist->token);
    return member->voice_state;
}

static struct cn_scene scene_in(const struct cn_room *room, const struct member *member)
{
    const struct typist *typist = typist_of(member);
    return (struct cn_scene){
        .room = room,
        .now_ms = context_of(typist)->now_ms,
        .viewer = member->player,
        .is_elsewhere = !is_named(&typist->room, member),
        .is_parting = member->session->state != SESSION_OPEN,
    };
}

static struct cn_scene scene_of(const struct member *member)
{
    return scene_in(table_durable_room(member->guest.table), member);
}

/* News of one room is headed by its name if it follows news of another. */
static void begin_news(struct cn_screen *screen, const struct member *member)
{
    if (!is_named(&typist_of(member)->room_shown, member))
        screen->heading = member->guest.table->name;
}

static void end_news(struct cn_screen *screen, const struct member *member)
{
    if (!screen->heading) typist_of(member)->room_shown = name_of(member);
    screen->heading = nullptr;
}

void typist_tell(struct member *member, struct cn_buffer *out)
{
    struct cn_event_space space;
    struct cn_event event;
    cn_log_read(&member->guest.table->log, &member->cursor, &event, &space);
    struct cn_view *view = &outlook_of(member)->view;
    if (event.seq <= member->past_seq || event.kind == CN_EVENT_MOVE) {
        cn_view_note(view, &event);
        return;
    }
    /* Telling takes only the rules and earlier names from the room, so the live one will do. */
    struct cn_scene scene = scene_in(&member->guest.table->room, member);
    struct cn_screen screen = typist_screen(typist_of(member), out);
    begin_news(&screen, member);
    cn_view_tell(view, &event, &scene, &screen);
    end_news(&screen, member);
}

static void refresh(struct member *member, struct cn_screen *screen)
{
    struct cn_scene scene = scene_of(member);
    begin_news(screen, member);
    cn_view_refresh(&outlook_of(member)->view, &scene, screen);
    end_news(screen, member);
}

/* When what is stale may be drawn. */
static int64_t refresh_due_ms(struct member *member, const struct cn_view *view, int64_t now_ms)
{
    bool is_paced = view->staleness == CN_STALE_BOARD && !cn_view_is_awaited(view, member->player);
    int64_t due_ms = is_paced ? outlook_of(member)->next_board_ms : now_ms;
    return due_ms > now_ms || table_prepare_durable_room(member->guest.table) ? due_ms : now_ms + 1;
}

void typist_catch_up(struct member *member, struct cn_buffer *out)
{
    struct typist *typist = typist_of(member);
    struct context *context = context_of(typist);
    struct outlook *outlook = outlook_of(member);
    const struct cn_view *view = &outlook->view;
    if (!view->staleness || member->eviction) return;
    /* One who is hanging up has no later chance to see it, and one who typed `leave` no wish to. */
    if (member->session->state == SESSION_OPEN) {
        if (member->last_seq != UINT64_MAX) return;
        int64_t due_ms = refresh_due_ms(member, view, context->now_ms);
        if (due_ms > context->now_ms) {
            timer_set(&context->timers, &typist->redraw, due_ms);
            return;
        }
    }
    bool is_flood = outlook->next_board_ms && view->move_count > CN_MOVES_TOLD_MAX;
    if (view->staleness == CN_STALE_BOARD)
        outlook->next_board_ms = context->now_ms + (is_flood ? FLOODED_BOARD_MS_MIN : BOARD_MS_MIN);
    struct cn_screen screen = typist_screen(typist, out);
    refresh(member, &screen);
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

void typist_show_board(struct member *member, const struct cn_spot *spot, struct cn_screen *screen)
{
    struct cn_view *view = &outlook_of(member)->view;
    struct cn_scene scene = scene_of(member);
    begin_news(screen, member);
    cn_view_look(view, spot, &scene, screen);
    end_news(screen, member);
}

void typist_show_room(struct member *member, struct cn_screen *screen)
{
    const char *token = outlook_of(member)->token.text;
    struct cn_scene scene = scene_of(member);
    const struct cn_charter *charter = &scene.room->charter;
    typist_turn_to(typist_of(member), member);
    cn_screen_say(screen, "This is room %s.", charter->name);
    cn_rules_explain(screen, &charter->rules);
    if (member->player) cn_explain_resuming(screen, charter, token);
    cn_scene_list_players(&scene, screen, SIZE_MAX);
    cn_scene_prompt(&scene, screen);
}

void typist_show_parting(struct member *member, struct cn_screen *screen)
{
    refresh(member, screen);
    struct cn_scene scene = scene_of(member);
    cn_scene_part(&scene, outlook_of(member)->token.text, screen);
}

/* The hint follows, since telnet drops output until the timing mark after Ctrl-C is answered. */
void typist_interrupt(struct session *session)
{
    struct typist *typist = session->voice_state;
    cn_framer_drop_partial(&session->framer);
    timer_set(&context_of(typist)->timers, &typist->hint, context_of(typist)->now_ms);
}

static void on_hint(struct timer *timer)
{
    struct typist *typist = CN_CONTAINER_OF(timer, struct typist, hint);
    if (typist->session->state != SESSION_OPEN) return;
    struct cn_buffer words = {};
    struct cn_screen screen = typist_screen(typist, &words);
    cn_screen_line(&screen, "%s", "");
    cn_screen_say(&screen, "Type \"quit\" to hang up, or \"help\".");
    typist_send(typist, &words);
}

struct typist *typist_create(struct session *session)
{
    return CN_NEW(struct typist, session, .redraw = {on_redraw}, .hint = {on_hint});
}

void typist_destroy(struct typist *typist)
{
    timer_clear(&context_of(typist)->timers, &typist->redraw);
    timer_clear(&context_of(typist)->timers, &typist->hint);
    free(typist);
}
