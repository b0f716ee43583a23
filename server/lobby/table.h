/* A room as this server hosts it: its state and log, who is here, and how much is durable.
 *
 * Commands change the room at once, but members are told only of what the store has committed.
 * On a shared store another node may get in first. The table then goes back to what is durable,
 * catches up, and runs its commands again. */
#ifndef SERVER_LOBBY_TABLE_H
#define SERVER_LOBBY_TABLE_H
#include <bsd/sys/queue.h>

#include "core/room/referee.h"
#include "server/store/store.h"

struct lobby;
struct table;

/* Somebody's place at a table, which keeps it in memory. */
struct guest {
    struct table *table;
    LIST_ENTRY(guest) link;
    bool is_present; /* False for one who has gone, but has events still to read. */
};

struct command {
    /* Decides, through the referee. It may be called again, and then only the last call counts. */
    void (*run)(struct command *command, const struct cn_referee *referee);
    /* Called once, when the decision is final: maybe before table_submit() returns, and maybe
     * before its events are durable. */
    void (*done)(struct command *command);
    struct table *table;
    enum cn_error error; /* Set by `run`, or by a table that cannot run it. */
    STAILQ_ENTRY(command) link;
};

constexpr int TABLE_RETRY_MS = 1000; /* Between looks at what nothing will announce. */

enum table_stage : uint8_t { TABLE_IDLE, TABLE_AWAITING_BATCH, TABLE_IN_BATCH };

struct table {
    struct lobby *lobby;
    uint64_t serial; /* No other table of this process has had it. */
    struct cn_log log;
    struct cn_position durable, sent;
    LIST_HEAD(, guest) guests;
    uint32_t present;
    enum table_stage stage;
    bool is_touched;
    bool is_abandoned; /* It can no longer be trusted to match the store. */
    bool listing_changed;
    STAILQ_ENTRY(table) touched_link, batch_link;

    struct account *maker; /* Pays for the room. Null if it was made elsewhere, or long ago. */
    bool is_counted;
    uint32_t returns_without_space;
    size_t counted_bytes, counted_log_bytes;
    struct timer deadline;
    int64_t lost_at_ms; /* When a member was last lost, or 0 if the last to go chose to. */
    struct cn_mirror *confirmed;
    struct bot_game *bots;

    /* For a shared store. */
    STAILQ_HEAD(, command) commands; /* Not yet final. */
    uint32_t command_count, commands_sent;
    size_t heard_size;      /* The log is known to be this long. */
    int64_t imported_at_ms; /* Its clocks and graces started afresh then. */
    bool is_catching_up;
    bool is_crowded;        /* Another node has members. */
    bool may_seem_deserted; /* To the store. */
    bool closed_as_vacant;
    bool has_seats_to_check;

    struct cn_room room; /* Zeroed until it is made or fetched. */
    struct index_node by_name, by_record, in_listing;
    struct queue_place *in_queue; /* Null unless it waits for matchmade players. */
    char name[];
};

struct table *table_create(struct lobby *lobby, const char *name);

/* Counts the room against the limits, once, as it is made or loaded. `maker` may be null. */
void table_count_room(struct table *table, struct account *maker);

void table_add_guest(struct table *table, struct guest *guest);
void table_mark_absent(struct guest *guest);
void table_remove_guest(struct guest *guest);

/* Somebody at the door keeps the room from closing as vacant, for as long as a command takes. */
void table_begin_visit(struct table *table);
void table_end_visit(struct table *table);

void table_expect_command(const struct table *table); /* A hint, which warms the cache. */
void table_submit(struct table *table, struct command *command);

/* Whether the seat is still the one that `ticket` was issued for. Always, for a spectator. */
bool table_honours(const struct table *table, uint32_t player, uint64_t ticket);

/* Whether there is space for the room to grow. */
enum cn_error table_check_space(const struct table *table);

/* The same for a player who comes back. Each may do so a few times even with no space. */
enum cn_error table_admit_return(struct table *table);

/* The room as members may know it: as of `durable`. Valid until the table next changes. */
const struct cn_room *table_durable_room(struct table *table);

/* That can mean replaying a long log. This does a bounded share, and says whether all is done. */
bool table_prepare_durable_room(struct table *table);

/* The rest is for the lobby. */

/* Has table_review() called before the loop next waits. */
void table_touch(struct table *table);

/* Does what is due, and queues the table for a batch, or frees it, if it needs that. */
void table_review(struct table *table);

/* False if it has nothing for the store after all. A table that is released must be destroyed
 * once the store has the item. */
bool table_fill_item(struct table *table, struct store_item *item);
void table_leave_batch(struct table *table);
void table_take_outcome(struct table *table, const struct store_item *item);
void table_take_appended(struct table *table, const char *record, size_t offset,
                         struct cn_span bytes);

/* Takes in a log that was left by an earlier run. False if it is damaged. */
bool table_restore(struct table *table, struct cn_span log);
void table_abandon(struct table *table, enum cn_error error);
void table_destroy(struct table *table);
#endif
