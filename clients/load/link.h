/* A client's TCP connection that never blocks, watched by epoll. */
#ifndef CN_CLIENTS_LOAD_LINK_H
#define CN_CLIENTS_LOAD_LINK_H
#include <netdb.h>

#include "protocol/framer.h"

/* How long a server may make no progress before the run fails. */
constexpr int CN_PATIENCE_S = 15;

struct cn_node {
    struct sockaddr_storage address;
    socklen_t address_size;
    char name[NI_MAXHOST + NI_MAXSERV + 3]; /* HOST:PORT, as in a URL. */
};

/* Finds the first address of `host` that takes a connection. Returns null, or why none does. */
const char *cn_node_find(struct cn_node *node, const char *host, const char *port);

/* A connected socket whose calls block for CN_PATIENCE_S at most, or -1 with errno set. */
int cn_node_dial(const struct cn_node *node);

struct cn_link {
    int fd, epoll;
    bool is_open;
    bool awaits_space;
    struct cn_buffer unread; /* The start of a message whose end is still to come. */
    struct cn_buffer out;    /* Append to it, then flush. */
};

/* Those that return a bool set errno when they fail. Epoll's events point to the link. */
bool cn_link_open(struct cn_link *link, const struct cn_node *node, int epoll);
void cn_link_close(struct cn_link *link); /* Accepts one that is zeroed or closed. */

/* Sends what the socket takes, and has epoll tell when it would take the rest. */
bool cn_link_flush(struct cn_link *link);

/* Gives what was left unread and then what has arrived, in `scratch`, which many links may share.
 * At the end of the stream it fails with errno 0. Hand back any tail with cn_link_unread(). */
bool cn_link_read(struct cn_link *link, struct cn_buffer *scratch, struct cn_span *input);
void cn_link_unread(struct cn_link *link, struct cn_span tail);
#endif
