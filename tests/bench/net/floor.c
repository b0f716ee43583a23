/* The floor: a bare libuv relay, with no JSON parser and no game. It speaks just enough of the
 * protocol for the driver, trusts it, and serves one run, so it frees nothing.
 *
 * Usage: floor PORT */
#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <uv.h>

#include "core/base/memory.h"
#include "tests/bench/net/move_line.h"

#define JOIN "{\"type\":\"join\",\"room\":\"r"
#define INSERT "{\"type\":\"insert\",\"col\":"

constexpr int ROOMS_MAX = 20'000;
constexpr int BACKLOG = 4096;

struct connection {
    uv_tcp_t tcp;
    struct connection *next_member, *next_dirty;
    struct room *room;
    uint32_t player;
    struct cn_buffer out; /* For this turn of the loop. */
    char partial[128];    /* A line whose end is still to come. */
    size_t partial_size;
};

struct room {
    struct connection *first, *last;
    uint32_t seated, ply;
};

static struct room rooms[ROOMS_MAX];
static struct connection *dirty, **dirty_end = &dirty;
static struct cn_buffer message;
static char input[1 << 16];

static void queue_message(struct connection *connection)
{
    if (connection->out.size == 0) {
        connection->next_dirty = nullptr;
        *dirty_end = connection;
        dirty_end = &connection->next_dirty;
    }
    cn_buffer_add(&connection->out, message.data, message.size);
}

static void broadcast_message(const struct room *room)
{
    for (struct connection *member = room->first; member; member = member->next_member)
        queue_message(member);
}

static void on_written(uv_write_t *request, int)
{
    free(request);
}

/* libuv queues whatever the socket refuses. */
static void write_out(struct connection *connection)
{
    uv_stream_t *stream = (uv_stream_t *)&connection->tcp;
    uv_buf_t rest = uv_buf_init(connection->out.data, connection->out.size);
    connection->out.size = 0;
    int written = uv_try_write(stream, &rest, 1);
    if (written == UV_EAGAIN) written = 0;
    if (written < 0 || (size_t)written == rest.len) return;

    rest.len -= (size_t)written;
    uv_write_t *request = cn_alloc(sizeof *request + rest.len);
    rest.base = memcpy(request + 1, rest.base + written, rest.len);
    if (uv_write(request, stream, &rest, 1, on_written) != 0) free(request);
}

/* One write to a connection in each turn of the loop. */
static void flush(uv_check_t *)
{
    for (; dirty; dirty = dirty->next_dirty) write_out(dirty);
    dirty_end = &dirty;
}

static void relay(const struct connection *connection, const char *line)
{
    struct room *room = connection->room;
    const char *digit = line + strlen(INSERT);
    int col = *digit == '-' ? '0' - digit[1] : *digit - '0';
    message.size = 0;
    put_move_line(&message, (uint32_t)(room - rooms), ++room->ply, connection->player, col);
    cn_buffer_add_text(&message, "\n");
    broadcast_message(room);
}

static void seat(struct connection *connection, const char *line)
{
    if (strncmp(line, JOIN, strlen(JOIN)) != 0) return;
    unsigned long number = strtoul(line + strlen(JOIN), nullptr, 10);
    if (number >= ROOMS_MAX) return;

    struct room *room = connection->room = &rooms[number];
    *(room->last ? &room->last->next_member : &room->first) = connection;
    room->last = connection;
    connection->player = strstr(line, "\"spectate\"") ? 0 : ++room->seated;

    message.size = 0;
    cn_buffer_printf(&message, "{\"type\":\"joined\",\"player\":%u,\"rules\":{}}\n",
                     connection->player);
    queue_message(connection);
    if (connection->player == 2 && !strstr(line, "\"open\"")) {
        message.size = 0;
        cn_buffer_add_text(&message, "{\"type\":\"start\"}\n");
        broadcast_message(room);
    }
}

static void on_alloc(uv_handle_t *handle, size_t, uv_buf_t *space)
{
    const struct connection *connection = handle->data;
    memcpy(input, connection->partial, connection->partial_size);
    *space = uv_buf_init(input + connection->partial_size, sizeof input - connection->partial_size);
}

static void on_read(uv_stream_t *stream, ssize_t bytes, const uv_buf_t *space)
{
    struct connection *connection = stream->data;
    char *line = input;
    char *end = bytes < 0 ? input : space->base + bytes;
    for (char *newline; (newline = memchr(line, '\n', (size_t)(end - line))); line = newline + 1) {
        *newline = '\0';
        if (connection->room)
            relay(connection, line);
        else
            seat(connection, line);
    }
    connection->partial_size = (size_t)(end - line);
    if (bytes < 0 || connection->partial_size > sizeof connection->partial)
        uv_close((uv_handle_t *)stream, nullptr);
    else
        memcpy(connection->partial, line, connection->partial_size);
}

static void on_connection(uv_stream_t *listener, int status)
{
    if (status < 0) return;
    struct connection *connection = cn_alloc(sizeof *connection);
    uv_tcp_init(listener->loop, &connection->tcp);
    connection->tcp.data = connection;
    uv_accept(listener, (uv_stream_t *)&connection->tcp);
    uv_tcp_nodelay(&connection->tcp, 1);
    uv_read_start((uv_stream_t *)&connection->tcp, on_alloc, on_read);
}

int main(int argc, char **argv)
{
    if (argc != 2) errx(2, "usage: floor PORT");
    signal(SIGPIPE, SIG_IGN);

    struct sockaddr_in address;
    uv_ip4_addr("127.0.0.1", (int)strtol(argv[1], nullptr, 10), &address);
    uv_tcp_t listener;
    uv_tcp_init(uv_default_loop(), &listener);
    if (uv_tcp_bind(&listener, (struct sockaddr *)&address, 0) != 0 ||
        uv_listen((uv_stream_t *)&listener, BACKLOG, on_connection) != 0) {
        errx(EXIT_FAILURE, "cannot listen on port %s", argv[1]);
    }

    warnx("listening");

    uv_check_t check;
    uv_check_init(uv_default_loop(), &check);
    uv_check_start(&check, flush);
    return uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}
