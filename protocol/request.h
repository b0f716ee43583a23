/* What a client may ask, and how it is read from JSON. */
#ifndef CN_PROTOCOL_REQUEST_H
#define CN_PROTOCOL_REQUEST_H
#include "core/room/referee.h"
#include "protocol/rules.h"

constexpr size_t CN_ID_BYTES_MAX = 64;
constexpr size_t CN_PASSWORD_BYTES_MAX = 1024;
constexpr int CN_LISTING_DEFAULT = 100;
constexpr int CN_LISTING_MAX = 1000;

/* The keys of requests. The busiest come first, since they are searched in order. */
enum cn_field {
    CN_FIELD_TYPE,
    CN_FIELD_COL,
    CN_FIELD_ID,
    CN_FIELD_ROOM,
    CN_FIELD_AFTER,
    CN_FIELD_PLAYER,
    CN_FIELD_NAME,
    CN_FIELD_RULES,
    CN_FIELD_PASSWORD,
    CN_FIELD_SPECTATE,
    CN_FIELD_TOKEN,
    CN_FIELD_SINCE,
    CN_FIELD_WHAT,
    CN_FIELD_TEXT,
    CN_FIELD_LEVEL,
    CN_FIELD_LIMIT,
    CN_FIELD_RECORD,
    CN_FIELD_TIMEOUT,
    CN_FIELD_COUNT,
};

#define CN_FIELD(name) (1U << CN_FIELD_##name)

/* The request table: each type, the fields that it needs, and those that it may have too. */
/* clang-format off */
#define CN_REQUESTS(X) \
    X(INSERT, "insert", CN_FIELD(COL),    CN_FIELD(ROOM) | CN_FIELD(AFTER) | CN_FIELD(PLAYER)) \
    X(JOIN,   "join",   0,                CN_FIELD(ROOM) | CN_FIELD(NAME) | CN_FIELD(RULES) | \
                                          CN_FIELD(PASSWORD) | CN_FIELD(SPECTATE) | \
                                          CN_FIELD(TOKEN) | CN_FIELD(SINCE)) \
    X(RESIGN, "resign", 0,                CN_FIELD(ROOM)) \
    X(OFFER,  "offer",  CN_FIELD(WHAT),   CN_FIELD(ROOM)) \
    X(LEAVE,  "leave",  0,                CN_FIELD(ROOM)) \
    X(CHAT,   "chat",   CN_FIELD(TEXT),   CN_FIELD(ROOM)) \
    X(BOT,    "bot",    0,                CN_FIELD(ROOM) | CN_FIELD(LEVEL)) \
    X(ROOMS,  "rooms",  0,                CN_FIELD(AFTER) | CN_FIELD(LIMIT)) \
    X(REPLAY, "replay", CN_FIELD(RECORD), 0) \
    X(HELLO,  "hello",  0,                CN_FIELD(NAME) | CN_FIELD(PASSWORD) | CN_FIELD(TIMEOUT)) \
    X(PING,   "ping",   0,                0)
/* clang-format on */

enum cn_request_kind {
#define X(name, type, required, optional) CN_REQUEST_##name,
    CN_REQUESTS(X)
#undef X
        CN_REQUEST_COUNT
};

extern const struct cn_words cn_request_words;

struct cn_id {
    bool is_given;
    int64_t number;
    const char *text; /* Null if it is a number. */
};

/* Text is null where it was not given, and points into `tree`. */
struct cn_request {
    enum cn_request_kind kind;
    unsigned given; /* A bit for each enum cn_field. */
    struct cn_id id;
    const char *room, *token, *record, *after_room; /* In lower case. */
    const char *name, *password, *text;
    struct cn_move move;
    struct cn_asked_rules asked;
    bool spectate;
    uint64_t since;
    enum cn_offer offer;
    enum cn_level level;
    uint32_t limit;
    uint32_t timeout_ms;
    cJSON *tree;
};

/* Reads a request from a line of JSON, or from a tree that it takes over. After a refusal, `id`
 * and `room` are still set if they were good. Call cn_request_finish() either way. */
[[nodiscard]] bool cn_request_parse(struct cn_span line, struct cn_request *request,
                                    struct cn_refusal *refusal);
[[nodiscard]] bool cn_request_read(cJSON *tree, struct cn_request *request,
                                   struct cn_refusal *refusal);
void cn_request_finish(struct cn_request *request);
#endif
