/* The server's lines, as a client reads them. What this version does not know is passed over:
 * that is how the protocol grows. Clients write their requests with json_write.h. */
#ifndef CN_PROTOCOL_MESSAGE_H
#define CN_PROTOCOL_MESSAGE_H
#include "protocol/event.h"
#include "protocol/request.h"

/* For a client's framer. The longest line that the server writes is a full page of `rooms`. */
constexpr size_t CN_MESSAGE_BYTES_MAX = 64 * 1024 * 1024;

enum cn_message_kind {
    CN_MESSAGE_EVENT,
    CN_MESSAGE_WELCOME,
    CN_MESSAGE_OK,
    CN_MESSAGE_ERROR,
    CN_MESSAGE_PONG,
    CN_MESSAGE_JOINED,
    CN_MESSAGE_SYNCED,
    CN_MESSAGE_OTHER, /* A listing, or a type or status from a later version. */
};

/* Text is "" where the line has none, and points into `tree`. Other absent fields are 0. */
struct cn_message {
    enum cn_message_kind kind;
    struct cn_id id;
    const char *room;
    enum cn_telling telling;
    /* Of every kind of line, `seq`, `player`, `next` and `clocks` are read into this. */
    struct cn_event event;
    union {
        bool needs_password; /* In a welcome. */
        const char *reason;  /* In an end. If it is a new one, `event.reason` is "abandon". */
        struct {
            const char *code, *text;
            uint32_t retry_ms;
        } error;
        struct {
            const char *token, *record;
            const struct cn_rules *rules;
        } joined;
        struct {
            enum cn_phase phase;
            uint32_t ply;
        } synced;
    };
    cJSON *tree;
    struct cn_event_space space;
};

/* False if the line is not one that a server could have sent.
 * Call cn_message_finish() either way. */
[[nodiscard]] bool cn_message_parse(struct cn_span line, struct cn_message *message);
void cn_message_finish(struct cn_message *message);

/* Whether it is an error with the code of `error`, which other reasons may share. */
bool cn_message_is_error(const struct cn_message *message, enum cn_error error);
#endif
