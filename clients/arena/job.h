/* A place to run commands, one after another: the arena's end of a keeper (see keeper.h). */
#ifndef CN_CLIENTS_ARENA_JOB_H
#define CN_CLIENTS_ARENA_JOB_H
#include <uv.h>

#include "core/base/buffer.h"

constexpr size_t CN_STDERR_BYTES_KEPT = 8192;

struct cn_job {
    /* The owner sets these. `on_stderr` may be null. */
    void (*on_stderr)(struct cn_job *job);
    void (*on_exit)(struct cn_job *job); /* The command and all that it started are gone. */
    void (*on_lost)(struct cn_job *job); /* The keeper is, so nothing more can run here. */

    bool is_running;
    bool was_stopped;
    int wait_status;
    struct cn_buffer stderr_tail; /* The end of what the latest command wrote. */

    pid_t keeper;
    int control_fd, stderr_fd;
    uv_poll_t control_poll, stderr_poll;
};

/* Forks the keeper, or exits. Call it before any signal handler is set. */
void cn_job_open(struct cn_job *job, uv_loop_t *loop);

/* Runs a shell command, with `variables` (NAME=VALUE, then null) added to its environment. */
void cn_job_start(struct cn_job *job, const char *command, const char *const *variables);

/* Ends the command if it is running: SIGTERM, and soon after, SIGKILL. `on_exit` follows. */
void cn_job_stop(struct cn_job *job);

/* Stops the command and dismisses the keeper. No callback follows. */
void cn_job_close(struct cn_job *job);

/* Waits until they are gone. Call it once the loop has ended. */
void cn_job_finish(struct cn_job *job);

/* `stderr_tail` as UTF-8 that is safe on a terminal, or null if it is empty. The caller
 * frees it. */
char *cn_job_printable_stderr(const struct cn_job *job);
#endif
