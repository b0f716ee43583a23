/* What a shared store adds: appends that can lose a race, news of others' appends, and leases. */
#ifndef CN_TESTS_SIM_CLUSTER_H
#define CN_TESTS_SIM_CLUSTER_H
#include "tests/sim/store.h"

constexpr int CLAIM_MS = 3000; /* A room that a node was told is due falls due again after this. */

struct cluster {
    uint64_t newest;  /* The last number given to a node. */
    uint64_t running; /* A bit for each number that has a lease. */
};

/* Whether enough numbers are left for a node to need another. */
bool cluster_has_spare_numbers();

bool cluster_has_lease(const struct fake_store *store);
void cluster_land(struct fake_store *store, struct parcel *parcel);
void cluster_deafen(struct fake_store *store);
void cluster_revoke_lease(uint64_t number);
int64_t cluster_next_due_ms();

/* Each returns false if it had nothing to do. */
bool cluster_beat(struct fake_store *store);
bool cluster_tell_news(struct fake_store *store);
bool cluster_bury_a_node();
#endif
