#include "clients/arena/job.h"

#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utf8proc.h>

#include "clients/arena/keeper.h"
#include "core/base/memory.h"
#include "protocol/text.h"

static bool read_stderr(struct cn_job *job)
{
    char bytes[65536];
    ssize_t size = read(job->stderr_fd, bytes, sizeof bytes);
    if (size <= 0) return false;
    struct cn_buffer *tail = &job->stderr_tail;
    cn_buffer_add(tail, bytes, (size_t)size);
    if (tail->size > CN_STDERR_BYTES_KEPT)
        cn_buffer_drop_front(tail, tail->size - CN_STDERR_BYTES_KEPT);
    return true;
}

static void on_stderr_ready(uv_poll_t *poll, int, int)
{
    struct cn_job *job = poll->data;
    if (read_stderr(job) && job->on_stderr) job->on_stderr(job);
}

static void on_control_ready(uv_poll_t *poll, int, int)
{
    struct cn_job *job = poll->data;
    ssize_t size = recv(job->control_fd, &job->wait_status, sizeof job->wait_status, 0);
    if (size < 0 && errno == EAGAIN) return;
    while (read_stderr(job)) continue;
    job->is_running = false;
    (size > 0 ? job->on_exit : job->on_lost)(job);
}

static void watch(struct cn_job *job, uv_loop_t *loop, uv_poll_t *poll, int fd, uv_poll_cb on_ready)
{
    uv_poll_init(loop, poll, fd); /* This also makes `fd` non-blocking. */
    poll->data = job;
    uv_poll_start(poll, UV_READABLE, on_ready);
}

void cn_job_open(struct cn_job *job, uv_loop_t *loop)
{
    int control[2], errors[2];
    bool has_channels = socketpair(AF_UNIX, SOCK_SEQPACKET, 0, control) == 0 && pipe(errors) == 0;
    job->keeper = has_channels ? fork() : -1;
    if (job->keeper < 0) err(EXIT_FAILURE, "cannot start a process (try a lower --concurrency)");
    if (job->keeper == 0) cn_keeper_main(control[1], errors[1]);

    close(control[1]);
    close(errors[1]);
    job->control_fd = control[0];
    job->stderr_fd = errors[0];
    watch(job, loop, &job->control_poll, job->control_fd, on_control_ready);
    watch(job, loop, &job->stderr_poll, job->stderr_fd, on_stderr_ready);
}

/* A keeper that cannot be told is cut off, which on_control_ready() then reports. */
static void tell_keeper(const struct cn_job *job, const char *packet, size_t size)
{
    if (send(job->control_fd, packet, size, MSG_NOSIGNAL) < 0) shutdown(job->control_fd, SHUT_RDWR);
}

void cn_job_start(struct cn_job *job, const char *command, const char *const *variables)
{
    struct cn_buffer order = {};
    cn_buffer_add(&order, command, strlen(command) + 1);
    for (; *variables; variables++) cn_buffer_add(&order, *variables, strlen(*variables) + 1);
    tell_keeper(job, order.data, order.size);
    cn_buffer_finish(&order);

    job->is_running = true;
    job->was_stopped = false;
    job->stderr_tail.size = 0;
}

void cn_job_stop(struct cn_job *job)
{
    if (!job->is_running || job->was_stopped) return;
    job->was_stopped = true;
    tell_keeper(job, "", 1);
}

void cn_job_close(struct cn_job *job)
{
    uv_close((uv_handle_t *)&job->control_poll, nullptr);
    uv_close((uv_handle_t *)&job->stderr_poll, nullptr);
    close(job->control_fd);
}

void cn_job_finish(struct cn_job *job)
{
    TEMP_FAILURE_RETRY(waitpid(job->keeper, nullptr, 0));
    close(job->stderr_fd);
    cn_buffer_finish(&job->stderr_tail);
}

char *cn_job_printable_stderr(const struct cn_job *job)
{
    if (job->stderr_tail.size == 0) return nullptr;
    struct cn_buffer out = {};
    const uint8_t *at = (const uint8_t *)job->stderr_tail.data, *end = at + job->stderr_tail.size;
    while (at < end) {
        char character[5] = "";
        ssize_t size = utf8proc_iterate(at, end - at, &(utf8proc_int32_t){});
        if (size > 0) memcpy(character, at, (size_t)size);
        if (*at == '\n' || *at == '\t' || cn_text_length(character) == 1) {
            cn_buffer_add_text(&out, character);
            at += size;
        } else {
            cn_buffer_printf(&out, "\\x%02x", *at++);
        }
    }
    return cn_buffer_text(&out);
}
