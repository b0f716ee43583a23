/* Every reason for refusing a request: its code on the wire, and a message that names the cause
 * and the way out. Several reasons may share a code. */
#ifndef CN_CORE_ROOM_ERROR_H
#define CN_CORE_ROOM_ERROR_H

/* clang-format off */
#define CN_ERRORS(X) \
    X(BAD_JSON, "bad_json", "the line is not JSON: send one JSON object a line, or type help") \
    X(HTTP_REQUEST, "bad_json", "this is the game port, which does not speak HTTP: use the HTTP port") \
    X(BAD_REQUEST, "bad_request", "the request is not well formed") \
    X(N_TOO_LARGE, "bad_request", "n is more than the board can hold: lower n, or add rows or cols") \
    X(OPENING_ILLEGAL, "bad_request", "the opening plays a column that is full or off the board: change it") \
    X(OPENING_ENDS_GAME, "bad_request", "the opening ends the game: shorten it") \
    X(MATCH_ONLY, "bad_request", "an open room has no turns, offers or built-in opponents: use a match room") \
    X(OPEN_ONLY, "bad_request", "player is allowed only in an open room: leave it out") \
    X(NOTHING_TO_UNDO, "bad_request", "you have no move to take back: offer an undo after you have moved") \
    X(STILL_PLAYING, "bad_request", "the game is still running: offer a rematch once it is over") \
    X(WHICH_ROOM, "bad_request", "you are in several rooms: say which with room") \
    X(UNKNOWN_TYPE, "unknown_type", "there is no request of that type") \
    X(TOO_LONG, "too_long", "the line is longer than 16384 bytes, and was dropped: send a shorter one") \
    X(UNAUTHORIZED, "unauthorized", "this server needs its password: send hello with password first") \
    X(WRONG_LOGIN, "unauthorized", "that is not this server's password: ask its host, and try again") \
    X(NO_SUCH_ROOM, "no_such_room", "there is no such room: check the name, or list the rooms") \
    X(NO_SUCH_RECORD, "no_such_record", "there is no such record: use the id that joined gave") \
    X(ROOM_FULL, "room_full", "the room has no free seat: spectate, or join another") \
    X(RULES_MISMATCH, "rules_mismatch", "the room has other rules") \
    X(PASSWORD_NEEDED, "bad_password", "the room is private: give its password") \
    X(PASSWORD_WRONG, "bad_password", "that is not the room's password: ask whoever made it") \
    X(PASSWORD_UNWANTED, "bad_password", "the room has no password: join without one, or pick another name") \
    X(BAD_TOKEN, "bad_token", "that token holds no seat in the room: join without it") \
    X(ALREADY_JOINED, "already_joined", "you are already in that room: leave it first") \
    X(NOT_IN_ROOM, "not_in_room", "you are not in that room: join it first") \
    X(SPECTATING, "not_a_player", "spectators cannot do that: join with a seat") \
    X(SPECTATOR_CHAT, "not_a_player", "spectators cannot chat during a match: wait until it ends") \
    X(OUT_OF_GAME, "not_a_player", "you are out of this game: watch until it ends, or leave") \
    X(NOT_STARTED, "not_started", "the game has not started: wait until every seat is taken") \
    X(GAME_OVER, "game_over", "the game is over: offer a rematch, or leave") \
    X(OPEN_ROOM_OVER, "game_over", "the room has reached its limit of moves: make another room") \
    X(STALE, "stale", "the board or the turn has changed since that seq: read on, and decide again") \
    X(NOT_YOUR_TURN, "not_your_turn", "it is not your turn: wait for the other player") \
    X(BAD_COLUMN, "bad_column", "that column is off the board") \
    X(COLUMN_FULL, "column_full", "that column is full: pick another") \
    X(REPLACED, "replaced", "another connection has taken your seat with its token") \
    X(RATE_LIMITED, "rate_limited", "too many requests of that kind: wait a little, and try again") \
    X(TOO_SLOW, "too_slow", "you stopped reading: connect again, and join with since") \
    X(TIMED_OUT, "too_slow", "nothing came from you in time: connect again, and ping when idle") \
    X(TOO_MANY_CONNECTIONS, "server_full", "the server has all the connections it can take: try again later") \
    X(ADDRESS_CONNECTIONS, "server_full", "your address has too many connections: close some first") \
    X(TOO_MANY_ROOMS, "server_full", "the server has all the rooms it can hold: join one, or try again later") \
    X(TOO_MANY_MEMBERSHIPS, "server_full", "this connection is in too many rooms: leave one first") \
    X(MEMORY_FULL, "server_full", "the server is near its memory limit: try again later") \
    X(LOG_FULL, "server_full", "the room's log is as long as it can be: make another room") \
    X(DISK_FULL, "server_full", "the server is near its disk limit: tell its host") \
    X(ADDRESS_ROOMS, "server_full", "your address has made too many rooms: close some first") \
    X(ADDRESS_MEMORY, "server_full", "rooms made from one address fill its share of the memory: close some first") \
    X(ADDRESS_DISK, "server_full", "rooms made from one address have written its share of the disk: try again later") \
    X(UNAVAILABLE, "unavailable", "the store cannot commit just now: try again shortly") \
    X(CUT_OFF, "unavailable", "this node lost its place in the cluster: connect again, and resume") \
    X(LOG_DAMAGED, "unavailable", "the room's stored log is damaged or has gone backwards: tell the host") \
    X(SHUTTING_DOWN, "shutting_down", "the server is shutting down: connect again later, and resume")
/* clang-format on */

enum cn_error {
    CN_OK,
#define X(name, code, message) CN_ERR_##name,
    CN_ERRORS(X)
#undef X
        CN_ERROR_COUNT
};

const char *cn_error_code(enum cn_error error);
const char *cn_error_message(enum cn_error error);
#endif
