#include "server/web/web.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "server/base/log.h"
#include "server/web/download.h"
#include "server/web/routes.h"
#include "server/web/websocket.h"

constexpr size_t READ_BYTES = 20 << 10; /* More than a TLS record, whose rest would wake no poll. */
constexpr size_t WEBSOCKET_READ_BYTES = 2
                                        << 10; /* libwebsockets allocates this much for each one. */
constexpr size_t WRITE_BYTES_MAX = 1 << 20;
constexpr int OTHER_DESCRIPTORS_MAX = 1024;

static void release(struct link *link)
{
    websocket_destroy(link->websocket);
    download_destroy(link->download);
    link_destroy(link);
}

static void proceed(struct link *link)
{
    if (link->websocket)
        websocket_writable(link->websocket);
    else if (link->download)
        download_continue(link->download);
}

/* libwebsockets closes the connection unless this returns 0. */
static int on_link_event(struct link *link, enum lws_callback_reasons reason, void *in, size_t size)
{
    switch (reason) {
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        /* An upgrade to no known protocol is the only way to have it served as plain HTTP. */
        if (!routes_allow_upgrade(link, in)) *(char *)in = '\0';
        return 0;
    case LWS_CALLBACK_HTTP: routes_serve(link, (struct cn_span){in, size}); break;
    case LWS_CALLBACK_HTTP_BODY_COMPLETION: link->awaits_body = false; break;
    case LWS_CALLBACK_ESTABLISHED: link->websocket = websocket_create(link); break;
    case LWS_CALLBACK_RECEIVE:
        websocket_receive(link->websocket, (struct cn_span){in, size});
        return 0;
    case LWS_CALLBACK_HTTP_WRITEABLE:
    case LWS_CALLBACK_SERVER_WRITEABLE: proceed(link); break;
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
        return websocket_peer_closed(link->websocket) ? -1 : 0;
    case LWS_CALLBACK_RAW_ADOPT: return -1; /* It sent CONNECT. */
    case LWS_CALLBACK_CLOSED:
    case LWS_CALLBACK_CLOSED_HTTP:
    case LWS_CALLBACK_WSI_DESTROY: release(link); return 0;
    default: return 0;
    }
    return link_is_spent(link) ? -1 : 0;
}

static int on_event(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in,
                    size_t size)
{
    if (reason == LWS_CALLBACK_OPENSSL_LOAD_EXTRA_SERVER_VERIFY_CERTS) {
        struct web *web = lws_context_user(lws_get_context(wsi));
        certificate_present(web->site->certificate, user);
        return 0;
    }
    /* Some events concern no connection, and come with a stand-in for one. */
    if (reason == LWS_CALLBACK_PROTOCOL_INIT || reason == LWS_CALLBACK_PROTOCOL_DESTROY ||
        reason == LWS_CALLBACK_EVENT_WAIT_CANCELLED || !wsi)
        return 0;
    struct link *link = lws_get_opaque_user_data(wsi);
    return link ? on_link_event(link, reason, in, size) : 0;
}

static const struct lws_protocols protocols[] = {
    {.name = "connectn",
     .callback = on_event,
     .rx_buffer_size = WEBSOCKET_READ_BYTES,
     .tx_packet_size = WRITE_BYTES_MAX},
    {},
};

static uint64_t vhost_options(const struct site *site)
{
    if (!site->certificate) return 0;
    /* Plain HTTP gets in only to be told that this port speaks HTTPS. */
    return LWS_SERVER_OPTION_CREATE_VHOST_SSL_CTX | LWS_SERVER_OPTION_ALLOW_NON_SSL_ON_SSL_PORT |
           LWS_SERVER_OPTION_ALLOW_HTTP_ON_HTTPS_LISTENER;
}

/* libwebsockets fills 16 bytes for each descriptor that the process may open, which can be
 * millions. Its own setting for fewer makes every look-up a linear search. */
static struct lws_context *create_context(const struct lws_context_creation_info *info,
                                          size_t connections_max)
{
    struct rlimit usual;
    getrlimit(RLIMIT_NOFILE, &usual);
    rlim_t needed = CN_MIN(usual.rlim_cur, connections_max + OTHER_DESCRIPTORS_MAX);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){needed, usual.rlim_max});
    struct lws_context *lws = lws_create_context(info);
    setrlimit(RLIMIT_NOFILE, &usual);
    return lws;
}

struct web *web_create(uv_loop_t *loop, struct hub *hub, const struct site *site,
                       const struct proxies *proxies, size_t connections_max)
{
    /* Its pings need a timer each, in a sorted list. TCP's keep-alive finds lost peers instead. */
    static const lws_retry_bo_t no_pings = {};
    struct web *web = CN_NEW(struct web, .hub = hub, .site = site, .proxies = proxies);
    struct lws_context_creation_info info = {
        .options =
            LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS | vhost_options(site),
        .foreign_loops = (void *[]){loop},
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = protocols,
        .alpn = "http/1.1",
        .max_http_header_data = HEAD_BYTES_MAX,
        .pt_serv_buf_size = READ_BYTES,
        .timeout_secs = NEWCOMER_MS_MAX / 1000,
        .retry_and_idle_policy = &no_pings,
        .uid = -1,
        .gid = -1,
        .user = web,
    };
    lws_set_log_level(0, nullptr); /* It would copy strangers' bytes into the log. */
    web->lws = create_context(&info, connections_max);
    if (web->lws) web->vhost = lws_create_vhost(web->lws, &info);
    if (!web->vhost)
        log_fatal("libwebsockets cannot run on libuv: install libwebsockets-evlib-uv, or pass "
                  "--no-http");
    return web;
}

void web_accept(void *owner, int fd, const struct sockaddr *peer)
{
    struct web *web = owner;
    struct newcomer newcomer;
    context_update_time(web->hub->context);
    bool is_proxy = proxies_include(web->proxies, peer);
    if (!newcomer_admit(&newcomer, web->hub->context, is_proxy ? nullptr : peer)) {
        close(fd);
        return;
    }
    struct lws *wsi = lws_adopt_socket_vhost(web->vhost, fd); /* It closes `fd` if it fails. */
    if (wsi)
        link_create(web, wsi, peer, newcomer);
    else
        newcomer_release(&newcomer);
}

void web_stop(struct web *web)
{
    if (!web) return;
    struct link *link;
    LIST_FOREACH (link, &web->links, sibling)
        if (!link->websocket) link_drop(link);
}

void web_close(struct web *web)
{
    if (!web) return;
    struct link *link, *next;
    LIST_FOREACH_SAFE (link, &web->links, sibling, next) release(link);
    lws_context_destroy(web->lws);
}

void web_destroy(struct web *web)
{
    if (!web) return;
    lws_context_destroy(web->lws); /* On a loop that is not its own, the second call frees it. */
    cn_buffer_finish(&web->scratch);
    free(web);
}
