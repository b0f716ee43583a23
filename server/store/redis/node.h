/* What the parts of the Redis store share: this node's connections, and its place in
 * the cluster. */
#ifndef SERVER_STORE_REDIS_NODE_H
#define SERVER_STORE_REDIS_NODE_H
#include "core/base/memory.h"
#include "server/store/redis/batch.h"
#include "server/store/redis/client.h"

enum node_health {
    NODE_STARTING,
    NODE_WELL,
    NODE_RETRYING, /* A connection broke. If one try mends it, nobody need know. */
    NODE_FAILING,
    NODE_CLOSING,
};

struct redis_node {
    struct store store;
    enum node_health health;
    char reason[256]; /* For failing, as last logged. */

    /* The two connections open and close together. */
    struct redis_client client;
    struct redis_link *subscriber;
    char channel[sizeof "connectn:" + CN_RECORD_LENGTH]; /* Random, so it also proves who we are. */
    bool is_subscribed;
    bool has_lease; /* A heartbeat has been answered on these connections. */
    uv_timer_t ticker, alarm;
    unsigned silent_ticks, open_timers;

    uint64_t number, newest;  /* Of this node, and of any. */
    struct cn_buffer running; /* The numbers in the roster. */
    bool is_beating;
    int64_t beat_sent_us;
    int64_t paused_until_ms; /* The end of the latest pause that the lobby has been told of. */

    struct redis_batch batch;
    uint64_t batch_number;
    uint64_t acknowledged; /* The last batch that was answered under this node's present number. */
    int64_t batch_pause_ms, next_batch_pause_ms; /* That, before any of a batch was decided. */
    unsigned void_replies;                       /* Still to come, for batches that lapsed. */
    bool is_batch_sent;
    struct cn_buffer early_news; /* Appends that follow the batch, and overtook its reply. */

    int64_t keep_ms;
    size_t disk_bytes_max; /* As the host set it. */
};

static inline struct redis_node *node_of(struct store *store)
{
    return CN_CONTAINER_OF(store, struct redis_node, store);
}

/* A call of a script whose first arguments say which node this is. */
struct redis_command node_call(const struct redis_node *node, enum redis_script script);

/* From heartbeat.c. It tells the lobby what has changed, and then calls `node_renewed`. */
void node_beat(struct redis_node *node);

/* For heartbeat.c. `due_ms` is when the next room that no node follows needs one. */
void node_renewed(struct redis_node *node, int64_t due_ms);
void node_void_batch(struct redis_node *node);

/* From queries.c, as in struct store_ops. */
void node_read(struct store *store, const char *record, size_t offset, struct store_query *query);
void node_list(struct store *store, const char *after, uint32_t limit, struct store_query *query);
void node_match(struct store *store, const char *queue, const char *after, const char *proposal,
                uint32_t seats, struct store_query *query);
#endif
