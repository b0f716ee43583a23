/* Every table on this node, and the one batch at a time that takes their events to the store. */
#ifndef SERVER_LOBBY_LOBBY_H
#define SERVER_LOBBY_LOBBY_H
#include "server/lobby/directory.h"

struct thinker;

constexpr int PAUSES_KEPT = 16;

struct pause {
    int64_t from_ms, until_ms;
};

/* None may remove a guest before it returns. */
struct lobby_listener {
    void (*has_news)(struct guest *guest); /* More of its table's log is durable. */
    void (*evicted)(struct guest *guest, enum cn_error error);
    void (*began_failing)(struct lobby *lobby);
};

struct lobby {
    struct context *context;
    struct store *store;
    bool is_shared;
    struct thinker *thinker;
    const struct lobby_listener *listener;
    struct directory directory;
    uint64_t tables_made;

    STAILQ_HEAD(, table) touched, awaiting_batch;
    struct cn_buffer batch; /* Of struct store_item. */
    bool is_committing;
    uint64_t commits_done;
    int64_t commit_began_us;
    size_t unsent_bytes;

    bool is_failing; /* Output is held, clocks pause, and new writes are refused. */
    bool store_is_failing, commit_is_overdue;
    struct timer commit_deadline;
    int64_t failing_since_ms;
    struct pause pauses[PAUSES_KEPT]; /* The latest first, for rooms that are loaded later. */
    bool is_stopped;

    struct roster roster;
};

/* Takes over the store, and restores its rooms. */
void lobby_init(struct lobby *lobby, struct context *context, struct store *store,
                struct thinker *thinker, const struct lobby_listener *listener);

/* Freezes every room as it is, so that members can go without leaving a mark on it. */
void lobby_stop(struct lobby *lobby);
void lobby_finish(struct lobby *lobby); /* Once every guest has gone. */

/* Reviews what was touched, and starts a commit if it can. Call it before the loop waits. */
void lobby_turn(struct lobby *lobby);
bool lobby_has_work(const struct lobby *lobby); /* Whether it wants another turn now. */
bool lobby_is_settled(const struct lobby *lobby);

/* Whether the store is so far behind that floods of requests should wait. */
bool lobby_is_congested(const struct lobby *lobby);

/* The table of that name, which is new and empty if this node had none. Submit a command. */
struct table *lobby_open(struct lobby *lobby, const char *name);

/* Answers with rows from cn_listing_write(), for the public rooms named after `after_name`. */
void lobby_list(struct lobby *lobby, const char *after_name, uint32_t limit,
                struct store_query *query);

/* Answers with the name of the longest-waiting room in the queue after `after_name`, or else a
 * name for a new one. A shared store gives that name to as many seekers as there are `seats`. */
void lobby_match(struct lobby *lobby, const char *queue, const char *after_name, uint32_t seats,
                 struct store_query *query);

/* As a store's read(), for a live room or a closed one. */
void lobby_read(struct lobby *lobby, const char *record, size_t offset, struct store_query *query);

/* For tables. */
void lobby_apply_pauses(const struct lobby *lobby, struct cn_room *room);
bool lobby_node_is_gone(const struct lobby *lobby, uint64_t node);
#endif
