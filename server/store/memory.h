/* The store for --no-store. It keeps closed rooms' records in a quarter of the memory limit, and
 * drops the oldest to stay within that. */
#ifndef SERVER_STORE_MEMORY_H
#define SERVER_STORE_MEMORY_H
#include "server/store/store.h"

/* `keep_ms` is how long records are kept, or CN_NEVER. */
struct store *memory_store_create(struct context *context, int64_t keep_ms);
#endif
