/* The store for --redis, which several nodes share. The keys are described in lua/common.lua. */
#ifndef SERVER_STORE_REDIS_REDIS_H
#define SERVER_STORE_REDIS_REDIS_H
#include <uv.h>

#include "server/store/store.h"

/* `keep_ms` is how long closed rooms' records are kept, or CN_NEVER. Starting the store runs the
 * loop until this node has joined the cluster. A bad URL, or a Redis that is unreachable or unsafe
 * then, is fatal. */
struct store *redis_store_create(uv_loop_t *loop, struct context *context, const char *url,
                                 bool accepts_risk, int64_t keep_ms);
#endif
