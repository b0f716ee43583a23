/* How this node's tables are found: by name, by record, in the listing and in matchmaking. */
#ifndef SERVER_LOBBY_DIRECTORY_H
#define SERVER_LOBBY_DIRECTORY_H
#include "server/lobby/table.h"

/* Zeroed, it is empty and ready. On a shared store, only `by_name` is used. */
struct directory {
    struct index by_name, by_record, listing, queues;
    uint64_t last_match_serial;
};

struct room_name {
    char text[CN_ROOM_NAME_MAX + 1];
};

void directory_add(struct directory *directory, struct table *table); /* By name. */
void directory_remove(struct directory *directory, struct table *table);

/* Follows a change in the room. A closed one gives up its name, and keeps its record. */
void directory_update(struct directory *directory, struct table *table);

/* These return null if there is none. */
struct table *directory_find(struct directory *directory, const char *name);
struct table *directory_find_record(struct directory *directory, const char *record);
struct table *directory_next(struct directory *directory, const char *after_name);
struct table *directory_next_queued(struct directory *directory, const char *queue,
                                    const char *after_name);

void directory_list(struct directory *directory, const char *after_name, uint32_t limit,
                    struct store_query *query);

/* A name for a matchmade room. Later names sort later, so a queue in order of name has the
 * longest-waiting room first. */
struct room_name directory_new_match_name(struct directory *directory, int64_t now_ms);
#endif
