#include "server/thinkers.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "server/base/worker.h"

constexpr int THREADS_MAX = 8;
constexpr int NS_PER_MS = 1'000'000;

struct pool {
    struct thinker thinker;
    struct worker *worker;
    unsigned thread_count;
    struct cn_engine *engines[THREADS_MAX]; /* Each is made when its thread first needs it. */
    atomic_size_t search_count;             /* Running or waiting. */
    atomic_bool is_stopping;
};

struct search {
    struct job job;
    struct pool *pool;
    struct thought *thought;
    uint64_t began_ns, deadline_ns;
};

/* Those behind it have the same deadline or a little later, so it keeps to its share of
 * the time. */
static bool should_stop(void *context)
{
    const struct search *search = context;
    struct pool *pool = search->pool;
    uint64_t now_ns = uv_hrtime();
    if (pool->is_stopping || now_ns >= search->deadline_ns) return true;
    uint64_t rounds = (pool->search_count + pool->thread_count - 1) / pool->thread_count;
    return now_ns - search->began_ns >= (search->deadline_ns - search->began_ns) / rounds;
}

static void run_search(struct job *job, unsigned thread)
{
    struct search *search = CN_CONTAINER_OF(job, struct search, job);
    struct pool *pool = search->pool;
    struct thought *thought = search->thought;
    if (!pool->engines[thread]) pool->engines[thread] = cn_must(cn_engine_create());
    search->began_ns = uv_hrtime();
    thought->search.should_stop = should_stop;
    thought->search.context = search;
    thought->has_move =
        cn_engine_choose(pool->engines[thread], thought->board, &thought->search, &thought->col);
    pool->search_count--;
}

static void finish_search(struct job *job)
{
    struct search *search = CN_CONTAINER_OF(job, struct search, job);
    search->thought->done(search->thought);
    free(search);
}

static void think(struct thinker *thinker, struct thought *thought)
{
    struct pool *pool = CN_CONTAINER_OF(thinker, struct pool, thinker);
    uint64_t deadline_ns = uv_hrtime() + (uint64_t)thought->search.budget_ms * NS_PER_MS;
    struct search *search = CN_NEW(struct search, {.work = run_search, .done = finish_search}, pool,
                                   thought, .deadline_ns = deadline_ns);
    pool->search_count++;
    worker_submit(pool->worker, &search->job);
}

struct thinker *thinkers_create(uv_loop_t *loop)
{
    /* One core is left for the loop. */
    unsigned thread_count = CN_MIN(CN_MAX(uv_available_parallelism(), 2) - 1, THREADS_MAX);
    struct pool *pool = cn_alloc(sizeof *pool);
    pool->thinker.think = think;
    pool->thread_count = thread_count;
    pool->worker = worker_create(loop, thread_count, true);
    return &pool->thinker;
}

void thinkers_destroy(struct thinker *thinker)
{
    struct pool *pool = CN_CONTAINER_OF(thinker, struct pool, thinker);
    pool->is_stopping = true;
    worker_destroy(pool->worker);
    for (unsigned i = 0; i < pool->thread_count; i++) cn_engine_destroy(pool->engines[i]);
    free(pool);
}
