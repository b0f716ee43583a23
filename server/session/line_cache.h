/* Recent events as lines of JSON, so that each is encoded once for all of a room's members. */
#ifndef SERVER_SESSION_LINE_CACHE_H
#define SERVER_SESSION_LINE_CACHE_H
#include "server/lobby/table.h"

struct line_cache;

struct line_cache *line_cache_create();
void line_cache_destroy(struct line_cache *cache);

/* Appends the live line of the durable event that follows `position`, and moves past it. */
void line_cache_write(struct line_cache *cache, struct cn_buffer *out, const struct table *table,
                      struct cn_position *position);
#endif
