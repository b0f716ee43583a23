#include "clients/c/session.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "clients/c/settings.h"
#include "protocol/json_write.h"
#include "protocol/text.h"

void cn_session_init(struct cn_session *session, const struct cn_bot *bot)
{
    *session = (struct cn_session){.bot = bot, .games_left = bot->games};
    if (!bot->rules) return;
    cn_buffer_printf(&session->rules, ",\"rules\":%s", bot->rules);
    cJSON_Minify(cn_buffer_text(&session->rules));
    session->rules.size = strlen(session->rules.data);
}

static void forget_seat(struct cn_session *session)
{
    free(session->room);
    free(session->record);
    free(session->token);
    session->room = session->record = session->token = nullptr;
    session->has_synced = session->must_replay = false;
    session->chosen_seq = 0;
    cn_game_finish(&session->game);
}

void cn_session_finish(struct cn_session *session)
{
    forget_seat(session);
    cn_buffer_finish(&session->out);
    cn_buffer_finish(&session->rules);
}

void cn_session_connected(struct cn_session *session)
{
    session->stage = CN_STAGE_GREETING;
}

/* The server's text may reach a terminal. */
static const char *printable(const char *text)
{
    return cn_text_length(text) < 0 ? "(unprintable)" : text;
}

static void put_if_given(struct cn_buffer *out, const char *key, const char *text)
{
    if (text) cn_json_put_text(out, key, text);
}

static void end_request(struct cn_buffer *out)
{
    cn_buffer_add_text(out, "}\n");
}

static void ask_plainly(struct cn_session *session, const char *type)
{
    cn_json_begin(&session->out, type);
    end_request(&session->out);
}

void cn_session_ping(struct cn_session *session)
{
    ask_plainly(session, "ping");
}

void cn_session_leave(struct cn_session *session)
{
    if (session->stage >= CN_STAGE_JOINING) ask_plainly(session, "leave");
}

static enum cn_step join(struct cn_session *session)
{
    const struct cn_bot *bot = session->bot;
    struct cn_buffer *out = &session->out;
    session->stage = CN_STAGE_JOINING;
    cn_json_begin(out, "join");
    if (session->token) {
        cn_json_put_text(out, "room", session->room);
        cn_json_put_text(out, "token", session->token);
        cn_json_put_whole(out, "since", (int64_t)session->game.seq);
    } else {
        const char *spare_password = bot->room && !session->has_login ? bot->password : nullptr;
        put_if_given(out, "room", bot->room);
        put_if_given(out, "name", bot->name);
        put_if_given(out, "password", bot->room_password ? bot->room_password : spare_password);
        cn_buffer_add(out, session->rules.data, session->rules.size);
    }
    end_request(out);
    return CN_STEP_READ;
}

static enum cn_step replay(struct cn_session *session)
{
    session->stage = CN_STAGE_REPLAYING;
    cn_json_begin(&session->out, "replay");
    cn_json_put_text(&session->out, "record", session->record);
    cn_json_put_word(&session->out, "id", "replay");
    end_request(&session->out);
    return CN_STEP_READ;
}

void cn_session_act(struct cn_session *session)
{
    const struct cn_game *game = &session->game;
    struct cn_buffer *out = &session->out;
    if (session->stage != CN_STAGE_SEATED || !session->must_act) return;
    session->must_act = false;

    if (game->phase == CN_PHASE_OVER) {
        cn_json_begin(out, "offer");
        cn_json_put_word(out, "what", "rematch");
        cn_json_put_word(out, "id", "rematch");
        end_request(out);
    }
    if (!game->turn_seq) return;
    if (session->chosen_seq != game->turn_seq)
        session->chosen_col = cn_game_ask(game, session->bot);
    session->chosen_seq = game->turn_seq;
    if (session->chosen_col == CN_RESIGN) {
        ask_plainly(session, "resign");
        return;
    }
    cn_json_begin(out, "insert");
    cn_json_put_whole(out, "col", session->chosen_col);
    cn_json_put_whole(out, "after", (int64_t)game->seq);
    end_request(out);
}

static enum cn_step fail(const struct cn_session *session, const char *cause)
{
    cn_tell(session->bot, "%s", cause);
    return CN_STEP_FAIL;
}

static bool is_playing(const struct cn_session *session)
{
    return session->has_synced && session->game.phase == CN_PHASE_PLAYING;
}

/* A new connection has no lines of the old room on their way. */
static enum cn_step move_on(struct cn_session *session)
{
    forget_seat(session);
    return CN_STEP_CONNECT;
}

static enum cn_step end_game(struct cn_session *session, uint32_t winner, const char *reason)
{
    const struct cn_bot *bot = session->bot;
    struct cn_outcome outcome = {
        .verdict = cn_game_verdict(&session->game, winner),
        .player = session->game.player,
        .winner = winner,
        .reason = printable(reason),
        .board = session->game.board,
        .room = session->room,
        .record = session->record,
    };
    if (bot->on_end) bot->on_end(&outcome, bot->context);
    if (session->games_left != CN_ENDLESS) session->games_left--;
    if (session->games_left == 0) return CN_STEP_DONE;
    session->must_act = true;
    return CN_STEP_READ;
}

static bool ends_membership(const struct cn_session *session, const struct cn_event *event)
{
    return event->kind == CN_EVENT_CLOSED ||
           (event->kind == CN_EVENT_PLAYER && event->player == session->game.player &&
            event->seat.status == CN_STATUS_LEFT);
}

static enum cn_step read_event(struct cn_session *session, const struct cn_message *message)
{
    const struct cn_event *event = &message->event;
    bool is_replayed = message->telling == CN_TELL_REPLAYED;
    if (!session->room || event->seq <= session->game.seq) return CN_STEP_READ;
    if (event->seq > session->game.seq + 1 && session->has_synced) {
        /* A join tells only of the latest game, and an earlier one was ours too. */
        if (is_replayed) return fail(session, "the server's record has a gap");
        session->must_replay = true;
        return CN_STEP_CONNECT;
    }
    bool was_playing = is_playing(session);
    if (!cn_game_follow(&session->game, message))
        return fail(session, "the server sent a move that does not fit the board");
    if (event->next) session->must_act = true;
    if (message->kind != CN_MESSAGE_EVENT || !session->has_synced) return CN_STEP_READ;

    enum cn_step step = CN_STEP_READ;
    bool is_unseated = ends_membership(session, event), is_end = event->kind == CN_EVENT_END;
    if (was_playing && is_end) step = end_game(session, event->player, message->reason);
    if (was_playing && is_unseated) step = end_game(session, 0, "abandon");
    /* Nobody new is ever matched into a room that has started. */
    bool is_spent = is_unseated || (is_end && !session->bot->room);
    return step == CN_STEP_READ && is_spent ? move_on(session) : step;
}

static enum cn_step read_welcome(struct cn_session *session, const struct cn_message *welcome)
{
    session->has_login = welcome->needs_password;
    if (session->has_login) {
        if (!session->bot->password)
            return fail(session, "this server needs its password: set CONNECTN_PASSWORD");
        cn_json_begin(&session->out, "hello");
        cn_json_put_text(&session->out, "password", session->bot->password);
        end_request(&session->out);
    }
    return session->must_replay ? replay(session) : join(session);
}

static enum cn_step read_joined(struct cn_session *session, const struct cn_message *joined)
{
    const struct cn_rules *rules = joined->joined.rules;
    uint32_t player = joined->event.player;
    if (session->token) return CN_STEP_READ;
    if (rules->mode != CN_MODE_MATCH)
        return fail(session, "an open room has no turns: a bot needs a match room");
    if (player < 1 || player > rules->seats) return fail(session, "the server gave us no seat");

    forget_seat(session);
    session->room = cn_clone_text(printable(joined->room));
    session->record = cn_clone_text(printable(joined->joined.record));
    session->token = cn_clone_text(joined->joined.token);
    cn_game_sit(&session->game, rules, player);
    cn_tell(session->bot, "joined room %s as player %" PRIu32, session->room, player);
    if (!session->bot->room) return CN_STEP_READ;

    /* If a restart takes the room away, whoever is back first must make it as it was. */
    session->rules.size = 0;
    cn_buffer_add_text(&session->rules, " ");
    cn_rules_put(&session->rules, rules);
    return CN_STEP_READ;
}

static enum cn_step read_synced(struct cn_session *session, const struct cn_message *synced)
{
    if (!session->token) return CN_STEP_READ;
    if (synced->event.seq < session->game.seq)
        return fail(session, "the server's log has gone backwards: it has lost part of this game");
    if (!cn_game_follow(&session->game, synced))
        return fail(session, "the server's board differs from ours");
    session->stage = CN_STAGE_SEATED;
    session->must_act = session->has_synced || session->game.turn_seq;
    session->has_synced = true;
    return CN_STEP_READ;
}

/* The record has told all that it can, or there is none. */
static enum cn_step end_replay(struct cn_session *session)
{
    session->must_replay = false;
    if (session->token) return join(session);
    if (is_playing(session))
        return fail(session, "the server has forgotten our game: was it restarted with no store?");
    forget_seat(session);
    return join(session);
}

#define IS_AMONG(message, ...) is_among(message, (const enum cn_error[]){__VA_ARGS__, CN_OK})

static bool is_among(const struct cn_message *message, const enum cn_error *errors)
{
    while (*errors && !cn_message_is_error(message, *errors)) errors++;
    return *errors;
}

static enum cn_step read_error(struct cn_session *session, const struct cn_message *error)
{
    bool is_seated = session->stage == CN_STAGE_SEATED;
    session->retry_ms = error->error.retry_ms;
    snprintf(session->refusal, sizeof session->refusal, "%s (%s)", printable(error->error.text),
             printable(error->error.code));

    if (IS_AMONG(error, CN_ERR_SHUTTING_DOWN, CN_ERR_TOO_SLOW)) return CN_STEP_RETRY;
    if (IS_AMONG(error, CN_ERR_UNAVAILABLE, CN_ERR_RATE_LIMITED, CN_ERR_MEMORY_FULL)) {
        session->must_act = true;
        return is_seated ? CN_STEP_PAUSE : CN_STEP_RETRY;
    }
    /* The game moved on while the request was on its way, and events say how. */
    if (is_seated && (error->id.is_given || IS_AMONG(error, CN_ERR_STALE, CN_ERR_NOT_YOUR_TURN,
                                                     CN_ERR_GAME_OVER, CN_ERR_OUT_OF_GAME)))
        return CN_STEP_READ;
    if (session->token && IS_AMONG(error, CN_ERR_BAD_TOKEN, CN_ERR_NO_SUCH_ROOM)) {
        free(session->token);
        session->token = nullptr;
        session->must_replay = session->has_synced;
        return session->must_replay ? replay(session) : end_replay(session);
    }
    if (session->stage == CN_STAGE_REPLAYING && IS_AMONG(error, CN_ERR_NO_SUCH_RECORD))
        return end_replay(session);
    cn_tell(session->bot, "the server refused: %s", session->refusal);
    return CN_STEP_FAIL;
}

static enum cn_step read_message(struct cn_session *session, const struct cn_message *message)
{
    switch (message->kind) {
    case CN_MESSAGE_WELCOME: return read_welcome(session, message);
    case CN_MESSAGE_JOINED: return read_joined(session, message);
    case CN_MESSAGE_SYNCED: return read_synced(session, message);
    case CN_MESSAGE_ERROR: return read_error(session, message);
    case CN_MESSAGE_OK:
        return session->stage == CN_STAGE_REPLAYING ? end_replay(session) : CN_STEP_READ;
    case CN_MESSAGE_PONG: return CN_STEP_READ;
    default: return read_event(session, message);
    }
}

enum cn_step cn_session_read(struct cn_session *session, struct cn_span line)
{
    struct cn_message message;
    enum cn_step step =
        cn_message_parse(line, &message)
            ? read_message(session, &message)
            : fail(session, "the answer is not ConnectN's protocol: check the port");
    cn_message_finish(&message);
    return step;
}
