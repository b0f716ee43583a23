/* Clients that mostly play along, so that games get somewhere, and otherwise try everything. */
#ifndef CN_TESTS_SIM_PLAYER_H
#define CN_TESTS_SIM_PLAYER_H
#include "tests/sim/wire.h"

constexpr int COLUMNS_PLAYED = 5;
constexpr int KEYS_KEPT = 12;

/* The latest seats' tokens. Any player may use any, as if it had connected anew. */
struct keyring {
    struct key {
        const struct record *record;
        struct hex_id token;
    } keys[KEYS_KEPT];
    size_t count;
};

void keyring_add(struct keyring *keyring, const struct membership *membership);

void player_arrive(struct wire *wire, struct node *node);
bool player_act(struct wire *wire); /* False if it would rather wait for its turn. */

/* Sends a request with an id. `members` is JSON, each member after a comma. */
void player_ask(struct wire *wire, struct asked asked, const char *members);
#endif
