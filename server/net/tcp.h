/* The plain game port: sessions over libuv's own TCP handles. */
#ifndef SERVER_NET_TCP_H
#define SERVER_NET_TCP_H
#include <uv.h>

#include "server/session/hub.h"

constexpr size_t TCP_READ_BYTES = 64 << 10;

/* Set the first two, and zero the rest. It must outlive its connections. */
struct tcp_port {
    uv_loop_t *loop;
    struct hub *hub;
    size_t closing_count;
    char input[TCP_READ_BYTES]; /* Shared, so that an idle connection holds no buffer. */
};

/* A listener's `accepted`, with a struct tcp_port as its owner. */
void tcp_accept(void *port, int fd, const struct sockaddr *peer);
#endif
