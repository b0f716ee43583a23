/* A node's store. A batch is taken, lands in the ledger, and is acknowledged, each at a step of
 * its own, so that anything can happen in between. */
#ifndef CN_TESTS_SIM_STORE_H
#define CN_TESTS_SIM_STORE_H
#include <bsd/sys/queue.h>

#include "server/lobby/directory.h"

/* An item's own copy of what is valid only during commit(). */
struct parcel {
    struct store_item *item;
    struct room_name name;
    struct hex_id record;
    struct cn_buffer bytes; /* To append, or that were fetched. */
};

enum batch_stage { BATCH_NONE, BATCH_TAKEN, BATCH_LANDED };

struct fake_store {
    struct store store;
    enum batch_stage stage;
    struct parcel *parcels;
    size_t parcel_count;
    uint64_t batches_landed;
    bool is_failing;
    STAILQ_HEAD(, question) questions;

    /* In a cluster. */
    uint64_t number, known_running, known_newest;
    bool is_deaf; /* Its subscription is lost, and news with it. */
    STAILQ_HEAD(, news) inbox;
};

struct store *store_init(struct fake_store *store, struct context *context);

/* Each returns false if it had nothing to do. */
bool store_advance_batch(struct fake_store *store);
bool store_answer_question(struct fake_store *store);

void store_drop_batch(struct fake_store *store);
#endif
