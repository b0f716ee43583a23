#include "protocol/typed/scene.h"

#include <inttypes.h>

#include "protocol/words.h"

constexpr int LISTED_NAME_COLUMNS_MAX = 16;
constexpr int GAP = 3;

struct cn_phrase cn_scene_name(const struct cn_scene *scene, uint32_t player, const char *name)
{
    struct cn_phrase mark = player ? cn_show_mark(player) : cn_phrase("watching");
    if (player && player == scene->viewer) return cn_phrase("(%s) You", mark.text);
    if (!name) return cn_phrase("(%s) Player %" PRIu32, mark.text, player);
    return cn_phrase("(%s) %s", mark.text, cn_show_name(name, CN_NAME_CHARACTERS_MAX).text);
}

struct cn_phrase cn_scene_player(const struct cn_scene *scene, uint32_t player, uint64_t seq)
{
    const struct cn_seat *seat = cn_room_seat(scene->room, player);
    bool came_later = seat && seat->presence == CN_STATUS_JOINED && seat->ticket > seq;
    if (came_later) return cn_scene_name(&(struct cn_scene){}, player, nullptr);
    return cn_scene_name(scene, player, seat ? seat->name : nullptr);
}

struct cn_phrase cn_scene_result(const struct cn_scene *scene, uint32_t winner,
                                 enum cn_reason reason, uint64_t seq)
{
    static const char *const reasons[] = {
        [CN_REASON_WIN] = "in a row!",
        [CN_REASON_FULL] = "the board is full.",
        [CN_REASON_LIMIT] = "the limit on moves is reached.",
        [CN_REASON_AGREED] = "the players agreed to it.",
        [CN_REASON_RESIGN] = "by resignation.",
        [CN_REASON_TIME] = "on time.",
        [CN_REASON_ABANDON] = "as the last one here.",
    };
    if (!winner) return cn_phrase("The game is a draw: %s", reasons[reason]);
    struct cn_phrase who = cn_scene_player(scene, winner, seq), run = {""};
    if (reason == CN_REASON_WIN) run = cn_phrase("with %" PRIu32 " ", scene->room->charter.rules.n);
    bool is_viewer = strcmp(who.text, cn_scene_name(scene, scene->viewer, "").text) == 0;
    return cn_phrase("%s %s %s%s", who.text, is_viewer ? "win" : "wins", run.text, reasons[reason]);
}

static struct cn_phrase show_clock(uint32_t ms)
{
    uint32_t seconds = (ms + 999) / 1000;
    if (seconds < 3600) return cn_phrase(" %" PRIu32 ":%02" PRIu32, seconds / 60, seconds % 60);
    return cn_phrase(" %" PRIu32 ":%02" PRIu32 ":%02" PRIu32, seconds / 3600, seconds / 60 % 60,
                     seconds % 60);
}

/* What follows a seat's mark in the list. */
static struct cn_phrase describe_seat(const struct cn_scene *scene, const struct cn_seat *seat,
                                      size_t name_columns_max)
{
    const struct cn_room *room = scene->room;
    struct cn_phrase state = {""};
    if (seat->out && room->phase == CN_PHASE_PLAYING)
        state = cn_phrase(" (out)");
    else if (room->clocks && room->turn)
        state = show_clock(cn_room_clock_ms(room, seat->player, scene->now_ms));
    const char *note = seat->presence == CN_STATUS_AWAY ? " (away)" : "";
    if (seat->player == scene->viewer) note = " (you)";
    return cn_phrase(" %s%s%s", cn_show_name(seat->name, name_columns_max).text, note, state.text);
}

/* Entries are packed into lines, each of which begins with a mark. */
struct roll {
    const struct cn_scene *scene;
    struct cn_screen *screen;
    struct cn_buffer line;
    size_t columns, lines_left;
    uint32_t unlisted;
};

static bool add_to_roll(struct roll *roll, const struct cn_seat *seat)
{
    bool is_brief = roll->lines_left < CN_SCREEN_LINES && roll->scene->room->seat_count > 2;
    struct cn_phrase mark = cn_phrase("(%s)", cn_show_mark(seat->player).text);
    struct cn_phrase rest = describe_seat(
        roll->scene, seat, is_brief ? LISTED_NAME_COLUMNS_MAX : CN_NAME_CHARACTERS_MAX);
    size_t columns = strlen(mark.text) + cn_text_columns(rest.text);
    size_t kept =
        roll->lines_left == 1 && roll->unlisted > 1 ? sizeof "+999: type \"who\"" + GAP : 0;

    if (roll->columns && roll->columns + columns + kept > CN_SCREEN_COLUMNS) {
        if (roll->lines_left == 1) return false;
        cn_screen_line(roll->screen, "%s", cn_buffer_text(&roll->line));
        roll->line.size = roll->columns = 0;
        roll->lines_left--;
    }
    cn_screen_paint(roll->screen, &roll->line, seat->player, mark.text);
    cn_buffer_printf(&roll->line, "%s%*s", rest.text, GAP, "");
    roll->columns += columns + GAP;
    roll->unlisted--;
    return true;
}

void cn_scene_list_players(const struct cn_scene *scene, struct cn_screen *screen, size_t lines_max)
{
    const struct cn_room *room = scene->room;
    struct roll roll = {scene, screen, .lines_left = lines_max, .unlisted = room->seat_count};
    /* When some may not fit, the viewer leads, and the rest follow in their order of play. */
    bool may_overflow = room->seat_count > lines_max;
    const struct cn_seat *own = may_overflow ? cn_room_seat(room, scene->viewer) : nullptr;
    const struct cn_seat *mover = may_overflow ? cn_room_seat(room, room->turn) : nullptr;
    size_t first = mover ? (size_t)(mover - room->seats) : 0;

    if (own) add_to_roll(&roll, own);
    for (size_t i = 0; i < room->seat_count; i++) {
        const struct cn_seat *seat = &room->seats[(first + i) % room->seat_count];
        if (seat != own && !add_to_roll(&roll, seat)) break;
    }
    if (roll.unlisted) cn_buffer_printf(&roll.line, "+%" PRIu32 ": type \"who\"", roll.unlisted);
    if (roll.line.size) cn_screen_line(screen, "%s", cn_buffer_text(&roll.line));
    cn_buffer_finish(&roll.line);
}

void cn_explain_inviting(struct cn_screen *screen, const struct cn_charter *charter)
{
    const char *password = charter->has_password ? " password=..." : "";
    cn_screen_command(screen, "To invite a friend, have them connect and type:",
                      cn_phrase("join %s%s", charter->name, password).text);
}

void cn_explain_resuming(struct cn_screen *screen, const struct cn_charter *charter,
                         const char *token)
{
    cn_screen_command(screen, "To return if cut off, type:",
                      cn_phrase("resume %s %s", charter->name, token).text);
}

static void prompt_to_fill(const struct cn_scene *scene, struct cn_screen *screen)
{
    const struct cn_charter *charter = &scene->room->charter;
    uint32_t missing = charter->rules.seats - scene->room->seat_count;
    cn_screen_say(screen, "Waiting for %s. %s", cn_show_count(missing, "more player").text,
                  scene->viewer ? "Type \"bot\" to play the computer, or \"leave\"."
                                : "Type \"leave\" to stop watching.");
    cn_explain_inviting(screen, charter);
}

/* The offers that others have made, and `own` has not. */
static unsigned offers_to(const struct cn_room *room, const struct cn_seat *own)
{
    unsigned offers = 0;
    for (uint32_t i = 0; room->has_offers && i < room->seat_count; i++)
        offers |= room->seats[i].offers;
    return offers & ~(unsigned)own->offers;
}

static void prompt_after_game(const struct cn_scene *scene, const struct cn_seat *own,
                              struct cn_screen *screen)
{
    const struct cn_room *room = scene->room;
    if (!own)
        cn_screen_say(screen, "Stay for the next game, or type \"leave\".");
    else if (room->seat_count < room->charter.rules.seats) {
        cn_screen_say(screen, "A seat is free. Wait for a player, type \"bot\" for the computer, "
                              "or \"play\" anew.");
    } else if (own->offers & 1U << CN_OFFER_REMATCH) {
        cn_screen_say(screen, "Wait for an answer, or type \"play\" for a new opponent.");
    } else {
        cn_screen_say(screen, "Type \"rematch\" to %s, \"play\" for a new opponent, or \"quit\".",
                      offers_to(room, own) ? "agree" : "go again");
    }
}

static struct cn_phrase ask_for_column(const struct cn_rules *rules)
{
    if (!rules->cols) return cn_phrase("Type a column's number, such as 0.");
    return cn_phrase("Type a column, 0 to %" PRIu32 ".", rules->cols - 1);
}

static struct cn_phrase ask_about_offers(const struct cn_room *room, const struct cn_seat *own)
{
    unsigned offers = offers_to(room, own);
    if (!offers) return (struct cn_phrase){""};
    return cn_phrase("To agree, type \"%s\".", cn_offer_words.list[__builtin_ctz(offers)]);
}

static void prompt_in_play(const struct cn_scene *scene, const struct cn_seat *own,
                           struct cn_screen *screen)
{
    const struct cn_room *room = scene->room;
    struct cn_phrase column = ask_for_column(&room->charter.rules), turn = {""};
    if (room->turn)
        turn = cn_phrase("%s is to move.", cn_scene_player(scene, room->turn, room->seq).text);

    if (!own || own->out) {
        cn_screen_say(screen, "%s%sType \"leave\" to stop watching.", turn.text,
                      room->turn ? " " : "");
    } else if (!room->turn) {
        cn_screen_say(screen, "Move whenever you like. %s", column.text);
    } else if (room->turn == own->player) {
        cn_screen_say(screen, "Your turn. %s %s", column.text, ask_about_offers(room, own).text);
    } else {
        cn_screen_say(screen, "%s %s", turn.text,
                      offers_to(room, own) ? ask_about_offers(room, own).text
                                           : "Wait, or type \"say TEXT\" to talk.");
    }
}

void cn_scene_prompt(const struct cn_scene *scene, struct cn_screen *screen)
{
    const struct cn_room *room = scene->room;
    const struct cn_seat *own = cn_room_seat(room, scene->viewer);
    if (scene->is_elsewhere) {
        cn_screen_command(
            screen,
            own && room->turn == own->player ? "Your turn there. To move, first type:"
                                             : "To go there, type:",
            cn_phrase("%s %s", scene->viewer ? "join" : "watch", room->charter.name).text);
    } else if (room->phase == CN_PHASE_WAITING) {
        prompt_to_fill(scene, screen);
    } else if (room->phase == CN_PHASE_OVER) {
        prompt_after_game(scene, own, screen);
    } else {
        prompt_in_play(scene, own, screen);
    }
}

void cn_scene_part(const struct cn_scene *scene, const char *token, struct cn_screen *screen)
{
    const struct cn_room *room = scene->room;
    const struct cn_seat *own = cn_room_seat(room, scene->viewer);
    if (!own || own->out || room->phase != CN_PHASE_PLAYING) return;
    cn_screen_say(screen, "Your seat is held for %s.",
                  cn_show_duration(room->charter.rules.grace_ms).text);
    cn_explain_resuming(screen, &room->charter, token);
}
