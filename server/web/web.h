/* The HTTP port, on libwebsockets: the page, WebSocket, records, metrics and health. */
#ifndef SERVER_WEB_WEB_H
#define SERVER_WEB_WEB_H
#include <uv.h>

#include "server/session/hub.h"
#include "server/web/proxies.h"
#include "server/web/site.h"

struct web;

/* Keeps `site` and `proxies`. It speaks HTTPS if the site has a certificate. */
struct web *web_create(uv_loop_t *loop, struct hub *hub, const struct site *site,
                       const struct proxies *proxies, size_t connections_max);

/* A listener's `accepted`, with a struct web as its owner. */
void web_accept(void *owner, int fd, const struct sockaddr *peer);

/* The three steps of shutting down. Each accepts null. */
void web_stop(struct web *web);    /* Drops all but WebSockets, which are the hub's to end. */
void web_close(struct web *web);   /* Once the hub is drained: lets the loop end. */
void web_destroy(struct web *web); /* Once it has ended. */
#endif
