/* Listening sockets, for every kind of connection. */
#ifndef SERVER_NET_LISTEN_H
#define SERVER_NET_LISTEN_H
#include <uv.h>

struct listen_plan {
    const char *host; /* Null for both loopback addresses. */
    uint16_t port;    /* 0 for any that is free. */
    const char *flag; /* That sets the port, for when it is taken. */
    const char *scheme;
    /* Takes over a non-blocking socket, which has Nagle's delay off and keep-alive on. */
    void (*accepted)(void *owner, int fd, const struct sockaddr *peer);
    void *owner;
};

struct listener;

/* Binds every address of the host on one port, or else says why not and exits. Nothing is accepted
 * until the loop runs. */
struct listener *listener_create(uv_loop_t *loop, const struct listen_plan *plan);
void listener_destroy(struct listener *listener); /* Accepts null. The loop must run once more. */

uint16_t listener_port(const struct listener *listener);
void listener_announce(const struct listener *listener); /* Prints a line for each address. */
#endif
