/* The things that happen in a room, and their stored form.
 *
 * The numbers of these enums and the order of fields in event.c are on hosts' disks: add to them,
 * and change nothing. */
#ifndef CN_CORE_ROOM_EVENT_H
#define CN_CORE_ROOM_EVENT_H
#include "core/connectn_engine.h"
#include "core/room/rules.h"

constexpr int CN_ROOM_NAME_MAX = 64;
constexpr int CN_RECORD_LENGTH = 32;
constexpr int CN_NAME_CHARACTERS_MAX = 32;
constexpr size_t CN_NAME_BYTES_MAX = 4 * CN_NAME_CHARACTERS_MAX;
constexpr int CN_CHAT_CHARACTERS_MAX = 500;
constexpr size_t CN_CHAT_BYTES_MAX = 4 * CN_CHAT_CHARACTERS_MAX;

enum cn_event_kind {
    CN_EVENT_CREATED,
    CN_EVENT_PLAYER,
    CN_EVENT_START,
    CN_EVENT_MOVE,
    CN_EVENT_END,
    CN_EVENT_OFFER,
    CN_EVENT_UNDO,
    CN_EVENT_CHAT,
    CN_EVENT_CLOSED,
};

enum cn_status : uint8_t {
    CN_STATUS_JOINED,
    CN_STATUS_AWAY,
    CN_STATUS_BACK,
    CN_STATUS_OUT,
    CN_STATUS_LEFT
};

enum cn_reason {
    CN_REASON_WIN,
    CN_REASON_FULL,
    CN_REASON_LIMIT,
    CN_REASON_AGREED,
    CN_REASON_RESIGN,
    CN_REASON_TIME,
    CN_REASON_ABANDON,
};

enum cn_offer { CN_OFFER_DRAW, CN_OFFER_UNDO, CN_OFFER_REMATCH };

/* A hash of a secret, or a salt. */
struct cn_digest {
    uint8_t bytes[16];
};

/* What is fixed when a room is made. Of this, members are sent only the name and rules. */
struct cn_charter {
    char name[CN_ROOM_NAME_MAX + 1];
    char record[CN_RECORD_LENGTH + 1];
    bool matchmade;
    bool has_password;
    struct cn_digest salt, password;
    struct cn_rules rules;
};

/* Who holds a seat. Never sent to members. */
struct cn_holder {
    enum cn_level bot; /* None, unless it is the built-in opponent. */
    uint64_t node;     /* The server process that has the connection. */
    struct cn_digest token;
};

/* A view: its pointers borrow from whatever it was made or read from. */
struct cn_event {
    enum cn_event_kind kind;
    uint32_t player; /* Whom it is about: the winner in an end, and 0 for a draw or a spectator. */
    uint64_t seq;
    int64_t at_ms;
    uint32_t next;          /* Whom it hands the turn, or 0. */
    uint32_t clock_count;   /* The number of seats if it hands over a timed turn, else 0. */
    const uint32_t *clocks; /* Milliseconds left, seat 1 first. */
    union {
        const struct cn_charter *created;
        struct {
            enum cn_status status;
            const char *name;
            struct cn_holder holder; /* For joined and back. */
        } seat;
        struct {
            uint32_t game;
            uint32_t seats;
            const char *const *names;
        } start;
        struct {
            uint32_t ply;
            bool win;
            int64_t col;
            struct cn_landing landing;
        } move;
        enum cn_reason reason;
        enum cn_offer offer;
        uint32_t undo_ply; /* How many moves stand. */
        struct {
            const char *name, *text;
        } chat;
    };
};

/* Room for the lists that a decoded event points to. It needs no initialising. */
struct cn_event_space {
    struct cn_charter charter;
    uint32_t clocks[CN_SEATS_MAX];
    const char *names[CN_SEATS_MAX];
    int64_t opening[CN_OPENING_MAX];
};

bool cn_is_room_name(const char *text); /* In lower case, so with nothing to escape anywhere. */

/* Appends the stored form, which lacks `seq`: that is the event's place in its log. */
void cn_event_pack(struct cn_buffer *out, const struct cn_event *event);

/* A stored event begins with the size of its body, in two bytes, and the body with its kind. */
constexpr int CN_EVENT_HEADER_SIZE = 2;

/* The size of the stored event at the start of `bytes`, or 0 if it is not all there. */
static inline size_t cn_event_size(const char *bytes, size_t size)
{
    if (size < CN_EVENT_HEADER_SIZE) return 0;
    size_t whole = CN_EVENT_HEADER_SIZE + (uint8_t)bytes[0] + ((size_t)(uint8_t)bytes[1] << 8);
    return whole <= size ? whole : 0;
}

/* Reads the `size` bytes that cn_event_size() measured, leaving `seq` alone. False if they are
 * not an event. */
[[nodiscard]] bool cn_event_unpack(const char *bytes, size_t size, struct cn_event *event,
                                   struct cn_event_space *space);
#endif
