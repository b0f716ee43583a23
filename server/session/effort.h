/* How much input one turn of the loop may take on: about a millisecond's worth. It is counted in
 * inserts, which spares most readings of the clock. */
#ifndef SERVER_SESSION_EFFORT_H
#define SERVER_SESSION_EFFORT_H
#include "server/context.h"

struct effort {
    int64_t spent;    /* Whoever does the work adds to it. */
    int64_t timed_at; /* What was spent when the clock was last read. */
    int64_t ends_us;  /* 0 until it is first read. */
    bool is_used_up;
};

/* A zeroed `effort` is a whole share. */
bool effort_remains(struct effort *effort, const struct context *context);
#endif
