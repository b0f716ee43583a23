#include "server/net/tcp.h"

#include <stdlib.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "server/session/transport.h"

struct connection {
    uv_tcp_t handle;
    struct tcp_port *port;
    struct session *session;
    struct farewell *farewell; /* Once the session has closed it. */
    bool has_input_ended;
};

struct pending_write {
    uv_write_t request;
    char bytes[];
};

/* Closing with input unread would reset the connection, and the peer could lose the last lines.
 * So it shuts its own side, and discards input until the peer does the same or time is up. */
struct farewell {
    uv_shutdown_t request;
    struct timer deadline;
    bool is_sent;
};

static uv_stream_t *stream_of(struct connection *connection)
{
    return (uv_stream_t *)&connection->handle;
}

static bool is_closing(struct connection *connection)
{
    return uv_is_closing((uv_handle_t *)&connection->handle);
}

static void on_closed(uv_handle_t *handle)
{
    struct connection *connection = handle->data;
    if (connection->session) session_destroy(connection->session);
    if (connection->farewell) {
        timer_clear(&connection->port->hub->context->timers, &connection->farewell->deadline);
        connection->port->closing_count--;
        free(connection->farewell);
    }
    free(connection);
}

static void close_now(struct connection *connection)
{
    if (!is_closing(connection)) uv_close((uv_handle_t *)&connection->handle, on_closed);
}

static void lend_buffer(uv_handle_t *handle, size_t, uv_buf_t *buffer)
{
    struct connection *connection = handle->data;
    session_expect_input(connection->session);
    *buffer = (uv_buf_t){.base = connection->port->input, .len = TCP_READ_BYTES};
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer)
{
    struct connection *connection = stream->data;
    if (size > 0) {
        session_receive(connection->session, (struct cn_span){buffer->base, (size_t)size});
        hub_note_read(connection->port->hub);
    } else if (size == UV_EOF && !(connection->farewell && connection->farewell->is_sent)) {
        connection->has_input_ended = true;
        session_end_input(connection->session);
    } else if (size < 0) {
        close_now(connection);
    }
}

static void set_reading(void *link, bool is_reading)
{
    struct connection *connection = link;
    if (is_reading && !connection->has_input_ended)
        uv_read_start(stream_of(connection), lend_buffer, on_read);
    else
        uv_read_stop(stream_of(connection));
}

static void on_written(uv_write_t *request, int status)
{
    struct connection *connection = request->handle->data;
    free(CN_CONTAINER_OF(request, struct pending_write, request));
    if (status < 0)
        close_now(connection);
    else
        session_writable(connection->session);
}

static bool write_bytes(void *link, struct cn_span bytes)
{
    struct connection *connection = link;
    if (is_closing(connection)) return false;
    uv_buf_t buffer = {.base = (char *)bytes.data, .len = bytes.size};
    int written = uv_try_write(stream_of(connection), &buffer, 1);
    if (written == UV_EAGAIN) written = 0;
    if (written < 0) {
        close_now(connection);
        return false;
    }
    buffer.len -= (size_t)written;
    if (buffer.len == 0) return true;

    struct pending_write *rest = cn_resize(nullptr, sizeof *rest + buffer.len);
    buffer.base = memcpy(rest->bytes, bytes.data + written, buffer.len);
    if (uv_write(&rest->request, stream_of(connection), &buffer, 1, on_written) < 0) {
        free(rest);
        close_now(connection);
    }
    return false;
}

static void on_shut_down(uv_shutdown_t *request, int status)
{
    struct connection *connection = request->data;
    connection->farewell->is_sent = true;
    if (status < 0 || connection->has_input_ended) close_now(connection);
}

static void on_farewell_deadline(struct timer *timer)
{
    close_now(CN_CONTAINER_OF(timer, struct farewell, deadline)->request.data);
}

static void close_gracefully(void *link)
{
    struct connection *connection = link;
    struct tcp_port *port = connection->port;
    /* One turned away at the door is in no account, so only a few such may hold descriptors. */
    if (is_closing(connection) ||
        (!connection->session && port->closing_count >= TURNED_AWAY_MAX)) {
        close_now(connection);
        return;
    }
    struct context *context = port->hub->context;
    struct farewell *farewell =
        CN_NEW(struct farewell, .request.data = connection, .deadline = {on_farewell_deadline});
    connection->farewell = farewell;
    port->closing_count++;
    timer_set(&context->timers, &farewell->deadline, context->now_ms + CLOSING_MS_MAX);
    set_reading(connection, true);
    if (uv_shutdown(&farewell->request, stream_of(connection), on_shut_down) < 0)
        close_now(connection);
}

void tcp_accept(void *port, int fd, const struct sockaddr *peer)
{
    static const struct transport transport = {write_bytes, set_reading, close_gracefully};
    struct connection *connection = CN_NEW(struct connection, .port = port);
    uv_tcp_init(connection->port->loop, &connection->handle);
    connection->handle.data = connection;
    if (uv_tcp_open(&connection->handle, fd) < 0) {
        close(fd);
        close_now(connection);
        return;
    }
    set_reading(connection, true);
    connection->session = session_create(connection->port->hub, &transport, connection, peer);
}
