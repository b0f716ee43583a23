#include "clients/arena/link.h"

#include <stdlib.h>

static bool is_open(const struct cn_link *link)
{
    return !uv_is_closing((const uv_handle_t *)&link->tcp);
}

static void check(struct cn_link *link, int status)
{
    if (status < 0 && is_open(link)) link->on_lost(link, uv_strerror(status));
}

static void lend_input(uv_handle_t *handle, size_t, uv_buf_t *space)
{
    struct cn_link *link = handle->data;
    *space = uv_buf_init(link->input, sizeof link->input);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *space)
{
    struct cn_link *link = stream->data;
    check(link, (int)size);
    struct cn_span input = {space->base, (size_t)CN_MAX(size, 0)};
    while (is_open(link)) {
        struct cn_frame frame = cn_framer_next(&link->framer, &input);
        if (frame.kind == CN_FRAME_NONE) break;
        struct cn_message message;
        if (cn_message_parse(frame.text, &message))
            link->on_message(link, &message);
        else
            check(link, UV_EPROTO);
        cn_message_finish(&message);
    }
}

static void on_connected(uv_connect_t *request, int status)
{
    if (status == 0) status = uv_read_start(request->handle, lend_input, on_read);
    check(request->handle->data, status);
}

void cn_link_open(struct cn_link *link, uv_loop_t *loop)
{
    uv_tcp_init(loop, &link->tcp);
    uv_tcp_nodelay(&link->tcp, true);
    link->tcp.data = link;
    link->framer = (struct cn_framer){.line_bytes_max = CN_MESSAGE_BYTES_MAX};
}

void cn_link_connect(struct cn_link *link, int port)
{
    struct sockaddr_in address;
    uv_ip4_addr(CN_ARENA_HOST, port, &address);
    if (!is_open(link)) return;
    check(link,
          uv_tcp_connect(&link->connecting, &link->tcp, (struct sockaddr *)&address, on_connected));
}

static void on_written(uv_write_t *request, int status)
{
    check(request->handle->data, status);
    free(request);
}

void cn_link_send(struct cn_link *link, const struct cn_buffer *lines)
{
    uv_write_t *request = cn_alloc(sizeof *request + lines->size);
    uv_buf_t copy = {memcpy(request + 1, lines->data, lines->size), lines->size};
    int status = uv_write(request, (uv_stream_t *)&link->tcp, &copy, 1, on_written);
    if (status < 0) free(request);
    check(link, status);
}

static void on_closed(uv_handle_t *handle)
{
    struct cn_link *link = handle->data;
    cn_framer_finish(&link->framer);
}

void cn_link_close(struct cn_link *link)
{
    uv_close((uv_handle_t *)&link->tcp, on_closed);
}
