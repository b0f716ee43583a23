/* A connection that has no session, or none yet. It counts against the limits all the same. */
#ifndef SERVER_NET_NEWCOMER_H
#define SERVER_NET_NEWCOMER_H
#include "server/context.h"
#include "server/session/transport.h"

constexpr int NEWCOMER_MS_MAX = 10 * 1000; /* For its handshake and the head of its request. */

union ip_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

union ip_address ip_address_copy(const struct sockaddr *address);

struct newcomer {
    struct context *context; /* Null unless it is counted. */
    struct account *account; /* Null while a proxy has yet to say whose it is. */
};

/* Counts it for `client`, which may be null. A few are let in over the limits, so that they can
 * be told why they may not stay. Past those, this returns false. */
bool newcomer_admit(struct newcomer *newcomer, struct context *context,
                    const struct sockaddr *client);

/* Counts it for `client` from now on, and says whether that is within the limits. */
enum cn_error newcomer_identify(struct newcomer *newcomer, const struct sockaddr *client);

/* As session_create(). The session counts in its place, unless that is turned away. */
struct session *newcomer_open_session(struct newcomer *newcomer, struct hub *hub,
                                      const struct transport *transport, void *link,
                                      const struct sockaddr *client);

void newcomer_release(struct newcomer *newcomer); /* May be called again. */
#endif
