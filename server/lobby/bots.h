/* The built-in opponents at a table. They think on a copy of the room, off the loop, and their
 * moves enter as anyone's do. */
#ifndef SERVER_LOBBY_BOTS_H
#define SERVER_LOBBY_BOTS_H
#include "server/lobby/table.h"

/* One search. While a thinker has it, nothing else touches it or its board. */
struct thought {
    struct cn_board *board;
    struct cn_search search; /* `budget_ms` counts from now, waiting included. */
    void (*done)(struct thought *thought);
    bool has_move;
    int64_t col;
};

struct thinker {
    /* Calls `done` on a later turn of the loop. */
    void (*think)(struct thinker *thinker, struct thought *thought);
};

/* Whether an opponent is to move, and this node is the one to think for it. */
bool bots_have_the_turn(const struct table *table);

void bots_review(struct table *table);  /* Starts a search if one is wanted. */
void bots_dismiss(struct table *table); /* Before the table is freed. */
#endif
