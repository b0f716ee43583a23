/* A connection to the arena's own server. */
#ifndef CN_CLIENTS_ARENA_LINK_H
#define CN_CLIENTS_ARENA_LINK_H
#include <uv.h>

#include "protocol/message.h"

#define CN_ARENA_HOST "127.0.0.1"

struct cn_link {
    /* The owner sets these. The first message is the server's welcome. */
    void (*on_message)(struct cn_link *link, const struct cn_message *message);
    void (*on_lost)(struct cn_link *link, const char *why);

    uv_tcp_t tcp;
    uv_connect_t connecting;
    struct cn_framer framer;
    char input[16384];
};

void cn_link_open(struct cn_link *link, uv_loop_t *loop);
void cn_link_connect(struct cn_link *link, int port);
void cn_link_send(struct cn_link *link, const struct cn_buffer *lines); /* Copies them. */
void cn_link_close(struct cn_link *link);                               /* No callback follows. */
#endif
