/* Threads that take jobs off the loop, in order. libuv's own pool would let a search stand in the
 * way of a commit. */
#ifndef SERVER_BASE_WORKER_H
#define SERVER_BASE_WORKER_H
#include <bsd/sys/queue.h>
#include <uv.h>

struct job {
    void (*work)(struct job *job, unsigned thread); /* On that thread. */
    void (*done)(struct job *job);                  /* Then on the loop. */
    STAILQ_ENTRY(job) link;
};

struct worker;

/* Background threads get only the processor time that nothing else wants much. */
struct worker *worker_create(uv_loop_t *loop, unsigned thread_count, bool in_background);

/* Waits for every job, and calls its `done`. The loop must then run once more. */
void worker_destroy(struct worker *worker);

void worker_submit(struct worker *worker, struct job *job);
size_t worker_queue_length(struct worker *worker); /* From any thread. */
#endif
