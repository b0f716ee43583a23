#include "clients/arena/keeper.h"

#include <err.h>
#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/buffer.h"
#include "core/base/memory.h"

constexpr int CONTROL_FD = 3;
constexpr int TERM_TO_KILL_MS = 250;
constexpr int EXIT_CANNOT_RUN = 127;

[[noreturn]] static void give_up(const char *what)
{
    warn("cannot %s", what);
    _exit(EXIT_CANNOT_RUN);
}

/* A command of plain words needs no shell, which would double the cost of starting a small bot.
 * Returns if it has other syntax, or names no program. */
static void try_without_shell(const char *command)
{
    if (strpbrk(command, "\t\n!\"#$&'()*;<>?[\\]`{|}~")) return;
    char **words = cn_alloc((strlen(command) + 1) * sizeof *words), **next = words;
    char *copy = cn_clone_text(command);
    for (char *word = strtok(copy, " "); word; word = strtok(nullptr, " ")) *next++ = word;
    if (words[0] && !strchr(words[0], '=')) execvp(words[0], words);
    free(copy);
    free(words);
}

[[noreturn]] static void become_command(const struct cn_buffer *order)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* In case the keeper itself is killed. */

    char *command = order->data, *end = order->data + order->size;
    for (char *at = command + strlen(command) + 1; at < end; at += strlen(at) + 1) putenv(at);
    try_without_shell(command);
    execl("/bin/sh", "sh", "-c", command, (char *)nullptr);
    give_up("run /bin/sh");
}

/* Reaps whoever has died, and returns whether `command` was among them. */
static bool reap(int deaths_fd, pid_t command, int *status)
{
    struct signalfd_siginfo death;
    if (read(deaths_fd, &death, sizeof death) < 0) give_up("read a signal");
    int any_status;
    for (pid_t pid; (pid = waitpid(-1, &any_status, WNOHANG)) > 0;) {
        if (pid != command) continue;
        *status = any_status;
        return true;
    }
    return false;
}

/* Waits for the command to end, and ends it once the arena speaks or goes. */
static int supervise(int deaths_fd, pid_t command)
{
    struct pollfd watched[] = {{deaths_fd, POLLIN, 0}, {CONTROL_FD, POLLIN, 0}};
    int status = 0;
    for (bool is_stopping = false;;) {
        int ready = poll(watched, is_stopping ? 1 : 2, is_stopping ? TERM_TO_KILL_MS : -1);
        if (ready == 0) {
            kill(command, SIGKILL);
        } else if (watched[0].revents) {
            if (reap(deaths_fd, command, &status)) return status;
        } else if (ready > 0) {
            kill(-command, SIGTERM);
            is_stopping = true;
        }
    }
}

static pid_t parent_in_stat(const char *path)
{
    char line[128] = "";
    int fd = open(path, O_RDONLY);
    if (fd < 0) return 0;
    ssize_t size = read(fd, line, sizeof line - 1);
    close(fd);
    const char *name_end = size > 0 ? strrchr(line, ')') : nullptr; /* "pid (name) S ppid" */
    return name_end ? (pid_t)strtol(name_end + strlen(") S"), nullptr, 10) : 0;
}

static void kill_children()
{
    glob_t found;
    if (glob("/proc/[0-9]*/stat", GLOB_NOSORT, nullptr, &found) != 0) return;
    for (char **path = found.gl_pathv; *path; path++)
        if (parent_in_stat(*path) == getpid())
            kill((pid_t)strtol(*path + strlen("/proc/"), nullptr, 10), SIGKILL);
    globfree(&found);
}

static bool has_living_children()
{
    pid_t pid;
    while ((pid = waitpid(-1, nullptr, WNOHANG)) > 0) continue;
    return pid == 0;
}

/* Each orphan that dies hands its own children to the keeper, until none is left. */
static void sweep(pid_t group)
{
    if (has_living_children()) kill(-group, SIGKILL);
    while (has_living_children()) {
        kill_children();
        wait(nullptr);
    }
}

static int run(int deaths_fd, const struct cn_buffer *order)
{
    pid_t command = fork();
    if (command < 0) give_up("start a process");
    if (command == 0) become_command(order);
    setpgid(command, command); /* Here too, so that the group exists before it is signalled. */
    int status = supervise(deaths_fd, command);
    sweep(command);
    return status;
}

static bool receive(struct cn_buffer *packet)
{
    ssize_t size = recv(CONTROL_FD, nullptr, 0, MSG_PEEK | MSG_TRUNC);
    if (size <= 0) return false;
    packet->size = 0;
    char *space = cn_buffer_reserve(packet, (size_t)size);
    packet->size = (size_t)size;
    return recv(CONTROL_FD, space, packet->size, 0) == size;
}

/* Lets go of the arena's descriptors: other keepers' sockets must close when the arena dies. */
static void arrange_descriptors(int control_fd, int stderr_fd)
{
    int null_fd = open("/dev/null", O_RDWR);
    if (null_fd < 0 || dup2(stderr_fd, STDERR_FILENO) < 0 || dup2(null_fd, STDIN_FILENO) < 0 ||
        dup2(null_fd, STDOUT_FILENO) < 0 || dup2(control_fd, CONTROL_FD) < 0)
        give_up("arrange descriptors");
    fcntl(CONTROL_FD, F_SETFD, FD_CLOEXEC);
    closefrom(CONTROL_FD + 1);
}

/* Blocks every signal, and returns a descriptor that tells of children's deaths. */
static int watch_deaths()
{
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_SETMASK, &signals, nullptr);
    signal(SIGCHLD, SIG_DFL);
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    int fd = signalfd(-1, &signals, SFD_CLOEXEC);
    if (fd < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) give_up("watch over processes");
    return fd;
}

void cn_keeper_main(int control_fd, int stderr_fd)
{
    setsid();
    prctl(PR_SET_NAME, "connectn-keeper");
    arrange_descriptors(control_fd, stderr_fd);
    int deaths_fd = watch_deaths();

    for (struct cn_buffer packet = {}; receive(&packet);) {
        if (packet.size == 1) continue; /* A stop, already obeyed or too late. */
        int status = run(deaths_fd, &packet);
        send(CONTROL_FD, &status, sizeof status, MSG_NOSIGNAL);
    }
    _exit(EXIT_SUCCESS);
}
