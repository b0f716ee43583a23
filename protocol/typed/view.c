#include "protocol/typed/view.h"

#include <inttypes.h>

constexpr int PLAYER_LINES_MAX = 2;

static void make_stale(struct cn_view *view, enum cn_staleness staleness)
{
    view->staleness = CN_MAX(view->staleness, staleness);
}

static const struct cn_gathered_move *gathered(const struct cn_view *view, uint64_t index)
{
    return &view->moves[index % CN_MOVES_TOLD_MAX];
}

static void tell_move(const struct cn_gathered_move *move, const struct cn_scene *scene,
                      struct cn_screen *screen)
{
    const struct cn_rules *rules = &scene->room->charter.rules;
    struct cn_phrase ending = {"."};
    if (move->win && rules->mode == CN_MODE_OPEN)
        ending = cn_phrase(": a win, with %" PRIu32 " in a row!", rules->n);
    cn_screen_say(screen, "%s played column %" PRId64 "%s",
                  cn_scene_player(scene, move->player, move->seq).text, move->col, ending.text);
}

static void tell_moves(struct cn_view *view, const struct cn_scene *scene, struct cn_screen *screen)
{
    uint64_t first = view->move_count > CN_MOVES_TOLD_MAX ? view->move_count - 1 : 0;
    if (first) {
        uint64_t wins = view->win_count - gathered(view, first)->win;
        struct cn_phrase among =
            wins ? cn_phrase(" (%s)", cn_show_count(wins, "win").text) : (struct cn_phrase){""};
        cn_screen_say(screen, "%" PRIu64 " moves went by%s, and then:", first, among.text);
    }
    for (uint64_t i = first; i < view->move_count; i++) tell_move(gathered(view, i), scene, screen);
    view->move_count = view->win_count = 0;
}

static void tell_result(struct cn_view *view, const struct cn_scene *scene,
                        struct cn_screen *screen)
{
    if (!view->end_seq) return;
    cn_screen_say(screen, "%s",
                  cn_scene_result(scene, view->winner, view->reason, view->end_seq).text);
    view->end_seq = 0;
}

static void tell_status(const struct cn_event *event, const struct cn_scene *scene,
                        struct cn_screen *screen)
{
    static const char *const news[] = {
        [CN_STATUS_JOINED] = "joined",  [CN_STATUS_AWAY] = "lost the connection",
        [CN_STATUS_BACK] = "came back", [CN_STATUS_OUT] = "dropped out of the game",
        [CN_STATUS_LEFT] = "left",
    };
    enum cn_status status = event->seat.status;
    if (event->player == scene->viewer && status != CN_STATUS_OUT) return;
    struct cn_phrase grace = {""};
    if (status == CN_STATUS_AWAY)
        grace = cn_phrase("The seat is held for %s.",
                          cn_show_duration(scene->room->charter.rules.grace_ms).text);
    cn_screen_say(screen, "%s %s. %s", cn_scene_name(scene, event->player, event->seat.name).text,
                  news[status], grace.text);
}

static bool has_bot_in_play(const struct cn_room *room)
{
    for (uint32_t i = 0; i < room->seat_count; i++)
        if (room->seats[i].holder.bot && !room->seats[i].out) return true;
    return false;
}

static void tell_offer(const struct cn_view *view, const struct cn_event *event,
                       const struct cn_scene *scene, struct cn_screen *screen)
{
    static const char *const offers[] = {
        [CN_OFFER_DRAW] = "a draw", [CN_OFFER_UNDO] = "an undo", [CN_OFFER_REMATCH] = "a rematch"};
    bool is_futile = event->offer == CN_OFFER_DRAW && has_bot_in_play(scene->room);
    cn_screen_say(screen, "%s %s %s. %s", cn_scene_player(scene, event->player, event->seq).text,
                  view->offers & 1U << event->offer ? "agreed to" : "offered", offers[event->offer],
                  is_futile ? "The computer plays on." : "");
}

static void tell_event(struct cn_view *view, const struct cn_event *event,
                       const struct cn_scene *scene, struct cn_screen *screen)
{
    if (event->kind == CN_EVENT_MOVE || event->kind == CN_EVENT_END) return;
    tell_moves(view, scene, screen);
    /* A result belongs under its board, and waits for that unless it would be too late. */
    if (event->kind == CN_EVENT_START || event->kind == CN_EVENT_CLOSED)
        tell_result(view, scene, screen);

    switch (event->kind) {
    case CN_EVENT_PLAYER: tell_status(event, scene, screen); break;
    case CN_EVENT_START:
        cn_screen_say(screen, "Game %" PRIu32 " begins.", event->start.game);
        break;
    case CN_EVENT_OFFER: tell_offer(view, event, scene, screen); break;
    case CN_EVENT_UNDO:
        cn_screen_say(screen, "Play goes back to move %" PRIu32 ".", event->undo_ply + 1);
        break;
    case CN_EVENT_CHAT:
        cn_screen_chat(screen, cn_scene_name(scene, event->player, event->chat.name).text,
                       event->chat.text);
        break;
    case CN_EVENT_CLOSED:
        cn_screen_say(screen, "Room %s has closed. Type \"play\" or \"rooms\" to find another.",
                      scene->room->charter.name);
        break;
    case CN_EVENT_CREATED:
    case CN_EVENT_MOVE:
    case CN_EVENT_END: break;
    }
}

static void note_new_position(struct cn_view *view, const struct cn_event *event)
{
    view->turn = event->next;
    view->offers = 0;
    make_stale(view, CN_STALE_BOARD);
}

void cn_view_note(struct cn_view *view, const struct cn_event *event)
{
    switch (event->kind) {
    case CN_EVENT_MOVE:
        view->moves[view->move_count++ % CN_MOVES_TOLD_MAX] =
            (struct cn_gathered_move){event->seq, event->move.col, event->player, event->move.win};
        view->win_count += event->move.win;
        cn_window_note_move(&view->window, event->move.ply, event->move.col);
        note_new_position(view, event);
        break;
    case CN_EVENT_END:
        view->end_seq = event->seq;
        view->winner = event->player;
        view->reason = event->reason;
        note_new_position(view, event);
        break;
    case CN_EVENT_CREATED:
    case CN_EVENT_START:
    case CN_EVENT_UNDO:
        view->move_count = view->win_count = view->end_seq = 0;
        note_new_position(view, event);
        break;
    case CN_EVENT_PLAYER:
        if (!event->next) break;
        view->turn = event->next;
        make_stale(view, CN_STALE_BOARD);
        break;
    case CN_EVENT_OFFER:
        view->offers |= 1U << event->offer;
        make_stale(view, CN_STALE_PROMPT);
        break;
    case CN_EVENT_CLOSED: view->staleness = CN_STALE_NOTHING; break;
    case CN_EVENT_CHAT: break;
    }
}

void cn_view_tell(struct cn_view *view, const struct cn_event *event, const struct cn_scene *scene,
                  struct cn_screen *screen)
{
    tell_event(view, event, scene, screen);
    cn_view_note(view, event);
    bool changes_prompt =
        event->kind == CN_EVENT_PLAYER &&
        (event->seat.status == CN_STATUS_OUT || scene->room->phase != CN_PHASE_PLAYING);
    if (changes_prompt) make_stale(view, CN_STALE_PROMPT);
}

bool cn_view_is_awaited(const struct cn_view *view, uint32_t viewer)
{
    if (!viewer) return false;
    if (view->turn == viewer || view->end_seq) return true;
    if (view->move_count > CN_MOVES_TOLD_MAX) return false;
    for (uint64_t i = 0; i < view->move_count; i++)
        if (gathered(view, i)->player == viewer) return true;
    return false;
}

static void draw(struct cn_view *view, const struct cn_scene *scene, struct cn_screen *screen)
{
    cn_screen_line(screen, "%s", "");
    cn_window_draw(&view->window, scene->room, screen);
    cn_scene_list_players(scene, screen, PLAYER_LINES_MAX);
    tell_result(view, scene, screen);
}

void cn_view_refresh(struct cn_view *view, const struct cn_scene *scene, struct cn_screen *screen)
{
    tell_moves(view, scene, screen);
    if (view->staleness == CN_STALE_BOARD && scene->room->phase != CN_PHASE_WAITING) {
        cn_window_follow(&view->window, scene->room);
        draw(view, scene, screen);
    }
    if (view->staleness && !scene->is_parting) cn_scene_prompt(scene, screen);
    view->staleness = CN_STALE_NOTHING;
}

void cn_view_look(struct cn_view *view, const struct cn_spot *spot, const struct cn_scene *scene,
                  struct cn_screen *screen)
{
    const struct cn_room *room = scene->room;
    tell_moves(view, scene, screen);
    if (spot->has_col) {
        view->window.middle = (struct cn_cell){
            spot->col, spot->has_row ? spot->row : cn_board_height(room->board, spot->col)};
    } else {
        cn_window_follow(&view->window, room);
    }
    draw(view, scene, screen);
    cn_scene_prompt(scene, screen);
    view->staleness = CN_STALE_NOTHING;
}
