/* The durable store: an archive, run on a thread of its own. */
#ifndef SERVER_STORE_SQLITE_H
#define SERVER_STORE_SQLITE_H
#include <uv.h>

#include "server/store/store.h"

/* Closed rooms are deleted after `keep_ms`, which may be CN_NEVER. If the file cannot be used,
 * this says why and exits. The loop must run once more after the store is closed. */
struct store *sqlite_store_create(uv_loop_t *loop, struct context *context, const char *path,
                                  int64_t keep_ms);
#endif
