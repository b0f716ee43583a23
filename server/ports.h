/* The ports that the command line asks for: the game's, plain and over TLS, and HTTP. */
#ifndef SERVER_PORTS_H
#define SERVER_PORTS_H
#include "server/net/tcp.h"
#include "server/options.h"

struct ports {
    const struct options *options;
    struct listener *game_listener, *tls_listener, *http_listener;
    struct tcp_port game;
    struct tls_server *tls;
    struct web *web;
    struct site site;
    uv_signal_t hangup;
};

/* Binds them all, or says why not and exits. The hub is not used until the loop runs. */
void ports_open(struct ports *ports, uv_loop_t *loop, struct hub *hub,
                const struct options *options);

void ports_announce(const struct ports *ports); /* Prints where it listens, and how to try it. */

/* The three steps of shutting down. */
void ports_stop(struct ports *ports);   /* Takes no more connections. */
void ports_close(struct ports *ports);  /* Once the hub is drained: lets the loop end. */
void ports_finish(struct ports *ports); /* Once it has ended. */
#endif
