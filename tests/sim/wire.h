/* A connection, on a network that splits reads, blocks writes and drops out. */
#ifndef CN_TESTS_SIM_WIRE_H
#define CN_TESTS_SIM_WIRE_H
#include "tests/sim/node.h"
#include "tests/sim/witness.h"

enum wire_kind {
    WIRE_STREAM,   /* As TCP. */
    WIRE_MESSAGES, /* As WebSocket. */
    WIRE_TYPED,    /* A person's. What it is told is not checked. */
};

struct wire {
    struct node *node; /* Null while it is not connected. */
    struct session *session;
    enum wire_kind kind;
    struct cn_buffer unsent;
    bool is_ending, has_ended; /* The client's half-close: wanted, and delivered. */
    bool is_paused, is_blocked, is_closing;
    struct witness witness;
    struct cn_buffer *transcript; /* If set, it gets all that the node writes. */
};

int wire_number(const struct wire *wire);

void wire_connect(struct wire *wire, struct node *node, enum wire_kind kind);
void wire_send(struct wire *wire, const char *line);
void wire_cut(struct wire *wire);

/* Each returns false if it had nothing to do. */
bool wire_deliver(struct wire *wire);
bool wire_drain(struct wire *wire); /* The client reads, and so sees any close. */
#endif
