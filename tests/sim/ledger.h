/* What is durable. It outlives every crash, and is the truth that all else is held against. */
#ifndef CN_TESTS_SIM_LEDGER_H
#define CN_TESTS_SIM_LEDGER_H
#include "core/room/room.h"
#include "protocol/framer.h"
#include "server/base/index.h"

struct record {
    struct cn_log log;
    struct cn_room room; /* Rebuilt from the log's bytes alone. */
    uint64_t seen_seq;   /* The latest event that anyone has been told. */
    struct index_node by_id, by_name;

    /* In a cluster. */
    uint64_t followers; /* A bit for each node's number. */
    uint64_t deserters; /* Those of them that have no member left. */
    int64_t due_ms, lost_at_ms;
};

/* Each chat's text is its own number, which makes it a request whose fate can be followed. */
enum chat_fate { CHAT_SENT, CHAT_LANDED, CHAT_REFUSED };

struct ledger {
    struct index by_id, live;
    struct cn_buffer chat_fates;
};

void ledger_finish(struct ledger *ledger);

/* The bytes must be whole events that can follow. With null, they begin a new record. */
struct record *ledger_append(struct record *record, struct cn_span bytes);

/* These return null if there is none. */
struct record *ledger_find(const char *id);
struct record *ledger_find_live(const char *name);
struct record *ledger_next_live(const char *after_name);
struct record *ledger_next(const char *after_id);

#define FOR_EACH_LIVE(record)                                     \
    for (struct record * (record) = ledger_next_live(""); record; \
         (record) = ledger_next_live((record)->room.charter.name))

struct cn_span record_bytes(const struct record *record);

size_t ledger_new_chat();
enum chat_fate ledger_chat_fate(size_t chat);
void ledger_seal_chat(size_t chat, enum chat_fate fate); /* Once at most. */
#endif
