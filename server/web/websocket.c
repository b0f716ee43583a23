#include "server/web/websocket.h"

#include <stdlib.h>

#include "core/base/memory.h"
#include "server/session/transport.h"

/* RFC 6455, section 5.2. */
enum { FINAL = 0x80, TEXT = 0x1, CLOSE = 0x8, SIZE_IN_16_BITS = 126, SIZE_IN_64_BITS = 127 };

struct websocket {
    struct link *link;
    struct session *session;
    struct cn_buffer message; /* The pieces so far, if it comes in several. */
    struct timer pause;
    bool is_closing;
};

/* lws_write() would make a system call for each frame. Framed here, a flush shares one. */
static void add_frame(struct cn_buffer *out, uint8_t opcode, const char *payload, size_t size)
{
    uint8_t head[2 + sizeof(uint64_t)] = {FINAL | opcode, (uint8_t)size};
    size_t size_bytes = 0;
    if (size >= SIZE_IN_16_BITS) {
        size_bytes = size > UINT16_MAX ? sizeof(uint64_t) : sizeof(uint16_t);
        head[1] = size > UINT16_MAX ? SIZE_IN_64_BITS : SIZE_IN_16_BITS;
    }
    for (size_t i = 0; i < size_bytes; i++) head[1 + size_bytes - i] = (uint64_t)size >> 8 * i;
    cn_buffer_add(out, head, 2 + size_bytes);
    cn_buffer_add(out, payload, size);
}

static bool write_lines(void *owner, struct cn_span lines)
{
    struct websocket *websocket = owner;
    if (websocket->is_closing) return false;
    struct cn_buffer *frames = link_scratch(websocket->link);
    for (const char *line = lines.data, *end = line + lines.size; line < end;) {
        const char *line_end = memchr(line, '\n', (size_t)(end - line));
        add_frame(frames, TEXT, line, (size_t)(line_end - line));
        line = line_end + 1;
    }
    return link_write(websocket->link, frames);
}

static void on_pause(struct timer *timer)
{
    lws_rx_flow_control(CN_CONTAINER_OF(timer, struct websocket, pause)->link->wsi, false);
}

/* A pause waits for the next turn: libwebsockets 4.1 loops for ever if it is paused partway
 * through a TLS record. The session keeps the little that comes meanwhile. */
static void set_reading(void *owner, bool is_reading)
{
    struct websocket *websocket = owner;
    struct context *context = websocket->link->web->hub->context;
    if (is_reading || websocket->is_closing) {
        timer_clear(&context->timers, &websocket->pause);
        lws_rx_flow_control(websocket->link->wsi, true);
    } else {
        timer_set(&context->timers, &websocket->pause, context->now_ms);
    }
}

/* Reads on until the peer answers, since unread input could destroy the last lines. */
static void begin_closing(void *owner)
{
    struct websocket *websocket = owner;
    struct link *link = websocket->link;
    if (websocket->is_closing) return;
    websocket->is_closing = true;

    int status = link->web->hub->is_draining ? LWS_CLOSE_STATUS_GOINGAWAY : LWS_CLOSE_STATUS_NORMAL;
    struct cn_buffer *frame = link_scratch(link);
    add_frame(frame, CLOSE, (char[]){(char)(status >> 8), (char)status}, 2);
    link_write(link, frame);
    set_reading(websocket, true);
    link_set_deadline(link, CLOSING_MS_MAX);
}

static const struct transport transport = {write_lines, set_reading, begin_closing};

struct websocket *websocket_create(struct link *link)
{
    struct websocket *websocket = CN_NEW(struct websocket, .link = link, .pause = {on_pause});
    link_set_deadline(link, CN_NEVER);
    websocket->session = newcomer_open_session(&link->newcomer, link->web->hub, &transport,
                                               websocket, &link->client.any);
    return websocket;
}

void websocket_destroy(struct websocket *websocket)
{
    if (!websocket) return;
    websocket->is_closing = true;
    session_destroy(websocket->session);
    timer_clear(&websocket->link->web->hub->context->timers, &websocket->pause);
    cn_buffer_finish(&websocket->message);
    free(websocket);
}

void websocket_receive(struct websocket *websocket, struct cn_span piece)
{
    if (websocket->is_closing) return;
    struct cn_buffer *message = &websocket->message;
    bool is_last = lws_is_final_fragment(websocket->link->wsi);
    if (is_last && !message->size) {
        session_receive_message(websocket->session, piece);
        return;
    }
    cn_buffer_add(message, piece.data, CN_MIN(piece.size, CN_LINE_BYTES_MAX + 1 - message->size));
    if (!is_last) return;
    session_receive_message(websocket->session, (struct cn_span){message->data, message->size});
    cn_buffer_finish(message);
}

void websocket_writable(struct websocket *websocket)
{
    if (!websocket->is_closing) session_writable(websocket->session);
}

bool websocket_peer_closed(struct websocket *websocket)
{
    if (websocket->is_closing) return true;
    websocket->is_closing = true; /* libwebsockets answers it. */
    link_set_deadline(websocket->link, CLOSING_MS_MAX);
    return false;
}
