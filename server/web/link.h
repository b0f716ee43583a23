/* One connection to the HTTP port. It carries a single request, which may make it a WebSocket. */
#ifndef SERVER_WEB_LINK_H
#define SERVER_WEB_LINK_H
#include <libwebsockets.h>

#include "server/net/newcomer.h"
#include "server/session/hub.h"

/* Of a request, and so of any header. Other programs on localhost add their cookies to it. */
constexpr size_t HEAD_BYTES_MAX = 16 << 10;

struct web {
    struct hub *hub;
    const struct site *site;
    const struct proxies *proxies;
    struct lws_context *lws;
    struct lws_vhost *vhost;
    LIST_HEAD(, link) links;
    struct cn_buffer scratch; /* For what is about to be written. */
};

struct link {
    struct web *web;
    struct lws *wsi;
    union ip_address client; /* The peer, until a trusted proxy names another. */
    struct newcomer newcomer;
    struct timer deadline;

    bool is_head;     /* The response is to have no body. */
    bool awaits_body; /* To close with a body unread could destroy the response on its way. */
    bool is_answered, is_dropped;
    struct download *download;
    struct websocket *websocket;
    LIST_ENTRY(link) sibling;
};

/* It belongs to `wsi`, as its opaque user data, and has NEWCOMER_MS_MAX to make its request. */
void link_create(struct web *web, struct lws *wsi, const struct sockaddr *peer,
                 struct newcomer newcomer);
void link_destroy(struct link *link);

/* A header's value, in `text`. False if it is too long for that; empty if there is none. */
bool link_header(const struct link *link, enum lws_token_indexes name, char *text, size_t size);

/* An empty buffer, valid until the next call for any link. */
struct cn_buffer *link_scratch(struct link *link);

/* Takes all of `bytes`, and sends them now if it can. False if the peer is behind: then
 * libwebsockets says when it is writable. */
bool link_write(struct link *link, struct cn_buffer *bytes);

/* Drops it that long from now, or never for CN_NEVER. This replaces any earlier deadline. */
void link_set_deadline(struct link *link, int64_t wait_ms);
void link_drop(struct link *link); /* It is destroyed on a later turn of the loop. */

bool link_is_spent(const struct link *link); /* Its response has been sent in full. */
#endif
