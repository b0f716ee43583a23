#include "server/web/download.h"

#include <stdlib.h>
#include <sys/socket.h>

#include "core/base/memory.h"
#include "protocol/event.h"
#include "server/lobby/replay.h"
#include "server/web/response.h"

constexpr size_t PIECE_BYTES = 32 << 10;
constexpr int WATCH_INTERVAL_MS = 1000;

struct download {
    struct link *link;
    struct replay *replay;
    bool is_chunked; /* Then the client can tell a whole record from one that was cut short. */
    bool has_begun;
    struct cn_buffer piece;
    struct timer watch;
};

static void wake(void *owner)
{
    struct download *download = owner;
    lws_callback_on_writable(download->link->wsi);
}

/* libwebsockets 4.1 reads nothing during a response, so more input, or the end of it, would wake
 * the loop without rest. A client that sends either has a second to finish. */
static void on_watch(struct timer *timer)
{
    struct download *download = CN_CONTAINER_OF(timer, struct download, watch);
    struct context *context = download->link->web->hub->context;
    if (recv(lws_get_socket_fd(download->link->wsi), &(char){}, 1, MSG_PEEK) >= 0)
        link_drop(download->link);
    else
        timer_set(&context->timers, timer, context->now_ms + WATCH_INTERVAL_MS);
}

struct download *download_create(struct link *link, const char *record)
{
    struct hub *hub = link->web->hub;
    char version[sizeof "HTTP/1.1"];
    link_header(link, WSI_TOKEN_HTTP, version, sizeof version);
    struct download *download = CN_NEW(struct download, .link = link, .watch = {on_watch},
                                       .is_chunked = strcmp(version, "HTTP/1.1") == 0);
    download->replay = replay_create(&hub->lobby, record, wake, download);
    timer_set(&hub->context->timers, &download->watch, hub->context->now_ms + WATCH_INTERVAL_MS);
    link_set_deadline(link, UNREAD_MS_MAX);
    wake(download);
    return download;
}

void download_destroy(struct download *download)
{
    if (!download) return;
    timer_clear(&download->link->web->hub->context->timers, &download->watch);
    replay_destroy(download->replay);
    cn_buffer_finish(&download->piece);
    free(download);
}

static enum replay_step read_piece(struct download *download)
{
    struct cn_event event;
    struct cn_event_space space;
    download->piece.size = 0;
    while (download->piece.size < PIECE_BYTES) {
        enum replay_step step = replay_next(download->replay, &event, &space);
        if (step != REPLAY_EVENT) return step;
        cn_event_write(&download->piece, replay_room(download->replay), &event, CN_TELL_LIVE);
    }
    return REPLAY_EVENT;
}

static void add_head(struct download *download, struct cn_buffer *out)
{
    const char *framing = download->is_chunked ? "Transfer-Encoding: chunked\r\n" : nullptr;
    response_begin(
        out, &(struct response){.status = 200, .type = "application/x-ndjson", .headers = framing});
    cn_buffer_add_text(out, "\r\n");
    download->has_begun = true;
}

static void add_piece(const struct download *download, struct cn_buffer *out, bool is_last)
{
    const struct cn_buffer *piece = &download->piece;
    bool is_framed = download->is_chunked && piece->size;
    if (is_framed) cn_buffer_printf(out, "%zx\r\n", piece->size);
    cn_buffer_add(out, piece->data, piece->size);
    if (is_framed) cn_buffer_add_text(out, "\r\n");
    if (is_last && download->is_chunked) cn_buffer_add_text(out, "0\r\n\r\n");
}

void download_continue(struct download *download)
{
    struct link *link = download->link;
    if (link->is_answered) return;
    enum replay_step step = read_piece(download);
    if (step == REPLAY_WAIT && !download->piece.size) return;

    enum cn_error error = step == REPLAY_END ? replay_error(download->replay) : CN_OK;
    if (error && !download->has_begun) {
        respond_error(link, error);
        return;
    }
    struct cn_buffer *out = link_scratch(link);
    if (!download->has_begun) add_head(download, out);
    if (!link->is_head) add_piece(download, out, step == REPLAY_END && !error);
    link->is_answered = link->is_head || step == REPLAY_END;
    link_set_deadline(link, UNREAD_MS_MAX);
    link_write(link, out);
    if (step == REPLAY_EVENT) wake(download);
}
