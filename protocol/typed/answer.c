#include "protocol/typed/answer.h"

#include "protocol/typed/command.h"
#include "protocol/typed/listing.h"
#include "protocol/typed/options.h"
#include "protocol/typed/scene.h"

/* An error's own message is "cause: way out", and the way out is meant for programs. These replace
 * it, and a few replace the cause too. '@' stands for the room, and '#' for the command. */
static const struct {
    const char *way_out, *cause;
} advice[CN_ERROR_COUNT] = {
    [CN_ERR_BAD_JSON] = {"Type \"help\" for the commands."},
    [CN_ERR_N_TOO_LARGE] = {"Type a lower n=, or higher rows= or cols=.",
                            "the board is too small for that many in a row"},
    [CN_ERR_OPENING_ILLEGAL] = {"Type other columns after opening=."},
    [CN_ERR_OPENING_ENDS_GAME] = {"Type fewer columns after opening=."},
    [CN_ERR_MATCH_ONLY] = {"Type a column, or \"play\" for a match."},
    [CN_ERR_OPEN_ONLY] = {"Type the column alone.", "only an open room lets you move for others"},
    [CN_ERR_NOTHING_TO_UNDO] = {"Type a column when it is your turn."},
    [CN_ERR_STILL_PLAYING] = {"Play on, or type \"resign\" and then \"rematch\"."},
    [CN_ERR_WHICH_ROOM] = {"Type \"join ROOM\" to pick one."},
    [CN_ERR_TOO_LONG] = {"Type a shorter one."},
    [CN_ERR_UNAUTHORIZED] = {"Type \"login PASSWORD\"."},
    [CN_ERR_WRONG_LOGIN] = {"Ask its host, and type \"login PASSWORD\"."},
    [CN_ERR_NO_SUCH_ROOM] = {"Type \"rooms\" for a list, or \"join @\" to make it."},
    [CN_ERR_ROOM_FULL] = {"Type \"watch @\" to look on, or \"play\"."},
    [CN_ERR_RULES_MISMATCH] = {"Type \"# @\" without that option, or pick another name."},
    [CN_ERR_PASSWORD_NEEDED] = {"Type \"# @ password=WORD\"."},
    [CN_ERR_PASSWORD_WRONG] = {"Ask whoever made it, and type \"# @ password=WORD\"."},
    [CN_ERR_PASSWORD_UNWANTED] = {"Type \"# @\" alone, or pick another name."},
    [CN_ERR_BAD_TOKEN] = {"Type \"join @\" for a new seat, or \"watch @\"."},
    [CN_ERR_ALREADY_JOINED] = {"To come in afresh, type \"leave\" there first."},
    [CN_ERR_NOT_IN_ROOM] = {"Type \"play\" or \"join ROOM\" first.", "you are not in a room"},
    [CN_ERR_SPECTATING] = {"For a seat, type \"leave\" and then \"join @\"."},
    [CN_ERR_SPECTATOR_CHAT] = {"Type it again once the game is over."},
    [CN_ERR_OUT_OF_GAME] = {"Watch until it ends, or type \"leave\"."},
    [CN_ERR_NOT_STARTED] = {"Wait for players, or type \"bot\" for the computer."},
    [CN_ERR_GAME_OVER] = {"Type \"rematch\", \"play\" or \"leave\"."},
    [CN_ERR_OPEN_ROOM_OVER] = {"Type \"join ROOM open\" to make another."},
    [CN_ERR_STALE] = {"Type \"board\" to see it."},
    [CN_ERR_NOT_YOUR_TURN] = {"Wait for the other move, then type your column."},
    [CN_ERR_COLUMN_FULL] = {"Type another."},
    [CN_ERR_REPLACED] = {"Type \"resume @ TOKEN\" to take it back, or \"play\"."},
    [CN_ERR_TOO_SLOW] = {"Connect again, and type \"resume ROOM TOKEN\"."},
    [CN_ERR_TIMED_OUT] = {"Connect again, and type \"resume ROOM TOKEN\"."},
    [CN_ERR_TOO_MANY_ROOMS] = {"Type \"rooms\" to find one, or try again later."},
    [CN_ERR_TOO_MANY_MEMBERSHIPS] = {"Type \"leave\" first."},
    [CN_ERR_CUT_OFF] = {"Connect again, and type \"resume ROOM TOKEN\"."},
    [CN_ERR_SHUTTING_DOWN] = {"Connect again later, and type \"resume ROOM TOKEN\"."},
};

static bool answers(const struct cn_reply *reply, const char *command)
{
    return reply->id.text && strcmp(reply->id.text, command) == 0;
}

static void put_sentence(struct cn_buffer *out, const char *text, size_t size)
{
    cn_buffer_add(out, text, size);
    cn_buffer_add_text(out, size && text[size - 1] == '?' ? " " : ". ");
}

static void put_cause(struct cn_buffer *out, const struct cn_refusal *refusal)
{
    const char *cause = advice[refusal->error].cause;
    if (!cause) cause = refusal->message;
    const char *end = strstr(cause, ": ");
    put_sentence(out, cause, end ? (size_t)(end - cause) : strlen(cause));
}

static void put_way_out(struct cn_buffer *out, const char *text, const struct cn_reply *reply)
{
    for (; *text; text++) {
        if (*text == '@')
            cn_buffer_add_text(out, reply->room ? reply->room : "ROOM");
        else if (*text == '#')
            cn_buffer_add_text(out, answers(reply, "watch") ? "watch" : "join");
        else
            cn_buffer_add(out, text, 1);
    }
}

static void put_usage(struct cn_buffer *out, const struct cn_reply *reply)
{
    struct cn_phrase usage = cn_command_usage(reply->id.text ? reply->id.text : "");
    if (answers(reply, "play")) {
        cn_buffer_add_text(out, "Type \"play\" and then \"bot\" for the computer, \"join ROOM "
                                "[OPTION...]\" for a room of your own, or \"help\".");
    } else if (*usage.text) {
        cn_buffer_printf(out, "Type \"%s\", or \"help\".", usage.text);
    } else {
        cn_buffer_add_text(out, "Type \"help\" for the list.");
    }
}

static void write_error(struct cn_screen *screen, const struct cn_reply *reply)
{
    const struct cn_refusal *refusal = reply->refusal;
    const char *way_out = advice[refusal->error].way_out;
    if (refusal->error == CN_ERR_ROOM_FULL && answers(reply, "bot"))
        way_out = "Type \"board\" to see the game, or \"play\" for a new one.";

    struct cn_buffer text = {};
    if (refusal->error == CN_ERR_RATE_LIMITED) {
        put_cause(&text, refusal);
        cn_buffer_printf(&text, "Type it again in %s.",
                         cn_show_count((uint64_t)refusal->retry_ms / 1000 + 1, "second").text);
    } else if (way_out) {
        put_cause(&text, refusal);
        put_way_out(&text, way_out, reply);
    } else {
        put_sentence(&text, refusal->message, strlen(refusal->message));
        if (refusal->error == CN_ERR_BAD_REQUEST || refusal->error == CN_ERR_UNKNOWN_TYPE)
            put_usage(&text, reply);
        if (refusal->error == CN_ERR_BAD_COLUMN) cn_buffer_add_text(&text, "Type its number.");
    }
    cn_screen_say(screen, "Sorry, %s", cn_buffer_text(&text));
    cn_buffer_finish(&text);
}

static void write_joined(struct cn_screen *screen, const struct cn_reply *reply)
{
    const struct cn_charter *charter = reply->joined.charter;
    if (reply->joined.player) {
        cn_screen_say(screen, "You are %s in room %s.", cn_show_mark(reply->joined.player).text,
                      charter->name);
    } else {
        cn_screen_say(screen, "You are watching room %s.", charter->name);
    }
    cn_rules_explain(screen, &charter->rules);
    if (!reply->joined.player) return;

    if (charter->rules.mode == CN_MODE_OPEN) cn_explain_inviting(screen, charter);
    cn_explain_resuming(screen, charter, reply->joined.token);
}

static void write_ok(struct cn_screen *screen, const struct cn_reply *reply)
{
    if (answers(reply, "name")) {
        cn_screen_say(screen, "That is your name in the rooms you join next. Type \"play\" or "
                              "\"join ROOM\".");
    } else if (reply->ok.request == CN_REQUEST_HELLO) {
        cn_screen_say(screen, "Welcome. Type \"play\" to find a game, or \"help\".");
    } else if (reply->ok.request == CN_REQUEST_LEAVE && reply->id.is_given) {
        cn_screen_say(screen, "You left room %s. Type \"play\", \"rooms\" or \"quit\".",
                      reply->room);
    }
}

void cn_answer_write(struct cn_screen *screen, const struct cn_reply *reply)
{
    switch (reply->kind) {
    case CN_REPLY_OK: write_ok(screen, reply); break;
    case CN_REPLY_ERROR: write_error(screen, reply); break;
    case CN_REPLY_PONG: cn_screen_say(screen, "Pong."); break;
    case CN_REPLY_JOINED: write_joined(screen, reply); break;
    case CN_REPLY_ROOMS: cn_listing_show(screen, reply->rooms.rows, reply->rooms.more); break;
    case CN_REPLY_WELCOME:
    case CN_REPLY_SYNCED: break;
    }
}
