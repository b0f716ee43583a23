#include "clients/load/link.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <unistd.h>

constexpr size_t READ_BYTES = 1 << 20;
constexpr size_t MESSAGE_BYTES_MAX = 1 << 20;

static int start_connection(const struct cn_node *node, int flags)
{
    int fd = socket(node->address.ss_family, SOCK_STREAM | flags, 0);
    if (fd < 0) return -1;

    struct timeval patience = {.tv_sec = CN_PATIENCE_S};
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    /* Close by reset: sockets left in TIME_WAIT would use up the next run's ports. */
    setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1}, sizeof(struct linger));

    if (connect(fd, (const struct sockaddr *)&node->address, node->address_size) == 0) return fd;
    if (errno == EINPROGRESS && flags & SOCK_NONBLOCK) return fd;
    int cause = errno == EINPROGRESS ? ETIMEDOUT : errno;
    close(fd);
    errno = cause;
    return -1;
}

int cn_node_dial(const struct cn_node *node)
{
    return start_connection(node, 0);
}

const char *cn_node_find(struct cn_node *node, const char *host, const char *port)
{
    snprintf(node->name, sizeof node->name, strchr(host, ':') ? "[%s]:%s" : "%s:%s", host, port);
    struct addrinfo *found;
    int status = getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (status != 0) return gai_strerror(status);

    int fd = -1;
    for (const struct addrinfo *next = found; next && fd < 0; next = next->ai_next) {
        memcpy(&node->address, next->ai_addr, next->ai_addrlen);
        node->address_size = next->ai_addrlen;
        fd = cn_node_dial(node);
    }
    const char *problem = fd < 0 ? strerror(errno) : nullptr;
    if (fd >= 0) close(fd);
    freeaddrinfo(found);
    return problem;
}

static bool watch(struct cn_link *link, int operation)
{
    struct epoll_event event = {EPOLLIN | (link->awaits_space ? EPOLLOUT : 0), {.ptr = link}};
    return epoll_ctl(link->epoll, operation, link->fd, &event) == 0;
}

bool cn_link_open(struct cn_link *link, const struct cn_node *node, int epoll)
{
    *link = (struct cn_link){.fd = start_connection(node, SOCK_NONBLOCK), .epoll = epoll};
    link->is_open = link->fd >= 0;
    return link->is_open && watch(link, EPOLL_CTL_ADD);
}

void cn_link_close(struct cn_link *link)
{
    if (link->is_open) close(link->fd);
    link->is_open = false;
    cn_buffer_finish(&link->unread);
    cn_buffer_finish(&link->out);
}

bool cn_link_flush(struct cn_link *link)
{
    if (link->out.size == 0) return true;
    ssize_t sent = send(link->fd, link->out.data, link->out.size, MSG_NOSIGNAL);
    if (sent < 0 && errno != EAGAIN) return false;
    if (sent > 0) cn_buffer_drop_front(&link->out, (size_t)sent);

    if (link->awaits_space == (link->out.size > 0)) return true;
    link->awaits_space = !link->awaits_space;
    return watch(link, EPOLL_CTL_MOD);
}

bool cn_link_read(struct cn_link *link, struct cn_buffer *scratch, struct cn_span *input)
{
    if (link->unread.size > MESSAGE_BYTES_MAX) {
        errno = EMSGSIZE;
        return false;
    }
    scratch->size = 0;
    cn_buffer_add(scratch, link->unread.data, link->unread.size);
    link->unread.size = 0;

    ssize_t bytes = recv(link->fd, cn_buffer_reserve(scratch, READ_BYTES), READ_BYTES, 0);
    if (bytes == 0) errno = 0;
    if (bytes <= 0 && errno != EAGAIN) return false;
    if (bytes > 0) scratch->size += (size_t)bytes;
    *input = (struct cn_span){scratch->data, scratch->size};
    return true;
}

void cn_link_unread(struct cn_link *link, struct cn_span tail)
{
    cn_buffer_add(&link->unread, tail.data, tail.size);
}
