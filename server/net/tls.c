#include "server/net/tls.h"

#include <errno.h>
#include <openssl/err.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "server/net/newcomer.h"
#include "server/session/transport.h"

enum tls_state {
    TLS_HANDSHAKING,
    TLS_OPEN,
    TLS_FLUSHING,  /* The session has said its last, and some of that is unsent. */
    TLS_LINGERING, /* To close with input unread could destroy the last lines on their way. */
    TLS_CLOSED,
};

struct tls_link {
    uv_poll_t poll;
    struct tls_server *server;
    SSL *ssl;
    enum tls_state state;
    int events; /* That `poll` waits for. */
    bool is_paused, has_input_ended;
    struct cn_buffer unsent;

    union ip_address peer;
    struct newcomer newcomer;
    struct session *session;
    struct timer deadline;
    LIST_ENTRY(tls_link) sibling;
};

struct tls_server {
    uv_loop_t *loop;
    struct hub *hub;
    SSL_CTX *tls;
    LIST_HEAD(, tls_link) links;
};

static void on_ready(uv_poll_t *poll, int status, int events);

static void on_closed(uv_handle_t *handle)
{
    struct tls_link *link = CN_CONTAINER_OF(handle, struct tls_link, poll);
    if (link->session) session_destroy(link->session);
    newcomer_release(&link->newcomer);
    timer_clear(&link->server->hub->context->timers, &link->deadline);
    LIST_REMOVE(link, sibling);
    close(SSL_get_fd(link->ssl));
    SSL_free(link->ssl);
    cn_buffer_finish(&link->unsent);
    free(link);
}

static void drop(struct tls_link *link)
{
    if (link->state == TLS_CLOSED) return;
    link->state = TLS_CLOSED;
    uv_close((uv_handle_t *)&link->poll, on_closed);
}

static void on_deadline(struct timer *timer)
{
    drop(CN_CONTAINER_OF(timer, struct tls_link, deadline));
}

static void set_deadline(struct tls_link *link, int64_t wait_ms)
{
    struct context *context = link->server->hub->context;
    timer_set(&context->timers, &link->deadline, context->now_ms + wait_ms);
}

static void wait_for(struct tls_link *link, int events)
{
    if (link->state == TLS_CLOSED || events == link->events) return;
    link->events = events;
    uv_poll_start(&link->poll, events, on_ready);
}

static void update_events(struct tls_link *link)
{
    bool reads = !link->has_input_ended && !(link->state == TLS_OPEN && link->is_paused);
    bool writes = link->unsent.size || link->state == TLS_FLUSHING;
    wait_for(link, (reads ? UV_READABLE : 0) | (writes ? UV_WRITABLE : 0));
}

/* After an OpenSSL call that did not succeed: drops the link unless the call is to be retried. */
static void check_retry(struct tls_link *link, int result)
{
    int error = SSL_get_error(link->ssl, result);
    if (error != SSL_ERROR_WANT_READ && error != SSL_ERROR_WANT_WRITE) drop(link);
}

static size_t send_some(struct tls_link *link, struct cn_span bytes)
{
    size_t sent = 0, size;
    ERR_clear_error();
    while (sent < bytes.size &&
           SSL_write_ex(link->ssl, bytes.data + sent, bytes.size - sent, &size))
        sent += size;
    if (sent < bytes.size) check_retry(link, 0);
    return sent;
}

static bool link_write(void *owner, struct cn_span bytes)
{
    struct tls_link *link = owner;
    if (link->state == TLS_CLOSED) return false;
    size_t sent = link->unsent.size ? 0 : send_some(link, bytes);
    cn_buffer_add(&link->unsent, bytes.data + sent, bytes.size - sent);
    update_events(link);
    return link->unsent.size == 0;
}

static void link_set_reading(void *owner, bool is_reading)
{
    struct tls_link *link = owner;
    link->is_paused = !is_reading;
    update_events(link);
}

static void link_close(void *owner)
{
    struct tls_link *link = owner;
    if (link->state != TLS_OPEN) return;
    link->state = TLS_FLUSHING;
    set_deadline(link, CLOSING_MS_MAX);
    update_events(link);
}

static const struct transport transport = {link_write, link_set_reading, link_close};

static void shake_hands(struct tls_link *link)
{
    ERR_clear_error();
    int result = SSL_accept(link->ssl);
    if (result != 1) {
        check_retry(link, result);
        wait_for(link, SSL_want_write(link->ssl) ? UV_WRITABLE : UV_READABLE);
        return;
    }
    link->state = TLS_OPEN;
    timer_clear(&link->server->hub->context->timers, &link->deadline);
    link->session = newcomer_open_session(&link->newcomer, link->server->hub, &transport, link,
                                          &link->peer.any);
}

/* Takes a whole record, since what stayed inside OpenSSL would wake no poll. */
static void receive(struct tls_link *link)
{
    char bytes[SSL3_RT_MAX_PLAIN_LENGTH];
    size_t size;
    ERR_clear_error();
    if (SSL_read_ex(link->ssl, bytes, sizeof bytes, &size)) {
        session_receive(link->session, (struct cn_span){bytes, size});
    } else if (SSL_get_error(link->ssl, 0) == SSL_ERROR_ZERO_RETURN) {
        link->has_input_ended = true;
        session_end_input(link->session);
    } else {
        check_retry(link, 0);
    }
}

static void discard_input(struct tls_link *link)
{
    char bytes[SSL3_RT_MAX_PLAIN_LENGTH];
    ssize_t size = read(SSL_get_fd(link->ssl), bytes, sizeof bytes);
    if (size == 0 || (size < 0 && errno != EAGAIN)) link->has_input_ended = true;
}

static void say_goodbye(struct tls_link *link)
{
    ERR_clear_error();
    int result = SSL_shutdown(link->ssl);
    if (result < 0) {
        check_retry(link, result);
        return;
    }
    shutdown(SSL_get_fd(link->ssl), SHUT_WR);
    link->state = TLS_LINGERING;
}

static void flush(struct tls_link *link)
{
    struct cn_buffer *unsent = &link->unsent;
    size_t sent = send_some(link, (struct cn_span){unsent->data, unsent->size});
    if (sent < unsent->size) {
        cn_buffer_drop_front(unsent, sent);
        return;
    }
    cn_buffer_finish(unsent);
    if (link->state == TLS_OPEN)
        session_writable(link->session);
    else if (link->state == TLS_FLUSHING)
        say_goodbye(link);
}

static void on_ready(uv_poll_t *poll, int status, int events)
{
    struct tls_link *link = CN_CONTAINER_OF(poll, struct tls_link, poll);
    if (status < 0) {
        drop(link);
    } else if (link->state == TLS_HANDSHAKING) {
        shake_hands(link);
    } else {
        if (events & UV_WRITABLE) flush(link);
        if (events & UV_READABLE) (link->state == TLS_OPEN ? receive : discard_input)(link);
        if (link->state == TLS_LINGERING && link->has_input_ended) drop(link);
    }
    if (link->state != TLS_HANDSHAKING) update_events(link);
}

struct tls_server *tls_server_create(uv_loop_t *loop, struct hub *hub,
                                     struct certificate *certificate)
{
    SSL_CTX *tls = cn_must(SSL_CTX_new(TLS_server_method()));
    certificate_present(certificate, tls);
    SSL_CTX_set_options(tls, SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_CTX_set_mode(tls, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER |
                              SSL_MODE_RELEASE_BUFFERS);
    return CN_NEW(struct tls_server, .loop = loop, .hub = hub, .tls = tls);
}

void tls_accept(void *owner, int fd, const struct sockaddr *peer)
{
    struct tls_server *server = owner;
    struct context *context = server->hub->context;
    struct tls_link *link = CN_NEW(struct tls_link, .server = server, .peer = ip_address_copy(peer),
                                   .deadline = {on_deadline});
    context_update_time(context);
    if (!newcomer_admit(&link->newcomer, context, peer) ||
        uv_poll_init_socket(server->loop, &link->poll, fd) < 0) {
        newcomer_release(&link->newcomer);
        free(link);
        close(fd);
        return;
    }
    link->ssl = cn_must(SSL_new(server->tls));
    if (!SSL_set_fd(link->ssl, fd)) cn_out_of_memory();
    LIST_INSERT_HEAD(&server->links, link, sibling);
    set_deadline(link, NEWCOMER_MS_MAX);
    wait_for(link, UV_READABLE);
}

void tls_server_stop(struct tls_server *server)
{
    if (!server) return;
    struct tls_link *link;
    LIST_FOREACH (link, &server->links, sibling)
        if (link->state == TLS_HANDSHAKING) drop(link);
}

void tls_server_destroy(struct tls_server *server)
{
    if (!server) return;
    SSL_CTX_free(server->tls);
    free(server);
}
