/* The game port over TLS.
 *
 * This is OpenSSL on the socket itself. libwebsockets' raw sockets stop reading while a write is
 * pending, and drop the replies to a client that has closed its sending side. */
#ifndef SERVER_NET_TLS_H
#define SERVER_NET_TLS_H
#include <uv.h>

#include "server/net/certificate.h"
#include "server/session/hub.h"

struct tls_server;

struct tls_server *tls_server_create(uv_loop_t *loop, struct hub *hub,
                                     struct certificate *certificate);

/* A listener's `accepted`, with a struct tls_server as its owner. */
void tls_accept(void *owner, int fd, const struct sockaddr *peer);

/* Drops unfinished handshakes. Sessions are the hub's to end. Accepts null. */
void tls_server_stop(struct tls_server *server);
void tls_server_destroy(struct tls_server *server); /* Once the loop has ended. Accepts null. */
#endif
