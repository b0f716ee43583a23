#include "server/net/listen.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "server/base/log.h"

constexpr int SOCKETS_MAX = 8;
constexpr int ACCEPTS_PER_TURN = 64;
/* One that is free on the first address may be taken on the next. */
constexpr int FREE_PORT_TRIES = 20;
constexpr int REST_MS = 100; /* After running out of descriptors. */
/* A peer that has vanished is noticed after a minute. */
constexpr int KEEPALIVE_IDLE_S = 30;
constexpr int KEEPALIVE_INTERVAL_S = 10;
constexpr int KEEPALIVE_PROBES = 3;

struct bound_socket {
    uv_poll_t poll;
    int fd;
    bool is_ipv6;
    char address[NI_MAXHOST];
};

struct listener {
    struct listen_plan plan;
    uint16_t port;
    struct bound_socket sockets[SOCKETS_MAX];
    size_t count, open_handles;
    uv_timer_t rest;
};

static void set_option(int fd, int level, int name, int value)
{
    setsockopt(fd, level, name, &value, sizeof value);
}

static in_port_t *port_of(struct sockaddr *address)
{
    return address->sa_family == AF_INET6 ? &((struct sockaddr_in6 *)address)->sin6_port
                                          : &((struct sockaddr_in *)address)->sin_port;
}

/* Returns 0 or an errno. Accepted sockets inherit the options, which saves them five calls each. */
static int bind_address(struct listener *listener, const struct addrinfo *info)
{
    struct bound_socket *bound = &listener->sockets[listener->count];
    getnameinfo(info->ai_addr, info->ai_addrlen, bound->address, sizeof bound->address, nullptr, 0,
                NI_NUMERICHOST);
    for (size_t i = 0; i < listener->count; i++)
        if (strcmp(listener->sockets[i].address, bound->address) == 0) return 0;

    int fd = socket(info->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0) return errno;
    set_option(fd, SOL_SOCKET, SO_REUSEADDR, true);
    set_option(fd, IPPROTO_TCP, TCP_NODELAY, true);
    set_option(fd, SOL_SOCKET, SO_KEEPALIVE, true);
    set_option(fd, IPPROTO_TCP, TCP_KEEPIDLE, KEEPALIVE_IDLE_S);
    set_option(fd, IPPROTO_TCP, TCP_KEEPINTVL, KEEPALIVE_INTERVAL_S);
    set_option(fd, IPPROTO_TCP, TCP_KEEPCNT, KEEPALIVE_PROBES);

    *port_of(info->ai_addr) = htons(listener->port);
    if (bind(fd, info->ai_addr, info->ai_addrlen) || listen(fd, SOMAXCONN) ||
        getsockname(fd, info->ai_addr, &(socklen_t){info->ai_addrlen})) {
        int error = errno;
        close(fd);
        return error;
    }
    listener->port = ntohs(*port_of(info->ai_addr));
    bound->fd = fd;
    bound->is_ipv6 = info->ai_family == AF_INET6;
    listener->count++;
    return 0;
}

/* An address that this machine lacks, as ::1 may be, is passed over if there is another. */
static int bind_all(struct listener *listener, const struct addrinfo *addresses)
{
    while (listener->count) close(listener->sockets[--listener->count].fd);
    listener->port = listener->plan.port;
    int error = 0;
    for (const struct addrinfo *info = addresses; info && listener->count < SOCKETS_MAX;
         info = info->ai_next) {
        error = bind_address(listener, info);
        if (error && error != EADDRNOTAVAIL && error != EAFNOSUPPORT) return error;
    }
    return listener->count ? 0 : error;
}

static void bind_or_exit(struct listener *listener)
{
    const struct listen_plan *plan = &listener->plan;
    const char *host = plan->host ? plan->host : "loopback";
    struct addrinfo *addresses;
    int error =
        getaddrinfo(plan->host, "0", &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses);
    if (error) log_fatal("cannot listen on --host %s: %s", host, gai_strerror(error));

    int tries = plan->port ? 1 : FREE_PORT_TRIES;
    do error = bind_all(listener, addresses);
    while (error == EADDRINUSE && --tries);
    freeaddrinfo(addresses);
    if (error == EADDRINUSE)
        log_fatal("port %u is in use: stop what has it, or choose another with %s", listener->port,
                  plan->flag);
    if (error)
        log_fatal("cannot listen on %s, port %u: %s; check --host and %s", host, plan->port,
                  strerror(error), plan->flag);
}

static void on_readable(uv_poll_t *poll, int status, int events);

static void start_polling(uv_timer_t *rest)
{
    struct listener *listener = rest->data;
    for (size_t i = 0; i < listener->count; i++)
        uv_poll_start(&listener->sockets[i].poll, UV_READABLE, on_readable);
}

static void on_readable(uv_poll_t *poll, int, int)
{
    struct listener *listener = poll->data;
    const struct bound_socket *bound = CN_CONTAINER_OF(poll, struct bound_socket, poll);
    for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
        struct sockaddr_storage peer;
        int fd = accept4(bound->fd, (struct sockaddr *)&peer, &(socklen_t){sizeof peer},
                         SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (fd >= 0) {
            listener->plan.accepted(listener->plan.owner, fd, (struct sockaddr *)&peer);
            continue;
        }
        if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM) {
            log_abuse("cannot accept a connection: %s", strerror(errno));
            uv_poll_stop(poll);
            uv_timer_start(&listener->rest, start_polling, REST_MS, 0);
        }
        return;
    }
}

struct listener *listener_create(uv_loop_t *loop, const struct listen_plan *plan)
{
    struct listener *listener = cn_alloc(sizeof *listener);
    listener->plan = *plan;
    bind_or_exit(listener);
    for (size_t i = 0; i < listener->count; i++) {
        struct bound_socket *bound = &listener->sockets[i];
        int error = uv_poll_init_socket(loop, &bound->poll, bound->fd);
        if (error) log_fatal("cannot listen: %s", uv_strerror(error));
        bound->poll.data = listener;
    }
    uv_timer_init(loop, &listener->rest);
    listener->rest.data = listener;
    listener->open_handles = listener->count + 1;
    start_polling(&listener->rest);
    return listener;
}

static void on_closed(uv_handle_t *handle)
{
    struct listener *listener = handle->data;
    if (--listener->open_handles == 0) free(listener);
}

void listener_destroy(struct listener *listener)
{
    if (!listener) return;
    for (size_t i = 0; i < listener->count; i++) {
        uv_close((uv_handle_t *)&listener->sockets[i].poll, on_closed);
        close(listener->sockets[i].fd);
    }
    uv_close((uv_handle_t *)&listener->rest, on_closed);
}

uint16_t listener_port(const struct listener *listener)
{
    return listener->port;
}

void listener_announce(const struct listener *listener)
{
    for (int is_ipv6 = 0; is_ipv6 < 2; is_ipv6++) {
        for (size_t i = 0; i < listener->count; i++) {
            const struct bound_socket *bound = &listener->sockets[i];
            if (bound->is_ipv6 != is_ipv6) continue;
            printf("listening on %s://%s%s%s:%u\n", listener->plan.scheme, is_ipv6 ? "[" : "",
                   bound->address, is_ipv6 ? "]" : "", listener->port);
        }
    }
}
