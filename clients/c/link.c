#include "clients/c/link.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <stdio.h>
#include <unistd.h>

#include "protocol/message.h"

static const char *tls_cause(void)
{
    unsigned long error = ERR_get_error();
    ERR_clear_error();
    if (ERR_SYSTEM_ERROR(error)) return strerror(ERR_GET_REASON(error));
    const char *reason = ERR_reason_error_string(error);
    return reason ? reason : "the server closed the connection";
}

bool cn_link_init(struct cn_link *link, const struct cn_bot *bot)
{
    *link = (struct cn_link){.bot = bot, .socket = -1};
    if (!bot->tls) return true;

    link->trust = cn_must(SSL_CTX_new(TLS_client_method()));
    SSL_CTX_set_verify(link->trust, SSL_VERIFY_PEER, NULL);
    SSL_CTX_set_min_proto_version(link->trust, TLS1_2_VERSION);
    bool is_loaded = bot->ca_file ? SSL_CTX_load_verify_file(link->trust, bot->ca_file)
                                  : SSL_CTX_set_default_verify_paths(link->trust);
    if (!is_loaded) link->cause = tls_cause();
    return is_loaded;
}

void cn_link_finish(struct cn_link *link)
{
    cn_link_close(link);
    SSL_CTX_free(link->trust);
}

void cn_link_close(struct cn_link *link)
{
    if (link->socket >= 0) close(link->socket);
    link->socket = -1;
    SSL_free(link->tls);
    link->tls = NULL;
    cn_framer_finish(&link->framer);
    link->framer = (struct cn_framer){.line_bytes_max = CN_MESSAGE_BYTES_MAX};
    link->unread.size = 0;
}

static bool connect_to(struct cn_link *link, const struct addrinfo *address)
{
    cn_link_close(link);
    link->socket = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    int64_t wait_us = (int64_t)link->bot->silence_ms * 1000 / 2;
    struct timeval wait = {wait_us / 1000000, wait_us % 1000000};
    if (link->socket >= 0 &&
        setsockopt(link->socket, SOL_SOCKET, SO_RCVTIMEO, &wait, sizeof wait) == 0 &&
        setsockopt(link->socket, SOL_SOCKET, SO_SNDTIMEO, &wait, sizeof wait) == 0 &&
        setsockopt(link->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0 &&
        connect(link->socket, address->ai_addr, address->ai_addrlen) == 0)
        return true;
    link->cause = strerror(errno == EINPROGRESS ? ETIMEDOUT : errno);
    return false;
}

/* OpenSSL works on memory, since its own writes to a socket would raise SIGPIPE. The handshake
 * happens in the first read. */
static bool begin_tls(struct cn_link *link)
{
    const char *host = link->bot->host;
    link->tls = cn_must(SSL_new(link->trust));
    SSL_set_bio(link->tls, cn_must(BIO_new(BIO_s_mem())), cn_must(BIO_new(BIO_s_mem())));
    SSL_set_connect_state(link->tls);
    if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(link->tls), host)) return true;
    if (SSL_set1_host(link->tls, host) && SSL_set_tlsext_host_name(link->tls, host)) return true;
    link->cause = tls_cause();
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
    return is_open && (!link->trust || begin_tls(link));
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
    char *bytes;
    long size = BIO_get_mem_data(SSL_get_wbio(link->tls), &bytes);
    send_all(link, bytes, (size_t)size);
    (void)BIO_reset(SSL_get_wbio(link->tls));
}

void cn_link_send(struct cn_link *link, struct cn_span bytes)
{
    if (!link->tls)
        send_all(link, bytes.data, bytes.size);
    else if (SSL_write(link->tls, bytes.data, (int)bytes.size) > 0)
        flush_tls(link);
}

static enum cn_link_status receive(struct cn_link *link, size_t *size)
{
    ssize_t received = recv(link->socket, link->input, sizeof link->input, 0);
    *size = (size_t)CN_MAX(received, 0);
    if (received > 0 || (received < 0 && errno == EINTR)) return CN_LINK_OK;
    if (received < 0 && errno == EAGAIN) return CN_LINK_SILENT;
    link->cause = received == 0 ? "the server closed the connection" : strerror(errno);
    return CN_LINK_LOST;
}

static enum cn_link_status receive_tls(struct cn_link *link, size_t *size)
{
    ERR_clear_error();
    while (!SSL_read_ex(link->tls, link->input, sizeof link->input, size)) {
        bool is_hungry = SSL_get_error(link->tls, 0) == SSL_ERROR_WANT_READ;
        flush_tls(link);
        if (!is_hungry) {
            link->cause = tls_cause();
            long verdict = SSL_get_verify_result(link->tls);
            if (verdict == X509_V_OK) return CN_LINK_LOST;
            link->cause = X509_verify_cert_error_string(verdict);
            return CN_LINK_UNTRUSTED;
        }
        size_t received;
        enum cn_link_status status = receive(link, &received);
        if (received == 0) return status;
        BIO_write(SSL_get_rbio(link->tls), link->input, (int)received);
    }
    return CN_LINK_OK;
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
