/* The lines that go to one connection alone. */
#ifndef CN_PROTOCOL_REPLY_H
#define CN_PROTOCOL_REPLY_H
#include "protocol/request.h"

constexpr int CN_PROTOCOL_VERSION = 1;

enum cn_reply_kind {
    CN_REPLY_WELCOME,
    CN_REPLY_OK,
    CN_REPLY_ERROR,
    CN_REPLY_PONG,
    CN_REPLY_JOINED,
    CN_REPLY_SYNCED,
    CN_REPLY_ROOMS,
};

/* A view: its pointers are borrowed. */
struct cn_reply {
    enum cn_reply_kind kind;
    struct cn_id id;
    const char *room; /* Or null. */
    union {
        bool needs_password; /* In a welcome. */
        struct {
            enum cn_request_kind request;
            struct cn_placement placement; /* For an insert. */
        } ok;
        const struct cn_refusal *refusal;
        struct {
            const struct cn_charter *charter;
            uint32_t player; /* 0 for a spectator, who has no token either. */
            const char *token;
        } joined;
        struct {
            const struct cn_room *state;
            int64_t now_ms;
        } synced;
        struct {
            const char *rows; /* From cn_listing_write(), with commas between. */
            bool more;
        } rooms;
    };
};

/* Appends one line of JSON, or nothing for an `ok` that has no id. */
void cn_reply_write(struct cn_buffer *out, const struct cn_reply *reply);

/* Appends a room's row in `rooms`, as one JSON object. */
void cn_listing_write(struct cn_buffer *out, const struct cn_room *room);
#endif
