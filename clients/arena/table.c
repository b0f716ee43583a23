#include "clients/arena/table.h"

#include <inttypes.h>
#include <stdio.h>

#include "protocol/json_write.h"

/* A bot may have something to save after a game. One that does not exit by itself is waited for
 * in full only once. */
constexpr int EXIT_PATIENCE_MS = 1000;
constexpr int LINGERER_PATIENCE_MS = 10;

/* A server that calls time this late was not running when the flag fell, so the move may have been
 * waiting for it. */
constexpr int HELD_UP_MS = 10;

static const struct cn_arena_options *options_of(const struct cn_table *table)
{
    return table->hall->tournament.options;
}

static uint32_t seat_of(const struct cn_chair *chair)
{
    return (uint32_t)(chair - chair->table->chairs) + 1;
}

static uint32_t bot_in(const struct cn_chair *chair)
{
    return chair->table->game->bots[seat_of(chair) - 1];
}

static struct cn_chair *losing_chair(struct cn_table *table)
{
    return table->game->winner ? &table->chairs[2 - table->game->winner] : nullptr;
}

static void name_room(struct cn_table *table)
{
    const struct cn_game *game = table->game;
    int length = snprintf(table->room, sizeof table->room, "game-%" PRIu64, game->number);
    if (game->replays)
        snprintf(table->room + length, sizeof table->room - length, ".%" PRIu32, game->replays);
}

/* With null, the table falls idle. */
static void set_game(struct cn_table *table, struct cn_game *game)
{
    struct cn_buffer out = {};
    for (int i = 0; i < 2; i++) uv_timer_stop(&table->chairs[i].timer);
    if (table->game) cn_buffer_printf(&out, "{\"type\":\"leave\",\"room\":\"%s\"}\n", table->room);
    table->game = game;
    table->phase = game ? CN_TABLE_SETTING : CN_TABLE_IDLE;
    table->is_in_doubt = false;
    if (game) {
        struct cn_rules rules = options_of(table)->asked.rules;
        rules.opening = cn_game_moves(game);
        rules.opening_count = game->opening_count;
        name_room(table);

        cn_json_begin(&out, "join");
        cn_json_put_word(&out, "room", table->room);
        cn_json_put_flag(&out, "spectate", true);
        cn_rules_put(&out, &rules);
        cn_buffer_add_text(&out, "}\n");
        cn_link_send(&table->link, &out);
    }
    cn_buffer_finish(&out);
}

static void set_next_game(struct cn_table *table)
{
    set_game(table, cn_tournament_deal(&table->hall->tournament));
}

static void score_if_cleared(struct cn_table *table)
{
    if (table->chairs[0].job.is_running || table->chairs[1].job.is_running) return;
    struct cn_game *game = table->game;
    if (table->is_in_doubt && cn_tournament_replay(&table->hall->tournament, game)) {
        set_game(table, game);
        return;
    }
    const struct cn_chair *loser = losing_chair(table);
    if (loser && (game->forfeit || game->reason == CN_REASON_RESIGN)) {
        game->loser_stderr = cn_job_printable_stderr(&loser->job);
        game->wait_status = loser->job.wait_status;
        bool was_absent =
            game->forfeit == CN_FORFEIT_ABANDON || game->forfeit == CN_FORFEIT_NO_SHOW;
        if (was_absent && !loser->job.was_stopped) game->forfeit = CN_FORFEIT_CRASH;
    }
    cn_tournament_score(&table->hall->tournament, game);
    table->hall->on_scored(table->hall, game);
    if (table->phase != CN_TABLE_CLOSED) set_next_game(table);
}

static void on_exit_overdue(uv_timer_t *timer)
{
    struct cn_chair *chair = timer->data;
    cn_job_stop(&chair->job);
}

/* Whether a bot will have seen the end of its game, or may be on its way out anyway. */
static bool may_exit_unasked(struct cn_chair *chair)
{
    struct cn_table *table = chair->table;
    if (chair != losing_chair(table)) return table->phase == CN_TABLE_PLAYING;
    return table->game->forfeit != CN_FORFEIT_TIME && table->game->forfeit != CN_FORFEIT_NO_SHOW;
}

static void clear(struct cn_table *table)
{
    for (struct cn_chair *chair = table->chairs; chair < table->chairs + 2; chair++) {
        chair->is_leaving = may_exit_unasked(chair);
        bool lingers = table->hall->lingers[bot_in(chair)];
        uint64_t patience_ms = lingers ? LINGERER_PATIENCE_MS : EXIT_PATIENCE_MS;
        uv_timer_start(&chair->timer, on_exit_overdue, chair->is_leaving ? patience_ms : 0, 0);
    }
    table->phase = CN_TABLE_CLEARING;
    score_if_cleared(table);
}

static void forfeit(struct cn_table *table, uint32_t seat, enum cn_forfeit how)
{
    table->game->winner = 3 - seat;
    table->game->forfeit = how;
    clear(table);
}

static int64_t seating_id(const struct cn_table *table)
{
    return (int64_t)(2 * table->game->number + table->awaited);
}

/* The bot seems to have failed, but word of its joining may still be on the way here. The pong
 * comes after any such word. */
static void call_last_time(struct cn_table *table)
{
    struct cn_buffer out = {};
    cn_buffer_printf(&out, "{\"type\":\"ping\",\"id\":%" PRId64 "}\n", seating_id(table));
    cn_link_send(&table->link, &out);
    cn_buffer_finish(&out);
}

static void on_join_overdue(uv_timer_t *timer)
{
    struct cn_chair *chair = timer->data;
    call_last_time(chair->table);
}

static void call_bot(struct cn_table *table, uint32_t seat)
{
    struct cn_chair *chair = &table->chairs[seat - 1];
    const struct cn_entry *bot = &options_of(table)->bots[bot_in(chair)];
    char port[32], room[32 + sizeof table->room], name[32 + CN_NAME_BYTES_MAX];
    snprintf(port, sizeof port, "CONNECTN_PORT=%d", table->port);
    snprintf(room, sizeof room, "CONNECTN_ROOM=%s", table->room);
    snprintf(name, sizeof name, "CONNECTN_NAME=%s", bot->name);
    const char *host = "CONNECTN_HOST=" CN_ARENA_HOST;
    const char *variables[] = {table->hall->path_variable, host, port, room, name, nullptr};
    cn_job_start(&chair->job, bot->command, variables);

    table->phase = CN_TABLE_SEATING;
    table->awaited = seat;
    chair->is_away = false;
    uv_timer_start(&chair->timer, on_join_overdue, options_of(table)->join_timeout_ms, 0);
}

static void follow_seating(struct cn_table *table, const struct cn_event *event)
{
    if (event->kind != CN_EVENT_PLAYER) return;
    if (event->seat.status == CN_STATUS_LEFT) {
        forfeit(table, event->player, CN_FORFEIT_ABANDON);
    } else if (event->seat.status == CN_STATUS_JOINED) {
        uv_timer_stop(&table->chairs[table->awaited - 1].timer);
        if (table->awaited == 1)
            call_bot(table, 2);
        else
            table->phase = CN_TABLE_PLAYING;
    }
}

static void end_game(struct cn_table *table, const struct cn_event *end)
{
    struct cn_game *game = table->game;
    game->winner = end->player;
    game->reason = end->reason;
    /* The clock of a bot that has gone may run out before its grace does. */
    if (game->winner && (end->reason == CN_REASON_TIME || end->reason == CN_REASON_ABANDON))
        game->forfeit = losing_chair(table)->is_away ? CN_FORFEIT_ABANDON : CN_FORFEIT_TIME;
    table->is_in_doubt =
        game->forfeit == CN_FORFEIT_TIME && end->at_ms - table->flag_falls_ms >= HELD_UP_MS;
    clear(table);
}

static void follow_play(struct cn_table *table, const struct cn_event *event)
{
    struct cn_game *game = table->game;
    if (event->next) table->flag_falls_ms = event->at_ms + event->clocks[event->next == 2];
    switch (event->kind) {
    case CN_EVENT_MOVE:
        if (event->move.ply > game->opening_count)
            cn_buffer_add(&game->moves, &event->move.col, sizeof(int64_t));
        break;
    case CN_EVENT_UNDO:
        game->moves.size = CN_MIN(game->moves.size, event->undo_ply * sizeof(int64_t));
        break;
    case CN_EVENT_PLAYER:
        if (event->seat.status != CN_STATUS_OUT)
            table->chairs[event->player == 2].is_away = event->seat.status == CN_STATUS_AWAY;
        break;
    case CN_EVENT_END: end_game(table, event); break;
    default: break;
    }
}

static void on_message(struct cn_link *link, const struct cn_message *message)
{
    struct cn_table *table = CN_CONTAINER_OF(link, struct cn_table, link);
    switch (message->kind) {
    case CN_MESSAGE_WELCOME: set_next_game(table); break;
    case CN_MESSAGE_SYNCED: call_bot(table, 1); break;
    case CN_MESSAGE_EVENT:
        if (strcmp(message->room, table->room) != 0) break;
        if (table->phase == CN_TABLE_SEATING)
            follow_seating(table, &message->event);
        else if (table->phase == CN_TABLE_PLAYING)
            follow_play(table, &message->event);
        break;
    case CN_MESSAGE_PONG:
        if (table->phase == CN_TABLE_SEATING && message->id.number == seating_id(table))
            forfeit(table, table->awaited, CN_FORFEIT_NO_SHOW);
        break;
    case CN_MESSAGE_ERROR:
        table->hall->on_failure(table->hall, "the server refused a table", message->error.text);
        break;
    default: break;
    }
}

static void on_link_lost(struct cn_link *link, const char *why)
{
    struct cn_hall *hall = CN_CONTAINER_OF(link, struct cn_table, link)->hall;
    hall->on_failure(hall, "lost the server", why);
}

static void on_bot_exit(struct cn_job *job)
{
    struct cn_chair *chair = CN_CONTAINER_OF(job, struct cn_chair, job);
    struct cn_table *table = chair->table;
    if (table->phase == CN_TABLE_SEATING && table->awaited == seat_of(chair)) call_last_time(table);
    if (table->phase != CN_TABLE_CLEARING) return;
    if (chair->is_leaving) table->hall->lingers[bot_in(chair)] = job->was_stopped;
    score_if_cleared(table);
}

static void on_keeper_lost(struct cn_job *job)
{
    struct cn_hall *hall = CN_CONTAINER_OF(job, struct cn_chair, job)->table->hall;
    hall->on_failure(hall, "cannot run bots", "their keeper was killed, or cannot start a process");
}

void cn_table_open(struct cn_table *table, struct cn_hall *hall, uv_loop_t *loop)
{
    table->hall = hall;
    table->link.on_message = on_message;
    table->link.on_lost = on_link_lost;
    cn_link_open(&table->link, loop);
    for (struct cn_chair *chair = table->chairs; chair < table->chairs + 2; chair++) {
        chair->table = table;
        chair->job = (struct cn_job){.on_exit = on_bot_exit, .on_lost = on_keeper_lost};
        cn_job_open(&chair->job, loop);
        uv_timer_init(loop, &chair->timer);
        chair->timer.data = chair;
    }
}

void cn_table_start(struct cn_table *table, int port)
{
    table->port = port;
    cn_link_connect(&table->link, port);
}

void cn_table_close(struct cn_table *table)
{
    table->phase = CN_TABLE_CLOSED;
    cn_link_close(&table->link);
    for (int i = 0; i < 2; i++) {
        cn_job_close(&table->chairs[i].job);
        uv_close((uv_handle_t *)&table->chairs[i].timer, nullptr);
    }
}

void cn_table_finish(struct cn_table *table)
{
    for (int i = 0; i < 2; i++) cn_job_finish(&table->chairs[i].job);
}
