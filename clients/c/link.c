#include "clients/c/link.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <unistd.h>

#include "protocol/message.h"

static const char closed_cause[] = "the server closed the connection";

bool cn_link_init(struct cn_link *link, const struct cn_bot *bot)
{
    *link = (struct cn_link){.bot = bot, .socket = -1};
    if (!bot->tls) return true;
    link->tls = cn_tls_create();
    if (link->tls && cn_tls_trust(link->tls, bot->ca_file)) return true;
    link->cause = link->tls ? cn_tls_cause(link->tls) : "OpenSSL 3 (libssl) is not installed";
    return false;
}

void cn_link_finish(struct cn_link *link)
{
    cn_link_close(link);
    cn_tls_destroy(link->tls);
}

void cn_link_close(struct cn_link *link)
{
    if (link->socket >= 0) close(link->socket);
    link->socket = -1;
    cn_framer_finish(&link->framer);
    link->framer = (struct cn_framer){.line_bytes_max = CN_MESSAGE_BYTES_MAX};
    link->unread.size = 0;
}

static bool connect_to(struct cn_link *link, const struct addrinfo *address)
{
    cn_link_close(link);
    link->socket = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    int64_t wait_us = (int64_t)link->bot->silence_ms * 1000 / 2;
    struct timeval wait = {wait_us / 1'000'000, wait_us % 1'000'000};
    if (link->socket >= 0 &&
        setsockopt(link->socket, SOL_SOCKET, SO_RCVTIMEO, &wait, sizeof wait) == 0 &&
        setsockopt(link->socket, SOL_SOCKET, SO_SNDTIMEO, &wait, sizeof wait) == 0 &&
        setsockopt(link->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0 &&
        connect(link->socket, address->ai_addr, address->ai_addrlen) == 0)
        return true;
    link->cause = strerror(errno == EINPROGRESS ? ETIMEDOUT : errno);
    return false;
}

static bool begin_tls(struct cn_link *link)
{
    if (cn_tls_begin(link->tls, link->bot->host)) return true;
    link->cause = cn_tls_cause(link->tls);
    return false;
}

bool cn_link_open(struct cn_link *link)
{
    char port[sizeof "65535"];
    snprintf(port, sizeof port, "%d", link->bot->port);
    struct addrinfo *addresses, wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int error = getaddrinfo(link->bot->host, port, &wanted, &addresses);
    if (error) {
        link->cause = gai_strerror(error);
        return false;
    }
    bool is_open = false;
    for (const struct addrinfo *at = addresses; at && !is_open; at = at->ai_next)
        is_open = connect_to(link, at);
    freeaddrinfo(addresses);
    return is_open && (!link->tls || begin_tls(link));
}

static void send_all(const struct cn_link *link, const char *bytes, size_t size)
{
    while (size > 0) {
        ssize_t sent = send(link->socket, bytes, size, MSG_NOSIGNAL);
        if (sent < 0 && errno == EINTR) continue;
        if (sent < 0) {
            shutdown(link->socket, SHUT_RDWR);
            return;
        }
        bytes += sent;
        size -= (size_t)sent;
    }
}

static void flush_tls(const struct cn_link *link)
{
    char bytes[4096];
    for (size_t size; (size = cn_tls_drain(link->tls, bytes, sizeof bytes)) > 0;)
        send_all(link, bytes, size);
}

void cn_link_send(struct cn_link *link, struct cn_span bytes)
{
    if (link->tls) {
        cn_tls_write(link->tls, bytes);
        flush_tls(link);
    } else {
        send_all(link, bytes.data, bytes.size);
    }
}

static enum cn_link_status receive(struct cn_link *link, size_t *size)
{
    ssize_t received = recv(link->socket, link->input, sizeof link->input, 0);
    *size = (size_t)CN_MAX(received, 0);
    if (received > 0 || (received < 0 && errno == EINTR)) return CN_LINK_OK;
    if (received < 0 && errno == EAGAIN) return CN_LINK_SILENT;
    link->cause = received == 0 ? closed_cause : strerror(errno);
    return CN_LINK_LOST;
}

static enum cn_link_status receive_tls(struct cn_link *link, size_t *size)
{
    for (;;) {
        enum cn_tls_status verdict = cn_tls_read(link->tls, link->input, sizeof link->input, size);
        flush_tls(link);
        if (verdict == CN_TLS_OK) return CN_LINK_OK;
        if (verdict != CN_TLS_HUNGRY) {
            link->cause = verdict == CN_TLS_CLOSED ? closed_cause : cn_tls_cause(link->tls);
            return verdict == CN_TLS_UNTRUSTED ? CN_LINK_UNTRUSTED : CN_LINK_LOST;
        }
        size_t received;
        enum cn_link_status status = receive(link, &received);
        if (received == 0) return status;
        cn_tls_feed(link->tls, (struct cn_span){link->input, received});
    }
}

enum cn_link_status cn_link_wait(struct cn_link *link)
{
    link->unread = (struct cn_span){link->input, 0};
    return (link->tls ? receive_tls : receive)(link, &link->unread.size);
}

bool cn_link_next_line(struct cn_link *link, struct cn_span *line)
{
    struct cn_frame frame;
    do frame = cn_framer_next(&link->framer, &link->unread);
    while (frame.kind != CN_FRAME_NONE && frame.kind != CN_FRAME_LINE);
    *line = frame.text;
    return frame.kind == CN_FRAME_LINE;
}
