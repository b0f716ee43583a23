/* Where rooms' logs are kept. To a store, a log is a run of bytes that only grows.
 *
 * The lobby hands over one batch at a time, and all that happens meanwhile shares the next. */
#ifndef SERVER_STORE_STORE_H
#define SERVER_STORE_STORE_H
#include "core/room/room.h"
#include "protocol/framer.h"
#include "server/base/secret.h"
#include "server/context.h"

constexpr size_t STORE_READ_BYTES = 128 << 10;     /* Always holds a whole event. */
constexpr size_t SHARED_LOG_BYTES_MAX = 500 << 20; /* A string in Redis holds 512 MB. */

/* A store that no other node shares sees only appends, and never refuses one. */
enum store_verb {
    STORE_APPEND,  /* Add the log's bytes from `offset`, provided that it now ends there. */
    STORE_FETCH,   /* Follow the room, and get its bytes from `offset`. */
    STORE_RELEASE, /* Stop following it. If no node does, wake one at `deadline_ms`. */
};

enum store_outcome {
    STORE_DONE,
    STORE_BEHIND,   /* Another node wrote first, or is next in line. */
    STORE_CROWDED,  /* The append needed solitude, and another node has members. */
    STORE_DIVERGED, /* The stored log does not have the bytes before `offset`. */
};

/* A node follows a room until some time after its last member has gone. So that this does not keep
 * the room open, an append also says when the members go, and when some come again. */
enum store_presence : uint8_t { STORE_AS_BEFORE, STORE_DESERTED, STORE_PEOPLED };

struct store_item {
    void *owner;
    enum store_verb verb;
    size_t offset;
    /* These three are valid only during the call to commit(). The room is zeroed if it has not
     * been fetched or made yet. */
    const char *name;
    const struct cn_room *room;
    const struct cn_log *log;

    /* The rest is for a shared store. */
    bool listing_changed;
    bool needs_solitude; /* It closes a room that has no members here. */
    bool insists;        /* If it is behind, it will be back, and wants a place in line. */
    enum store_presence presence;
    int64_t deadline_ms;
    int64_t lost_at_ms;     /* When the last member was lost: left by a release, for a fetch. */
    int64_t imported_at_ms; /* Given by a fetch, if the room came from a single server. */

    enum store_outcome outcome;
    struct cn_span fetched; /* Valid only during the call to committed(). */
    bool has_more;
};

/* A question with one answer, which may come during the call that asks it. */
struct store_query {
    void (*done)(struct store_query *query);
    enum cn_error error;
    struct cn_buffer result; /* Empty when asking. The asker frees it. */
    size_t log_size;
    bool has_more;
};

/* The nodes that are running. Any other with a number up to `newest` is gone. */
struct roster {
    uint64_t self, newest;
    const uint64_t *running;
    size_t count;
};

/* What a store tells the lobby. */
struct store_listener {
    void (*restored)(void *lobby, struct cn_span log);
    void (*committed)(void *lobby);
    void (*failing)(void *lobby, bool is_failing); /* It keeps trying, and loses nothing. */

    void (*appended)(void *lobby, const char *name, const char *record, size_t offset,
                     struct cn_span bytes); /* By another node. */
    void (*may_have_missed)(void *lobby);   /* Some of those. */
    void (*due)(void *lobby, const char *name);
    void (*paused)(void *lobby, int64_t from_ms, int64_t until_ms); /* No node was serving. */
    void (*roster_changed)(void *lobby, const struct roster *roster);
    /* The others took this node for dead. It follows no room now, and its batch is void. */
    void (*lapsed)(void *lobby);
};

struct store;

struct store_ops {
    /* Calls restored() for each live room, unless the store is shared. */
    void (*start)(struct store *store);
    /* `items` stay valid until it calls committed(), which it may do before returning, unless
     * it is shared. */
    void (*commit)(struct store *store, struct store_item *items, size_t count);
    /* Up to STORE_READ_BYTES of a log, and its size. A store that is not shared need only know
     * closed rooms. */
    void (*read)(struct store *store, const char *record, size_t offset, struct store_query *query);
    /* Answers every query, and frees the store, perhaps on a later turn of the loop. */
    void (*close)(struct store *store);

    /* Null unless it is shared. They answer as lobby_list() and lobby_match() do. */
    void (*list)(struct store *store, const char *after, uint32_t limit, struct store_query *query);
    void (*match)(struct store *store, const char *queue, const char *after, const char *proposal,
                  uint32_t seats, struct store_query *query);
};

struct store {
    const struct store_ops *ops;
    bool is_shared;
    bool commits_at_once; /* So that small batches cost no more than a large one. */
    struct context *context;
    const struct store_listener *listener;
    void *lobby;
};

/* Rooms with equal rules wait for players in the same queue. */
struct hex_id store_queue_name(const struct cn_rules *rules);
bool store_is_queued(const struct cn_room *room);
bool store_is_listed(const struct cn_room *room);

/* The bytes that an append adds. */
struct cn_span store_item_bytes(const struct store_item *item);

/* Answers a read from a log that is in memory. */
void store_answer_read(struct store_query *query, struct cn_span log, size_t offset);

/* Adds a row to the answer to a listing, or sets `has_more` and returns false if it is full. */
bool store_begin_row(struct store_query *query, uint32_t rows_left);
#endif
