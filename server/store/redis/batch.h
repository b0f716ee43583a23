/* A batch in the form that lua/commit.lua reads, answers, and passes on to other nodes. */
#ifndef SERVER_STORE_REDIS_BATCH_H
#define SERVER_STORE_REDIS_BATCH_H
#include "server/store/redis/link.h"
#include "server/store/store.h"

/* It keeps what is needed to send it again. Zeroed, it is empty and ready. */
struct redis_batch {
    struct store_item *items; /* Null unless it awaits its outcome. */
    size_t count;
    struct cn_buffer packed, scratch;
    struct redis_command names;
};

void redis_batch_fill(struct redis_batch *batch, struct store_item *items, size_t count);
void redis_batch_finish(struct redis_batch *batch);

void redis_batch_add_to(const struct redis_batch *batch, struct redis_command *command);

/* Gives the items their outcomes, which borrow from `reply`. Returns when a room that the batch
 * released falls due, or CN_NEVER. */
int64_t redis_batch_settle(struct redis_batch *batch, const redisReply *reply);

/* Tells the store's listener of the appends that another node passed on. */
void redis_tell_appends(const struct store *store, struct cn_span packed);

/* What the listing and the queues need to know of a room. */
void redis_pack_entry(struct cn_buffer *out, const struct cn_room *room);

/* Scripts use -1 for CN_NEVER. */
static inline int64_t redis_pack_ms(int64_t ms)
{
    return ms == CN_NEVER ? -1 : ms;
}

static inline int64_t redis_unpack_ms(const redisReply *reply)
{
    return reply->integer < 0 ? CN_NEVER : reply->integer;
}
#endif
