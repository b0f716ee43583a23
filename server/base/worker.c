#include "server/base/worker.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "server/base/log.h"

constexpr int BACKGROUND_NICENESS = 10;

STAILQ_HEAD(jobs, job);

struct worker {
    uv_async_t wakeup;
    bool in_background;
    unsigned thread_count;
    uv_thread_t *threads;

    uv_mutex_t mutex; /* For all below. */
    uv_cond_t has_work;
    struct jobs waiting, finished;
    size_t waiting_count;
    unsigned threads_started;
    bool stopping;
};

static void run_thread(void *argument)
{
    struct worker *worker = argument;
    if (worker->in_background) setpriority(PRIO_PROCESS, (id_t)gettid(), BACKGROUND_NICENESS);

    uv_mutex_lock(&worker->mutex);
    unsigned thread = worker->threads_started++;
    while (worker->waiting_count || !worker->stopping) {
        if (worker->waiting_count == 0) {
            uv_cond_wait(&worker->has_work, &worker->mutex);
            continue;
        }
        struct job *job = STAILQ_FIRST(&worker->waiting);
        STAILQ_REMOVE_HEAD(&worker->waiting, link);
        worker->waiting_count--;
        uv_mutex_unlock(&worker->mutex);

        job->work(job, thread);

        uv_mutex_lock(&worker->mutex);
        STAILQ_INSERT_TAIL(&worker->finished, job, link);
        /* The loop may take over this core as soon as it is woken, and will want the mutex. */
        uv_mutex_unlock(&worker->mutex);
        uv_async_send(&worker->wakeup);
        uv_mutex_lock(&worker->mutex);
    }
    uv_mutex_unlock(&worker->mutex);
}

static void finish_jobs(uv_async_t *wakeup)
{
    struct worker *worker = wakeup->data;
    struct jobs finished = STAILQ_HEAD_INITIALIZER(finished);
    uv_mutex_lock(&worker->mutex);
    STAILQ_CONCAT(&finished, &worker->finished);
    uv_mutex_unlock(&worker->mutex);

    struct job *job, *next;
    STAILQ_FOREACH_SAFE (job, &finished, link, next) job->done(job);
}

struct worker *worker_create(uv_loop_t *loop, unsigned thread_count, bool in_background)
{
    struct worker *worker =
        CN_NEW(struct worker, .in_background = in_background, .thread_count = thread_count,
               .threads = cn_alloc(thread_count * sizeof(uv_thread_t)));
    STAILQ_INIT(&worker->waiting);
    STAILQ_INIT(&worker->finished);
    worker->wakeup.data = worker;
    bool failed = uv_mutex_init(&worker->mutex) || uv_cond_init(&worker->has_work) ||
                  uv_async_init(loop, &worker->wakeup, finish_jobs);
    for (unsigned i = 0; !failed && i < thread_count; i++)
        failed = uv_thread_create(&worker->threads[i], run_thread, worker);
    if (failed) log_fatal("cannot start a thread");
    return worker;
}

static void free_worker(uv_handle_t *wakeup)
{
    struct worker *worker = wakeup->data;
    uv_cond_destroy(&worker->has_work);
    uv_mutex_destroy(&worker->mutex);
    free(worker->threads);
    free(worker);
}

void worker_destroy(struct worker *worker)
{
    uv_mutex_lock(&worker->mutex);
    worker->stopping = true;
    uv_mutex_unlock(&worker->mutex);
    uv_cond_broadcast(&worker->has_work);
    for (unsigned i = 0; i < worker->thread_count; i++) uv_thread_join(&worker->threads[i]);
    finish_jobs(&worker->wakeup);
    uv_close((uv_handle_t *)&worker->wakeup, free_worker);
}

void worker_submit(struct worker *worker, struct job *job)
{
    uv_mutex_lock(&worker->mutex);
    STAILQ_INSERT_TAIL(&worker->waiting, job, link);
    worker->waiting_count++;
    uv_mutex_unlock(&worker->mutex);
    uv_cond_signal(&worker->has_work);
}

size_t worker_queue_length(struct worker *worker)
{
    uv_mutex_lock(&worker->mutex);
    size_t length = worker->waiting_count;
    uv_mutex_unlock(&worker->mutex);
    return length;
}
