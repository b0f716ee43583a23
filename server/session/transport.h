/* What a transport and its session ask of each other. TCP, TLS, WebSocket and the simulation all
 * feed a session bytes and are given lines. */
#ifndef SERVER_SESSION_TRANSPORT_H
#define SERVER_SESSION_TRANSPORT_H
#include <netinet/in.h>

#include "protocol/framer.h"

struct hub;
struct session;

/* None of these may call back into the session before it returns. */
struct transport {
    /* Takes all of `bytes`, which are whole lines if the session receives messages. False if the
     * peer is behind: then only a last few lines may come before session_writable() is called. */
    bool (*write)(void *link, struct cn_span bytes);
    void (*set_reading)(void *link, bool is_reading);
    /* Delivers what was written if it can within CLOSING_MS_MAX, and then destroys the session. */
    void (*close)(void *link);
};

/* Never null. If the server is full, the session says so and closes. */
struct session *session_create(struct hub *hub, const struct transport *transport, void *link,
                               const struct sockaddr *peer);
void session_destroy(struct session *session); /* When the connection is gone, for any reason. */

void session_expect_input(const struct session *session); /* A hint, best given before a read. */

/* A piece of a stream, or one whole message of JSON, for which a transport need keep only the
 * first CN_LINE_BYTES_MAX + 1 bytes. A session gets one kind or the other, and keeps what it
 * cannot use yet. */
void session_receive(struct session *session, struct cn_span bytes);
void session_receive_message(struct session *session, struct cn_span message);

void session_end_input(struct session *session); /* The peer will send no more, but may read. */
void session_writable(struct session *session);
#endif
